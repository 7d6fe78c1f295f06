"""Connecting to the database, and putting its failures into words."""

import json
import sqlite3
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, Engine, QueuePool, StaticPool, create_engine, event
from sqlalchemy.exc import DBAPIError

from recon.domain.problems import ReconError
from recon.text.private import make_private
from recon.workspace import Workspace

LOCK_WAIT_SECONDS = 30
_to_json = partial(json.dumps, separators=(",", ":"))


class StoreError(ReconError):
    """The database failed. The transaction was undone, and all that was committed before it stands."""


class StoreBusy(StoreError):
    """Another process held the database for too long."""


def sqlite_path(workspace: Workspace) -> Path:
    return workspace.checkpoints / "recon.sqlite3"


def make_engine(workspace: Workspace, *, in_memory: bool = False) -> Engine:
    if in_memory:
        engine = create_engine("sqlite://", poolclass=StaticPool, connect_args={"check_same_thread": False})
    else:
        path = sqlite_path(workspace)
        make_private(path.parent)
        if not path.exists():
            path.touch(mode=0o600)  # SQLite gives its journal the same mode
        engine = create_engine(
            "sqlite://",
            creator=lambda: sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, check_same_thread=False),
            poolclass=QueuePool,
            max_overflow=-1,
            json_serializer=_to_json,
            hide_parameters=True,
        )
    event.listen(engine, "connect", _prepare_sqlite)
    event.listen(engine, "begin", _begin_sqlite)
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # we say when a transaction begins
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    # A writer takes the lock at once: one that starts as a reader can't wait for it later.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")


def explained(engine: Engine, error: DBAPIError) -> StoreError:
    cause = str(error.orig).strip().split("\n")[0]
    name = "checkpoints/recon.sqlite3" if engine.dialect.name == "sqlite" else "the database"
    if "locked" in cause:
        return StoreBusy(f"{name}: another process keeps it locked. Nothing is lost; try again when that has ended.")
    if "full" in cause or "I/O" in cause:
        return StoreError(f"{name}: {cause}. Nothing is lost; free some space and run the command again.")
    if "not a database" in cause or "malformed" in cause:
        return StoreError(f"{name}: it is damaged ({cause}). Restore the last backup.")
    return StoreError(f"{name}: {cause}.")
