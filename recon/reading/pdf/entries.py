"""Each amount with the wording that it belongs to. There are several ways to pair them, and the proof chooses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto
from functools import lru_cache

from recon.domain.invoice import DISCOUNT, LINEHAUL, TAX
from recon.domain.money import add
from recon.reading.pdf.fields import text_above
from recon.reading.pdf.rows import Cell, Row
from recon.reading.pdf.tables import OF_MONEY, is_box, is_by_age
from recon.reading.vocabulary import UNKNOWN, Role, kind_of, meanings_of, names_a_charge, role_of

CHARGES = (Role.CHARGE, Role.CHARGE_OR_SUM)
OF_THE_ACCOUNT = (Role.INVOICE_TOTAL, Role.DUE, Role.BALANCE, Role.PAYMENT)

_MEASURES = frozenset({"quantity", "rate", "weight", "class", "measure"})
_NOT_WORDING = _MEASURES | {"tracking", "bol", "date", "reference", "number", "recipient"}
_WORD = re.compile(r"(?<![\w-])[^\W\d_]{2,}(?![\w-]*\d{3})|[A-Z][/.][A-Z]|[^\W\d_]{5}")
_ONLY_A_MEASURE = re.compile(
    r"[\d.,\s]+(?:lbs?|kgs?|mi|km|pcs|stk)\.?|\w{3}\.? \d\d?,? \d{4}|\d\d?[ -]\w{3,9}[ -]\d+", re.I
)
_REFERENCE = re.compile(
    r"(?<![\w.,/-])(?:\d{4}(?: \d{2,4}){2,}|(?=(?:[A-Z/-]*\d){6})[A-Z\d][A-Z\d/-]+)(?![\w/-]|[.,]\d)"
)
_OF_A_REFERENCE = frozenset({"tracking", "shipment", "bol", "order", "reference", "number"})
_SENTENCE = 9  # words


class Way(Enum):
    BY_HEADINGS = auto()
    KNOWN_COLUMNS = auto()  # as above, but a column whose heading is unknown holds no charge
    LAST_AMOUNT = auto()  # whatever the headings say
    EVERY_PAIR = auto()  # lists side by side
    BEFORE_LAST = auto()  # the last column is a running sum
    EVERY_AMOUNT = auto()  # a column a shipment
    AMOUNT_FIRST = auto()


@dataclass(slots=True, eq=False)
class Entry:
    description: str
    amount: Decimal
    role: Role
    kind: str | None
    row: Row
    cell: Cell  # the amount
    wording: Cell | None  # None where a heading describes it, or nothing does
    in_prose: bool = False


def entries_of(rows: list[Row], way: Way) -> list[Entry]:
    entries: list[Entry] = []
    grids = _grids(rows)
    for row in rows:
        if not row.amounts or is_by_age(row.columns):
            continue
        if row.columns in grids and _is_in_grid(row):
            entries.extend(_grid_entries(row, way))
            continue
        for run in _runs(row, way):
            entries.extend(_run_entries(rows, row, run, way))
    return _with_sums_lowered(entries) if grids else entries


def _with_sums_lowered(entries: list[Entry]) -> list[Entry]:
    """A row's sum may take in further charges listed under the row. It is read as if it stood after them."""
    for place, entry in enumerate(entries):
        if entry.role is not Role.SUBTOTAL or entry.wording:
            continue
        for end, more in enumerate(entries[place + 1 : place + 12], place + 1):
            if (
                more.role not in CHARGES
                or len(more.row.amounts) > 1
                or not more.wording
                or more.cell.right > entry.cell.left
            ):
                break
            entries[end - 1 : end + 1] = more, replace(entry, row=more.row)
    return entries


def _entry(row: Row, cell: Cell, description: str, wording: Cell | None = None) -> Entry:
    assert cell.amount is not None
    description = _without_reference(description).strip(" :-–")
    return Entry(description, cell.amount, role_of(description), kind_of(description), row, cell, wording)


@lru_cache(maxsize=4096)
def _without_reference(text: str) -> str:
    """ "PRO 1234567: Freight" is "Freight"."""
    number = _REFERENCE.search(text)
    if not number:
        return text
    before = text[: number.start()].split()
    for start in range(max(len(before) - 4, 0), len(before)):
        says = meanings_of(" ".join(before[start:]))
        if says and says <= _OF_A_REFERENCE and not role_of(text) is Role.SUBTOTAL:
            before = before[:start]
            break
    rest = " ".join([*before, text[number.end() :].lstrip(" :,)/|-–")]).strip(" ,/|(-–")
    return rest if _WORD.search(rest) else text


def _is_wording(cell: Cell) -> bool:
    if cell.amount is not None or not _WORD.search(cell.text):
        return False
    return not (cell.has_digit and _ONLY_A_MEASURE.fullmatch(cell.text))


def _is_known(cell: Cell) -> bool:
    return _is_wording(cell) and (names_a_charge(cell.text) or role_of(cell.text) is not Role.CHARGE)


def _runs(row: Row, way: Way) -> list[list[Cell]]:
    """The row cut where a new wording follows an amount."""
    cells = row.cells
    if way is Way.AMOUNT_FIRST and not any(map(_is_known, cells[: cells.index(row.amounts[0])])):
        cells = cells[::-1]
    if len(row.amounts) == 1:
        return [cells]
    runs: list[list[Cell]] = [[]]
    has_amount, to_come = False, len(row.amounts)
    for cell in cells:
        if has_amount and to_come and (_is_wording(cell) if way is Way.EVERY_PAIR else _is_known(cell)):
            runs.append([])
            has_amount = False
        runs[-1].append(cell)
        if cell.amount is not None:
            has_amount, to_come = True, to_come - 1
    return runs


def _run_entries(rows: list[Row], row: Row, run: list[Cell], way: Way) -> Iterator[Entry]:
    amounts = [cell for cell in run if cell.amount is not None]
    if boxed := [entry for cell in amounts if (entry := _boxed(rows, row, run, cell))]:
        yield from boxed
        return
    wording = _wording(run[: run.index(amounts[-1])])
    description = wording.text if wording else ""
    is_charge = role_of(description) in CHARGES
    if way is Way.EVERY_AMOUNT:
        has_sum = len(amounts) > 2 and add(_values(*amounts[:-1])) == amounts[-1].amount
        chosen = amounts[:-1] if has_sum and is_charge else amounts
    elif way is Way.BEFORE_LAST and is_charge:
        chosen = amounts[-2:][:1]
    elif way in (Way.BY_HEADINGS, Way.KNOWN_COLUMNS) and row.columns and role_of(description) is Role.CHARGE:
        yield from _by_headings(row, run, amounts, wording)
        return
    else:
        chosen = amounts[-1:]
    for cell in chosen:
        entry = _entry(row, cell, description, wording)
        entry.in_prose = _is_in_prose(row, cell)
        yield entry


def _boxed(rows: list[Row], row: Row, run: list[Cell], cell: Cell) -> Entry | None:
    """An amount under its label, such as "Amount due" on a payment slip."""
    position = run.index(cell)
    before = run[position - 1] if position else None
    if before and before.amount is None and _is_known(before) and not (row.depth == 1 and before.heading):
        return None
    label = cell.heading.text if cell.heading and row.depth == 1 else ""
    if label and any("description" in column.says for column in row.columns):
        return None
    if not label and not (before and _is_wording(before) and not _has_label_above(rows, row, before)):
        label = text_above(rows, row, cell)
    if not label or any(names_a_charge(other.text) for other in run[:position] if other.is_text):
        return None
    role = role_of(label)
    is_alone = len(row.amounts) == len(row.cells)
    roles = {role_of(column.text) for column in row.columns} if row.depth == 1 else set()
    in_box = bool(roles) and (is_box(row.columns) or not roles.isdisjoint(OF_THE_ACCOUNT))
    if role in OF_THE_ACCOUNT or ((is_alone or in_box) and (role is not Role.CHARGE or names_a_charge(label))):
        return _entry(row, cell, label)
    is_fee = is_alone and roles - {Role.CHARGE} and UNKNOWN in meanings_of(label) and not re.search(r"\d", label)
    return _entry(row, cell, label) if is_fee or (is_alone and "account_fee" in meanings_of(label)) else None


def _has_label_above(rows: list[Row], row: Row, cell: Cell) -> bool:
    says = meanings_of(text_above(rows, row, cell))
    return bool(says) and "description" not in says and UNKNOWN not in says


def _wording(cells: list[Cell]) -> Cell | None:
    """Of the texts before an amount, the one that describes it."""
    texts = [cell for cell in cells if _is_wording(cell)]
    if len(texts) < 2:
        if (
            texts
            and texts[0].heading
            and texts[0].heading.says & _NOT_WORDING
            and re.search(r"\d{3}", texts[0].text)
            and not _is_known(texts[0])
        ):
            return None
        return texts[0] if texts else None
    if role_of(texts[-1].text) not in (Role.CHARGE, Role.ASIDE):
        return texts[-1]
    headed = [cell for cell in texts if cell.heading and _heads_wording(cell.heading)]
    known = [cell for cell in texts if _is_known(cell) and role_of(cell.text) is not Role.ASIDE]
    for choice in ([cell for cell in headed if cell in known], headed, known):
        if choice:
            return next((cell for cell in reversed(choice) if kind_of(cell.text)), choice[-1])
    return next((cell for cell in reversed(texts) if not cell.has_digit), texts[-1])


def _heads_wording(heading: Cell) -> bool:
    return "description" in heading.says or heading.says == {"amount"}  # "Charge" heads either


def _is_in_prose(row: Row, cell: Cell) -> bool:
    position = row.cells.index(cell)
    before, after = row.cells[position - 1] if position else None, row.cells[position + 1 : position + 3]
    if after and after[0].joined and after[0].is_text and len(after[0].words) > 1:
        leads_to_amount = after[-1].amount is not None and len(after[0].words) < 6
        if not (_is_known(after[0]) and (leads_to_amount or (before is None and len(after[0].words) < 6))):
            return True
    if not (before and cell.joined):
        return False
    return len(before.words) >= _SENTENCE or (cell.text[-1] in ".,;" and not kind_of(before.text))


def _by_headings(row: Row, run: list[Cell], amounts: list[Cell], wording: Cell | None) -> Iterator[Entry]:
    """A line of a table whose columns may be a price, a gross, a discount, a net, a tax and their sum."""
    description = wording.text if wording else ""
    priced = [cell for cell in amounts if not (cell.heading and _is_measure(cell.heading))]
    if (
        not priced
        and (any(column.says & OF_MONEY for column in row.columns) and len(amounts) == 1)
        and kind_of(description) is None
    ):
        return
    priced = priced or amounts[-1:]
    taxes = [cell for cell in priced if cell.heading and _heads_tax(cell.heading)]
    if taxes and _is_tax_table(row.columns) and (wording is None or kind_of(description) == TAX):
        yield _entry(row, taxes[-1], description or "Tax", wording)
        return
    others = [cell for cell in priced if cell not in taxes] or priced
    charge, tax, total = others[-1], None, None
    if taxes and len(others) > 1 and add(_values(others[-2], taxes[-1])) == charge.amount:
        charge, tax = others[-2], taxes[-1]
    elif taxes and taxes[-1] is priced[-1] is not charge and _is_tax_amount(taxes[-1]):
        tax = taxes[-1]
    elif len(others) > 1 and charge.heading and charge.heading.says & {"shipment", "subtotal", "balance", "carried"}:
        charge, total = others[-2], charge
    entry = _entry(row, charge, description or _described_by(charge.heading), wording)
    entry.in_prose = _is_in_prose(row, charge)
    if charge.heading and charge.heading.says == {"credits"}:
        entry.amount = -abs(entry.amount)
    gross, discount = [None, None, *others[: others.index(charge)]][-2:]
    if entry.kind == LINEHAUL and gross and discount and discount.amount and _is_net(gross, discount, entry.amount):
        yield _entry(row, gross, entry.description, wording)
        yield replace(_entry(row, discount, "Discount"), amount=entry.amount - add(_values(gross)))
    else:
        yield entry
    if tax and tax.heading:
        yield _entry(row, tax, "Tax" if kind_of(tax.heading.text) != TAX else tax.heading.text)
    if total and total.heading and "balance" not in total.heading.says:
        yield _entry(row, total, "Subtotal")


def _is_net(gross: Cell, discount: Cell, amount: Decimal) -> bool:
    return abs(add(_values(gross))) - abs(add(_values(discount))) == abs(amount)


def _values(*cells: Cell) -> list[Decimal]:
    return [cell.amount for cell in cells if cell.amount is not None]


def _described_by(heading: Cell | None) -> str:
    return heading.text if heading and names_a_charge(heading.text) and role_of(heading.text) in CHARGES else ""


def _is_measure(heading: Cell) -> bool:
    says = heading.says
    if "%" in heading.text and not re.search(r"\d", heading.text):
        return True
    if kind_of(heading.text):
        return False
    if "measure" in says and UNKNOWN not in says:
        return True
    return bool(says & _MEASURES) and not says & {"amount", "total"}


def _heads_tax(heading: Cell) -> bool:
    return "tax" in heading.says and not heading.says & {"including", "excluding"}


def _is_tax_amount(cell: Cell) -> bool:
    """A whole number in a last column of tax is likelier the rate."""
    return bool(cell.heading and "amount" in cell.heading.says) or cell.amount != round(cell.amount or 0)


def _is_tax_table(columns: tuple[Cell, ...]) -> bool:
    return not any(column.says & {"tracking", "shipment", "bol", "quantity", "date", "weight"} for column in columns)


def _heads_charge(heading: Cell) -> bool:
    kind = kind_of(heading.text)
    if kind in (TAX, DISCOUNT) or (kind is None and UNKNOWN not in heading.says):
        return False
    return names_a_charge(heading.text) and not _is_measure(heading)


def _grids(rows: list[Row]) -> set[tuple[Cell, ...]]:
    """The tables with a column for each kind of charge and a row for each shipment.

    One column headed "Base rate" doesn't make a grid of a table whose lines name their charges.
    """
    counts = {columns: sum(map(_heads_charge, columns)) for columns in {row.columns for row in rows}}
    kinds = {columns: {kind_of(column.text) for column in columns if _heads_charge(column)} for columns in counts}
    described = {
        tuple(column.text for column in row.columns)
        for row in rows
        if len(kinds[row.columns] - {None}) < 2 and row.amounts
        for cell in row.cells[: row.cells.index(row.amounts[0])]
        if cell.heading
        and _heads_wording(cell.heading)
        and abs(cell.left - cell.heading.left) < 3
        and names_a_charge(cell.text)
    }
    return {
        columns
        for columns, count in counts.items()
        if count and tuple(column.text for column in columns) not in described
    }


def _is_in_grid(row: Row) -> bool:
    headed = [cell.heading for cell in row.amounts if cell.heading]
    if len(headed) < len(row.amounts):
        return False
    texts = [cell for cell in row.cells[: row.cells.index(row.amounts[0])] if _is_wording(cell)]
    if any(
        role_of(cell.text) not in (Role.CHARGE, Role.ASIDE)
        and not (len(texts) > 1 and cell.heading and cell.says == {"paid"})
        for cell in texts
    ):
        return False  # the sums at its foot
    if any(_is_in_prose(row, cell) for cell in row.amounts if cell.joined):
        return False
    if len(row.amounts) > 1:
        return any(map(_heads_charge, headed))
    if texts and not any(cell.has_digit and cell is not texts[-1] for cell in row.cells if cell.amount is None):
        return False  # a line of its own under the shipment's row
    return _heads_charge(headed[0])


def _grid_entries(row: Row, way: Way) -> Iterator[Entry]:
    has_linehaul = any(kind_of(column.text) == LINEHAUL for column in row.columns)
    seen: list[Entry] = []
    for position, cell in enumerate(row.cells):
        if cell.amount is None or cell.heading is None or _is_measure(cell.heading):
            continue
        heading, says = cell.heading, cell.heading.says
        entry = _entry(row, cell, heading.text)
        plain = UNKNOWN not in says and not names_a_charge(heading.text)
        if named := entry.kind is None and _naming(row, position):
            entry = _entry(row, cell, named.text)
        elif plain and says & OF_MONEY and "sundry" not in says:
            if has_linehaul or seen:
                entry.role = Role.SUBTOTAL
            else:  # "gross", before the discount and the surcharges
                entry.role, entry.kind = Role.CHARGE, LINEHAUL
        elif entry.kind == LINEHAUL and "net" in says and any(other.kind == LINEHAUL for other in seen):
            entry.role = Role.SUBTOTAL
        elif entry.kind is None and way is Way.KNOWN_COLUMNS:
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
        if _is_wording(other):
            return other
    return None
