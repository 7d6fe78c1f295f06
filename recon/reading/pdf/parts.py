"""Parting a file's pages into its invoices, without copies and the papers that are sent along with them."""

from statistics import median

from recon.domain.page import Page
from recon.reading.pdf.fields import fields_of
from recon.reading.pdf.numbering import NAMES_THE_INVOICE, are_one, labelled_number, tell_freight_bills
from recon.reading.pdf.rows import Row, numbered, rows_of
from recon.reading.vocabulary import UNKNOWN, meanings_of

_TITLE_ROWS = 6
_HEAD_ROWS = 25


def parts_of(pages: list[Page]) -> list[list[Row]]:
    """Each invoice's rows. A new one begins on a page that is headed by another number."""
    sheets = [rows for page in pages if (rows := numbered(rows_of(page)))]
    if len(sheets) < 2:
        return sheets
    parts: list[list[Row]] = []
    current: str | None = None
    seen: set[tuple[str, ...]] = set()
    for rows in [rows for rows in sheets if not _is_supporting(rows)] or sheets:
        number = _heading_number(rows)
        if not parts or (number and current and not are_one(number, current)):
            parts.append([])
            seen = set()
        current = number or current
        figures = tuple(cell.text for row in rows for cell in row.cells if cell.has_digit)
        if figures not in seen:  # else it is the customer's copy of a page
            seen.add(figures)
            parts[-1].extend(rows)
    return [numbered(part) for part in parts]


def _heading_number(rows: list[Row]) -> str | None:
    """The invoice number at the top of a page. One on a line with an amount may be an older invoice's."""
    head = fields_of(rows[:_HEAD_ROWS])
    tell_freight_bills(head)
    first_amount = next((row.index for row in rows if row.amounts), len(rows))
    found = labelled_number([field for field in head if not field.row.amounts or field.row.index == first_amount]).field
    if not found or (UNKNOWN in found.says and len(found.label.split()) > 1 and found.row.index > _TITLE_ROWS):
        return None
    is_a_line = found.row.amounts and ("number" not in found.says and found.row.index > _TITLE_ROWS)
    return None if is_a_line else found.value


def _is_supporting(rows: list[Row]) -> bool:
    """Whether the page's title is that of a bill of lading, a delivery receipt or the like."""
    body = median(row.height for row in rows)
    for row in rows[:_TITLE_ROWS]:
        for cell in row.cells:
            says = meanings_of(cell.text.split(" - ")[0])
            large = cell.height > 1.15 * body
            if says and says <= NAMES_THE_INVOICE - {"document"}:
                return False
            if not says & {"supporting", "bol", "tracking"} or says & {"number", "invoice", "total"}:
                continue
            if large and len(cell.words) < 8 and ("tracking" not in says or not cell.has_digit):
                return True
            if (
                row.index < 2
                and len(row.cells) == 1
                and not cell.has_digit
                and ("supporting" in says or UNKNOWN in says or len(cell.words) > 2)
            ):
                return "tracking" not in says
    return False
