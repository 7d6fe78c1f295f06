"""Invoices as CSV or XLSX."""

from recon.domain.invoice import Invoice
from recon.domain.reading import Hints, Reading
from recon.reading.spreadsheet.columns import find_columns
from recon.reading.spreadsheet.headed import read_headed
from recon.text.headers import HEADER_WITHIN
from recon.text.tables import TableError, read_sheets

_NO_TABLE = (
    "The file is in no format that is read as an invoice. A table needs a header that names its columns, "
    "such as Invoice Number, Invoice Total, Tracking Number, Charge Description and Charge Amount."
)


def read_table(content: bytes, hints: Hints) -> Reading:
    try:
        sheets = read_sheets(content)
    except TableError as error:
        return Reading(problem=f"The file can't be read as an invoice: {error}")
    covers = [sheet for sheet in sheets if len(sheets) > 1 and find_columns(sheet.rows, hints) is None]
    cover = [row for sheet in covers[:1] for row in sheet.rows[:HEADER_WITHIN]]
    invoices: list[Invoice] = []
    for sheet in sheets:
        invoices += read_headed(sheet, hints, cover)
    return Reading(tuple(invoices), None if invoices else _NO_TABLE)
