"""Bringing a store of any earlier release up to date, in one transaction."""

from pathlib import Path

from sqlalchemy import Connection, Engine, inspect, text

from recon.store.engine import StoreError

MIGRATIONS = Path(__file__).parent / "migrations"


def revisions() -> list[str]:
    """Read from the file names, because importing alembic would slow every command."""
    return sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def bring_up_to_date(engine: Engine) -> None:
    known = revisions()
    with engine.connect() as connection:
        current = _revision(connection)
    if current == known[-1]:
        return
    if current is not None and current not in known:
        raise StoreError(f"The store was written by a later release of recon (format {current}). Upgrade recon.")
    with engine.connect().execution_options(writes=True) as connection, connection.begin():
        upgrade(connection)


def upgrade(connection: Connection, revision: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision
