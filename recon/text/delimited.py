"""Rows of a text table: commas, semicolons, tabs or bars."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO

from recon.text.encodings import open_text
from recon.text.sheet import MAX_COLUMNS, Row, SheetStream, TableError, too_wide

MAX_LINE = 1_000_000

_SAMPLE_LINES = 200
_DELIMITERS = ",;\t|"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
# How people and exports stop a spreadsheet from eating leading zeros: ="007" and '007.
_GUARDED = re.compile(r"""="([^"]*)"|'(\d[^']*)""")


def read_delimited(source: BinaryIO) -> SheetStream:
    lines = _lines(source)
    sample = list(islice(lines, _SAMPLE_LINES))
    text = "".join(sample)
    if text.startswith("%PDF") or len(_CONTROL.findall(text)) > max(2, len(text) // 100):
        raise TableError("it is neither a text table nor an XLSX workbook", "Save it as CSV or XLSX.")
    if sample and (declared := _DECLARED.fullmatch(sample[0])) and declared[1] != '"':
        delimiter, sample[0] = declared[1], "\n"
    else:
        delimiter = _delimiter_of(sample)
    return SheetStream(None, delimiter, _rows(chain(sample, lines), delimiter))


def _lines(source: BinaryIO) -> Iterator[str]:
    text = open_text(source)
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE), ""), 1):
        if len(line) >= MAX_LINE:
            raise TableError(f"a line is longer than {MAX_LINE:,} characters", "Save it as CSV or XLSX.", number)
        # Files joined end to end have byte-order and end-of-file marks in the middle.
        yield line.strip("\ufeff\x1a\x00")


def _delimiter_of(sample: list[str]) -> str:
    def merit(delimiter: str) -> float:
        lines = [_DECIMAL_COMMA.sub("", line) if ";" in line or "\t" in line else line for line in sample]
        try:
            widths = [len(cells) for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True) if cells]
        except csv.Error:
            return 0
        split = Counter(width for width in widths if width > 1)
        # Many cells, on many lines, and the same number on each.
        return sum(width - 1 for width in widths) * split.total() * max(split.values(), default=0)

    return max(_DELIMITERS, key=merit)


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    latest = ""

    def remembered() -> Iterator[str]:
        nonlocal latest
        for line in lines:
            latest = line
            yield line
        latest = ""

    # Strict, since a stray quote would otherwise swallow the rows after it without a word.
    reader = csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        start = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            cells = _leniently(latest if reader.line_num == start else "", delimiter, start, error)
        if len(cells) > MAX_COLUMNS and any(cells[MAX_COLUMNS:]):
            raise too_wide(start)
        cells = list(map(str.strip, cells))
        if "=" in latest or "'" in latest:
            cells = list(map(unguarded, cells))
        if any(cells):
            yield Row(start, cells)


def _leniently(line: str, delimiter: str, number: int, error: csv.Error) -> list[str]:
    """Text after a closing quote, as in `"12" pipe`, harms no other row."""
    if "field limit" in str(error):
        cause = f"a cell is longer than {csv.field_size_limit():,} characters"
        raise TableError(cause, 'Shorten it, or close its quote (").', number)
    if not line:
        raise TableError('a quote (") opens a cell and is never closed', "Close it or remove it.", number)
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def unguarded(cell: str) -> str:
    found = _GUARDED.fullmatch(cell)
    return (found[1] or found[2] or "").strip() if found else cell
