"""A carrier's disputes as one spreadsheet, for those that take uploads."""

from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from typing import BinaryIO

from recon.domain.money import ZERO, add, from_minor
from recon.reports.sheets import Cell, Column, write_sheet
from recon.store import Session, invoices
from recon.store.tables import DisputeRow

COLUMNS = (
    Column("invoice_number", 18), Column("invoice_date"), Column("shipment", 22), Column("ship_date"),
    Column("charge", 20), Column("currency", 10), Column("billed"), Column("expected"), Column("disputed"),
    Column("our_reference", 34), Column("reason", 120),
)  # fmt: skip


def write_upload(db: Session, disputes: Iterable[DisputeRow], format: str, out: BinaryIO) -> None:
    write_sheet("Disputes", COLUMNS, (row for dispute in disputes for row in _rows(db, dispute)), format, out)


def _rows(db: Session, dispute: DisputeRow) -> Iterator[list[Cell]]:
    """From the body as it was approved. A dispute's rows add up to its amount."""
    body, invoice = dispute.body, invoices.by_key(db, dispute.key)

    def row(
        shipment: str | None, shipped: str | None, kind: str, amounts: list[Decimal | None], why: str
    ) -> list[Cell]:
        day = date.fromisoformat(shipped) if shipped else None
        told = [body["invoice_number"], invoice.invoice_date, shipment, day, kind.replace("_", " "), dispute.currency]
        return [*told, *amounts, dispute.outgoing_key, why]

    for each in body["findings"]:
        amounts: list[Decimal | None] = [Decimal(each[name]) for name in ("billed", "expected", "overcharge")]
        yield row(each["reference"], each["ship_date"], each["kind"], amounts, each["why"])
    tax = from_minor(invoice.disputed_tax) if body["findings"] else ZERO
    if tax:
        yield row(None, None, "tax", [None, None, tax], "Tax on these amounts.")
    if rest := from_minor(dispute.amount) - tax - add(Decimal(each["overcharge"]) for each in body["findings"]):
        yield row(None, None, "after review", [None, None, rest], body["message"])
