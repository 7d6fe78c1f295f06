"""Adding up is not enough: a part of an invoice adds up to its subtotal. Every printed amount must be explained."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, product

from recon.domain.invoice import LINEHAUL, TAX, Charge
from recon.domain.money import ZERO, add
from recon.reading.layouts.lines import Cell
from recon.reading.layouts.marks import MarkedCharge, Marks
from recon.reading.layouts.printout import Printout
from recon.reading.layouts.roles import NOT_BILLED, OF_THE_ACCOUNT, SUMS, TOTALS, role_of_amount, supporting_pages
from recon.reading.vocabulary import Role, kind_of, role_of

_MOST_BALANCES = 6
_AGE = re.compile(r"\b\d\d? ?[-–] ?\d{2,3}\b|\b\d{2,3} ?\+")  # "31-60", "61+"


def objections(printout: Printout, marks: Marks, charges: Sequence[Charge]) -> Iterator[str]:
    reached = add(charge.amount for charge in charges)
    if reached != marks.total.amount:
        yield f"The charges add up to {reached}, but the total on line {marks.total.line} is {marks.total.amount}."
    for cell, times in Counter([marks.total, *(charge.amount for charge in marks.charges)]).items():
        if times > 1:
            yield f"{_place(cell)} is printed once, but was used {times} times."
    if _is_labelled_otherwise(printout, marks.total):
        yield f"{_place(marks.total)} is labelled as a subtotal or an old balance, not as the invoice's total."
    yield from _descriptions(printout, marks, charges)
    if marks.charges:
        for cell in _unexplained(printout, marks, charges):
            yield f"{_place(cell)} is not among the charges, and is no sum of them."


def _is_labelled_otherwise(printout: Printout, total: Cell) -> bool:
    role = role_of_amount(printout, total)
    if role == Role.SUBTOTAL:  # "Net total" is the total where there is no tax
        totals = {cell.amount for cell in printout.amounts if role_of_amount(printout, cell) in TOTALS}
        return bool(totals) and total.amount not in totals
    return role in (Role.CARRIED, *OF_THE_ACCOUNT)


def _descriptions(printout: Printout, marks: Marks, charges: Sequence[Charge]) -> Iterator[str]:
    """The description decides the kind, and the kind decides money. So it must be this amount's, and no other's."""
    used = Counter(marked.description for marked in marks.charges)
    on_line = Counter(marked.amount.line for marked in marks.charges)
    for marked, charge in zip(marks.charges, charges, strict=True):
        if role_of(charge.description) in NOT_BILLED:
            yield f"{_place(marked.amount)} is labelled {charge.description!r}: it is not a charge."
        elif marked.description and used[marked.description] > 1:
            yield f"{charge.description!r} on line {marked.description.line} describes more than one charge."
        elif not _describes(printout, marked, charge.kind, alone=on_line[marked.amount.line] == 1):
            yield f"{charge.description!r} is not the description of {_place(marked.amount)}."


def _describes(printout: Printout, marked: MarkedCharge, kind: str | None, *, alone: bool) -> bool:
    beside = printout.cells_before(marked.amount)
    if marked.description and marked.description.line == marked.amount.line and not alone:
        return marked.description == next((cell for cell in beside if cell.is_wording), None)
    # A service such as "Ground" may stand beside any charge, so another kind on the line outweighs linehaul.
    named = {kind_of(cell.text) for cell in beside if cell.is_wording} - {None} if alone else set()
    if kind and named and kind not in (named - {LINEHAUL} or named):
        return False
    if marked.description is None or marked.description.line == marked.amount.line:
        return True
    is_headed_otherwise = not alone and kind_of(printout.heading(marked.amount)) not in (None, kind)
    return may_describe(printout, marked.description, marked.amount) and not is_headed_otherwise


def may_describe(printout: Printout, wording: Cell, amount: Cell) -> bool:
    """From a neighbouring line: only if it stands right over the amount, or its own line has no amount to describe."""
    is_over = wording.line == amount.line - 1 and wording.overlaps(amount.left, amount.right)
    return is_over or (abs(wording.line - amount.line) == 1 and not printout.line_of(wording).amounts)


def _unexplained(printout: Printout, marks: Marks, charges: Sequence[Charge]) -> Iterator[Cell]:
    used = {marks.total, *(marked.amount for marked in marks.charges)}
    attached = supporting_pages(printout) - {printout.line_of(cell).page.number for cell in used}
    printed = (cell for line in printout.lines if line.page.number not in attached for cell in line.amounts)
    rest = {cell: role_of_amount(printout, cell) for cell in printed if cell.amount and cell not in used}
    sums = _Sums(marks, charges)
    balances, ageing = _balances(rest, marks), _ageing_lines(printout, marks)
    with_balances = {
        abs(add((marks.total.amount or ZERO, *choice)))
        for choice in product(*((ZERO, size, -size) for size in list(balances.values())[:_MOST_BALANCES]))
    }
    charged_lines = {marked.amount.line for marked in marks.charges}
    tax_lines = {m.amount.line for m, charge in zip(marks.charges, charges, strict=True) if charge.kind == TAX}
    for cell in _that_matter(printout, marks, rest):
        label = printout.wording_before(cell)
        is_named = cell.line not in charged_lines and rest[cell] == Role.CHARGE and kind_of(label) is not None
        is_tax_base = cell.line in tax_lines and kind_of(label) == TAX
        may_be_due = not is_named and rest[cell] != Role.INVOICE_TOTAL
        is_balance = cell in balances or cell.line in ageing or (may_be_due and _size(cell) in with_balances)
        if not (is_balance or is_tax_base or sums.explain(cell, named_as_a_charge=is_named)):
            yield cell


def _that_matter(printout: Printout, marks: Marks, rest: dict[Cell, Role]) -> Iterator[Cell]:
    """The amounts that could be a charge left out or the real total. Rates and weights look like money too."""
    columns = {(cell.left, cell.right) for cell in (marks.total, *(marked.amount for marked in marks.charges))}
    first, last = marks.charges[0].amount.line, marks.charges[-1].amount.line
    by_heading = {marked.amount.line for marked in marks.charges if marked.description is None}
    sure_of_total = role_of_amount(printout, marks.total) in TOTALS
    for cell, role in rest.items():
        heading = printout.heading(cell) if cell.line in by_heading else ""
        among_charges = first <= cell.line <= last
        if (cell.line in by_heading or role not in (Role.ASIDE, Role.INCLUDED_TAX)) and (
            any(cell.overlaps(*column) for column in columns)
            or kind_of(heading)
            or role_of(heading) in SUMS
            or (not among_charges and (role in SUMS or (role == Role.CHARGE and not sure_of_total)))
        ):
            yield cell


def _balances(rest: dict[Cell, Role], marks: Marks) -> dict[Cell, Decimal]:
    """Old balances and payments: labelled so, or standing apart from the charges and cancelling each other."""
    first, last = marks.charges[0].amount.line, marks.charges[-1].amount.line
    apart = {cell for cell, role in rest.items() if role == Role.CHARGE and not first - 1 <= cell.line <= last + 1}
    cancelled = {-cell.amount for cell in apart if cell.amount}
    return {
        cell: _size(cell)
        for cell, role in rest.items()
        if role in OF_THE_ACCOUNT or (cell in apart and cell.amount in cancelled)
    }


def _ageing_lines(printout: Printout, marks: Marks) -> set[int]:
    """The account by age: this invoice's total, older ones beside it, and last what is due in all."""
    if role_of_amount(printout, marks.total) not in TOTALS:
        return set()
    found = set()
    for line in (line for line in printout.lines if len(line.amounts) > 2 and line.number != marks.total.line):
        current, *older, due = line.amounts
        is_its_sum = current.amount == marks.total.amount and due.amount == add(map(_size, (current, *older)))
        above = printout.line(line.number - 1)
        if is_its_sum and above and len(_AGE.findall(above.text)) > 1:
            found.add(line.number)
    return found


class _Sums:
    """What an invoice may print besides its charges: subtotals, sums carried forward, and summaries."""

    def __init__(self, marks: Marks, charges: Sequence[Charge]) -> None:
        self._places = [(marked.amount.line, marked.amount.left) for marked in marks.charges]
        self._shipments = [marked.amount.line for marked in marks.charges if marked.reference] or [0]
        self._running = list(accumulate((charge.amount for charge in charges), initial=ZERO))
        self._reached_after: dict[Decimal, list[int]] = {}
        for count, reached in enumerate(self._running):
            self._reached_after.setdefault(reached, []).append(count)
        self._rows: defaultdict[int, Decimal] = defaultdict(Decimal)  # a shipment's sum may stand by its reference
        for marked, charge in zip(marks.charges, charges, strict=True):
            self._rows[marked.reference.line if marked.reference else 0] += charge.amount
        groups: dict[object, Decimal] = {}
        for charge in charges:
            is_tax, has_shipment = charge.kind == TAX, charge.reference is not None
            for group in ("all", charge.kind, charge.description, is_tax, (has_shipment,), (has_shipment, is_tax)):
                groups[group] = groups.get(group, ZERO) + charge.amount
        self._summaries = {abs(amount) for amount in groups.values()}

    def explain(self, cell: Cell, *, named_as_a_charge: bool) -> bool:
        """Whether it is the sum of the charges just before it or just after it, or sums up the whole invoice."""
        here, amount = bisect_left(self._places, (cell.line, cell.left)), cell.amount or ZERO
        fewest = 2 if named_as_a_charge else 1  # or the same charge twice would pass for its own subtotal
        starts = self._reached_after.get(self._running[here] - amount, ())
        ends = self._reached_after.get(self._running[here] + amount, ())
        if any(start <= here - fewest for start in starts) or any(end >= here + fewest for end in ends):
            return True
        if self._rows.get(cell.line) == amount and not named_as_a_charge:
            return True
        is_among_shipments = self._shipments[0] - 1 <= cell.line <= self._shipments[-1] + 1
        return abs(amount) in self._summaries and not (named_as_a_charge and is_among_shipments)


def _size(cell: Cell) -> Decimal:
    return abs(cell.amount or ZERO)


def _place(cell: Cell) -> str:
    return f"{cell.text} on line {cell.line}"
