"""The morning's queue: what needs a person, why, and how soon."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from recon.domain.dispute import UNDELIVERED, State
from recon.domain.money import ZERO, from_minor
from recon.store import Session, queue

Need = Literal["approval", "escalation", "delivery", "question"]


@dataclass(frozen=True, slots=True)
class Item:
    key: str
    need: Need
    why: str
    cause: str  # the same for all that one fix would clear
    reason: str | None
    carrier: str | None
    currency: str | None
    amount: Decimal | None  # at stake: the dispute, or an escalated invoice's total
    act_by: date | None  # the nearer of the payment's due date and the claim's deadline
    snoozed_until: date | None


def items(db: Session) -> list[Item]:
    """The most pressing first, and then the largest."""
    found = map(_item, queue.waiting(db))
    return sorted(found, key=lambda item: (item.act_by or date.max, -abs(item.amount or ZERO), item.key))


def _item(row: Any) -> Item:
    need: Need
    if row.question:
        need, why, cause = "question", row.question, "Disputes whose grounds have changed"
    elif row.state == State.AWAITING_APPROVAL:
        claimed = [finding["why"] for finding in row.findings if Decimal(finding["overcharge"])]
        more = f" And {len(claimed) - 1} more." if len(claimed) > 1 else ""
        need, why, cause = (
            "approval",
            claimed[0] + more if claimed else "A person set the amount.",
            "Disputes to approve",
        )
    elif row.state in UNDELIVERED:
        need, why, cause = "delivery", row.problem or "It has not been sent yet.", "Disputes not delivered"
    else:
        need, why, cause = "escalation", row.detail, row.cause
    amount = row.disputed_amount or row.total
    return Item(
        row.key, need, why, cause, row.reason, row.carrier_id or row.carrier_printed, row.currency,
        None if amount is None else from_minor(amount), min(filter(None, (row.due_date, row.claim_by)), default=None),
        row.snoozed_until,
    )  # fmt: skip
