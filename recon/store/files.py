"""The files that were taken from the inbox, and our copies of them."""

from pathlib import PurePosixPath
from typing import NamedTuple

from sqlalchemy import bindparam, text, update
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, select

from recon.domain.dispute import Attachment
from recon.store.prepared import Prepared
from recon.store.row import change, fetch, inserting, put_away
from recon.store.tables import DocumentRow, FileRow

_KEPT = Prepared(select(DocumentRow.sha256).where(DocumentRow.sha256 == bindparam("sha256")))
_CONTENT = Prepared(select(DocumentRow.content).where(DocumentRow.sha256 == bindparam("sha256")))
_COPY = Prepared(
    select(FileRow.name, DocumentRow.content)
    .join(DocumentRow, col(DocumentRow.sha256) == FileRow.sha256)
    .where(FileRow.id == bindparam("id"))
)
_KNOWN = select_columns(
    col(FileRow.id), col(FileRow.batch_id), col(FileRow.name), col(FileRow.loose), col(FileRow.sha256),
    col(FileRow.stamp), col(FileRow.invoices_done) >= FileRow.invoice_count,
)  # fmt: skip
_LOOSE = text("inbox_file.loose")  # word for word as in its partial index


class KnownFile(NamedTuple):
    """Lighter than a row, since a batch may have 100,000."""

    id: int
    batch_id: str
    name: str
    loose: bool
    sha256: str
    stamp: str
    done: bool


def of_batch(db: Session, batch_id: str) -> list[KnownFile]:
    return sorted(map(KnownFile._make, db.connection().execute(_KNOWN.where(col(FileRow.batch_id) == batch_id))))


def loose(db: Session) -> list[KnownFile]:
    return sorted(map(KnownFile._make, db.connection().execute(_KNOWN.where(_LOOSE))))


def get(db: Session, file_id: int) -> FileRow:
    return fetch(db, FileRow, file_id)


def add(db: Session, file: FileRow, content: bytes | None) -> FileRow:
    if content is not None and not _KEPT.run(db, sha256=file.sha256):
        inserting(DocumentRow).run(db, sha256=file.sha256, content=content)
    put_away(db, file)
    return file


def count_invoice(db: Session, file: FileRow) -> None:
    """One more of its invoices has an outcome."""
    change(db, file, invoices_done=file.invoices_done + 1)


def follow(db: Session, file_id: int, name: str, is_loose: bool, stamp: str) -> None:
    """The same bytes were renamed or touched."""
    db.exec(update(FileRow).where(col(FileRow.id) == file_id).values(name=name, loose=is_loose, stamp=stamp))


def as_attachment(db: Session, file_id: int) -> Attachment | None:
    copies = _COPY.run(db, id=file_id)
    return next((Attachment(PurePosixPath(name).name, content) for name, content in copies), None)


def content_of(db: Session, file: FileRow) -> bytes | None:
    """None for a file that was too large, or could not be opened."""
    return next((content for (content,) in _CONTENT.run(db, sha256=file.sha256)), None)
