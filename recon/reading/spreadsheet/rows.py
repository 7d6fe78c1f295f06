"""Sorts a table's rows into invoices, and reads each row's charges."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from recon.domain.invoice import TAX, Charge
from recon.domain.references import canonical
from recon.reading.edi.codes import kind_by_code
from recon.reading.spreadsheet.cells import Notation, identifier
from recon.reading.spreadsheet.columns import ChargeColumn, Columns
from recon.reading.spreadsheet.headings import column_of
from recon.reading.vocabulary import kind_of
from recon.text.numbers import is_number
from recon.text.tables import Row

_PART = re.compile(r"sub|sous|zwischen|net|excl|\bex\b|\bht\b|shipment", re.IGNORECASE)


@dataclass(slots=True)
class Entry:
    """One row of charges."""

    row: Row
    references: tuple[str, ...]
    charges: list[tuple[ChargeColumn | None, Charge]]  # each with the column that named it, if one did


@dataclass(slots=True)
class Block:
    """One invoice's rows."""

    number: str | None
    carrier: str
    rows: list[Row] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    footer_total: Decimal | None = None
    doubts: list[str] = field(default_factory=list)


def blocks_of(rows: Sequence[Row], columns: Columns, notation: Notation) -> list[Block]:
    """A row with no invoice number belongs to the invoice above, as under a merged cell."""
    blocks: dict[tuple[str, str], Block] = {}
    block = None
    money = columns.money
    for row in rows:
        if row.cells == columns.header.cells:
            continue
        label = _total_label(row, columns)
        if not any(is_number(row.cell(position)) for position in money) and sum(map(bool, row.cells)) <= 2:
            continue  # a note
        doubts: list[str] = []
        number = identifier(row, columns["number"], doubts)
        if label and (number is None or number == label):
            if block and not (number is None and len(blocks) > 1 and block.footer_total is not None):
                _note_total(block, row, label, columns, notation)
            continue
        if number or block is None:
            carrier = row.cell(columns["carrier"]) or (block.carrier if block else "")
            block = blocks.setdefault((carrier.casefold(), canonical(number or "")), Block(number, carrier))
        block.doubts += doubts
        block.rows.append(row)
        if label:
            _note_total(block, row, label, columns, notation)
        elif entry := _entry(row, columns, notation, block.doubts):
            block.entries.append(entry)
    for block in blocks.values():
        _fill_down(block.entries)
    return list(blocks.values())


def _total_label(row: Row, columns: Columns) -> str | None:
    return next(
        (
            cell
            for position, cell in enumerate(row.cells)
            if not cell[:1].isdigit() and position != columns["carrier"] and _is_total(cell)
        ),
        None,
    )


def _is_total(text: str) -> bool:
    return column_of(text) in ("total", "row_total") or text.lower().rstrip(":") == "totals"


def _note_total(block: Block, row: Row, label: str, columns: Columns, notation: Notation) -> None:
    of_a_shipment = any(row.cell(position) not in ("", label) for position in columns.all("tracking", "bol"))
    if of_a_shipment or (_PART.search(label) and column_of(label) != "total"):
        return
    sums = [*columns.all("row_total"), *(pair.amount for pair in columns.pairs), *columns.all("total")]
    numbers = [position for position, cell in enumerate(row.cells) if is_number(cell)]
    position = next((each for each in sums if each in numbers), numbers[0] if len(numbers) == 1 else None)
    if position is not None:
        block.footer_total = notation.amount(row, position, block.doubts)


def _entry(row: Row, columns: Columns, notation: Notation, doubts: list[str]) -> Entry | None:
    quoted = (identifier(row, position, doubts) for position in _reference_columns(columns))
    references = tuple(dict.fromkeys(filter(None, quoted)))
    weight, rate = (notation.measure(row.cell(columns[name])) for name in ("weight", "rate"))
    freight_class = row.cell(columns["class"]) or None

    def charge(description: str, amount: Decimal, kind: str | None, code: str = "") -> Charge:
        first, others = next(iter(references), None), references[1:]
        return Charge(description, amount, first, kind, code or None, others, weight, freight_class, rate)

    charges: list[tuple[ChargeColumn | None, Charge]] = []
    for pair in columns.pairs:
        if (amount := notation.amount(row, pair.amount, doubts)) is not None:
            code = row.cell(pair.code)
            words = row.cell(pair.description) or code or _first_words(row)
            # A carrier's own numeric codes mean nothing in X12's list, but its letters usually do.
            kind = kind_of(words) or (kind_by_code(code.upper(), "", "") if words == code and code.isalpha() else None)
            charges.append((None, charge(words, amount, kind, code)))
    for column in columns.charges:
        if amount := notation.amount(row, column.position, doubts if column.sure else []):
            charges.append((column, charge(column.name, amount, column.kind)))
    # Under the shipments, a tax or a fee stands in the column of their totals.
    is_footer = not charges and not references and not row.cell(columns["number"])
    if is_footer and (words := _first_words(row)) and (amount := notation.amount(row, columns["row_total"], doubts)):
        charges.append((None, charge(words, amount, kind_of(words))))
    return Entry(row, references, charges) if charges or references else None


def _reference_columns(columns: Columns) -> list[int]:
    """An order number may cover several shipments, so it serves only where the table has nothing better."""
    return [*columns.all("tracking")[:1], *columns.all("bol")[:1]] or columns.all("reference")[:2]


def _first_words(row: Row) -> str:
    return next((cell for cell in row.cells if any(map(str.isalpha, cell)) and not is_number(cell)), "")


def _fill_down(entries: list[Entry]) -> None:
    """Gives a shipment's number to the rows below it, in a table that prints each number only once.

    Blank rows that come only after the last of several shipments are the invoice's own.
    """
    named = [index for index, entry in enumerate(entries) if entry.references]
    if not named or len({entries[index].references for index in named}) < len(named):
        return
    blanks_between = named[-1] - named[0] >= len(named)
    if len(named) > 1 and not blanks_between:
        return
    references: tuple[str, ...] = ()
    for entry in entries:
        if entry.references:
            references = entry.references
        elif references and all(charge.kind not in (TAX, None) for _, charge in entry.charges):
            entry.references = references
            entry.charges = [
                (column, replace(charge, reference=references[0], other_references=references[1:]))
                for column, charge in entry.charges
            ]
