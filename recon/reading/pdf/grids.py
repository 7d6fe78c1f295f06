"""Tables with a row for each shipment and a column for each kind of charge."""

from collections.abc import Iterator
from dataclasses import replace

from recon.domain.invoice import DISCOUNT, LINEHAUL, TAX
from recon.reading.pdf.columns import is_measure
from recon.reading.pdf.entries import CHARGES, Entry, entry_for, heads_wording, is_in_prose, is_wording
from recon.reading.pdf.rows import Cell, Row
from recon.reading.pdf.tables import OF_MONEY
from recon.reading.vocabulary import UNKNOWN, Role, kind_of, names_a_charge, role_of


def grids_among(rows: list[Row]) -> set[tuple[Cell, ...]]:
    """One column headed "Base rate" doesn't make a grid of a table whose lines name their charges."""
    charged = {columns: list(filter(_heads_charge, columns)) for columns in {row.columns for row in rows}}
    if not any(charged.values()):
        return set()
    kinds = {columns: {kind_of(column.text) for column in heads} - {None} for columns, heads in charged.items()}
    described = {
        tuple(column.text for column in row.columns)
        for row in rows
        if row.amounts and len(kinds[row.columns]) < 2
        for cell in row.cells[: row.cells.index(row.amounts[0])]
        if cell.heading
        and heads_wording(cell.heading)
        and abs(cell.left - cell.heading.left) < 3
        and names_a_charge(cell.text)
    }
    return {
        columns
        for columns, heads in charged.items()
        if heads and tuple(column.text for column in columns) not in described
    }


def _heads_charge(heading: Cell) -> bool:
    kind = kind_of(heading.text)
    if kind in (TAX, DISCOUNT) or (kind is None and UNKNOWN not in heading.says):
        return False
    return names_a_charge(heading.text) and not is_measure(heading)


def is_in_grid(row: Row) -> bool:
    headed = [cell.heading for cell in row.amounts if cell.heading]
    if len(headed) < len(row.amounts):
        return False
    texts = [cell for cell in row.cells[: row.cells.index(row.amounts[0])] if is_wording(cell)]
    if any(
        role_of(cell.text) not in (Role.CHARGE, Role.ASIDE)
        and not (len(texts) > 1 and cell.heading and cell.says == {"paid"})
        for cell in texts
    ):
        return False  # the sums at its foot
    if any(is_in_prose(row, cell) for cell in row.amounts if cell.joined):
        return False
    if len(row.amounts) > 1:
        return any(map(_heads_charge, headed))
    if texts and not any(cell.has_digit and cell is not texts[-1] for cell in row.cells if cell.amount is None):
        return False  # a line of its own under the shipment's row
    return _heads_charge(headed[0])


def grid_entries(row: Row, known_only: bool) -> Iterator[Entry]:
    has_linehaul = any(kind_of(column.text) == LINEHAUL for column in row.columns)
    seen: list[Entry] = []
    for position, cell in enumerate(row.cells):
        if cell.amount is None or cell.heading is None or is_measure(cell.heading):
            continue
        heading, says = cell.heading, cell.heading.says
        entry = entry_for(row, cell, heading.text)
        plain = UNKNOWN not in says and not names_a_charge(heading.text)
        if named := entry.kind is None and _naming(row, position):
            entry = entry_for(row, cell, named.text)
        elif plain and says & OF_MONEY and "sundry" not in says:
            if has_linehaul or seen:
                entry.role = Role.SUBTOTAL
            else:  # "gross", before the discount and the surcharges
                entry.role, entry.kind = Role.CHARGE, LINEHAUL
        elif entry.kind == LINEHAUL and "net" in says and any(other.kind == LINEHAUL for other in seen):
            entry.role = Role.SUBTOTAL
        elif entry.kind is None and known_only:
            continue
        elif entry.role is Role.CHARGE_OR_SUM and entry.kind:
            entry.role = Role.CHARGE
        seen.append(entry)
    yield from seen


def _naming(row: Row, position: int) -> Cell | None:
    """In a column of other charges, the words beside the amount that say which."""
    cell = row.cells[position]
    if not (cell.heading and cell.heading.says & {"sundry", "amount"}) or "total" in cell.heading.says:
        return None
    first = row.cells.index(row.amounts[0])
    for other in row.cells[max(position - 1, first) : position + 2]:
        if is_wording(other):
            return other
    return None


def with_sums_lowered(entries: list[Entry]) -> list[Entry]:
    """A row's sum may take in further charges listed under the row. It is read as if it stood after them."""
    for place, entry in enumerate(entries):
        if entry.role is not Role.SUBTOTAL or entry.wording:
            continue
        for end, more in enumerate(entries[place + 1 : place + 12], place + 1):
            is_under = more.wording and len(more.row.amounts) == 1 and more.cell.right <= entry.cell.left
            if more.role not in CHARGES or not is_under:
                break
            entries[end - 1 : end + 1] = more, replace(entry, row=more.row)
    return entries
