"""What waits for a person."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import and_, select, text, union
from sqlmodel import Session, col

from recon.domain.dispute import UNDELIVERED, State
from recon.store.disputes import HOLDS_ITS_KEY
from recon.store.invoices import OPEN_ESCALATION
from recon.store.tables import DisputeRow, InvoiceRow

_WAITING = union(
    select(col(InvoiceRow.id)).where(OPEN_ESCALATION),
    select(col(InvoiceRow.id)).where(text("invoice.question IS NOT NULL")),
    select(col(DisputeRow.invoice_pk)).where(col(DisputeRow.state).in_([State.AWAITING_APPROVAL, *UNDELIVERED])),
)


def waiting(db: Session) -> Sequence[Any]:
    query = (
        select(InvoiceRow, col(DisputeRow.state), col(DisputeRow.problem))
        .outerjoin(DisputeRow, and_(col(DisputeRow.invoice_pk) == InvoiceRow.id, HOLDS_ITS_KEY))
        .where(col(InvoiceRow.id).in_(_WAITING))
    )
    return db.connection().execute(query).all()
