"""Charges that an earlier invoice was already allowed, for a person about to accept an invoice unaudited."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from recon.audit.ledger import Ledger
from recon.audit.pricing import UNKNOWN
from recon.domain.decision import Billing, Finding, History
from recon.domain.money import ZERO, add, pretty


@dataclass(frozen=True, slots=True)
class Repeat:
    reference: str | None  # as the invoice quotes it
    kinds: tuple[str, ...]
    amount: Decimal  # of what is billed now, before tax; never more than was allowed before
    invoice_number: str  # the earlier one

    def __str__(self) -> str:
        kinds = ", ".join(kind.replace("_", " ") for kind in self.kinds)
        return f"{self.reference}: {kinds} ({pretty(self.amount)}) billed before on invoice {self.invoice_number}"

    @property
    def finding(self) -> Finding:
        """Shown, and marked as a repeat; it adds nothing to a dispute."""
        return Finding(self.reference, self.kinds[0], self.amount, ZERO, f"{self}.", repeat=True)


def billed_before(billings: Sequence[Billing], history: History) -> list[Repeat]:
    """`history` must not hold the billings themselves."""
    references = {each for billing in billings for each in (billing.tracking, billing.bol) if each}
    ledger = Ledger(history(references) if references else ())
    repeats = []
    for billing in billings:
        accounts = ledger.of(billing.tracking or billing.bol) + ledger.around(billing.tracking, billing.bol)
        earlier = {kind: number for account in accounts for kind, number in account.kinds.items()}
        # Two charges of unknown kind need not be the same charge, unless nothing else is billed and as much was before.
        allowed = add(account.allowed for account in accounts)
        kinds = sorted(billing.kinds & earlier.keys())
        if kinds == [UNKNOWN] and billing.billed != allowed:
            continue
        again = add(amount for kind, amount in billing.amounts if kind in kinds) if billing.amounts else billing.billed
        amount = min(again, billing.billed, allowed)
        if kinds and amount > 0:
            repeats.append(Repeat(billing.reference, tuple(kinds), amount, earlier[kinds[0]]))
    return repeats
