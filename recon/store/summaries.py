"""A batch as a whole, for reports and verification. Rows are streamed, so memory doesn't grow with the batch."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import and_, bindparam, func, select
from sqlalchemy.orm import aliased
from sqlmodel import Session, col

from recon.domain.dispute import State
from recon.store.disputes import HOLDS_ITS_KEY
from recon.store.tables import BillingRow, ChargeRow, DisputeRow, FileRow, InvoiceRow

_ID = col(InvoiceRow.id)
_OF_AN_INVOICE = (
    "id", "key", "carrier_id", "carrier_printed", "number", "invoice_date", "due_date", "currency", "total", "status",
    "reason", "detail", "disputed_amount", "findings", "read_by", "resolution", "question", "replaced_by",
)  # fmt: skip
_OF_A_DISPUTE = ("key", "state", "reference", "amount", "channel", "problem", "recovered")
_REPLACEMENT = aliased(InvoiceRow)
_LINES: Any = (
    select(
        *(getattr(InvoiceRow, name) for name in _OF_AN_INVOICE),
        col(FileRow.name).label("file"),
        col(_REPLACEMENT.key).label("replacement"),
        *(getattr(DisputeRow, name).label(f"dispute_{name}") for name in _OF_A_DISPUTE),
    )
    .select_from(InvoiceRow)
    .join(FileRow, col(FileRow.id) == InvoiceRow.file_id)
    .outerjoin(_REPLACEMENT, col(_REPLACEMENT.id) == InvoiceRow.replaced_by)
    .outerjoin(DisputeRow, and_(col(DisputeRow.invoice_pk) == _ID, HOLDS_ITS_KEY))
    .where(col(InvoiceRow.batch_id) == bindparam("batch_id"))
    .order_by(col(FileRow.name), col(FileRow.id), col(InvoiceRow.position), col(InvoiceRow.part))
)


def by_outcome(db: Session, batch_id: str) -> Sequence[Any]:
    """Counts and sums by currency, status, reason and whether anyone need still look."""
    groups = (
        col(InvoiceRow.currency),
        col(InvoiceRow.status),
        col(InvoiceRow.reason),
        col(InvoiceRow.resolution).is_not(None).label("resolved"),
        col(InvoiceRow.replaced_by).is_not(None).label("replaced"),
    )
    figures = (
        func.count().label("invoices"),
        func.count(col(InvoiceRow.question)).label("questions"),
        func.sum(InvoiceRow.total).label("total"),
        func.sum(InvoiceRow.disputed_amount).label("disputed"),
    )
    query = select(*groups, *figures).where(col(InvoiceRow.batch_id) == batch_id).group_by(*groups)
    return db.connection().execute(query).all()


def by_dispute_state(db: Session, batch_id: str) -> Sequence[Any]:
    groups = col(DisputeRow.state), col(DisputeRow.channel), col(DisputeRow.handed_over_at).is_(None).label("with_us")
    figures = func.count().label("disputes"), func.max(DisputeRow.problem).label("problem")
    query = select(*groups, *figures).join(InvoiceRow).where(col(InvoiceRow.batch_id) == batch_id).group_by(*groups)
    return db.connection().execute(query).all()


def lines(db: Session, batch_id: str) -> Iterator[Any]:
    """Each invoice's columns, with its file's name and its dispute, in the order of the batch."""
    return iter(db.connection().execute(_LINES, {"batch_id": batch_id}, execution_options={"yield_per": 500}))


def sums(db: Session, batch_id: str) -> Iterator[Any]:
    """Each invoice's stated figures beside those summed from its charges, ledger entries and disputes."""

    def of_disputes(figure: Any) -> Any:
        live = col(DisputeRow.state) != State.WITHDRAWN.value
        return select(figure).where(col(DisputeRow.invoice_pk) == _ID, live).scalar_subquery()

    charged = select(func.sum(ChargeRow.amount)).where(col(ChargeRow.invoice_pk) == _ID)
    overcharged = select(func.sum(BillingRow.overcharge)).where(col(BillingRow.invoice_pk) == _ID)
    stated = (
        InvoiceRow.key, InvoiceRow.status, InvoiceRow.currency, InvoiceRow.total, InvoiceRow.printed_total,
        InvoiceRow.disputed_amount, InvoiceRow.disputed_tax, InvoiceRow.resolution, InvoiceRow.replaced_by,
        InvoiceRow.file_id, InvoiceRow.position,
    )  # fmt: skip
    query = select(
        *(col(each) for each in stated),
        charged.scalar_subquery().label("charged"),
        overcharged.scalar_subquery().label("overcharged"),
        of_disputes(func.count()).label("disputes"),
        of_disputes(func.sum(DisputeRow.amount)).label("claimed"),
        of_disputes(func.max(DisputeRow.key)).label("dispute_key"),
    ).where(col(InvoiceRow.batch_id) == batch_id)
    return iter(db.connection().execute(query, execution_options={"yield_per": 500}))


def count_received(db: Session, batch_id: str) -> tuple[int, int]:
    """The invoices, and those of them whose money is unknown. A file that a person rejected unread is none."""
    no_total = col(InvoiceRow.total).is_(None)
    no_invoice = and_(no_total, func.coalesce(InvoiceRow.resolution, "") == "rejected")
    unknown = func.count().filter(no_total | col(InvoiceRow.currency).is_(None))
    query = select(func.count(), unknown).where(col(InvoiceRow.batch_id) == batch_id, col(InvoiceRow.part) == 0)
    count, unread = db.connection().execute(query.where(~no_invoice)).one()
    return count, unread


def files_short_of_outcomes(db: Session, batch_id: str) -> Sequence[str]:
    outcomes = select(func.count()).where(col(InvoiceRow.file_id) == FileRow.id, col(InvoiceRow.part) == 0)
    query = select(col(FileRow.name)).where(col(FileRow.batch_id) == batch_id)
    return db.connection().scalars(query.where(outcomes.scalar_subquery() != FileRow.invoice_count)).all()
