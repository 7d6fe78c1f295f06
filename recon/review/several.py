"""One decision on several invoices. Each stands or is refused by itself, and has its own record."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from recon.domain.problems import Refused
from recon.review.desk import Case, Desk, Ruling
from recon.store.engine import StoreError


@dataclass
class Decided:
    cases: list[Case] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)


def decide_each(desk: Desk, rulings: Iterable[Ruling], decide: Callable[[Desk, Ruling], Case]) -> Decided:
    """Disputes go out together at the end, so that a channel which is down is given up on once."""
    decided = Decided()
    queued: list[int] = []
    holding = replace(desk, send_later=queued)
    for ruling in rulings:
        try:
            decided.cases.append(decide(holding, ruling))
        except Refused as refusal:
            decided.refusals.append(str(refusal) if ruling.key in str(refusal) else f"{ruling.key}: {refusal}")
        except StoreError as failure:
            decided.refusals.append(f"From {ruling.key} on, nothing was decided. {failure}")
            return decided
    desk.send(list(dict.fromkeys(queued)))
    return decided
