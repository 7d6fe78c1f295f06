"""The few statements that run for every invoice and every dispute.

SQLAlchemy takes several times as long to run a small statement as the database does. So it only writes these, once
for each kind of database, and they go straight to the driver, inside the session's transaction. Nothing is flushed
first. Every other query is an ordinary one.
"""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from sqlalchemy import ARRAY, JSON, ClauseElement, ColumnElement, Connection, Dialect, Text, bindparam
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlmodel import Session


class Prepared:
    def __init__(self, statement: ClauseElement, **instead: ClauseElement) -> None:
        """`instead` has a quicker way to put it for a kind of database, by that one's name."""
        self._statement, self._instead = statement, instead
        self._written: dict[str, _Written] = {}

    def run(self, db: Session, **values: Any) -> list[tuple[Any, ...]]:
        return self.run_for_each(db, [values])

    def insert(self, db: Session, values: Mapping[str, Any]) -> int:
        """The new row's id. PostgreSQL's statement returns it; asking that of SQLite costs a temporary table."""
        returned = self.run_for_each(db, [values])
        return int(returned[0][0] if returned else _cursor_of(db)[1].lastrowid)

    def run_for_each(self, db: Session, rows: Sequence[Mapping[str, Any]]) -> list[tuple[Any, ...]]:
        connection, cursor = _cursor_of(db)
        dialect = connection.dialect
        if dialect.name not in self._written:
            self._written[dialect.name] = _Written(self._instead.get(dialect.name, self._statement), dialect)
        written = self._written[dialect.name]
        try:
            if len(rows) == 1:
                cursor.execute(written.sql, written.parameters(rows[0]))
            else:
                cursor.executemany(written.sql, [written.parameters(row) for row in rows])
            return list(map(written.result, cursor.fetchall())) if cursor.description else []
        except dialect.loaded_dbapi.Error as error:
            lost = dialect.is_disconnect(error, connection.connection, None)
            if lost:
                connection.invalidate(error)
            raise DBAPIError(written.sql, None, error, connection_invalidated=lost) from error


def _cursor_of(db: Session) -> tuple[Connection, Any]:
    """One serves a whole transaction."""
    kept = db.info.get("cursor")
    if kept is None or kept[0] is not db.get_transaction():
        connection = db.connection()
        kept = db.info["cursor"] = db.get_transaction(), (connection, connection.connection.cursor())
    return cast(tuple[Connection, Any], kept[1])


class _Written:
    """A statement in one database's SQL."""

    def __init__(self, statement: ClauseElement, dialect: Dialect) -> None:
        compiled = statement.compile(dialect=dialect)
        assert isinstance(compiled, SQLCompiler)
        self.sql, self._order = compiled.string, compiled.positiontup
        binds = {name: bind for bind, name in compiled.bind_names.items()}
        self._constants = {name: bind.value for name, bind in binds.items() if not bind.required}
        converters = {name: bind.type.dialect_impl(dialect).bind_processor(dialect) for name, bind in binds.items()}
        self._converters = [(name, convert) for name, convert in converters.items() if convert]
        columns = getattr(statement, "exported_columns", ())
        readers = [column.type.dialect_impl(dialect).result_processor(dialect, None) for column in columns]
        self._readers = [(place, read) for place, read in enumerate(readers) if read]

    def parameters(self, given: Mapping[str, Any]) -> Any:
        values = {**self._constants, **given}
        for name, convert in self._converters:
            values[name] = convert(values[name])
        return values if self._order is None else list(map(values.__getitem__, self._order))

    def result(self, row: Sequence[Any]) -> tuple[Any, ...]:
        values = list(row)
        for place, read in self._readers:
            values[place] = read(values[place])
        return tuple(values)


class _OneOf(FunctionElement[bool]):
    inherit_cache = True


def one_of(column: Any, parameter: str) -> ColumnElement[bool]:
    """`column IN (...)` for a list of texts. The SQL is the same for any number of them, and there is no limit."""
    return _OneOf(column, bindparam(parameter, type_=JSON().with_variant(ARRAY(Text), "postgresql")))


@compiles(_OneOf)
def _write_one_of(element: _OneOf, compiler: SQLCompiler, **options: Any) -> str:
    column, texts = (compiler.process(each, **options) for each in element.clauses)
    if compiler.dialect.name == "postgresql":
        return f"{column} = ANY({texts})"
    return f"{column} IN (SELECT value FROM json_each({texts}))"
