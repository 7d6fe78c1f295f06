"""An invoice's own number, among all the others that it prints."""

import re
from collections import Counter
from dataclasses import dataclass

from recon.domain.references import canonical
from recon.reading.pdf.fields import Field
from recon.reading.pdf.rows import Row
from recon.reading.vocabulary import UNKNOWN

NAMES_THE_INVOICE = frozenset({"invoice", "document", "credit_note"})

_MAY_GO_WITH = NAMES_THE_INVOICE | {
    "number",
    "correction",
    "self_billed",
    "reference",
    "tracking",
    "date",
    "carried",
    "carrier",
    "new",
}
_TITLE_ROWS = 6
_NOT_A_NUMBER = re.compile(
    r"\(?\d{3}\)?[-. ]\d{3}[-. ]\d{4}|\+.*|[A-Z]{1,2}\d\w? \d[A-Z]\w|\d{5}(?:-\d{4})?|.*[@,].*|.*\.[a-z]{2,3}(?:/.*)?"
)


@dataclass(frozen=True, slots=True)
class Number:
    field: Field | None = None
    doubt: str | None = None

    @property
    def value(self) -> str | None:
        return self.field.value if self.field else None


def labelled_number(fields: list[Field]) -> Number:
    ranked = [(rank, field) for field in fields if not field.is_date and (rank := _rank(field)) is not None]
    if not ranked:
        return Number()
    best = min(rank for rank, _ in ranked)
    found = [field for rank, field in ranked if rank == best]
    # A column of several invoice numbers lists older ones.
    listed = Counter(
        field.cell.heading
        for field in {field.value: field for field in found}.values()
        if field.in_column and field.row.amounts
    )
    found = [field for field in found if not (field.in_column and listed[field.cell.heading] > 1)]
    if not found:
        return Number()
    apart = [field for field in found if not field.row.amounts or field.row.page.from_ocr] or found
    other = next((field for field in apart if canonical(field.value) != canonical(apart[0].value)), None)
    return Number(apart[0], other and f"The invoice's number is printed both as {apart[0].value} and as {other.value}.")


def _rank(field: Field) -> float | None:
    says = field.says
    if says == {"related", "invoice"} and field.row.index < _TITLE_ROWS and field.cell.text.startswith(field.label):
        return 4  # as a title, "original invoice" only says that this is no copy
    if not says & NAMES_THE_INVOICE or says - _MAY_GO_WITH - {UNKNOWN} or len(field.value) > 40:
        return None
    if {"credit_note", "invoice"} <= says and "/" not in field.label:
        return None  # "credit note for invoice"
    if "number" not in says and (len(field.value) < 3 or "date" in says):
        return None
    if UNKNOWN in says:
        if len(field.label.split()) > 3 or ("number" not in says and _NOT_A_NUMBER.fullmatch(field.value)):
            return None
        return 3 if "number" in says or field.cell.text.startswith(field.label) else None
    if says & {"credit_note", "correction"}:
        return -1 if "number" in says else -0.5  # the plain "invoice no." beside it is the original's
    if "invoice" not in says or "reference" in says:
        return 2
    return 0 if "number" in says else 1


def number_of(fields: list[Field], rows: list[Row]) -> Number:
    """By its label; else the number under the title, the one repeated on each page, or a freight bill's PRO."""
    if (labelled := labelled_number(fields)).field:
        return labelled
    first_amount = next((row.index for row in rows if row.amounts), len(rows))
    head = [
        field
        for field in fields
        if not field.is_date and field.row.page is rows[0].page and field.row.index <= first_amount
    ]
    bare = [field for field in head if field.says == {"number"} and not field.row.columns]
    titles = [
        row.index
        for row in rows[:first_amount]
        if any(cell.says and cell.says <= NAMES_THE_INVOICE for cell in row.cells)
    ]
    if by_title := [field for field in bare if any(0 <= field.row.index - title <= 3 for title in titles)] or (
        bare if len(bare) == 1 else []
    ):
        return Number(by_title[0])
    unclaimed = {
        field.value: field
        for field in reversed(head)
        if field.says <= {UNKNOWN, "number", "reference"}
        and len(field.value) > 4
        and not _NOT_A_NUMBER.fullmatch(field.value)
        and not field.row.amounts
        and field.cell.text.endswith(field.value)
    }
    counts = Counter(field.value for field in fields)
    repeated = [
        field
        for field in unclaimed.values()
        if len({other.row.page.number for other in fields if other.value == field.value}) > 1 or counts[field.value] > 1
    ]
    tracking = {field.value: field for field in fields if "tracking" in field.says and UNKNOWN not in field.says}
    if len(repeated) == 1 and (len(unclaimed) == 1 or not repeated[0].label):
        return Number(repeated[0])
    if guesses := repeated or list(unclaimed.values()):
        return Number(guesses[-1], f"No label says that {guesses[-1].value} is the invoice's number.")
    return Number(next(iter(tracking.values()))) if len(tracking) == 1 else Number()


def original_number(fields: list[Field], own: str | None) -> str | None:
    """The invoice that this one corrects or credits."""
    for field in fields:
        says = field.says
        if (
            not field.is_date
            and field.value != own
            and len(field.value) > 2
            and not says & {"previous", "outstanding", "due"}
        ):
            if "replaces" in says or (says & {"invoice", "document"} and not says & {"other_number", "page"}):
                return field.value
    return None
