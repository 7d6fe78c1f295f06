"""What a reader is told, and what it gives back."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import Literal

from recon.domain.invoice import Invoice


@dataclass(frozen=True, slots=True)
class Hints:
    """What a workspace knows that helps to read. Readers work without any of it. Sent to worker processes."""

    carrier_names: tuple[str, ...] = ()  # ids, names and aliases
    charge_names: tuple[str, ...] = ()  # contracts' own wordings of charges
    references: Container[str] = frozenset()  # canonical tracking and bill of lading numbers in our records
    layouts: Mapping[str, str] = field(default_factory=dict)  # learned layouts: id to JSON
    general_reader: bool = True  # False leaves pages to learned layouts and the agent


@dataclass(frozen=True, slots=True)
class Attempt:
    way: str
    outcome: Literal["success", "inconclusive", "failure"]
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Reading:
    """One file's invoices, in their order in it, proved or not."""

    invoices: tuple[Invoice, ...] = ()
    problem: str | None = None  # why there is none
    attempts: tuple[Attempt, ...] = ()
