"""Tables as CSV or XLSX, a row at a time. A cell's type is that of its value, and text is never a formula."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from functools import cache
from string import ascii_uppercase
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, NamedTuple

from recon.domain.money import plain
from recon.text.inert import one_line, text_cell

Cell = str | int | Decimal | date | None

MOST_ROWS, LONGEST_TEXT = 1_048_576, 32_000  # Excel's limits
_FIRST_DAY = date(1900, 3, 1)  # that Excel counts rightly
_DAY_ZERO = date(1899, 12, 30).toordinal()
_LOOKS_ESCAPED = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # Excel would show _x0041_ as A
_NOT_XML = re.compile(r"[\ud800-\udfff\ufffe\uffff]")


class Column(NamedTuple):
    name: str
    width: int = 14


class Book:
    """XlsxWriter makes the workbook, but its rows are spelled out here: a large one is then three times as quick."""

    def __init__(self, workbook: Any) -> None:
        self.workbook = workbook
        self.title = self._style(bold=True, font_size=15)
        self.heading = self._style(bold=True, font_color="#FFFFFF", bg_color="#1F3A5F")
        self._money = self._style(num_format="#,##0.00")
        self._day = self._style(num_format="yyyy-mm-dd", align="left")

    def write(self, sheet: Any, row: int, cells: Iterable[Cell], style: Any = None) -> None:
        """A sheet's rows must come in order."""
        number, style, written, last = row + 1, style or "", [], 0
        for column, cell in enumerate(cells):
            if cell is None or cell == "":
                continue
            if isinstance(cell, Decimal):
                rest = f"{self._money}><v>{cell:f}</v>"
            elif isinstance(cell, int):
                rest = f"{style}><v>{cell:d}</v>"
            elif isinstance(cell, date) and cell >= _FIRST_DAY:
                rest = f"{self._day}><v>{cell.toordinal() - _DAY_ZERO}</v>"
            else:
                rest = f'{style} t="inlineStr"><is><t>{_as_text(str(cell))}</t></is>'
            written.append(f'<c r="{_letters(last := column)}{number}"{rest}</c>')
        sheet._check_dimensions(row, 0)
        sheet._check_dimensions(row, last)
        sheet.row_data_fh.write(f'<row r="{number}">{"".join(written)}</row>')

    def _style(self, **properties: object) -> str:
        """As an attribute of a cell."""
        return f' s="{self.workbook.add_format(properties)._get_xf_index()}"'


class Table:
    """With a heading that stays in view. It goes on in a further sheet when one is full."""

    def __init__(self, book: Book, name: str, columns: Sequence[Column]) -> None:
        self._book, self._name, self._columns, self._sheets = book, name, columns, 0
        self._begin()

    def add(self, cells: Iterable[Cell]) -> None:
        if self._row + 1 == MOST_ROWS:
            self.end()
            self._begin()
        self._row += 1
        self._book.write(self._sheet, self._row, cells)

    def end(self) -> None:
        self._sheet.autofilter(0, 0, self._row, len(self._columns) - 1)

    def _begin(self) -> None:
        self._sheets, self._row = self._sheets + 1, 0
        self._sheet = self._book.workbook.add_worksheet(self._name + (f" {self._sheets}" if self._sheets > 1 else ""))
        for place, column in enumerate(self._columns):
            self._sheet.set_column(place, place, max(column.width, len(column.name) + 4))
        self._sheet.freeze_panes(1, 0)
        self._sheet.repeat_rows(0)
        self._sheet.set_landscape()
        self._sheet.fit_to_pages(1, 0)
        self._book.write(self._sheet, 0, (column.name for column in self._columns), self._book.heading)


@contextmanager
def workbook(out: BinaryIO) -> Iterator[Book]:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with TemporaryDirectory(prefix="recon-", ignore_cleanup_errors=True) as spool:
        book = Workbook(out, {"constant_memory": True, "tmpdir": spool, "use_zip64": True})
        try:
            yield Book(book)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps
        finally:
            for sheet in book.worksheets():
                sheet.row_data_fh.close()


def write_sheet(
    name: str, columns: Sequence[Column], rows: Iterable[Iterable[Cell]], format: str, out: BinaryIO
) -> None:
    """`format` is "xlsx" or "csv"."""
    if format == "xlsx":
        with workbook(out) as book:
            table = Table(book, name, columns)
            for row in rows:
                table.add(row)
            table.end()
        return
    writer = csv.writer(codecs.getwriter("utf-8")(out, "replace"))
    writer.writerow(text_cell(column.name) for column in columns)
    writer.writerows(map(_in_csv, row) for row in rows)


def _in_csv(cell: Cell) -> object:
    return text_cell(cell) if isinstance(cell, str) else plain(cell) if isinstance(cell, Decimal) else cell


@cache
def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + ascii_uppercase[column % 26]


def _as_text(text: str) -> str:
    line = one_line(text)[:LONGEST_TEXT]
    if not line.isascii():
        line = _NOT_XML.sub("\ufffd", line)
        # Excel counts a character beyond the first 65,536 as two.
        line = line.encode("utf-16-le")[: 2 * LONGEST_TEXT].decode("utf-16-le", "ignore")
    if "_x" in line:
        line = _LOOKS_ESCAPED.sub("_x005F_", line)
    return line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
