"""From one proved reading to a layout. Code does the learning: the model never writes a rule or a pattern."""

import math
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Literal

from recon.domain.invoice import TAX, Invoice
from recon.domain.references import canonical
from recon.reading.layouts.apply import marks_by, values_at
from recon.reading.layouts.check_references import SIDES
from recon.reading.layouts.layout import ChargeLines, Field, Layout, References
from recon.reading.layouts.lines import Cell
from recon.reading.layouts.look import titles_of
from recon.reading.layouts.marks import Marks
from recon.reading.layouts.printout import Printout, folded, shape
from recon.reading.layouts.proof import order_of_dates, prove


def learn(printout: Printout, marks: Marks) -> Layout | None:
    """The first of a few ways to describe the marks that gives the same invoice again, or None if none does."""
    if marks.carrier is None:
        return None  # nothing would tie the layout to one carrier
    wanted = _essence(prove(printout, marks))
    fixed = {
        "carrier": _span([marks.carrier]) | {"text": marks.carrier.text},
        "titles": titles_of(printout.lines),
        "invoice_date": _field(printout, marks.invoice_date),
        "due_date": _field(printout, marks.due_date),
        "date_order": order_of_dates(printout),
        "charge_lines": _charge_lines(marks),
        "charge_headings": _set(printout.heading(each.amount) for each in marks.charges if each.description is None),
        "not_charges": _not_charges(printout, marks),
    }
    number, total = _field(printout, marks.number), _field(printout, marks.total)
    for references in _references(printout, marks) if number and total else ():
        layout = Layout.model_validate(fixed | {"number": number, "total": total, "references": references})
        again = marks_by(layout, printout)
        if again and _essence(prove(printout, again)) == wanted:
            return layout
    return None


def _essence(invoice: Invoice) -> object:
    """All that the audit decides on. It doesn't ask whose a tax is, or a fee's where there is one shipment."""
    shipments = {canonical(charge.reference) for charge in invoice.charges if charge.reference}
    free = (TAX,) if len(shipments) > 1 else (TAX, None)
    charges = [(c.description, c.amount, c.kind in free or canonical(c.reference or "")) for c in invoice.charges]
    return invoice.proved, invoice.number, invoice.total, shipments, charges


def _field(printout: Printout, value: Cell | None) -> Field | None:
    """By the label on its left or the one above, whichever finds it again."""
    if value is None:
        return None
    cells = printout.line_of(value).cells
    words = None if any(cell.right == value.right for cell in cells) else len(value.words)
    labels: list[tuple[Literal["left", "above"], str]] = [
        ("left", printout.label_before(value)),
        ("above", printout.label_above(value)),
    ]
    if _is_under_its_heading(printout, value):
        labels.reverse()
    fields = (Field(**_span([value]), label=text, label_is=where, words=words) for where, text in labels if text)
    return next((f for f in fields if any(found.words[0] == value.words[0] for found in values_at(f, printout))), None)


def _is_under_its_heading(printout: Printout, value: Cell) -> bool:
    """In a grid, what stands on the left is another value and no label."""
    starts_a_cell = any(cell.left == value.left for cell in printout.line_of(value).cells)
    has_label = printout.wording_before(value).endswith((":", "#", "."))
    return starts_a_cell and not has_label and folded(printout.heading(value)) == printout.label_above(value) != ""


def _references(printout: Printout, marks: Marks) -> Iterator[References | None]:
    cells = [charge.reference for charge in marks.charges if charge.reference]
    if not cells:
        yield None
        return
    labels, headings = _set(map(printout.label_before, cells)), _set(map(printout.heading, cells))
    descriptions = _set(charge.description.text for charge in marks.charges if charge.description)
    is_labelled = len(labels) == 1 and labels[0] not in descriptions
    ways: list[dict[str, object]] = [{"label": labels[0]}] if is_labelled else []
    if len(headings) == 1:
        first = min(cells, key=lambda cell: cell.line)
        ways.insert(0 if _is_under_its_heading(printout, first) else len(ways), {"heading": headings[0]})
    is_beside_charges = {cell.line for cell in cells} <= {charge.amount.line for charge in marks.charges}
    sides = sorted(SIDES, key=lambda side: is_beside_charges and side == "after")
    for way, side in product([*ways, {}], sides):
        yield References.model_validate(_span(cells) | way | {"side": side, "shapes": sorted(set(map(shape, cells)))})


def _charge_lines(marks: Marks) -> list[ChargeLines]:
    columns: list[
        tuple[int, list[Cell], set[int]]
    ] = []  # the description's line, the amounts, where descriptions start
    for charge in marks.charges:
        if charge.description:
            amount, offset = charge.amount, charge.description.line - charge.amount.line
            column = next((c for c in columns if c[0] == offset and amount.overlaps(c[1][0].left, c[1][0].right)), None)
            if column is None:
                columns.append(column := (offset, [], set()))
            column[1].append(amount)
            column[2].add(round(charge.description.left))
    return [
        ChargeLines.model_validate(_span(amounts) | {"description_line": offset, "description_starts": sorted(starts)})
        for offset, amounts, starts in columns
    ]


def _not_charges(printout: Printout, marks: Marks) -> tuple[str, ...]:
    charged = {charge.amount for charge in marks.charges}
    lines = {cell.line for cell in charged}
    rows = {charge.amount.line for charge in marks.charges if charge.description is None}
    others = [cell for cell in printout.amounts if cell.amount and cell not in charged]
    labels = [printout.wording_before(cell) for cell in others if cell.line not in lines]
    headings = [printout.heading(cell) for cell in others if cell.line in rows]
    descriptions = _set(c.description.text if c.description else printout.heading(c.amount) for c in marks.charges)
    return tuple(text for text in _set(labels + headings) if text not in descriptions)


def _span(cells: list[Cell]) -> dict[str, int]:
    return {"left": math.floor(min(cell.left for cell in cells)), "right": math.ceil(max(cell.right for cell in cells))}


def _set(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(map(folded, texts)) - {""}))
