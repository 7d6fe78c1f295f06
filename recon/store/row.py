"""The base of the rows that a run makes for every invoice."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from sqlmodel import SQLModel


class Row(SQLModel):
    """SQLModel validates nothing in a table's row, yet takes longer to fill one in than an invoice takes to audit."""

    if not TYPE_CHECKING:

        def __init__(self, **values: Any) -> None:
            defaults, factories = _defaults_of(type(self))
            self.__dict__.update(defaults)
            self.__dict__.update({name: make() for name, make in factories.items() if name not in values}, **values)

        __setattr__ = object.__setattr__  # SQLAlchemy's own attributes note each change


@cache
def _defaults_of(table: type[Row]) -> tuple[dict[str, Any], dict[str, Callable[..., Any]]]:
    optional = {name: field for name, field in table.model_fields.items() if not field.is_required()}
    factories = {name: field.default_factory for name, field in optional.items() if field.default_factory}
    return {name: field.default for name, field in optional.items() if name not in factories}, factories
