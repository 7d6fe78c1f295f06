"""Finding disputes."""

from collections.abc import Sequence

from sqlalchemy import or_
from sqlmodel import Session, col, select

from recon.domain.dispute import State
from recon.store.tables import DisputeRow, InvoiceRow

# All but those withdrawn before the carrier could have had them.
HOLDS_ITS_KEY = or_(col(DisputeRow.state) != State.WITHDRAWN.value, col(DisputeRow.attempted))


def get(db: Session, dispute_id: int) -> DisputeRow:
    return db.get_one(DisputeRow, dispute_id)


def of_invoice(db: Session, row: InvoiceRow) -> DisputeRow | None:
    return db.exec(select(DisputeRow).where(DisputeRow.invoice_pk == row.id, HOLDS_ITS_KEY)).first()


def to_deliver(db: Session, batch_id: str | None = None) -> Sequence[tuple[int, str]]:
    """Ids and batches. The least tried come first, so that one which the carrier chokes on holds up no other."""
    under_way = col(DisputeRow.state).in_([State.QUEUED, State.SENDING, State.UNKNOWN])
    query = select(DisputeRow.id, InvoiceRow.batch_id).join(InvoiceRow).where(under_way, ~col(DisputeRow.needs_person))
    found = db.exec(query.order_by(col(DisputeRow.sends), col(DisputeRow.id)))
    return [(dispute_id, batch) for dispute_id, batch in found if batch_id in (None, batch)]
