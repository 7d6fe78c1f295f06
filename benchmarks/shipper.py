"""A made-up shipper with any number of invoices, each with one to eight shipments. Every fourth overcharges."""

import csv
import random
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from recon.domain.money import add, cents, percent_of
from tests.support.shipper import x12

RATE, FUEL_PERCENT, LIFTGATE = Decimal("21.40"), Decimal("28.5"), Decimal("75.00")
CONTRACT = f"""\
carrier = "ACME"
name = "Acme Freight Lines"
currency = "USD"
[linehaul]
method = "per_hundredweight"
rates = "rates.csv"
[fuel]
method = "percent"
value = {FUEL_PERCENT}
[accessorials.liftgate]
flat = {LIFTGATE}
"""
COLUMNS = ("tracking", "carrier", "status", "ship_date", "origin", "destination", "weight", "accessorials")


class Shipment(NamedTuple):
    tracking: str
    weight: int
    liftgate_billed: bool = False  # none was ever used

    @property
    def charges(self) -> list[tuple[str, Decimal]]:
        linehaul = cents(self.weight * RATE / 100)
        extra = [("Liftgate", LIFTGATE)] if self.liftgate_billed else []
        return [("Linehaul", linehaul), ("Fuel surcharge", percent_of(linehaul, FUEL_PERCENT)), *extra]


def set_up(root: Path) -> Path:
    for folder in ("inbox", "deliveries", "contracts"):
        (root / "data" / folder).mkdir(parents=True)
    (root / "data/recon.toml").write_text('timezone = "UTC"\nreading.quiet_seconds = 0\n')
    (root / "data/contracts/acme.toml").write_text(CONTRACT)
    (root / "data/contracts/rates.csv").write_text(f"origin,destination,from_weight,rate\n606,,0,{RATE}\n")
    return root


def shipments_of(invoice: int, count: int | None = None) -> list[Shipment]:
    pick = random.Random(invoice)
    return [
        Shipment(f"7{invoice:06}{place:05}", pick.randint(100, 4000), invoice % 4 == 0 and place == 0)
        for place in range(count or pick.randint(1, 8))
    ]


def record(root: Path, shipments: Iterable[Shipment]) -> None:
    with (root / "data/deliveries/shipments.csv").open("w", newline="") as file:
        rows = (
            [each.tracking, "ACME", "delivered", "2026-10-28", "60632", "30301", each.weight, ""] for each in shipments
        )
        out = csv.writer(file)
        out.writerow(COLUMNS)
        out.writerows(rows)


def bill(root: Path, batch: str, invoice: int, shipments: Sequence[Shipment], *, as_pdf: bool = False) -> None:
    folder, number = root / "data/inbox" / batch, f"A{invoice:07}"
    folder.mkdir(exist_ok=True)
    if as_pdf:
        _print(folder / f"{number}.pdf", number, shipments)
    else:
        charges = ((each.tracking, amount, name) for each in shipments for name, amount in each.charges)
        (folder / f"{number}.edi").write_bytes(x12(number, *charges))


def night(root: Path, invoices: int, *, pdfs: bool = False) -> Path:
    """One batch of X12 files; with `pdfs`, five in six are PDFs instead."""
    record(set_up(root), (shipment for invoice in range(invoices) for shipment in shipments_of(invoice)))
    for invoice in range(invoices):
        bill(root, "2026-11-02", invoice, shipments_of(invoice), as_pdf=pdfs and invoice % 6 > 0)
    return root


def _print(path: Path, number: str, shipments: Sequence[Shipment]) -> None:
    from reportlab.pdfgen.canvas import Canvas

    total = add(amount for each in shipments for _, amount in each.charges)
    rows = [
        ("Acme Freight Lines", "", "", "FREIGHT INVOICE"),
        ("4100 South Kedzie Avenue, Chicago, IL 60632", "", "", f"Invoice number: {number}"),
        ("Bill to: Example Manufacturing, Accounts Payable", "", "", "Invoice date: 2026-11-01"),
        ("900 Industrial Parkway, Joliet, IL 60431", "", "", "Due date: 2026-12-01"),
        ("", "", "", ""),
        ("Tracking number", "Description", "Weight", "Amount (USD)"),
        *(
            (each.tracking, name, f"{each.weight:,} lb" if name == "Linehaul" else "", f"{amount:,}")
            for each in shipments
            for name, amount in each.charges
        ),
        ("", "Total due", "", f"{total:,}"),
        ("", "", "", ""),
        ("Please quote the invoice number with your payment. Questions go to billing@example.com.", "", "", ""),
    ]
    page = Canvas(str(path), invariant=True)
    page.setFont("Helvetica", 9)
    for place, cells in enumerate(rows):
        for cell, left in zip(cells[:2], (50, 170), strict=True):
            page.drawString(left, 780 - 15 * place, cell)
        for cell, right in zip(cells[2:], (400, 545), strict=True):
            page.drawRightString(right, 780 - 15 * place, cell)
    page.save()
