"""Reading with a learned layout. It only finds the marks: the proof still decides whether they make an invoice."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from recon.domain.invoice import TAX, Invoice
from recon.domain.references import canonical
from recon.reading.layouts.check_references import closing_line, owners
from recon.reading.layouts.layout import Field, Layout, References
from recon.reading.layouts.lines import Cell, Line
from recon.reading.layouts.look import titles_of
from recon.reading.layouts.marks import MarkedCharge, Marks
from recon.reading.layouts.printout import Printout, bare, find, folded, shape
from recon.reading.layouts.proof import prove
from recon.reading.layouts.roles import NOT_BILLED
from recon.reading.vocabulary import kind_of, role_of
from recon.text.dates import is_date

_SAME_START = 4  # points
_MOST_WORDS_IN_A_DATE = 5


def read_with(layout: Layout, lines: Sequence[Line]) -> tuple[Invoice, ...]:
    """The document's invoices if every one of them is proved, and else none."""
    if not any(find(line, layout.carrier) for line in lines if line.page is lines[0].page):
        return ()
    invoices = []
    for printout in _invoices_in(layout, lines):
        marks = marks_by(layout, printout)
        invoice = marks and prove(printout, marks, layout.date_order)
        if not invoice or not invoice.proved:
            return ()
        # What OCR may have misread stays marked as such, whoever found it on the page.
        read_by = "ocr" if any(line.page.from_ocr for line in printout.lines) else "layout"
        invoices.append(replace(invoice, read_by=read_by, layout=layout.id))
    return tuple(invoices)


def marks_by(layout: Layout, printout: Printout) -> Marks | None:
    carrier = next((found for line in printout.lines if (found := find(line, layout.carrier))), None)
    number = next(_numbers(layout.number, printout), None)
    totals = [cell for cell in _values(layout.total, printout) if cell.amount is not None]
    if not (carrier and number and totals) or titles_of(printout.lines) != layout.titles:
        return None
    total = totals[-1]  # an earlier one with the same label is a shipment's or a page's
    references = _references(layout.references, printout, number) if layout.references else []
    charges = list(_charges(layout, printout, total))
    if layout.references and references:
        charges = _with_references(charges, references, layout.references, printout)
    dates = (_date(field, printout) for field in (layout.invoice_date, layout.due_date))
    return Marks(carrier, number, total, tuple(charges), *dates)


def _invoices_in(layout: Layout, lines: Sequence[Line]) -> list[Printout]:
    """A page with another invoice number in the number's place starts another invoice."""
    invoices: list[list[Line]] = []
    current = None
    for _, of_page in groupby(lines, key=lambda line: line.page.number):
        page = list(of_page)
        number = next(_numbers(layout.number, Printout(page)), None)
        if not invoices or (number and current and canonical(bare(number)) != current):
            invoices.append([])
        current = canonical(bare(number)) if number else current
        invoices[-1] += page
    return [Printout(invoice) for invoice in invoices]


def _values(field: Field, printout: Printout) -> list[Cell]:
    """What has the field's label, in its own column if any is there."""
    if field.label_is == "above":
        cells = (cell for line in printout.lines for cell in line.cells)
        found = [cell for cell in cells if printout.label_above(cell) == field.label]
    else:
        label = field.label.replace(" ", "")
        lines = (line for line in printout.lines if label in folded(line.text).replace(" ", ""))
        ends = (cell.part(at, len(cell.words)) if at else cell for line in lines for cell, at in _each_word(line))
        found = [end for end in ends if printout.label_before(end) == field.label]
    return [cell for cell in found if cell.overlaps(field.left, field.right)] or found


def _each_word(line: Line) -> Iterator[tuple[Cell, int]]:
    return ((cell, index) for cell in line.cells for index in range(len(cell.words)))


def _numbers(field: Field, printout: Printout) -> Iterator[Cell]:
    values = (cell.part(0, field.words or len(cell.words)) for cell in _values(field, printout))
    return (value for value in values if any(character.isdigit() for character in value.text))


def _date(field: Field | None, printout: Printout) -> Cell | None:
    values = _values(field, printout) if field else []
    starts = (cell.part(0, end) for cell in values for end in range(1, _MOST_WORDS_IN_A_DATE + 1))
    return next((start for start in starts if is_date(bare(start))), None)


def _references(place: References, printout: Printout, number: Cell) -> list[Cell]:
    in_column = [cell for cell in printout.identifiers if cell.overlaps(place.left, place.right)]
    if place.label is not None:
        return [cell for cell in in_column if printout.label_before(cell) == place.label]
    return [
        cell
        for cell in in_column
        if cell.line > number.line
        and (shape(cell) in place.shapes if place.heading is None else folded(printout.heading(cell)) == place.heading)
        and (shape(cell) in place.shapes or printout.line_of(cell).amounts or printout.label_above(cell))
    ]


def _charges(layout: Layout, printout: Printout, total: Cell) -> Iterator[MarkedCharge]:
    for line in printout.lines:
        amounts = [cell for cell in line.amounts if cell.amount and cell != total]
        headings = [printout.heading(cell) for cell in line.amounts] if layout.charge_headings else []
        label = line.cells[0].text if line.cells[0].is_wording else ""
        is_row = len(line.cells) > 2 or not label
        if is_row and set(map(folded, headings)) & set(layout.charge_headings) and _is_charge(layout, label):
            yield from (MarkedCharge(c, None, None) for c in amounts if _is_charge(layout, printout.heading(c)))
            continue
        for cell in amounts:
            description = _description(layout, printout, cell)
            if description and _is_charge(layout, description.text):
                yield MarkedCharge(cell, description, None)


def _description(layout: Layout, printout: Printout, amount: Cell) -> Cell | None:
    columns = [column for column in layout.charge_lines if amount.overlaps(column.left, column.right)]
    for column in columns:
        line = printout.line(amount.line + column.description_line)
        if line and (column.description_line == 0 or not line.amounts):
            for cell in line.cells:
                if cell.is_wording and any(abs(cell.left - x) <= _SAME_START for x in column.description_starts):
                    return cell
    # The example may have had no tax, and a description may be indented or centred.
    nearest = next((cell for cell in printout.cells_before(amount) if cell.is_wording), None)
    in_place = columns or amount.overlaps(layout.total.left, layout.total.right)
    return nearest if nearest and in_place and kind_of(nearest.text) else None


def _is_charge(layout: Layout, wording: str) -> bool:
    return role_of(wording) not in NOT_BILLED and folded(wording) not in layout.not_charges


def _with_references(
    charges: list[MarkedCharge], references: list[Cell], place: References, printout: Printout
) -> list[MarkedCharge]:
    closing = closing_line(printout, charges, references[-1])
    several = len({canonical(bare(cell)) for cell in references}) > 1
    found = []
    for charge, owner in zip(charges, owners(references, (each.amount for each in charges), place.side), strict=True):
        is_tax = charge.description is not None and kind_of(charge.description.text) == TAX
        is_below = closing is not None and charge.amount.line > closing
        is_the_invoices = (is_below and several) or (is_tax and charge.amount.line > references[-1].line)
        found.append(replace(charge, reference=None if is_the_invoices else owner))
    return found
