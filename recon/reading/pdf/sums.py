"""Holding the printed subtotals and sums carried forward against the charges."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import accumulate

from recon.domain.invoice import DISCOUNT, FUEL, LINEHAUL, TAX
from recon.domain.money import ZERO, add
from recon.reading.pdf.entries import Entry
from recon.reading.pdf.shipments import Division
from recon.reading.vocabulary import Role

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

    That is what shows a reference given to the wrong lines. Sums outside the detail can't, and are left alone.
    """
    billed = set(charges)
    sums, count, since_charge = [], 0, 0
    detail = [place for place, charge in enumerate(charges, 1) if charge in division.owners] or [len(charges)]
    for entry in division.entries:
        if entry in billed:
            count, since_charge = count + 1, 0
        elif entry.role in _SUMS:
            since_charge += 1
            if (
                0 < count < detail[-1]
                and count >= detail[0]
                or (count == detail[-1] and since_charge == 1 and entry.role is not Role.TOTAL)
            ):
                sums.append((entry, count))
    if not sums or not charges:
        return
    owners = [division.owners.get(charge) for charge in charges]
    references = [owner and owner.mark.value for owner in owners]
    running = [ZERO, *accumulate(charge.amount for charge in charges)]
    edges = {0, len(charges)} | {
        at for at in range(1, len(charges)) if owners[at] is not owners[at - 1] or references[at] is None
    }
    page_edges = {0} | {at for at in range(1, len(charges)) if charges[at].row.page is not charges[at - 1].row.page}
    at_edges, at_page_edges = {running[at] for at in edges}, {running[at] for at in page_edges}
    overall: set[Decimal] | None = None
    for entry, at in sums:
        amounts = {entry.amount, -entry.amount}
        starts, ends = {running[at] - amount for amount in amounts}, {running[at] + amount for amount in amounts}
        if (at in edges and not at_edges.isdisjoint(starts | ends)) or not at_page_edges.isdisjoint(starts):
            continue
        first = at - 1
        while first and references[first - 1] == references[at - 1]:
            first -= 1
        if not starts.isdisjoint(running[first:at]) or (
            at in edges and abs(entry.amount) in sums_of_groups(charges[first:at])
        ):
            continue
        owner = owners[at - 1]
        if owner and add(charge.amount for charge in owner.charges) in amounts:
            continue
        overall = sums_of_groups(charges) if overall is None else overall
        if abs(entry.amount) not in overall:
            yield f"{entry.description or 'A sum'} {entry.amount} on page {entry.row.page.number} is not the sum of its charges."
