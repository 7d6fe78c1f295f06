"""Auditing an invoice before its turn, in the process that read it.

Invoices are decided one at a time, since each is audited against those before it. But most bill shipments that no other
does. So each is audited as if it were the first to bill them, and at its turn the ledger tells whether that was so.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from recon.audit.decide import audit
from recon.domain.contract import Carrier, Carriers
from recon.domain.decision import Billing, Decision, History, Limits
from recon.domain.invoice import Invoice
from recon.domain.reading import Reading
from recon.domain.shipment import Deliveries

MOST_CHARGES = 5000  # in a file; the audit of more could use up the time that it has for being read


@dataclass(frozen=True, slots=True)
class EarlyAudit:
    decisions: tuple[Decision, ...]
    # What it took for granted.
    carrier_id: str
    taught: Mapping[str, str]
    never_billed: Collection[str]

    def holds(self, carrier: Carrier, taught: Mapping[str, str], history: History) -> bool:
        """Whether auditing the invoice now, for the first time, would give the same."""
        return (carrier.id, taught) == (self.carrier_id, self.taught) and not history(self.never_billed)


@dataclass(frozen=True, slots=True)
class AuditedReading(Reading):
    audits: tuple[EarlyAudit | None, ...] = ()  # of each invoice


def early_audit(reading: Reading, position: int) -> EarlyAudit | None:
    return reading.audits[position] if isinstance(reading, AuditedReading) else None


@dataclass(frozen=True)
class AuditAhead:
    """Sent to the worker processes, so it holds the very contracts and records that the run decides on."""

    carriers: Carriers
    deliveries: Deliveries
    limits: Limits
    taught: Mapping[str, Mapping[str, str]]  # by carrier

    def __call__(self, reading: Reading) -> Reading:
        if 0 < sum(len(invoice.charges) for invoice in reading.invoices) <= MOST_CHARGES:
            with suppress(Exception):  # a real fault comes again at the invoice's turn, and is reported then
                audits = tuple(map(self._audit, reading.invoices))
                return AuditedReading(reading.invoices, reading.problem, reading.attempts, audits)
        return reading

    def _audit(self, invoice: Invoice) -> EarlyAudit | None:
        carrier = self.carriers.named_on(invoice) if invoice.proved else None
        if carrier is None:
            return None
        taught, asked = self.taught.get(carrier.id, {}), set[str]()

        def no_history(references: Collection[str]) -> Sequence[Billing]:
            asked.update(references)
            return ()

        decisions = audit(invoice, carrier, self.deliveries, no_history, self.limits, taught=taught)
        return EarlyAudit(decisions, carrier.id, taught, asked)
