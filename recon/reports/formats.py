"""Writing a report in any format."""

import io
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import IO, Any, BinaryIO, TextIO

from recon.reports.data import write_csv, write_json
from recon.reports.page import write_html
from recon.reports.report import Report, invoice_lines
from recon.reports.text import write_text
from recon.reports.workbook import write_xlsx
from recon.store import Session
from recon.text.files import replacing, safe_name
from recon.workspace import Workspace

Lines = Iterable[dict[str, Any]]
Writer = Callable[[Report, Lines, BinaryIO], None]

_BYTES_IN_MEMORY = 16_000_000


class _OutOfTime(Exception):
    pass


@dataclass(frozen=True)
class _Lines:
    """Asked of the store once, and then walked as often as the formats need, without holding them all in memory."""

    spool: IO[bytes]
    out_of_time: Callable[[], bool] = lambda: False

    @classmethod
    @contextmanager
    def of(cls, db: Session, batch_id: str) -> Iterator["_Lines"]:
        with SpooledTemporaryFile(_BYTES_IN_MEMORY, prefix="recon-") as spool:
            lines = invoice_lines(db, batch_id)
            while chunk := list(islice(lines, 100)):
                pickle.dump(chunk, spool)
            pickle.dump([], spool)
            yield cls(spool)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        position = 0
        while not self.out_of_time():
            self.spool.seek(position)
            if not (chunk := pickle.load(self.spool)):
                return
            position = self.spool.tell()
            yield from chunk
        raise _OutOfTime


def _in_utf8(write: Callable[[Report, Lines, TextIO], None]) -> Writer:
    def writer(report: Report, lines: Lines, out: BinaryIO) -> None:
        text = io.TextIOWrapper(out, encoding="utf-8", errors="replace", newline="")
        try:
            write(report, lines, text)
        finally:
            text.detach()

    return writer


WRITERS: dict[str, Writer] = {
    "text": _in_utf8(write_text),
    "json": _in_utf8(write_json),
    "csv": _in_utf8(write_csv),
    "xlsx": write_xlsx,
    "html": _in_utf8(write_html),
}
FILED = {"text": "txt", "json": "json", "html": "html", "xlsx": "xlsx"}  # in data/reports/, with its suffix
_SLOWER = ("html", "xlsx")


def write_report(db: Session, report: Report, format: str, out: BinaryIO) -> None:
    with _Lines.of(db, report.batch_id) as lines:
        WRITERS[format](report, lines, out)


def file_report(db: Session, workspace: Workspace, report: Report, out_of_time: Callable[[], bool]) -> list[str]:
    """Returns the formats for which there was no time. Their older files are removed, so that none misleads."""
    left_out = []
    with _Lines.of(db, report.batch_id) as lines:
        for format, suffix in FILED.items():
            path = workspace.reports / f"{safe_name(report.batch_id)}.{suffix}"
            while_there_is_time = replace(lines, out_of_time=out_of_time)
            try:
                with replacing(path) as out:
                    WRITERS[format](report, while_there_is_time if format in _SLOWER else lines, out)
            except _OutOfTime:
                path.unlink(missing_ok=True)
                left_out.append(format)
    return left_out
