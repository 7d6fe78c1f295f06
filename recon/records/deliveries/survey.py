"""One pass over a sheet's rows, in bounded memory: each row's keys, and the kinds of cell in each column.

A million weights come in a few dozen shapes (11.1, 1,101), and cells of one shape are all sound or all bad. So polars
sorts cells into kinds, and Python reads only one of each.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import polars as pl

from recon.records.deliveries.layout import REFERENCES, Layout
from recon.records.deliveries.references import key_in
from recon.records.deliveries.rows import SEPARATOR
from recon.records.deliveries.style import DATES, Kind
from recon.records.deliveries.units import MEASURES
from recon.text.headers import fold
from recon.text.sheet import Row, TableError

LINES_PER_KIND = 101
KINDS_PER_COLUMN = 20_000  # beyond that, a bad cell still holds up its shipment but goes unlisted

_TOTALS = "(?:grand |sub-?|zwischen|sous-)?(?:totals?|totaux|totaal|totale?s|sum|summe|gesamt(?:summe)?|ergebnis|suma)"
_TOTAL_LABEL = re.compile(rf"{_TOTALS}(?:\W+(?:general|général|of|rows|records|shipments|\d+))*\W*", re.IGNORECASE)
_MENTIONS_TOTAL = re.compile(rf"\b{_TOTALS}\b", re.IGNORECASE)
_PROSE = re.compile(r"[^\W\d]{4}\W*\s|^#\s|^//")
_PLAIN_REFERENCE = r"^[0A-Za-z -]*[1-9][0-9A-Za-z -]*$"
_TIME_OF_DAY = r"([ T])[0-2]?\d:[0-5]\d(?::[0-5]\d(?:\.\d+)?)?"


class Survey:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.kinds: dict[str, dict[str, Kind]] = defaultdict(dict)
        self.keyless: list[int] = []  # the first few lines that no reference leads to

    def take(self, rows: Sequence[Row]) -> Iterable[tuple[int, str | None, str | None, str]]:
        """The line, the tracking and bol keys and the cells of each row that is a record."""
        stored = [SEPARATOR.join(row.cells) for row in rows]
        frame = pl.DataFrame({"line": [row.line for row in rows], "stored": stored})
        frame = self._with_keys(self._with_columns(frame))
        no_key = pl.col("tracking key").is_null() & pl.col("bol key").is_null()
        suspect = ~pl.any_horizontal(pl.col(REFERENCES).str.contains(r"^\S*\d\S*$"))
        suspect |= no_key | pl.col("stored").str.contains(rf"(?i)^[{SEPARATOR}]*(?:{_TOTALS}|# )")
        suspects = frame.with_row_index().filter(suspect).select("index", no_key)
        others = [
            rows[index].line for index, keyless in suspects.iter_rows() if not self._is_record(rows[index], keyless)
        ]
        frame = frame.filter(~pl.col("line").is_in(others))
        self.keyless += frame.filter(no_key)["line"].head(LINES_PER_KIND - len(self.keyless)).to_list()
        self._note_kinds(frame)
        return zip(*(frame[name].to_list() for name in ("line", "tracking key", "bol key", "stored")), strict=True)

    def _with_columns(self, frame: pl.DataFrame) -> pl.DataFrame:
        cells = pl.col("cells")
        columns = dict.fromkeys(REFERENCES, pl.lit("")) | {
            column: pl.coalesce(*(cells.list.get(at, null_on_oob=True).replace("", None) for at in each), pl.lit(""))
            for column, each in self._layout.positions.items()
        }
        width = cells.list.len().cast(pl.String) + pl.when(cells.list.last() == "").then(pl.lit(",")).otherwise(
            pl.lit("")
        )
        return frame.with_columns(cells=pl.col("stored").str.split(SEPARATOR)).with_columns(cells=width, **columns)

    def _with_keys(self, frame: pl.DataFrame) -> pl.DataFrame:
        keys = {}
        for column in REFERENCES:
            cell = pl.col(column)
            plain = cell.str.contains(_PLAIN_REFERENCE)
            unusual = {text: key_in(text) for text in frame.filter(~plain)[column].unique()}
            keys[f"{column} key"] = (
                pl.when(plain)
                .then(cell.str.replace_all("[ -]", "").str.to_uppercase().str.strip_chars_start("0"))
                .otherwise(cell.replace_strict(unusual, default=None, return_dtype=pl.String))
            )
        return frame.with_columns(**keys)

    def _is_record(self, row: Row, keyless: bool) -> bool:
        """False for a total, a footer, or the header again at the top of a page."""
        headers, positions = self._layout.headers, self._layout.positions
        filled = {position: cell for position, cell in enumerate(row.cells) if cell}
        first = next(iter(filled.values()))
        references = [row.cell(position) for column in REFERENCES for position in positions.get(column, [])]
        if not any(map(str.isdecimal, "".join(references))):
            folded, names = [fold(cell) for cell in filled.values()], [fold(header) for header in headers if header]
            if folded == names:
                return False
            if len(set(folded) & set(names)) > max(1, len(names) // 2):
                raise TableError(
                    "a second header row has other columns", "Give each table a file of its own.", row.line
                )
        if _TOTAL_LABEL.fullmatch(first) or first.startswith("# ") or (len(filled) == 1 and _PROSE.search(first)):
            return False
        summed = {position for column in MEASURES for position in positions.get(column, [])}
        return not keyless or not (
            filled.keys() <= summed or _MENTIONS_TOTAL.search(first) or not fold("".join(row.cells))
        )

    def _note_kinds(self, frame: pl.DataFrame) -> None:
        for column in ("cells", *self._layout.positions):
            known = self.kinds[column]
            groups = frame.group_by(shape=_shape(column), maintain_order=True).agg(
                example=pl.col(column).first(), count=pl.len(), lines=pl.col("line").head(LINES_PER_KIND)
            )
            for shape, example, count, lines in groups.iter_rows():
                if shape in known or len(known) < KINDS_PER_COLUMN:
                    kind = known.setdefault(shape, Kind(example))
                    kind.count += count
                    kind.lines += lines[: LINES_PER_KIND - len(kind.lines)]


def _shape(column: str) -> pl.Expr:
    cell = pl.col(column)
    if column in DATES:
        return cell.str.replace(_TIME_OF_DAY, "${1}1:00").str.replace(r"^(\d{5})[.,]\d+$", "${1}")
    if column in ("cells", "status", "carrier"):
        return cell
    if column in REFERENCES:
        plain = cell.str.contains(r"^[0-9A-Za-z -]*$")
        padded = cell.str.contains(r"^0+[1-9]\d*$").cast(pl.String)
        return pl.when(plain).then(padded).otherwise(cell.str.replace_all(r"[0-9A-DF-Za-df-z]", "1"))
    if column in ("service", "accessorials", "class"):
        return pl.when(cell.str.starts_with("#")).then(cell).otherwise(pl.lit(""))
    return cell.str.replace_all("[1-9]", "1").str.replace_all("1[01]", "11")
