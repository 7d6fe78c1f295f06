"""Exports, and the invoices that the next one must look at."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import and_, exists, func, insert, or_, select
from sqlalchemy.orm import aliased
from sqlmodel import Session, col

from recon.domain.decision import Status
from recon.store.invoices import OPEN_ESCALATION
from recon.store.money_tables import CreditRow, ExportRow, PaymentRow
from recon.store.tables import BatchRow, InvoiceRow

_ID = col(InvoiceRow.id)
_INSERT = insert(PaymentRow)


def get(db: Session, number: int) -> ExportRow | None:
    return db.get(ExportRow, number) if 0 < number < 2**31 else None


def every(db: Session) -> Sequence[ExportRow]:
    """The latest first."""
    return db.scalars(select(ExportRow).order_by(col(ExportRow.number).desc())).all()


def last_number(db: Session) -> int:
    return db.scalar(select(func.max(ExportRow.number))) or 0


def add(db: Session, export: ExportRow, payments: Sequence[dict[str, Any]]) -> None:
    db.add(export)
    db.flush()
    rows = [payment | {"export": export.number, "position": place} for place, payment in enumerate(payments)]
    db.connection().execute(_INSERT, rows)


def payments_in(db: Session, export: ExportRow) -> Iterator[Any]:
    query = select(PaymentRow).where(col(PaymentRow.export) == export.number).order_by(col(PaymentRow.position))
    return iter(db.connection().execute(query, execution_options={"yield_per": 500}))


def payments_for(db: Session, invoice_pk: int) -> Sequence[Any]:
    query = select(PaymentRow).where(col(PaymentRow.invoice_pk) == invoice_pk)
    return db.connection().execute(query.order_by(col(PaymentRow.export), col(PaymentRow.position))).all()


def to_reckon(db: Session) -> Sequence[Any]:
    """Decided invoices, but for the many that are simply paid as billed."""
    of_it = col(PaymentRow.invoice_pk) == _ID
    paid = select(func.sum(PaymentRow.amount)).where(of_it, col(PaymentRow.currency) == InvoiceRow.currency)
    older = aliased(InvoiceRow)
    was_exported = exists().where(of_it)
    replaces = exists().where(col(older.replaced_by) == _ID)
    gives_back = exists().where(col(CreditRow.invoice_pk) == _ID)
    unusual = or_(
        func.coalesce(paid.scalar_subquery(), 0) != InvoiceRow.total,
        col(InvoiceRow.status) == Status.DISPUTED,
        exists().where(of_it, col(PaymentRow.currency) != InvoiceRow.currency),
        replaces,
        gives_back,
    )
    settled = and_(col(InvoiceRow.status) != Status.ESCALATED, unusual)
    rejected = and_(col(InvoiceRow.resolution) == "rejected", or_(was_exported, replaces))
    query = select(_ID, or_(was_exported, replaces).label("has_a_past"), gives_back.label("gives_back")).join(BatchRow)
    query = query.where(col(InvoiceRow.replaced_by).is_(None), ~col(BatchRow.history), or_(settled, rejected))
    return db.connection().execute(query.order_by(col(InvoiceRow.carrier_id).nulls_last(), _ID)).all()


def count_escalated(db: Session) -> int:
    query = select(func.count()).select_from(InvoiceRow).join(BatchRow).where(OPEN_ESCALATION, ~col(BatchRow.history))
    return db.scalar(query) or 0
