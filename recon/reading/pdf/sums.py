"""Holding the printed subtotals and sums carried forward against the charges."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import accumulate, pairwise

from recon.domain.invoice import DISCOUNT, FUEL, LINEHAUL, TAX
from recon.domain.money import ZERO, add, cents
from recon.reading.pdf.entries import Entry
from recon.reading.pdf.rows import Row
from recon.reading.pdf.shipments import Division
from recon.reading.vocabulary import Role

_LARGEST_FACTOR = 10**9
_SUMS = (Role.SUBTOTAL, Role.TOTAL, Role.CARRIED)


def sums_of_groups(charges: list[Entry]) -> set[Decimal]:
    """What a summary may say of these charges: their sum by kind, by wording, and by the usual groups of kinds."""
    groups: dict[object, Decimal] = {}
    for charge in charges:
        kind = charge.kind
        keys = (
            kind, (charge.description,), ("freight", kind in (LINEHAUL, DISCOUNT)), ("gross", kind == DISCOUNT),
            ("surcharges", kind in (LINEHAUL, DISCOUNT, TAX)), ("extras", kind in (LINEHAUL, DISCOUNT, FUEL, TAX)),
            ("carriage", kind in (LINEHAUL, DISCOUNT, FUEL)), ("net", kind == TAX), "all",
        )  # fmt: skip
        for key in keys:
            groups[key] = groups.get(key, ZERO) + charge.amount
    return {abs(amount) for amount in groups.values()}


def doubts_about_sums(division: Division, charges: list[Entry]) -> Iterator[str]:
    """A sum may cover whole shipments, a page, or part of one shipment, but never parts of two.

    That is what shows a reference given to the wrong lines.
    """
    sums = list(_sums_in_the_detail(division, charges))
    if not sums:
        return
    owners = [division.owners.get(charge) for charge in charges]
    references = [owner and owner.mark.value for owner in owners]
    running = [ZERO, *accumulate(charge.amount for charge in charges)]
    inner = range(1, len(charges))
    edges = {0, len(charges), *(at for at in inner if owners[at] is not owners[at - 1] or not owners[at])}
    at_edges = {running[at] for at in edges}
    at_page_edges = {ZERO, *(running[at] for at in inner if charges[at].row.page is not charges[at - 1].row.page)}
    overall: set[Decimal] = set()
    for entry, at in sums:
        amounts = {entry.amount, -entry.amount}
        starts, ends = {running[at] - amount for amount in amounts}, {running[at] + amount for amount in amounts}
        if (at in edges and at_edges & (starts | ends)) or at_page_edges & starts:
            continue
        first, owner = at - 1, owners[at - 1]
        while first and references[first - 1] == references[at - 1]:
            first -= 1
        if starts.intersection(running[first:at]) or (owner and add(each.amount for each in owner.charges) in amounts):
            continue
        overall = overall or sums_of_groups(charges)
        if abs(entry.amount) not in overall | (sums_of_groups(charges[first:at]) if at in edges else set()):
            label = entry.description or "The sum"
            yield f"{label} {entry.amount} on page {entry.row.page.number} is not the sum of its charges."


def doubts_about_hidden_sums(division: Division) -> Iterator[str]:
    """An unknown charge that is just the sum of its shipment's others would bill them twice."""
    for shipment in division.shipments:
        if len(shipment.charges) < 3 or (last := shipment.charges[-1]).kind:
            continue
        if last.amount and last.amount == add(charge.amount for charge in shipment.charges[:-1]):
            yield f"{last.description} {last.amount} may be the sum of shipment {shipment.mark.value}, not a charge."


def _sums_in_the_detail(division: Division, charges: list[Entry]) -> Iterator[tuple[Entry, int]]:
    """Each with the number of charges before it. Sums outside the detail say nothing of references."""
    billed = set(charges)
    detail = [count for count, charge in enumerate(charges, 1) if charge in division.owners] or [len(charges)]
    count, follows_a_charge = 0, False
    for entry in division.entries:
        if entry in billed:
            count, follows_a_charge = count + 1, True
        elif entry.role in _SUMS:
            closes = count == detail[-1] and follows_a_charge and entry.role is not Role.TOTAL
            if closes or detail[0] <= count < detail[-1]:
                yield entry, count
            follows_a_charge = False


def doubts_about_prices(charges: list[Entry]) -> Iterator[str]:
    """A quantity at its rate that gives the next line's amount shows a column read one line off.

    One that gives neither is the carrier's own reckoning, which the audit will hold against the contract.
    """
    for one, other in pairwise(charges):
        if len(one.row.amounts) > 1 and one.wording and one.amount != other.amount:
            product = _quantity_at_its_rate(one.row)
            if product == other.amount and _quantity_at_its_rate(other.row) not in (None, other.amount):
                yield f"The quantity and rate of {one.description} give the amount of the line after it."


def _quantity_at_its_rate(row: Row) -> Decimal | None:
    quantity = rate = None
    for cell in row.cells[:-1]:
        if cell.heading and "quantity" in cell.heading.says:
            quantity = Decimal(cell.text) if cell.text.isdecimal() and len(cell.text) < 9 else cell.amount
        elif cell.heading and cell.heading.says & {"rate", "price"}:
            rate = cell.amount
    return cents(quantity * rate) if quantity and rate and max(abs(quantity), abs(rate)) < _LARGEST_FACTOR else None
