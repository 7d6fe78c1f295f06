"""A one-page PDF invoice from the test shipper's carrier."""

import io
from decimal import Decimal

from reportlab.pdfgen.canvas import Canvas


def pdf_invoice(number, *charges):
    """A charge is (tracking, description, amount). The first stands 200 points from the top, and each next 20 lower."""
    out = io.BytesIO()
    page = Canvas(out, pagesize=(600, 800))
    for top, words in ((60, "Acme Freight"), (100, f"Invoice number: {number}"), (120, "Invoice date: 2026-11-01")):
        page.drawString(50, 800 - top, words)
    total = sum(Decimal(amount) for *_, amount in charges)
    rows = [("Tracking", "Description", "Amount"), *charges, ("", "Total USD", str(total))]
    for row, (tracking, description, amount) in enumerate(rows):
        height = 800 - 180 - 20 * row
        page.drawString(50, height, tracking)
        page.drawString(220, height, description)
        page.drawRightString(550, height, amount)
    page.save()
    return out.getvalue()
