"""Words with positions, by PDFium. Every PDF passes here, so it asks about words, not characters, where it can."""

import ctypes
import re
from collections.abc import Iterator
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from recon.domain.page import Page, Word
from recon.reading.pdf.document import opened

_RUN = re.compile(r"[^\s\x00\u200b\ufeff]+")
_LINE_END_HYPHENS = {0x02: "-", 0xFFFE: "-", 0xAD: "-"}
_SLANT = 0.1  # text that climbs more steeply than this is a stamp or a watermark
_WORD_GAP = 0.15  # of the text's height

# Text, then its left, top, right and bottom with the text upright, before the page's corner is taken off.
_Placed = tuple[str, float, float, float, float]


def pages_of(content: bytes) -> list[Page]:
    """Every page's words. Raises UnreadablePdf for a file that is broken, locked or too long."""
    with opened(content) as document:
        return pages_in(document)


def pages_in(document: pypdfium2.PdfDocument) -> list[Page]:
    return [_page(document, index) for index in range(len(document))]


def _page(document: pypdfium2.PdfDocument, index: int) -> Page:
    page = document[index]
    text_page = page.get_textpage()
    try:
        by_direction = _words_by_direction(text_page.raw)
        rotation = page.get_rotation() // 90
        # The page's own text runs one way. What runs another is in the margin, and would break its rows.
        turns = max(by_direction, key=lambda turns: len(by_direction[turns]), default=rotation)
        left, top, right, bottom = _upright(*page.get_bbox(), turns)
    finally:
        text_page.close()
        page.close()
    words = [Word(t, x0 - left, y0 - top, x1 - left, y1 - top) for t, x0, y0, x1, y1 in by_direction.get(turns, ())]
    if 2 * sum(len(word.text) == 1 for word in words) > len(words):
        words = _spelled_together(words)
    size = max(right - left, 1.0), max(bottom - top, 1.0)
    return Page(index + 1, *size, without_overprints(words), turned=(turns - rotation) % 4 * 90)


def _words_by_direction(text_page: Any) -> dict[int, list[_Placed]]:
    """Keyed by the quarter turns clockwise that make the text upright."""
    found: dict[int, list[_Placed]] = {}
    first, last, matrix = pdfium.FS_RECTF(), pdfium.FS_RECTF(), pdfium.FS_MATRIX()
    box_of, matrix_of = pdfium.FPDFText_GetLooseCharBox, pdfium.FPDFText_GetMatrix
    for run in _RUN.finditer(_text(text_page)):
        text, (start, end) = run.group(), run.span()
        matrix_of(text_page, start, matrix)
        along, up = matrix.a, matrix.b
        if abs(up) <= _SLANT * abs(along):
            turns = 0 if along > 0 else 2
        elif abs(along) <= _SLANT * abs(up):
            turns = 1 if up > 0 else 3
        else:
            continue
        words = found.setdefault(turns, [])
        box_of(text_page, start, first)
        box_of(text_page, end - 1, last)
        left, top, right, bottom = first.left, first.top, last.right, first.bottom
        height, count = top - bottom, end - start
        in_one_piece = abs(last.bottom - bottom) < 0.3 * height and 0 < right - left < 0.9 * height * count + 2
        if turns == 0 and in_one_piece and not (count % 2 == 0 and _looks_doubled(text)):
            words.append((text, left, -top, right, -bottom))
        else:
            words.extend(_by_character(text_page, text, start, turns))
    return found


def _text(text_page: Any) -> str:
    """The page's text, with each character at the index that PDFium knows it by."""
    count = pdfium.FPDFText_CountChars(text_page)
    if count <= 0:
        return ""
    buffer = (ctypes.c_ushort * (2 * count + 1))()
    written = pdfium.FPDFText_GetText(text_page, 0, count, buffer)
    text = bytes(buffer)[: 2 * max(written - 1, 0)].decode("utf-16-le", "replace")
    if len(text) != count:
        codes = (pdfium.FPDFText_GetUnicode(text_page, index) for index in range(count))
        text = "".join(chr(code) if code < 0xD800 or 0xE000 <= code < 0x110000 else "\ufffd" for code in codes)
    return text.translate(_LINE_END_HYPHENS)


def _looks_doubled(text: str) -> bool:
    """Fake bold prints each letter, or the whole word, twice. Only the positions tell it from "1010"."""
    half = len(text) // 2
    return text[:half] == text[half:] or text[::2] == text[1::2]


def _by_character(text_page: Any, text: str, start: int, turns: int) -> Iterator[_Placed]:
    """The slow way, for text that is turned, doubled, or glued to a word that stands elsewhere."""
    box = pdfium.FS_RECTF()
    letters: list[Word] = []
    for index, character in enumerate(text, start):
        pdfium.FPDFText_GetLooseCharBox(text_page, index, box)
        letter = Word(character, *_upright(box.left, box.bottom, box.right, box.top, turns))
        if any(_overprints(letter, earlier) for earlier in letters[-40:]):
            continue
        if letters:
            height, before = letter.bottom - letter.top, letters[-1]
            follows = before.left - 0.1 * height <= letter.left <= before.right + _WORD_GAP * height
            if not follows or abs(letter.bottom - before.bottom) > 0.5 * height:
                yield _joined(letters)
                letters = []
        letters.append(letter)
    if letters:
        yield _joined(letters)


def _spelled_together(words: list[Word]) -> list[Word]:
    """On a page drawn a letter at a time, PDFium may put a space after each. Only the gaps tell the true ones."""
    joined: list[Word] = []
    for word in sorted(without_overprints(words), key=lambda word: (round(word.bottom), word.left)):
        before = joined[-1] if joined else None
        height = word.bottom - word.top
        if before and abs(before.bottom - word.bottom) < 1 and abs(word.left - before.right) <= _WORD_GAP * height:
            joined[-1] = before._replace(text=before.text + word.text, right=word.right)
        else:
            joined.append(word)
    return joined


def _joined(letters: list[Word]) -> _Placed:
    first = letters[0]
    return "".join(letter.text for letter in letters), first.left, first.top, letters[-1].right, first.bottom


def _upright(left: float, bottom: float, right: float, top: float, turns: int) -> tuple[float, float, float, float]:
    """A rectangle in PDF coordinates as left, top, right and bottom, with y running down, after the turns."""
    top, bottom = -top, -bottom
    for _ in range(turns):
        left, top, right, bottom = -bottom, left, -top, right
    return left, top, right, bottom


def _overprints(word: Word, other: Word) -> bool:
    near = min(0.15 * (word.bottom - word.top), 0.5 * (word.right - word.left))
    return word.text == other.text and abs(word.left - other.left) < near and abs(word.top - other.top) < near


def without_overprints(words: list[Word]) -> tuple[Word, ...]:
    """Drop each word that is printed again on the same spot to look bold."""
    kept: list[Word] = []
    seen: dict[str, list[Word]] = {}
    for word in words:
        same = seen.setdefault(word.text, [])
        if not same or not any(abs(word.top - other.top) < 3 and _overprints(word, other) for other in same[-200:]):
            same.append(word)
            kept.append(word)
    return tuple(kept)
