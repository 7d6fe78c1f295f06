"""Who sent the invoice. A carrier that it only mentions, or the customer that it is addressed to, did not."""

import re
from collections.abc import Iterator
from functools import lru_cache
from statistics import median

from recon.reading.pdf.rows import Cell, Row
from recon.reading.vocabulary import UNKNOWN, Meanings, meanings_of
from recon.reading.vocabulary.terms import tokens

_PARTS = re.compile(
    r"\s[-–—|•·●]\s|,\s(?!(?:inc|llc|ltd|l\.?p|co|s\.?[al])\b)|\s(?=\d{2})|\s(?=P\.?O\.? Box|IBAN\b|ACH\b)",
    re.IGNORECASE,
)
_COMPANY = re.compile(
    r"\b(?:inc|llc|ltd|limited|corp|co|plc|gmbh|ag|kg|sarl|sas|s\.?[al]|b\.?v|n\.?v|lines|freight|transports?|trucking|logisti\w+"
    r"|express|spedition|carriers?|cargo|parcel|couriers?|transportes)\b",
    re.IGNORECASE,
)
_BANK = re.compile(r"\b(?:IBAN|ACH|ABA|BIC|SWIFT)\b")
_ADDRESSEE = frozenset({"recipient", "other_number"})
_HEAD_ROWS = 14
_FOOT_ROWS = 8
_ADDRESS_LINES = 2


def issuer_of(rows: list[Row], known_names: tuple[str, ...]) -> tuple[str | None, tuple[str, ...]]:
    """The name as printed, and other names that the invoice gives as the issuer's."""
    page = [row for row in rows[:200] if row.page is rows[0].page]
    head = page[: min(_HEAD_ROWS, next((row.index for row in page if row.amounts and row.index > 3), _HEAD_ROWS))]
    known = _folded(known_names)
    stated = [*_labelled(rows[:80], "issuer"), *_labelled(rows[max(80, len(rows) - 30) :], "issuer")]
    names = list(_names([row for row in head if not row.amounts]))
    largest = max(names, key=lambda name: (round(name[1].height * 2), _fold(name[0]) in known), default=None)
    if largest and largest[1].height > 1.12 * median(row.height for row in page):
        is_letterhead = not stated or largest is names[0] or _is_a_firm(largest[0], known)
        if is_letterhead:
            return largest[0], tuple(name for name in dict.fromkeys(stated) if name != largest[0])
    found = next(filter(None, _without_letterhead(rows, page, names, stated, known)), [])
    return (found[0], tuple(name for name in dict.fromkeys(stated) if name != found[0])) if found else (None, ())


def _without_letterhead(
    rows: list[Row], page: list[Row], names: list[tuple[str, Cell]], stated: list[str], known: frozenset[str]
) -> Iterator[list[str]]:
    """Where to look for the name, in turn. Under a logo, the first name on the page is often the customer's."""
    firms = [name for name, _ in names if _is_a_firm(name, known)]
    yield [name for name in firms[:1] if _fold(name) in known and not stated]
    yield [name for name in stated if _is_a_firm(name, known)]
    foot = [row for row in page[-_FOOT_ROWS:] if not row.amounts and row.middle > 0.8 * row.page.height]
    yield [name for name, _ in _names(foot) if _is_a_firm(name, known)]
    yield [name for name in _beside_bank_details(rows) if _is_a_firm(name, known)]
    yield firms
    yield stated
    yield list(_labelled(rows[:80], "carrier"))
    yield [name for name, cell in names if not cell.has_digit]


def _is_a_firm(name: str, known: frozenset[str]) -> bool:
    return _fold(name) in known or bool(_COMPANY.search(name))


def _beside_bank_details(rows: list[Row]) -> Iterator[str]:
    for row in rows[-_HEAD_ROWS * 3 :]:
        if bank := _BANK.search(row.text):
            name = row.text[: bank.start()].rpartition(":")[2].strip(" ,-–|")
            if _is_a_name(name):
                yield name


def _names(rows: list[Row]) -> Iterator[tuple[str, Cell]]:
    """Texts that could be a firm's name, but for those in the customer's address."""
    addressed: list[tuple[Row, Cell]] = []
    for row in rows:
        beside = False
        for cell in row.cells:
            says, is_label, name = _as_a_name(cell.text)
            if (
                name
                and not beside
                and not any(
                    abs(cell.left - other.left) < 12 and 0 < row.index - above.index <= _ADDRESS_LINES
                    for above, other in addressed
                )
                and cell.is_text
            ):
                yield name, cell
            if is_label and says & _ADDRESSEE and "number" not in says and not cell.has_digit:
                addressed.append((row, cell))
            beside = is_label and (cell.text.endswith(":") or bool(says & {"recipient", "carrier", "mention"}))


@lru_cache(maxsize=8192)
def _as_a_name(text: str) -> tuple[Meanings, bool, str | None]:
    """What the text says, whether it is a label, and the name that it could be."""
    label, colon, _ = text.partition(":")
    says = meanings_of(label)
    is_label = UNKNOWN not in says or bool(colon)
    if is_label or "mention" in says or "c/o" in text.lower():
        return says, is_label, None
    name = _without_title(_PARTS.split(text)[0])
    return says, False, name if _is_a_name(name) else None


def _is_a_name(text: str) -> bool:
    says = meanings_of(text)
    if says & {"invoice", "credit_note", "supporting"} and len(text.split()) < 4 and not re.search("(?i)bill", text):
        return False
    return (
        UNKNOWN in says
        and not _BANK.match(text)
        and text[:1].isalpha()
        and len(text.split()) < 9
        and sum(map(str.isdigit, text)) < 3
        and "@" not in text
    )


def _without_title(text: str) -> str:
    words = text.split()
    for length in (2, 1):
        if len(words) > length + 1 and meanings_of(" ".join(words[-length:])) in ({"invoice"}, {"credit_note"}):
            return " ".join(words[:-length])
    return text


def _labelled(rows: list[Row], meaning: str) -> Iterator[str]:
    """The names after or under a label such as "Remit to"."""
    for place, row in enumerate(rows):
        for position, cell in enumerate(row.cells):
            if meaning not in cell.says or cell.amount is not None or row.is_heading:
                continue
            words = tuple(cell.text.replace(":", ": ").split())
            end = _end_of_label(words, meaning)
            if not end or (meaning == "carrier" and end < len(words) and not words[end - 1].endswith(":")):
                continue
            under = [
                other.text
                for below in rows[place + 1 : place + 4]
                for other in below.cells
                if abs(other.left - cell.left) < 15
            ]
            beside = [other.text for other in row.cells[position + 1 : position + 2]]
            near = beside and row.cells[position + 1].left - cell.right < 8 * cell.height
            for text in [" ".join(words[end:]), *(beside if near else ()), *under[:1]]:
                name = _PARTS.split(text)[0].strip(" :")
                if ":" not in name and _is_a_name(name):
                    yield name
                    break


@lru_cache(maxsize=1024)
def _end_of_label(words: tuple[str, ...], meaning: str) -> int:
    """How many of the words are the label; 0 if it is only part of a sentence, or labels a number or a date."""
    ends = [end for end in range(1, min(len(words), 8) + 1) if meaning in meanings_of(" ".join(words[:end]))]
    end = next((end for end in ends if words[end - 1].endswith(":")), ends[0] if ends else 0)
    return 0 if meanings_of(" ".join(words[: end + 1])) & {"number", "date"} else end


@lru_cache(maxsize=4096)
def _fold(name: str) -> str:
    return "".join(tokens(name))


@lru_cache(maxsize=4)
def _folded(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(_fold, names))
