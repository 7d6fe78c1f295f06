"""Numbers and dates, each with the label that stands before it, above it or over its column."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from recon.reading.pdf.amounts import UNIT
from recon.reading.pdf.rows import Cell, Row
from recon.reading.vocabulary import UNKNOWN, Meanings, meanings_of, names_a_charge
from recon.text.dates import find_dates

OF_NUMBERS = frozenset({
    "invoice", "document", "credit_note", "tracking", "shipment", "bol", "reference", "other_number", "order", "number",
    "replaces", "tax", "page", "weight", "class", "quantity", "measure", "rate",
})  # fmt: skip
_OF_SHIPMENTS = frozenset({"tracking", "shipment", "bol", "order", "reference"})
OF_DATES = frozenset({"date", "due", "issued"})

_MAY_HOLD_DATE = re.compile(
    r"\d[-/.]\d\d?[-/.]\d|\d\S{0,2} ?(?:de )?[^\W\d]{3,10}\W{0,3}(?:del? )?\d\d|[^\W\d]{3}\W{1,2}\d\d?\D{1,4}\d{4}",
    re.IGNORECASE,
)
# "No.123", "PRO#123", "n°123", "Customer:2" and, from OCR, "LoadL123".
_LABEL_END = re.compile(r"(?<=[:#°º])(?=\w)|(?<=[^\W\d]{2}\.)(?=[A-Z\d])|(?<=[a-z]{3})(?=[A-Z]*-?\d{4})")
_QUANTITY = re.compile(
    r"[\d.,]+(?:%|lbs?|kgs?|km|mi|/\w+)|\d{1,3}(?:,\d{3})+|[\d.,]+[.,]\d\d|\d+[.,]\d{1,4}", re.IGNORECASE
)
_REMARK = re.compile(r"\s?\([^)]*\)")
_CLAUSE_END = re.compile(r"[,;•·|]\s|(?:^|\s)[-–—/]\s(?=\S)|\d\S*\s(?=\D*$)|[(\[]")
_PREFIX = re.compile(r"[A-Z]{1,4}")
_DIGIT = re.compile(r"\d")
_PUNCTUATION = ".,;:()[]*\"'"
_LONGEST_GROUP = 6
_LONGEST_CELL = 400


@dataclass(slots=True, eq=False)
class Field:
    value: str
    is_date: bool
    label: str  # may be empty, or a text that the vocabulary doesn't know
    says: Meanings
    row: Row
    cell: Cell
    left: float  # of the label if that is on the same row, else of the value
    in_column: bool = False  # labelled by a table's heading
    beside: bool = False  # labelled on its own row
    alone: bool = False  # nothing else is in its cell


def fields_of(rows: list[Row]) -> list[Field]:
    fields = []
    for row in rows:
        for position, cell in enumerate(row.cells):
            if cell.amount is not None or not cell.has_digit:
                continue
            for before, value, is_date in _values(cell.text[:_LONGEST_CELL]):
                field = Field(value, is_date, before, frozenset(), row, cell, cell.left, alone=value == cell.text)
                if before:
                    field.label, field.says = _ending_label(before)
                    field.beside = True
                    if field.says == {"number"} and position and _is_title(title := row.cells[position - 1]):
                        field.label, field.says = _ending_label(f"{title.text} {before}")
                if (not before and value in cell.text[: len(value) + 3]) or (
                    _PREFIX.fullmatch(before) and cell.text == f"{before} {value}"
                ):
                    _label_from_around(field, rows, position)
                if not field.is_date and fields:
                    _label_from_earlier(field, fields[-1], row.cells[position - 1] if position else None)
                fields.append(field)
    return fields


def _is_title(cell: Cell) -> bool:
    """In "Invoice      No. 42", the label is both."""
    return cell.amount is None and bool(cell.says & {"invoice", "credit_note"}) and not cell.says & {"date", "number"}


def _label_from_earlier(field: Field, earlier: Field, beside: Cell | None) -> None:
    """One label may stand before a row of like numbers."""
    in_a_row = earlier.cell is beside and earlier.beside and earlier.alone and field.alone and not field.beside
    if in_a_row and len(earlier.value) == len(field.value):
        field.label, field.says, field.beside = earlier.label, earlier.says, True
        earlier.left = earlier.cell.left


def text_above(rows: list[Row], row: Row, cell: Cell) -> str:
    """The label over a cell, which may be wrapped over two lines."""
    lines: list[str] = []
    for above in reversed(rows[max(row.index - 3, 0) : row.index]):
        if row.lines_below(above) > (1.9 if lines else 2.8):
            break
        over = max(above.cells, key=cell.overlap)
        if over.overlap(cell) <= 0:
            if not lines:
                continue
            break
        if (
            (over.has_digit and "%" not in over.text)
            or over.amount is not None
            or (lines and not _leads_to(over, lines[0]))
        ):
            break
        lines.insert(0, over.text)
        row = above
    return " ".join(lines)


def _leads_to(upper: Cell, lower: str) -> bool:
    """Whether two lines are one label: "Invoice" over "number", or "Credit for" over "invoice"."""
    if UNKNOWN in upper.says or upper.text.endswith(":"):
        return False
    unfinished = not meanings_of(upper.words[-1].text) or bool(
        upper.says & {"related", "previous", "replaces", "credits", "due"}
    )
    return unfinished or lower[:1].islower() or meanings_of(lower) <= {"number", "date", "due", "amount", "total"}


def _label_from_around(field: Field, rows: list[Row], position: int) -> None:
    row, cell = field.row, field.cell
    wanted = OF_DATES if field.is_date else OF_NUMBERS
    beside = row.cells[position - 1] if position else None
    if beside and (
        beside.amount is not None
        or (
            beside.has_digit
            and not beside.text.endswith((":", "#", "."))
            and not field.is_date
            and not re.search(r"[^\W\d]\W*$", beside.text)
        )
    ):
        beside = None
    beside_label, beside_says = _ending_label(beside.text) if beside else ("", frozenset[str]())
    heading = cell.heading
    in_table = bool(
        beside
        and heading
        and beside.heading
        and beside.heading is not heading
        and heading.says & wanted
        and abs(heading.left - cell.left) < 2
    )
    if (
        beside
        and beside_says & wanted
        and (
            beside.text.endswith(":") or (UNKNOWN not in beside_says and not (in_table and "number" not in beside_says))
        )
    ):
        found = beside_label, beside_says, beside.left, False
    elif (
        heading and heading.says & wanted and _stands_under(field, heading) and not _is_relabelled(field, rows, wanted)
    ):
        found = heading.text, heading.says, cell.left, True
    elif (
        (above := text_above(rows, row, cell))
        and meanings_of(above) & wanted
        and not (beside and beside.text.endswith(":"))
    ):
        found = above, meanings_of(above), cell.left, False
    elif field.label:
        return
    elif beside and beside.is_text and not beside.has_digit and not (heading and _stands_under(field, heading)):
        found = beside_label, beside_says, cell.left, False
    elif heading and _stands_under(field, heading):
        found = heading.text, heading.says, cell.left, True
    else:
        found = above, meanings_of(above), cell.left, False
    if field.label:  # "INV 1234" under a label is all number; "BOL 1234" under "PRO" is not a PRO
        if (
            field.says & {"tracking", "bol", "other_number", "reference"}
            and len(field.label) > 2
            or field.label == "PO"
        ):
            return
        field.value, field.alone = cell.text, True
    field.label, field.says, field.left, field.in_column = found
    field.beside = bool(beside_label) and field.label == beside_label


def _is_relabelled(field: Field, rows: list[Row], wanted: Meanings) -> bool:
    """Under a row of labels and its values there may be another such pair."""
    if field.row.depth < 2 or field.row.amounts:
        return False
    says = meanings_of(text_above(rows, field.row, field.cell))
    return bool(says & wanted) and UNKNOWN not in says


def _stands_under(field: Field, heading: Cell) -> bool:
    """A table goes on over a page break, but the next page's letterhead is not in it."""
    cell = field.cell
    middles = abs(cell.left + cell.right - heading.left - heading.right) / 2
    return min(abs(cell.left - heading.left), abs(cell.right - heading.right), middles) < cell.height


@lru_cache(maxsize=4096)
def _ending_label(text: str) -> tuple[str, Meanings]:
    """The label that the text ends with: the whole of it, or what follows a comma, a dash or a charge's name."""
    text = _CLAUSE_END.split(_REMARK.sub("", text) or text)[-1].strip()
    words = text.split()
    for start in range(1, len(words)) if UNKNOWN in meanings_of(text) else ():
        tail = " ".join(words[start:])
        if (
            meanings_of(tail) & _OF_SHIPMENTS
            and UNKNOWN not in meanings_of(tail)
            and names_a_charge(" ".join(words[:start]))
        ):
            return tail, meanings_of(tail) - {"amount", "sundry", "description"}
    return text, meanings_of(text)


@lru_cache(maxsize=4096)
def _values(text: str) -> tuple[tuple[str, str, bool], ...]:
    """Each number or date in a cell's text, with the words since the one before."""
    if text.isdigit():
        return (("", text, False),)
    text = _LABEL_END.sub(" ", text) if " " in text or not text[:1].isdigit() else text
    text = re.sub(r"(?<=\d) ,", ",", text)
    found: list[tuple[str, str, bool]] = []
    start = 0
    for date in find_dates(text) if _MAY_HOLD_DATE.search(text) else ():
        *numbers, (before, _) = _numbers(text[start : date.start()])
        found += [(label, value, False) for label, value in numbers]
        found.append((before, date.group(), True))
        start = date.end()
    return (*found, *((label, value, False) for label, value in _numbers(text[start:]) if value))


def _numbers(text: str) -> Iterator[tuple[str, str]]:
    """Labels with their numbers, and last the words that are left over."""
    words = text.split()
    label: list[str] = []
    index = 0
    while index < len(words):
        word = words[index]
        if not _DIGIT.search(word) or (word[0] == "(" and len(word) < 6):
            label.append(word)
            index += 1
            continue
        if _is_quantity(words, index):
            label = []
            index += 2 if index + 1 < len(words) and UNIT.fullmatch(words[index + 1]) else 1
            continue
        end = _end_of_groups(words, index)
        if (
            len(label) > 1
            and _PREFIX.fullmatch(label[-1])
            and (label[-2].endswith((":", "#")) or meanings_of(label[-2]) == {"number"})
        ):
            index -= 1
            label.pop()
        yield " ".join(label), " ".join(words[index:end]).strip(_PUNCTUATION)
        label, index = [], end
    yield " ".join(label), ""


def _is_quantity(words: list[str], index: int) -> bool:
    word = words[index].strip(_PUNCTUATION)
    if _QUANTITY.fullmatch(word) and not re.fullmatch(r"\d{4}\.\d{3,}", word):
        return True
    return (
        len(word) < 6 and index + 1 < len(words) and bool(UNIT.fullmatch(words[index + 1])) and words[index + 1] != "/"
    )


def _end_of_groups(words: list[str], index: int) -> int:
    """A long number is printed in short groups: "0937 9353 8387", "2026 / 0042"."""
    end = index + 1
    while end < len(words) and words[end - 1][-1] not in ",;)" and len(words[index]) <= _LONGEST_GROUP + 1:
        step = 2 if words[end] in ("/", "-") and end + 1 < len(words) else 1
        group = words[end + step - 1].rstrip(_PUNCTUATION)
        is_letters = words[index].startswith("1Z") and group.isupper() and len(group) < 4
        if (
            not (_DIGIT.search(group) or is_letters)
            or len(group) > _LONGEST_GROUP + 2
            or _is_quantity(words, end + step - 1)
        ):
            break
        end += step
    return end
