"""Writing a report in any format."""

import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, TextIO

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


class _OutOfTime(Exception):
    pass


@dataclass(frozen=True)
class _Lines:
    """Read from the store each time that they are walked."""

    db: Session
    batch_id: str
    out_of_time: Callable[[], bool] = lambda: False

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for count, line in enumerate(invoice_lines(self.db, self.batch_id)):
            if count % 100 == 0 and self.out_of_time():
                raise _OutOfTime
            yield line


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
    WRITERS[format](report, _Lines(db, report.batch_id), out)


def file_report(db: Session, workspace: Workspace, report: Report, out_of_time: Callable[[], bool]) -> list[str]:
    """Returns the formats for which there was no time. Their older files are removed, so that none misleads."""
    left_out = []
    for format, suffix in FILED.items():
        path = workspace.reports / f"{safe_name(report.batch_id)}.{suffix}"
        lines = _Lines(db, report.batch_id, out_of_time) if format in _SLOWER else _Lines(db, report.batch_id)
        try:
            with replacing(path) as out:
                WRITERS[format](report, lines, out)
        except _OutOfTime:
            path.unlink(missing_ok=True)
            left_out.append(format)
    return left_out
