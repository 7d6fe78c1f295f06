"""Which words on a line are an amount of money, with its sign, its currency and its thousands."""

import re
from collections.abc import Iterator
from decimal import Decimal

from recon.domain.page import Word
from recon.text.numbers import CURRENCY_CODES, AmbiguousNumber, parse_number

_SIGN = r"(?:[A-Z]{0,2}\$|[€£¥₹]|Rs\.?)"
_CURRENCY = rf"(?:{_SIGN}|{'|'.join(sorted(CURRENCY_CODES))}|Euros?|EUROS?|kr\.?|zł|Fr\.)"
_MINUS = r"[-−–—‐‑]"
_BEFORE = rf"(?:{_MINUS}|[+(<]|{_CURRENCY})"
_AFTER = rf"(?:{_MINUS}|[)>]|{_CURRENCY}|CR|Cr|cr|DR|Dr)"
_NUMBER = r"(?:\d[\d.,'’]*)?[.,]\d\d|\d[\d.']*,-"
_AMOUNT = re.compile(rf"({_BEFORE}{{0,3}}(?:{_NUMBER}){_AFTER}{{0,3}})(\*{{0,2}}[A-Z]?|[.,;:])")
_WHOLE = re.compile(rf"({_BEFORE}{{0,3}}(?:\d{{1,3}}(?:[.,]\d{{3}})+|\d{{1,7}}){_AFTER}{{0,3}})()")
_PLAIN = re.compile(r"\$?(\d{1,3}(?:,\d{3})*\.\d\d)")
_IS_BEFORE, _IS_AFTER = re.compile(f"{_BEFORE}{{1,3}}"), re.compile(rf"{_AFTER}{{1,3}}\.?")
_HAS_CURRENCY = re.compile(_CURRENCY)
_HAS_SIGN = re.compile(_SIGN)
_THOUSANDS = re.compile(rf"{_BEFORE}{{0,3}}[1-9]\d{{0,2}}|\d{{3}}")
_THREE_DIGITS_FIRST = re.compile(r"\d{3}(?!\d)")
_GLUED = re.compile(rf"(.*?(?:[a-zß-ÿ]{{2}}\.?|[A-Z]{{4}}|[:%=]))({_BEFORE}{{0,3}}(?:{_NUMBER}){_AFTER}{{0,3}})")
_ON = frozenset({"on", "of", "auf", "von", "aus", "sur", "de", "sobre", "s/", "over", "op", "van"})
UNIT = re.compile(
    r"(?:%|/.*|lbs?|kgs?|kilos?|t|cwt|mi|miles?|km|hrs?|hours?|h|std|min|m[23²³]|cbm|ldm|pcs?|stk|units?|x|per|ea|each)[.,;)]{0,2}",
    re.IGNORECASE,
)


def is_close(before: Word, word: Word) -> bool:
    """Whether no more than a space parts two words. A typewriter's space is as wide as a letter."""
    letter = (before.right - before.left + word.right - word.left) / (len(before.text) + len(word.text))
    return word.left - before.right <= max(1.3 * letter, 0.4 * (word.bottom - word.top))


def unglued(word: Word) -> tuple[Word, ...]:
    """ "Total:12.00" as two words."""
    parts = _GLUED.fullmatch(word.text)
    if not parts or _AMOUNT.fullmatch(word.text):
        return (word,)
    return part_of(word, 0, parts.end(1)), part_of(word, parts.end(1), len(word.text))


def part_of(word: Word, start: int, end: int) -> Word:
    letter = (word.right - word.left) / len(word.text)
    return Word(word.text[start:end], word.left + start * letter, word.top, word.left + end * letter, word.bottom)


def amounts_in(words: list[Word]) -> Iterator[tuple[int, int, Decimal]]:
    """For each amount on the line: its first word, the word after its last, and its value."""
    taken = 0
    for index, word in enumerate(words):
        if index < taken or word.text.isalpha():
            continue
        with_cents = _AMOUNT.fullmatch(word.text)
        match = with_cents or _WHOLE.fullmatch(word.text)
        if not match or _is_a_rate(words, index):
            continue
        start, end = _start(words, index, taken), _end(words, index)
        if start > 1 and words[start - 1].text.lower() in _ON and "%" in words[start - 2].text:
            if is_close(words[start - 1], words[start]):
                continue  # what a tax is reckoned on
        if not with_cents and (start, end) == (index, index + 1) and word.text.isdigit():
            continue
        text = " ".join(match[1] if at == index else words[at].text for at in range(start, end))
        if not with_cents and not _is_whole_amount(text, words, end):
            continue
        if (value := _value(text)) is not None:
            taken = end
            yield start, end, value


def _is_a_rate(words: list[Word], index: int) -> bool:
    word = words[index]
    if index and words[index - 1].text in ("@", "x", "×", "à") and is_close(words[index - 1], word):
        return True
    if index + 1 == len(words) or words[index + 1].text == "T":  # a mark for "taxed"
        return False
    return bool(UNIT.fullmatch(words[index + 1].text)) and is_close(word, words[index + 1])


def _start(words: list[Word], index: int, taken: int) -> int:
    start = index
    while (
        start > taken
        and _THREE_DIGITS_FIRST.match(words[start].text)
        and _THOUSANDS.fullmatch(words[start - 1].text)
        and is_close(words[start - 1], words[start])
    ):
        start -= 1
    while start > taken and _IS_BEFORE.fullmatch(before := words[start - 1].text):
        follows_text = start - 1 > 0 and is_close(words[start - 2], words[start - 1])
        if not is_close(words[start - 1], words[start]):
            # Accountants set the currency and the bracket at the column's far edge. A dash there is a nil.
            if follows_text or not (_HAS_CURRENCY.search(before) or before == "("):
                break
            if _HAS_CURRENCY.search(words[index].text):
                break
        elif follows_text and re.fullmatch(_MINUS, before) and not _IS_BEFORE.fullmatch(words[start - 2].text):
            break  # "Liftgate - 75.00"
        start -= 1
    return start


def _end(words: list[Word], index: int) -> int:
    end = index + 1
    while end < len(words) and _IS_AFTER.fullmatch(after := words[end].text):
        leads_on = end + 1 < len(words) and is_close(words[end], words[end + 1])
        if not is_close(words[end - 1], words[end]) and (leads_on or after.upper() not in ("CR", "DR", ")")):
            break
        if leads_on and re.fullmatch(_MINUS, after) and not _IS_AFTER.fullmatch(words[end + 1].text):
            break
        if leads_on and words[end + 1].text[0].isdigit() and _HAS_CURRENCY.match(after):
            if words[end + 1].left - words[end].right < words[end].left - words[end - 1].right + 0.1:
                break  # the next amount's currency
        end += 1
    return end


def _is_whole_amount(text: str, words: list[Word], end: int) -> bool:
    """Without cents, only a currency sign tells money from a count."""
    goes_on = end < len(words) and words[end].text[0].isdigit() and is_close(words[end - 1], words[end])
    return bool(_HAS_SIGN.search(text)) and not goes_on


def _value(text: str) -> Decimal | None:
    if plain := _PLAIN.fullmatch(text):
        return Decimal(plain[1].replace(",", ""))
    text = re.sub(r"Rs\.?", "", text)
    if text.count("(") != text.count(")"):  # the bracket belongs to a remark
        text = text.replace("(", "").replace(")", "")
    try:
        return parse_number(text)
    except AmbiguousNumber:  # "$1,200": money has no third decimal
        return parse_number(re.sub("[.,]", "", text))
