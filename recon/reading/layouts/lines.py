"""A document as numbered lines of cells. The agent cites these lines, and a layout describes them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from recon.domain.money import is_money
from recon.domain.page import Page, Word
from recon.text.dates import is_date
from recon.text.numbers import AmbiguousNumber, DecimalMark, currency_in, infer_decimal_mark, is_number, parse_number

_LEADER = r"[._·…]{3,}|\|"
_PIECE = re.compile(rf"(?P<leader>{_LEADER})|.+?(?:(?={_LEADER})|(?<=#)(?=\w)|(?<=\D:)(?=\w)|$)")
_CENTS = re.compile(r"\d[.,]\d\d(?![\d.,])")
_WORDING = re.compile(r"[^\W\d_]|#")
_WIDEST_SPACE = 1.3  # in characters: a typewriter's space is one, a printer's about half
_MOST_WORDS_IN_AN_AMOUNT = 4  # "- 1 234,56 €"


@dataclass(frozen=True, slots=True)
class Cell:
    """Words that stand together on one line. An amount of money is always a cell of its own."""

    line: int  # counted from 1 through the whole document
    words: tuple[Word, ...]
    amount: Decimal | None = None

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @property
    def is_wording(self) -> bool:
        return self.amount is None and bool(_WORDING.search(self.text)) and not is_date(self.text)

    def part(self, start: int, end: int) -> "Cell":
        return Cell(self.line, self.words[start:end])

    def overlaps(self, left: float, right: float) -> bool:
        return self.left < right and left < self.right


@dataclass(frozen=True, slots=True, eq=False)
class Line:
    number: int
    page: Page
    cells: tuple[Cell, ...]

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for cell in self.cells for word in cell.words)

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    @property
    def amounts(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.amount is not None]

    def touches(self, below: "Line") -> bool:
        """Whether the other line follows with no blank line between."""
        word, next_word = self.cells[0].words[0], below.cells[0].words[0]
        return self.page is below.page and next_word.top - word.bottom < word.bottom - word.top


def lines_of(pages: Sequence[Page]) -> list[Line]:
    mark = infer_decimal_mark(word.text for page in pages for word in page.words if _CENTS.search(word.text))
    lines: list[Line] = []
    for page in pages:
        for row in _rows(page.words):
            number = len(lines) + 1
            if cells := tuple(cell for run in _runs(row) for cell in _cells(number, run, mark)):
                lines.append(Line(number, page, cells))
    return lines


def _rows(words: Iterable[Word]) -> list[list[Word]]:
    rows: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.top + word.bottom):
        if rows and (word.top + word.bottom) / 2 < rows[-1][0].bottom:
            rows[-1].append(word)
        else:
            rows.append([word])
    return [sorted(row, key=lambda word: word.left) for row in rows]


def _runs(row: list[Word]) -> list[list[Word]]:
    """The row, cut at each wide gap, row of dots or bar."""
    runs: list[list[Word]] = [[]]
    for word in (piece for whole in row for piece in _pieces(whole)):
        if word is None or (runs[-1] and _far_apart(runs[-1][-1], word)):
            runs.append([])
        if word is not None:
            runs[-1].append(word)
    return [run for run in runs if run]


def _pieces(word: Word) -> Iterator[Word | None]:
    """The word, with None for each leader in it: "Fuel.....12.50" is two words, and so is "PRO:1234"."""
    step = _character_width(word)
    for piece in _PIECE.finditer(word.text):
        left, right = word.left + piece.start() * step, word.left + piece.end() * step
        yield None if piece["leader"] else word._replace(text=piece.group(), left=left, right=right)


def _character_width(word: Word) -> float:
    return (word.right - word.left) / max(len(word.text), 1)


def _far_apart(word: Word, following: Word) -> bool:
    character = max(_character_width(word), _character_width(following), 0.3 * (word.bottom - word.top))
    return following.left - word.right > _WIDEST_SPACE * character


def _cells(line: int, run: list[Word], mark: DecimalMark | None) -> list[Cell]:
    """Amounts are taken off the end of the run. One in the middle of a sentence is not a cell."""
    amounts: list[Cell] = []
    while last := _amount_at_end(line, run, mark):
        amounts.insert(0, last)
        run = run[: -len(last.words)]
    return [Cell(line, tuple(run)), *amounts] if run else amounts


def _amount_at_end(line: int, run: list[Word], mark: DecimalMark | None) -> Cell | None:
    for count in range(min(len(run), _MOST_WORDS_IN_AN_AMOUNT), 0, -1):
        text = " ".join(word.text for word in run[-count:]).replace("./.", "-")  # German books' "less"
        if is_number(text) and (_CENTS.search(text) or currency_in(text)):
            try:
                amount = parse_number(text, mark)
            except AmbiguousNumber:
                return None
            if amount is not None and is_money(amount):
                return Cell(line, tuple(run[-count:]), amount)
    return None
