"""Escalations that only wait for a delivery record or a contract are tried again once those have changed."""

from recon.domain.decision import Reason
from recon.run.night import Night
from recon.settle.repeats import settled_twin
from recon.store import invoices, ledger, readings
from recon.telemetry import span

WAITING_FOR_DATA = (
    Reason.UNKNOWN_CARRIER, Reason.UNKNOWN_SHIPMENT, Reason.NOT_DELIVERED, Reason.NO_RATE, Reason.UNKNOWN_CHARGE,
    Reason.NO_EVIDENCE, Reason.TAX_MISMATCH,
)  # fmt: skip


def retry_waiting(night: Night, batch_id: str | None) -> None:
    _adopt_accepted(night)
    today = night.settler.evidence.fingerprint
    with night.store.reading() as db:
        waiting = invoices.escalated_for(db, WAITING_FOR_DATA, batch_id=batch_id, evidence_other_than=today)
    for done, invoice_pk in enumerate(waiting, 1):
        if night.stop.due():
            night.result.halt = night.stop.reason
            return
        with night.store.writing() as db:
            row = invoices.get(db, invoice_pk)
            with span("retry", batch=row.batch_id, key=row.key):
                night.note(db, night.settler.again(db, row))
        night.options.progress("Earlier escalations", done, len(waiting))


def _adopt_accepted(night: Night) -> None:
    """An invoice accepted before its carrier had a contract joins that carrier's ledger, so that repeats are caught."""
    with night.store.writing() as db:
        for row in invoices.accepted_without_carrier(db):
            carrier = night.settler.evidence.carriers.named_on(readings.header_of(row))
            if carrier and not settled_twin(db, row, carrier.id):
                row.carrier_id = carrier.id
                ledger.drop(db, row)
                ledger.add(db, row, night.settler.as_billed(db, row, readings.invoice_of(db, row)))
