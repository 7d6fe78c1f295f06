"""Reading with a learned layout. It only finds the marks: the proof still decides whether they make an invoice."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from recon.domain.invoice import BUILT_IN_KINDS, TAX, Invoice
from recon.domain.references import canonical
from recon.reading.layouts.check_amounts import may_describe
from recon.reading.layouts.check_references import closing_line, owners
from recon.reading.layouts.layout import Field, Layout, Name, References
from recon.reading.layouts.lines import Cell, Line
from recon.reading.layouts.look import titles_of
from recon.reading.layouts.marks import MarkedCharge, Marks
from recon.reading.layouts.printout import Printout, bare, find, folded, identifiers_in, shape
from recon.reading.layouts.proof import prove
from recon.reading.layouts.roles import NOT_BILLED
from recon.reading.vocabulary import kind_of, names_a_charge, role_of
from recon.text.dates import is_date

_SAME_START = 4  # points
_MOST_WORDS_IN_A_DATE = 5


def read_with(layout: Layout, lines: Sequence[Line]) -> tuple[Invoice, ...]:
    """The document's invoices if every one of them is proved, and else none."""
    if titles_of(lines) != layout.titles or not _carrier(layout.carrier, lines):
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
    carrier = _carrier(layout.carrier, printout.lines)
    number = next(_numbers(layout.number, printout), None)
    totals = [cell for cell in values_at(layout.total, printout) if cell.amount is not None]
    if not (carrier and number and totals) or titles_of(printout.lines) != layout.titles:
        return None
    total = totals[-1]  # an earlier one with the same label is a shipment's or a page's
    references = _references(layout.references, printout, number) if layout.references else []
    if references and references[0].line < total.line:  # after the total come delivery receipts, which quote them too
        references = [reference for reference in references if reference.line <= total.line]
    charges = list(_charges(layout, printout, total))
    if layout.references and references:
        charges = _without_summaries(charges, references, total)
        charges = _with_references(charges, references, layout.references, printout)
    dates = (_date(field, printout) for field in (layout.invoice_date, layout.due_date))
    return Marks(carrier, number, total, tuple(charges), *dates)


def _carrier(name: Name, lines: Sequence[Line]) -> Cell | None:
    """In its own place: another carrier with the same billing software may mention it."""
    mentions = filter(None, (find(line, name.text) for line in lines))
    return next((found for found in mentions if abs(found.left - name.left) <= _SAME_START), None)


def _invoices_in(layout: Layout, lines: Sequence[Line]) -> list[Printout]:
    """A page that looks like the first, with another invoice number, starts another invoice."""
    invoices: list[list[Line]] = []
    current = None
    for _, of_page in groupby(lines, key=lambda line: line.page.number):
        page = list(of_page)
        found = _numbers(layout.number, Printout(page)) if titles_of(page) == layout.titles else ()
        number = next((canonical(bare(n)) for n in found if n.overlaps(layout.number.left, layout.number.right)), None)
        if not invoices or (number and current and number != current):
            invoices.append([])
        current = number or current
        invoices[-1] += page
    return [Printout(invoice) for invoice in invoices]


def values_at(field: Field, printout: Printout) -> list[Cell]:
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
    values = (
        cell.part(0, field.words or len(cell.words)) for cell in values_at(field, printout) if cell.amount is None
    )
    return (value for value in values if any(character.isdigit() for character in value.text))


def _date(field: Field | None, printout: Printout) -> Cell | None:
    values = values_at(field, printout) if field else []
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
        is_row = _is_row_of_charges(layout, printout, line)
        described = {cell: _description(layout, printout, cell, is_row=is_row) for cell in line.amounts}
        last = {description: cell for cell, description in described.items()}  # a base or a rate comes before it
        for cell, description in described.items():
            wording = description.text if description else printout.heading(cell) if is_row else ""
            is_its_amount = description is None or last[description] == cell
            if cell.amount and cell != total and is_its_amount and wording and _is_charge(layout, wording):
                yield MarkedCharge(cell, description, None)


def _is_row_of_charges(layout: Layout, printout: Printout, line: Line) -> bool:
    """In a table with a column a charge. Its foot, which sums each column, is no such row."""
    if not layout.charge_headings or not _is_charge(layout, line.cells[0].text if line.cells[0].is_wording else ""):
        return False
    has_reference = any(any(identifiers_in(cell)) for cell in line.cells) or not line.cells[0].is_wording
    return has_reference and any(folded(printout.heading(cell)) in layout.charge_headings for cell in line.amounts)


def _description(layout: Layout, printout: Printout, amount: Cell, *, is_row: bool) -> Cell | None:
    columns = [column for column in layout.charge_lines if amount.overlaps(column.left, column.right)]
    for column in sorted(columns, key=lambda column: abs(column.description_line)):
        line = printout.line(amount.line + column.description_line)
        for cell in reversed(line.cells if line else ()):
            is_in_place = any(abs(cell.left - start) <= _SAME_START for start in column.description_starts)
            is_near = cell.left < amount.left if cell.line == amount.line else may_describe(printout, cell, amount)
            if is_in_place and is_near and cell.is_wording:
                return cell
    # The example may have had no tax and no extra charge, and a description may be indented or centred.
    before = printout.cells_before(amount)
    nearest = next((cell for cell in (before[:1] if is_row else before) if cell.is_wording), None)
    if nearest is None or not names_a_charge(nearest.text):
        return None
    if layout.charge_headings:
        return None if is_row and kind_of(printout.heading(amount)) else nearest
    return nearest if columns or amount.overlaps(layout.total.left, layout.total.right) else None


def _is_charge(layout: Layout, wording: str) -> bool:
    return role_of(wording) not in NOT_BILLED and folded(wording) not in layout.not_charges


def _without_summaries(charges: list[MarkedCharge], references: list[Cell], total: Cell) -> list[MarkedCharge]:
    """A summary repeats the shipments' charges by kind, on the other side of the total. Taxes and fees stay."""
    is_total_first = total.line < references[0].line

    def is_detail(charge: MarkedCharge) -> bool:
        return (charge.amount.line > total.line) == is_total_first

    def what(charge: MarkedCharge) -> str:
        text = charge.description.text if charge.description else ""
        return kind_of(text) or folded(text)

    repeated = {what(charge) for charge in charges if is_detail(charge)} | (set(BUILT_IN_KINDS) - {TAX})
    return [charge for charge in charges if is_detail(charge) or what(charge) not in repeated]


def _with_references(
    charges: list[MarkedCharge], references: list[Cell], place: References, printout: Printout
) -> list[MarkedCharge]:
    closing = closing_line(printout, charges, references[-1])
    several = len({canonical(bare(cell)) for cell in references}) > 1
    found = []
    for charge, owner in zip(charges, owners(references, [each.amount for each in charges], place.side), strict=True):
        kind = kind_of(charge.description.text if charge.description else printout.heading(charge.amount))
        is_below = closing is not None and charge.amount.line > closing
        is_the_invoices = (is_below and (several or kind is None)) or (
            kind == TAX and charge.amount.line > references[-1].line
        )
        found.append(replace(charge, reference=None if is_the_invoices else owner))
    return found
