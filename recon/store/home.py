"""A workspace has one store. A second would know nothing of the first one's disputes, and raise them again."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import Engine

from recon.store.engine import sqlite_path
from recon.store.errors import StoreError, name_of
from recon.store.migrate import is_moved, revision_of
from recon.workspace import Workspace


def check_before_opening(workspace: Workspace) -> None:
    if not workspace.database and workspace.postgres_folder.exists():
        raise StoreError(
            "This workspace keeps its store in PostgreSQL, but neither `database` in data/recon.toml nor "
            "RECON_DATABASE is set. Set one: a run on another store would raise every dispute again."
        )
    if workspace.database and _is_in_use(sqlite_path(workspace)):
        raise StoreError(
            "`database` (or RECON_DATABASE) is set, but this workspace's invoices are in checkpoints/recon.sqlite3. "
            "Bring them over with `recon move-store`, or every dispute would be raised again."
        )


def check_not_another(workspace: Workspace, engine: Engine) -> None:
    if workspace.database and workspace.postgres_folder.exists():
        with engine.connect() as connection:
            if revision_of(connection) is None:
                raise StoreError(
                    f"{name_of(engine)} is empty, but this workspace has a store in PostgreSQL already. Check "
                    "`database` (or RECON_DATABASE). To start afresh and forget every dispute, delete data/.postgres/."
                )


def mark_as_on_postgres(workspace: Workspace) -> None:
    """In data/, so that a machine on which the setting was forgotten sees it too."""
    with suppress(OSError):  # a machine that only shows the site may have data/ read-only
        workspace.postgres_folder.mkdir(exist_ok=True)


def _is_in_use(path: Path) -> bool:
    if not path.exists():
        return False
    with closing(sqlite3.connect(path)) as database:
        try:
            [(revision,)] = database.execute("SELECT version_num FROM alembic_version")
            return not is_moved(revision) and database.execute("SELECT 1 FROM invoice").fetchone() is not None
        except sqlite3.Error as error:
            return "no such table" not in str(error)
