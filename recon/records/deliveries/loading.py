"""One file of records into the index, and what is wrong with it."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain, islice
from typing import BinaryIO

from recon.domain.problems import Problem
from recon.records.deliveries.carriers import KnownCarriers
from recon.records.deliveries.cells import Fault
from recon.records.deliveries.folder import RecordFile
from recon.records.deliveries.layout import Layout, find_layout, lookalikes, mapping_mend, no_reference
from recon.records.deliveries.lookup import Lookup
from recon.records.deliveries.rows import RecordSheet
from recon.records.deliveries.status_messages import status_sheet
from recon.records.deliveries.style import style_of
from recon.records.deliveries.survey import Survey
from recon.settings.deliveries import DeliverySettings
from recon.text.headers import HEADER_WITHIN
from recon.text.tables import Row, SheetStream, TableError, stream_sheets
from recon.text.x12 import is_x12

PROBLEMS_PER_FILE = 100
MAX_X12_BYTES = 50_000_000  # unlike a table, it is read whole

_CELLS_PER_BATCH = 400_000
_VERY_LIKE = 0.88
_NO_REFERENCE = Fault("the row has no tracking or bol number", "Add one, or remove the row.")


class Loader:
    """Adds a file's rows. After a problem that stops the run, the caller takes them out again."""

    def __init__(
        self, database: sqlite3.Connection, file: RecordFile, settings: DeliverySettings, carriers: KnownCarriers
    ) -> None:
        self._database, self._file, self._carriers = database, file, carriers
        self._settings = settings.for_file(file.name)
        self._lookup = Lookup(database, settings, carriers)
        self._surveys: dict[int, Survey] = {}
        self.count = 0

    def load(self) -> None:
        """Raises TableError or OSError."""
        refusal = None
        with self._file.path.open("rb") as source:
            for stream, is_fallback in _sheets(source):
                top = list(islice(stream.rows, HEADER_WITHIN))
                try:
                    if found := find_layout(top, self._settings):
                        self._load(stream, chain(top[top.index(found[0]) + 1 :], stream.rows), found[1], is_fallback)
                    elif top:
                        refusal = refusal or no_reference(top, self._settings)
                except TableError as error:
                    cause = f"on sheet {stream.name!r}, {error.cause}" if stream.name else error.cause
                    raise TableError(cause, error.mend, error.line) from None
        # Beside a sheet of records, others may hold notes or a pivot table.
        if refusal and not self._surveys:
            raise refusal

    def problems(self) -> list[Problem]:
        """Call once the rows are indexed."""
        file = self._file.shown
        if not self._surveys:
            return [Problem(file, None, "the file is empty", "Export it again, or remove it.", stops_run=False)]
        found = {problem for sheet, survey in self._surveys.items() for problem in self._problems_of(sheet, survey)}
        problems = sorted(found, key=lambda problem: (problem.line or 0, problem.cause))
        if len(problems) > PROBLEMS_PER_FILE:
            cause = f"only its first {PROBLEMS_PER_FILE} problems are listed"
            problems[PROBLEMS_PER_FILE:] = [Problem(file, None, cause, "Mend these and check again.", stops_run=False)]
        return problems

    def _load(self, stream: SheetStream, rows: Iterator[Row], layout: Layout, is_fallback: bool) -> None:
        (sheet,) = self._database.execute("SELECT coalesce(max(id), 0) + 1 FROM sheets").fetchone()
        self._database.execute("INSERT INTO sheets VALUES (?, ?, '')", [sheet, self._file.name])
        survey = Survey(layout)
        while batch := list(islice(rows, _CELLS_PER_BATCH // max(20, len(layout.headers)))):
            added = self._database.executemany(f"INSERT INTO rows VALUES ({sheet}, ?, ?, ?, ?)", survey.take(batch))
            self.count += added.rowcount
        style = style_of(survey.kinds, len(layout.headers), stream.delimiter, self._settings, self._carriers.american)
        description = asdict(RecordSheet(self._file.shown, stream.name, is_fallback, layout, style))
        self._database.execute("UPDATE sheets SET description = ? WHERE id = ?", [json.dumps(description), sheet])
        self._surveys[sheet] = survey

    def _problems_of(self, number: int, survey: Survey) -> Iterator[Problem]:
        sheet = self._lookup.reader(number).sheet
        for column, header in lookalikes(sheet.layout, self._settings, _VERY_LIKE).items():
            mend = f'If it is not {column}, map {column} to "". If it is, {mapping_mend({column: header})}'
            yield sheet.problem(None, Fault(f"the column {header!r} is not read, but looks like {column}", mend))
        bad_lines = set(survey.keyless)
        for kinds in survey.kinds.values():
            for kind in kinds.values():
                if len(bad_lines) < 50 * PROBLEMS_PER_FILE and any(self._on_line(number, kind.lines[0])):
                    bad_lines.update(kind.lines)
        listed = (problem for line in sorted(bad_lines) for problem in self._on_line(number, line))
        yield from islice(listed, PROBLEMS_PER_FILE + 1)
        yield from islice(self._contradictions(number), PROBLEMS_PER_FILE + 1)

    def _on_line(self, sheet: int, line: int) -> Iterator[Problem]:
        for record in self._lookup.records("sheet = ? AND line = ?", sheet, line):
            yield from self._lookup.check(record)
            if not record.values.keys() & {"tracking", "bol"}:
                yield record.reader.sheet.problem(line, _NO_REFERENCE)

    def _contradictions(self, sheet: int) -> Iterator[Problem]:
        """Between rows of this sheet that are one shipment."""
        for column, rows in (("tracking", "tracking IS NOT NULL"), ("bol", "bol IS NOT NULL AND tracking IS NULL")):
            query = f"SELECT {column} FROM rows WHERE sheet = ? AND {rows} GROUP BY 1 HAVING count(*) > 1 LIMIT 5000"
            for (key,) in self._database.execute(query, [sheet]).fetchall():
                records = self._lookup.records(f"{column} = ? AND +sheet = ?", key, sheet)
                for carrier, reference in {(each.text("carrier") or "", each.text(column) or "") for each in records}:
                    for _, problems in self._lookup.find([carrier], reference):
                        yield from (problem for problem in problems if problem.file == self._file.shown)


def _sheets(source: BinaryIO) -> Iterator[tuple[SheetStream, bool]]:
    """Each sheet, and whether it is a fallback."""
    if not is_x12(source.read(1024)):
        yield from ((stream, False) for stream in stream_sheets(source))
        return
    source.seek(0)
    content = source.read(MAX_X12_BYTES + 1)
    if len(content) > MAX_X12_BYTES:
        raise TableError(f"an X12 file may have at most {MAX_X12_BYTES:,} bytes", "Split it into several files.")
    yield from ((status_sheet(content, fallback=fallback), fallback) for fallback in (True, False))
