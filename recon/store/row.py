"""The rows that a run makes for every invoice, and quicker ways to fetch, save and change one."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

from sqlalchemy import Column, bindparam, insert, select, update
from sqlalchemy.exc import NoResultFound
from sqlalchemy.orm import class_mapper, make_transient_to_detached
from sqlalchemy.orm.attributes import instance_state, set_committed_value
from sqlmodel import Session, SQLModel

from recon.store.prepared import Prepared

AnyRow = TypeVar("AnyRow", bound="Row")


class Row(SQLModel):
    """SQLModel validates nothing in a table's row, yet takes longer to fill one in than an invoice takes to audit."""

    if not TYPE_CHECKING:

        def __init__(self, **values: Any) -> None:
            defaults, factories = _defaults_of(type(self))
            self.__dict__.update(defaults)
            self.__dict__.update({name: make() for name, make in factories.items() if name not in values}, **values)

        def __setattr__(self, name: str, value: Any) -> None:
            if self.__dict__.get("id") is not None and instance_state(self).transient:
                raise AttributeError(f"No session follows this {type(self).__name__}: store its {name} with `change`")
            object.__setattr__(self, name, value)  # SQLAlchemy's own attributes note each change


@cache
def _defaults_of(table: type[Row]) -> tuple[dict[str, Any], dict[str, Callable[..., Any]]]:
    optional = {name: field for name, field in table.model_fields.items() if not field.is_required()}
    factories = {name: field.default_factory for name, field in optional.items() if field.default_factory}
    return {name: field.default for name, field in optional.items() if name not in factories}, factories


def fetch(db: Session, table: type[AnyRow], row_id: int) -> AnyRow:
    """Like `db.get_one`."""
    if known := db.identity_map.get(db.identity_key(table, row_id)):
        return cast(AnyRow, known)
    row = glance(db, table, row_id)
    make_transient_to_detached(row)  # the session takes it for one that it has loaded, and stores any later change
    db.add(row)
    return row


def glance(db: Session, table: type[AnyRow], row_id: int) -> AnyRow:
    """A copy to read, which the session doesn't follow."""
    db.flush()
    found = _selecting(table).run(db, id=row_id)
    if not found:
        raise NoResultFound(f"There is no {table.__name__} {row_id}")
    row: AnyRow = class_mapper(table).class_manager.new_instance()
    vars(row).update(zip(_columns_of(table), found[0], strict=True))
    return row


def save(db: Session, row: Any) -> None:
    """Like `db.add` and `db.flush`, but a new row that the session has not been given is put away."""
    if row.id is None and row not in db:
        put_away(db, row)
    else:
        db.add(row)
        db.flush()


def put_away(db: Session, row: Any) -> None:
    """Store a new row that nothing will alter but `change`. The session doesn't follow it, which is quicker."""
    db.flush()
    row.id = inserting(row.__class__).insert(db, vars(row))


def assign(row: Any, **values: Any) -> None:
    """Like setting its attributes. A row that is not stored yet has no changes to keep track of."""
    if row.id is None:
        vars(row).update(values)
    else:
        for name, value in values.items():
            setattr(row, name, value)


def change(db: Session, row: Any, **values: Any) -> None:
    """Like setting a stored row's attributes, and then `db.flush`."""
    db.flush()
    _updating(row.__class__, tuple(values)).run(db, row_id=row.id, **values)
    for name, value in values.items():
        set_committed_value(row, name, value)


@cache
def inserting(table: type[Row]) -> Prepared:
    """It takes a value for each column but `id`."""
    return Prepared(insert(table).values({name: bindparam(name) for name in _columns_of(table) if name != "id"}))


@cache
def _selecting(table: type[Row]) -> Prepared:
    columns = _columns_of(table)
    return Prepared(select(*columns.values()).where(columns["id"] == bindparam("id")))


@cache
def _updating(table: type[Row], names: tuple[str, ...]) -> Prepared:
    statement = update(table).where(_columns_of(table)["id"] == bindparam("row_id"))
    return Prepared(statement.values({name: bindparam(name) for name in names}))


@cache
def _columns_of(table: type[Row]) -> dict[str, Column[Any]]:
    return dict(class_mapper(table).columns.items())
