"""What settled invoices charged for each shipment: the memory that keeps one from being allowed twice."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from sqlalchemy import bindparam, delete, insert, or_, select, update
from sqlmodel import Session, col

from recon.domain.decision import Billing
from recon.domain.money import from_minor, to_minor
from recon.store.tables import BillingRow, InvoiceRow

_AT_A_TIME = 5000  # databases limit a statement's parameters
_INSERT = insert(BillingRow)
_BILLINGS = select(BillingRow, col(InvoiceRow.number), col(InvoiceRow.place), col(InvoiceRow.carrier_id)).join(
    InvoiceRow, col(InvoiceRow.id) == BillingRow.invoice_pk
)
_SOUGHT: Any = bindparam("references", expanding=True)
_ABOUT = _BILLINGS.where(or_(col(BillingRow.tracking).in_(_SOUGHT), col(BillingRow.bol).in_(_SOUGHT)))


def history(db: Session, carrier_id: str, references: Collection[str], *, before: int | None) -> list[Billing]:
    """In the order settled; with `before`, only up to that place."""
    return [_billing(each) for each in _about(db, carrier_id, references) if before is None or each.place < before]


def elsewhere(db: Session, row: InvoiceRow, references: Collection[str]) -> list[Billing]:
    """Those of all other invoices, settled earlier or later."""
    return [_billing(each) for each in _about(db, row.carrier_id, references) if each.invoice_pk != row.id]


def settled_after(db: Session, row: InvoiceRow, references: Collection[str]) -> set[tuple[int, int]]:
    """The places and ids of later invoices for any of these shipments."""
    return {(each.place, each.invoice_pk) for each in _about(db, row.carrier_id, references) if each.place > row.place}


def of_invoice(db: Session, row: InvoiceRow) -> list[Billing]:
    query = _BILLINGS.where(col(BillingRow.invoice_pk) == row.id).order_by(col(BillingRow.position))
    return [_billing(each) for each in db.connection().execute(query)]


def add(db: Session, row: InvoiceRow, billings: Sequence[Billing]) -> None:
    rows = [
        {
            "invoice_pk": row.id,
            "position": position,
            "tracking": billing.tracking,
            "bol": billing.bol,
            "reference": billing.reference,
            "kinds": sorted(billing.kinds),
            "billed": to_minor(billing.billed),
            "overcharge": to_minor(billing.overcharge),
            "conceded": to_minor(billing.conceded),
        }
        for position, billing in enumerate(billings)
    ]
    if rows:
        db.connection().execute(_INSERT, rows)


def drop(db: Session, row: InvoiceRow) -> None:
    db.exec(delete(BillingRow).where(col(BillingRow.invoice_pk) == row.id))


def concede(db: Session, row: InvoiceRow) -> None:
    """The invoice's overcharges will be paid after all."""
    db.exec(update(BillingRow).where(col(BillingRow.invoice_pk) == row.id).values(conceded=BillingRow.overcharge))


def references_in(billings: Collection[Billing]) -> set[str]:
    return {reference for billing in billings for reference in (billing.tracking, billing.bol) if reference}


def _about(db: Session, carrier_id: str | None, references: Collection[str]) -> Iterator[Any]:
    sought, found = list(references), {}
    for start in range(0, len(sought), _AT_A_TIME):
        for each in db.connection().execute(_ABOUT, {"references": sought[start : start + _AT_A_TIME]}):
            # The carrier is compared here, or the planner may walk all its invoices instead of the references.
            if each.carrier_id == carrier_id:
                found[each.place, each.invoice_pk, each.position] = each
    return (found[order] for order in sorted(found))


def _billing(stored: Any) -> Billing:
    amounts = map(from_minor, (stored.billed, stored.overcharge, stored.conceded))
    billed, overcharge, conceded = amounts
    return Billing(
        stored.tracking, stored.bol, stored.reference, frozenset(stored.kinds), billed, overcharge, conceded,
        stored.number or "",
    )  # fmt: skip
