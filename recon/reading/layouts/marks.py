"""A reading as places in the document. Every value is then taken from the page, so none can be invented."""

from dataclasses import dataclass
from decimal import Decimal

from recon.reading.layouts.lines import Cell


@dataclass(frozen=True, slots=True)
class MarkedCharge:
    amount: Cell
    description: Cell | None  # None: the heading of the amount's column describes it
    reference: Cell | None  # None: it belongs to the invoice as a whole

    @property
    def printed(self) -> Decimal:
        return self.amount.amount or Decimal(0)


@dataclass(frozen=True, slots=True)
class Marks:
    carrier: Cell | None
    number: Cell
    total: Cell
    charges: tuple[MarkedCharge, ...]  # in the order printed
    invoice_date: Cell | None = None
    due_date: Cell | None = None
