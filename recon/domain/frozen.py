"""For the few classes of which every invoice makes dozens."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

Instance = TypeVar("Instance")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[Instance]) -> type[Instance]:
    """A dataclass that only mypy holds frozen. One that Python does takes several times as long to make."""
    return dataclass(slots=True, unsafe_hash=True)(cls)
