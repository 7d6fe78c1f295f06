"""Writing a report in any format."""

import io
from collections.abc import Callable, Iterable
from typing import Any, BinaryIO, TextIO

from recon.reports.data import write_csv, write_json
from recon.reports.report import Report, invoice_lines
from recon.reports.text import write_text
from recon.store import Session
from recon.text.files import replacing, safe_name
from recon.workspace import Workspace

Lines = Iterable[dict[str, Any]]
Writer = Callable[[Report, Lines, BinaryIO], None]


def _in_utf8(write: Callable[[Report, Lines, TextIO], None]) -> Writer:
    def writer(report: Report, lines: Lines, out: BinaryIO) -> None:
        text = io.TextIOWrapper(out, encoding="utf-8", newline="")
        try:
            write(report, lines, text)
        finally:
            text.detach()

    return writer


WRITERS: dict[str, Writer] = {"text": _in_utf8(write_text), "json": _in_utf8(write_json), "csv": _in_utf8(write_csv)}
FILED = {"text": "txt", "json": "json"}  # what each run leaves in data/reports/, with its suffix


def write_report(db: Session, report: Report, format: str, out: BinaryIO) -> None:
    WRITERS[format](report, invoice_lines(db, report.batch_id), out)


def file_report(db: Session, workspace: Workspace, report: Report) -> None:
    for format, suffix in FILED.items():
        with replacing(workspace.reports / f"{safe_name(report.batch_id)}.{suffix}") as out:
            write_report(db, report, format, out)
