"""What a sheet says outside its table: "Invoice number: 123", a title, the carrier's name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from recon.reading.spreadsheet.headings import column_of
from recon.text.dates import is_date
from recon.text.numbers import is_number
from recon.text.tables import Row, fold

_CREDIT = re.compile(
    r"credit(note|memo|invoice)?|(rechnungs)?gutschrift|avoir|abono|notadecredito|credit(nota|factuur)"
)
_CORRECTION = re.compile(
    r"(corrected|revised|replacement|amended)(invoice|bill)?|correction|rebill|korrekturrechnung|facturerectificative|"
    r"facturarectificativa|gecorrigeerdefactuur"
)
_NUMBERED = re.compile(r"(\D{3,30}?)[\s#]+(\S*\d\S*)")
_LABELS = ("carrier", "number", "credit_number", "original", "document_type", "invoice_date", "due_date", "currency")
_MOST_TITLES = 3


@dataclass(slots=True)
class Labels:
    values: dict[str, list[str]] = field(default_factory=dict)  # by the keys of headings.toml
    titles: list[str] = field(default_factory=list)  # the first texts that stand alone

    def __getitem__(self, label: str) -> str:
        """Blank unless the sheet gives just one value."""
        values = set(self.values.get(label, ()))
        return values.pop() if len(values) == 1 else ""


def labels_in(rows: Iterable[Row]) -> Labels:
    labels, above = Labels(), None
    for row in rows:
        cells = [cell for cell in row.cells if cell]
        if above:  # a row of labels, and their values below
            for position, heading in enumerate(above.cells):
                _note(labels, heading, row.cell(position))
            above = None
        elif len(cells) > 1 and all(map(column_of, cells[:2])):
            above = row
        else:
            _note_row(labels, cells)
    return labels


def says_credit(text: str) -> bool:
    return bool(_CREDIT.fullmatch(fold(text)))


def says_correction(text: str) -> bool:
    return bool(_CORRECTION.fullmatch(fold(text)))


def _note_row(labels: Labels, cells: list[str]) -> None:
    for index, cell in enumerate(cells):
        label, _, value = cell.partition(":")
        following = cells[index + 1] if index + 1 < len(cells) else ""
        if _note(labels, label, value.strip()):
            continue
        if (numbered := _NUMBERED.fullmatch(cell)) and _note(labels, *numbered.groups()):
            continue
        if not _note(labels, cell, following) and (says_credit(cell) or says_correction(cell)):
            labels.values.setdefault("document_type", []).append(cell)
    alone = len(cells) == 1 and ":" not in cells[0] and not column_of(cells[0])
    if alone and len(labels.titles) < _MOST_TITLES and not any(map(str.isdigit, cells[0])):
        labels.titles.append(cells[0])


def _note(labels: Labels, label: str, value: str) -> bool:
    column = column_of(label)
    if not value or column is None or column_of(value) in _LABELS[1:3]:
        return False
    if column.endswith("number") and (not any(map(str.isdigit, value)) or (is_date(value) and not is_number(value))):
        return False
    labels.values.setdefault(column, []).append(value)
    return True
