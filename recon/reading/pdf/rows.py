"""Words into rows, and rows into cells: runs of words that belong together, with each amount a cell of its own."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from recon.domain.page import Page, Word
from recon.reading.pdf.amounts import amounts_in, is_close, part_of, unglued
from recon.reading.vocabulary import Meanings, meanings_of

_LEADER = re.compile(r"[._·…=*~]{3,}|-{3,}|[|│¦…]|^[.·_]+$")
_MAY_NEED_PARTING = re.compile(r"[._·…=*~-]{3}|[|│¦…]|^[.·_]+$|[^\d.,$(-].*[.,]\d\d")
_DIGIT = re.compile(r"\d")
_LETTERS = re.compile(r"[^\W\d_]{2}|[A-Z][/.][A-Z]")


@dataclass(slots=True, eq=False)
class Cell:
    words: list[Word]
    amount: Decimal | None = None
    joined: bool = False  # only a space parts it from the cell before
    heading: "Cell | None" = None  # of its column
    text: str = field(init=False)
    left: float = field(init=False)
    right: float = field(init=False)
    has_digit: bool = field(init=False)

    def __post_init__(self) -> None:
        words = self.words
        if len(words) == 1:
            self.text, self.left, _, self.right, _ = words[0]
        else:
            self.text = " ".join([word.text for word in words])
            self.left, self.right = min([word.left for word in words]), max([word.right for word in words])
        self.has_digit = _DIGIT.search(self.text) is not None

    @property
    def says(self) -> Meanings:
        return meanings_of(self.text)

    @property
    def is_text(self) -> bool:
        return self.amount is None and _LETTERS.search(self.text) is not None

    @property
    def height(self) -> float:
        return self.words[0].bottom - self.words[0].top

    def overlap(self, other: "Cell") -> float:
        """The width that two cells share; negative by the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)


@dataclass(slots=True, eq=False)
class Row:
    page: Page
    middle: float
    height: float
    cells: list[Cell]
    amounts: list[Cell]
    index: int = 0  # among the invoice's rows
    is_heading: bool = False
    columns: tuple[Cell, ...] = ()  # the headings that it stands under
    depth: int = 0  # 1 for the first row under them

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    def lines_below(self, other: "Row") -> float:
        """How far under another row it stands, in heights of text. On a later page, it is far."""
        if other.page is not self.page:
            return float("inf")
        return (self.middle - other.middle) / max(min(self.height, other.height), 1.0)


def rows_of(page: Page) -> list[Row]:
    rows = []
    for middle, words in _lines(page.words):
        if cells := _cells(list(_parted(words))):
            rows.append(Row(page, middle, cells[-1].height, cells, [cell for cell in cells if cell.amount is not None]))
    return rows


def numbered(rows: Iterable[Row]) -> list[Row]:
    rows = list(rows)
    for index, row in enumerate(rows):
        row.index = index
    return rows


def _lines(words: Iterable[Word]) -> list[tuple[float, list[Word]]]:
    lines: list[tuple[float, list[Word]]] = []
    reach = size = -1.0
    for word in sorted(words, key=lambda word: word.top + word.bottom):
        middle, height = (word.top + word.bottom) / 2, word.bottom - word.top
        if lines and middle - reach <= 0.38 * min(height, size):
            line = lines[-1][1]
            line.append(word)
            reach += (middle - reach) / len(line)
        else:
            lines.append((middle, [word]))
            reach, size = middle, height
    for _, line in lines:
        line.sort(key=lambda word: word.left)
    return lines


def _parted(words: list[Word]) -> Iterator[Word]:
    """Without the dots and rules that lead the eye, and with amounts parted from the words they are glued to."""
    for place, word in enumerate(words):
        if word.text == ":" and not (place and is_close(words[place - 1], word)):
            continue  # one of a column of colons
        if word.text.isalpha() or not _MAY_NEED_PARTING.search(word.text):
            yield word
            continue
        start = 0
        for leader in _LEADER.finditer(word.text):
            if leader.start() > start:
                yield from unglued(part_of(word, start, leader.start()))
            start = leader.end()
        if start < len(word.text):
            yield from unglued(part_of(word, start, len(word.text)))


def _cells(words: list[Word]) -> list[Cell]:
    cells: list[Cell] = []
    done = 0
    for start, end, amount in [*amounts_in(words), (len(words), len(words), None)]:
        first = done
        for index in range(done + 1, start + 1):
            if index == start or not is_close(words[index - 1], words[index]):
                cells.append(
                    Cell(words[first:index], joined=first == done > 0 and is_close(*words[first - 1 : first + 1]))
                )
                first = index
        if amount is not None:
            cells.append(Cell(words[start:end], amount, start > 0 and is_close(words[start - 1], words[start])))
        done = end
    return cells
