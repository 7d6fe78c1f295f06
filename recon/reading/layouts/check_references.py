"""A charge moved to its neighbour's shipment still adds up. So the page itself must show whose each charge is."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from recon.domain.invoice import LINEHAUL, TAX, Charge
from recon.domain.money import ZERO
from recon.domain.references import canonical
from recon.reading.layouts.lines import Cell
from recon.reading.layouts.marks import MarkedCharge, Marks
from recon.reading.layouts.printout import Printout, bare, shape
from recon.reading.layouts.roles import is_a_numbers_label, role_of_amount, tracking_number_beside
from recon.reading.vocabulary import Role

# Where a reference stands among its charges: with or above the first, on a fixed later line, with or below the last.
Side = Literal["before", "inside", "after"]
SIDES: tuple[Side, ...] = ("before", "after", "inside")
_DEEPEST_INSIDE = 3  # lines


def objections(printout: Printout, marks: Marks, charges: Sequence[Charge]) -> Iterator[str]:
    cited = {marked.reference for marked in marks.charges if marked.reference}
    if not cited:
        if any(charge.kind not in (None, TAX) for charge in charges):
            yield "No shipment is named, though the charges are a shipment's."
        return
    for tracking in filter(None, (tracking_number_beside(printout, cell) for cell in cited)):
        yield f"The shipment on line {tracking.line} goes by its tracking number, {bare(tracking)}."
    names, alike = set(map(_name, cited)), _printed_alike(printout, marks, cited)
    printed = [cell for cell in alike if _name(cell) in names]
    others = [cell for cell in alike if _name(cell) not in names and _name(cell) != _name(marks.number)]
    for cell in _overlooked(others, marks, charges, cited):
        yield f"{bare(cell)} on line {cell.line} stands where the references stand, but is not one of the shipments."
    if len({_name(cell) for cell in printed}) > len({cell.line for cell in printed}):
        yield "Two shipments' references stand on one line, so the lines don't show whose each charge is."
    elif not _follow_their_references(marks, charges, printed):
        yield "The charges don't follow their references: each belongs to the nearest reference, always on one side."
    yield from _outside_the_shipments(printout, marks, charges, printed)


def owners(references: Sequence[Cell], amounts: Sequence[Cell], side: Side) -> list[Cell | None]:
    """For each amount, the nearest reference on that side. Both are in the order printed."""
    lines = [reference.line for reference in references]
    if side == "after":
        nearest = [bisect_left(lines, amount.line) for amount in amounts]
    else:
        depths = (lines[0] - amount.line for amount in amounts if side == "inside")
        depth = next((depth for depth in depths if 0 <= depth <= _DEEPEST_INSIDE), 0)
        nearest = [bisect_right(lines, amount.line + depth) - 1 for amount in amounts]
    return [references[index] if 0 <= index < len(references) else None for index in nearest]


def _printed_alike(printout: Printout, marks: Marks, cited: set[Cell]) -> list[Cell]:
    """The numbers that stand as the cited references do: in their column, after their label, among the charges."""
    lines = [cell.line for cell in (*cited, *(marked.amount for marked in marks.charges if marked.reference))]
    first, last = min(lines), max(lines)
    left, right = min(cell.left for cell in cited), max(cell.right for cell in cited)
    labels, shapes = {printout.label_before(cell) for cell in cited}, {shape(cell) for cell in cited}
    labels_are_sure = all(map(is_a_numbers_label, labels))
    headings = {printout.heading(cell) for cell in cited} - {""}
    taken = {word for cell in cited for word in cell.words}

    def is_alike(cell: Cell) -> bool:
        label, has_shape = printout.label_before(cell), shape(cell) in shapes
        margin = _DEEPEST_INSIDE if has_shape and (label or printout.heading(cell) in headings) else 0
        # What stands on the left may be no label at all, but a description or a town.
        is_labelled_alike = label in labels or (has_shape and not (labels_are_sure or is_a_numbers_label(label)))
        return is_labelled_alike and first - margin <= cell.line <= last + margin

    in_column = (cell for cell in printout.identifiers if cell.overlaps(left, right) and taken.isdisjoint(cell.words))
    return sorted({*cited, *filter(is_alike, in_column)}, key=lambda cell: (cell.line, cell.left))


def _overlooked(others: list[Cell], marks: Marks, charges: Sequence[Charge], cited: set[Cell]) -> list[Cell]:
    """A second number that every shipment has, such as a bill of lading under the tracking number, is no shipment."""
    shapes, shipments, times = set(map(shape, cited)), len(set(map(_name, cited))), Counter(map(shape, others))
    linehauls = {m.amount.line for m, charge in zip(marks.charges, charges, strict=True) if charge.kind == LINEHAUL}
    return [c for c in others if shape(c) in shapes or times[shape(c)] < shipments or c.line in linehauls]


def _follow_their_references(marks: Marks, charges: Sequence[Charge], printed: list[Cell]) -> bool:
    """Whether the claimed grouping is the only one that the lines and the kinds allow."""
    if len({_name(cell) for cell in printed}) == 1:
        return True
    amounts = [marked.amount for marked in marks.charges if marked.reference]
    kinds = [charge.kind for charge in charges if charge.reference]
    found = {side: owners(printed, amounts, side) for side in SIDES}
    fitting = {side: tuple(_name(cell) for cell in cells if cell) for side, cells in found.items() if all(cells)}
    possible = {names for names in fitting.values() if _linehaul_leads(names, kinds)}
    if (one_each := tuple(map(_name, printed))) in fitting.values():  # every charge has its reference printed with it
        possible = {one_each}
    if not possible and len(set(fitting.values())) == 1:
        # Another order of charges is believed only where the page leaves no doubt. References centred on their
        # shipments fit a side by chance, and then a shipment is left without its linehaul.
        [names] = set(fitting.values())
        with_linehaul = {name for name, kind in zip(names, kinds, strict=True) if kind == LINEHAUL}
        if "before" in fitting and with_linehaul == set(names):
            possible = {names}
    return possible == {tuple(canonical(charge.reference) for charge in charges if charge.reference)}


def _linehaul_leads(names: Sequence[str], kinds: Sequence[str | None]) -> bool:
    return all(index == 0 or names[index] != names[index - 1] for index, kind in enumerate(kinds) if kind == LINEHAUL)


def _outside_the_shipments(
    printout: Printout, marks: Marks, charges: Sequence[Charge], printed: list[Cell]
) -> Iterator[str]:
    """A fee is the invoice's own only where it stands apart: above all the shipments, or below their sum."""
    several = len({_name(cell) for cell in printed}) > 1
    closing = closing_line(printout, marks.charges, printed[-1])
    opening = min(printed[0].line, *(marked.amount.line for marked in marks.charges if marked.reference))
    follows_its_reference = opening == printed[0].line
    for marked, charge in zip(marks.charges, charges, strict=True):
        line = marked.amount.line
        is_below = closing is not None and line > closing
        is_apart = is_below or (line < opening if follows_its_reference else line > printed[-1].line)
        if marked.reference is None and charge.kind != TAX and not is_apart:
            yield f"{charge.description!r} on line {line} stands among a shipment's charges, but was given to none."
        elif marked.reference and several and is_below:
            yield f"{charge.description!r} on line {line} stands below all the shipments, so it belongs to none."


def closing_line(printout: Printout, charges: Sequence[MarkedCharge], last_reference: Cell) -> int | None:
    """The line after the last reference that sums up all before it. A sum at a page break closes nothing."""
    amounts = {charge.amount for charge in charges}
    reached = ZERO
    for cell in printout.amounts:
        if cell in amounts:
            reached += cell.amount or ZERO
        elif cell.line > last_reference.line and cell.amount and cell.amount == reached:
            is_at_a_break = role_of_amount(printout, cell) in (Role.CARRIED, Role.BALANCE)
            if not is_at_a_break:
                return cell.line
    return None


def _name(cell: Cell) -> str:
    return canonical(bare(cell))
