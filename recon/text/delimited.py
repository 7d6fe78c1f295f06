"""Rows of a text table: commas, semicolons, tabs or bars."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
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
    for number, line in enumerate(iter(partial(text.readline, MAX_LINE), ""), 1):
        if len(line) >= MAX_LINE:
            raise TableError(f"a line is longer than {MAX_LINE:,} characters", "Save it as CSV or XLSX.", number)
        # Files joined end to end have byte-order and end-of-file marks in the middle; fixed-width exports pad with NUL.
        yield line.strip("\ufeff\x1a").replace("\x00", "")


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


def _rows(lines: Iterator[str], delimiter: str) -> Iterator[Row]:
    following = 1
    for line in lines:
        number = following
        if '"' in line:
            cells, taken = _quoted(line, lines, delimiter, number)
        else:  # most lines, and several times as fast
            line = line.removesuffix("\n")
            cells, taken = line.split(delimiter), 1
        following += taken
        if len(cells) > MAX_COLUMNS and any(map(str.strip, cells[MAX_COLUMNS:])):
            raise too_wide(number)
        if " " in line or not line.isprintable():
            cells = list(map(str.strip, cells))
        if "=" in line or "'" in line:
            cells = list(map(unguarded, cells))
        if any(cells):
            yield Row(number, cells)


def _quoted(line: str, rest: Iterator[str], delimiter: str, number: int) -> tuple[list[str], int]:
    """The cells of the row that starts on this line, and how many lines it takes."""
    # Strict, since a stray quote would otherwise swallow the rows after it without a word.
    reader = csv.reader(chain([line], rest), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error as error:
        alone = reader.line_num == 1 and "end of data" not in str(error)
        return _leniently(line if alone else "", delimiter, number, error), 1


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
