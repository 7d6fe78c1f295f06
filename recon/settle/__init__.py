"""The one way from a reading to an outcome, for run, rerun, agent and review alike.

Each method works inside its caller's transaction, which so holds an invoice's outcome, charges, ledger and dispute.
"""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from recon.audit import as_billed, audit
from recon.disputes.adapter import DisputeAdapter
from recon.disputes.channels import Channels
from recon.disputes.gate import Gate, is_unsent, needs_approval, withdraw
from recon.domain.contract import Carrier
from recon.domain.decision import Decision, Status
from recon.domain.dispute import CONCEDED, State
from recon.domain.invoice import Invoice
from recon.domain.money import from_minor, pretty, to_minor
from recon.domain.reading import Attempt
from recon.domain.shipment import Deliveries
from recon.settle import corrections, outcome
from recon.settle.evidence import Evidence, Linked
from recon.settle.keys import free_key, key_for
from recon.settle.outcome import Change, Outcome
from recon.settle.repeats import Repeats, find_repeats
from recon.store import Session, batches, claim, decisions, disputes, files, invoices, ledger, readings
from recon.store.tables import DisputeRow, FileRow, InvoiceRow, now
from recon.workspace import Workspace

__all__ = ["Change", "Settler"]


@dataclass(frozen=True)
class Settler:
    evidence: Evidence
    gate: Gate

    @classmethod
    @contextmanager
    def open(
        cls, workspace: Workspace, adapter: DisputeAdapter | None = None, *, keep_index: bool = True
    ) -> Iterator["Settler"]:
        with Evidence(workspace, keep_index=keep_index) as evidence, Channels(workspace, adapter) as channels:
            yield cls(evidence, Gate(workspace.settings.disputes, evidence.carriers, channels))

    def take(
        self, db: Session, file: FileRow, invoice: Invoice, attempts: Sequence[Attempt] = (), *, history: bool = False
    ) -> tuple[InvoiceRow, list[Change]]:
        """The file's next invoice, and what it changed in others. `history`: it was paid before recon was in use."""
        row = InvoiceRow(
            batch_id=file.batch_id, file_id=file.id, position=file.invoices_done, key="",
            reading=readings.attempts_json(attempts),
        )  # fmt: skip
        file.invoices_done += 1
        changes: list[Change] = []
        self.follow_on(db, row, self._settle(db, row, invoice, history, changes), changes)
        if row.number:
            self._retire(db, invoices.unread_under_name(db, file) if row.position == 0 else (), row, changes)
        return row, changes

    def again(self, db: Session, row: InvoiceRow, invoice: Invoice | None = None) -> list[Change]:
        """Decide a stored invoice on today's evidence, from its stored reading or a new one."""
        changes: list[Change] = []
        self.follow_on(db, row, self._again(db, row, invoice, changes), changes)
        return changes

    def read_anew(self, db: Session, row: InvoiceRow, found: Sequence[Invoice]) -> list[Change]:
        """What was one unreadable invoice may turn out to be several."""
        changes = self.again(db, row, found[0])
        file = files.get(db, row.file_id)
        for invoice in found[1:]:
            file.invoice_count += 1
            changes += self.take(db, file, invoice, history=_in_history(db, row))[1]
        return changes

    def follow_on(self, db: Session, row: InvoiceRow, references: set[str], changes: list[Change]) -> None:
        """What was allowed for these shipments has changed, so each later invoice for them is decided again."""
        waiting = sorted(ledger.settled_after(db, row, references)) if references else []
        seen = set(waiting)
        while waiting:
            later = invoices.get(db, heapq.heappop(waiting)[1])
            for found in ledger.settled_after(db, later, self._again(db, later, None, changes)) - seen:
                seen.add(found)
                heapq.heappush(waiting, found)

    def deliveries_for(self, row: InvoiceRow) -> Deliveries:
        return Linked(self.evidence.deliveries, row.links) if row.links else self.evidence.deliveries

    def _again(self, db: Session, row: InvoiceRow, invoice: Invoice | None, changes: list[Change]) -> set[str]:
        if row.resolution or row.replaced_by:
            return set()
        before, shown, others = Outcome.of(row), _as_shown(row), len(changes)
        references = self._settle(db, row, invoice or readings.invoice_of(db, row), _in_history(db, row), changes)
        if _as_shown(row) != shown:
            row.version += 1
        asked = row.question if row.question != shown[0] else None
        if Outcome.of(row) != before or asked:
            changes.insert(others, Change(row.batch_id, row.key, before, Outcome.of(row), asked or ""))
        return references

    def _settle(self, db: Session, row: InvoiceRow, invoice: Invoice, history: bool, changes: list[Change]) -> set[str]:
        """Returns the references whose earlier entries in the ledger changed."""
        carrier = self._identify(db, row, invoice)
        repeats = Repeats()
        if carrier and invoice.proved and row.place is None and row.part == 0:
            repeats = find_repeats(db, row, invoice, self.evidence.carriers)
        place = row.place or min((each.place for each in repeats.corrects if each.place), default=None)
        decision, *held = self._decide(db, row, invoice, carrier, repeats, place, history)

        dispute = disputes.of_invoice(db, row) if row.place else None
        if dispute and not self._may_change(db, row, dispute, decision):
            return set()
        is_settled = decision.status != Status.ESCALATED
        if is_settled and repeats.corrects:
            db.add(row)
            db.flush()  # the originals must leave before the correction can take their number
        originals = repeats.corrects if is_settled else ()
        references = self._retire(db, originals, row, changes)

        old_billings = ledger.of_invoice(db, row) if row.place else None
        self._record(db, row, decision, place)
        if is_settled:
            row.resolution = "history" if history else None
            if old_billings is not None:
                ledger.drop(db, row)
            ledger.add(db, row, decision.billings)
            corrections.inherit_dispute(db, originals, row)
            self._keep_a_dispute(db, row, decision, originals, old=old_billings is not None)
            if place and (billings := ledger.of_invoice(db, row)) != old_billings:
                references |= ledger.references_in([*billings, *(old_billings or ())])
        self._retire(db, repeats.reissues, row, changes)
        for part in held:
            self._hold_part(db, row, part, invoice)
        return references

    def _identify(self, db: Session, row: InvoiceRow, invoice: Invoice) -> Carrier | None:
        """Set who and what the invoice is. Once it is settled, its carrier and key stay."""
        was_read = row.proved
        readings.set_header(row, invoice)
        if row.printed_total is None:
            row.contents_key = readings.contents_key(invoice)
        if row.carrier_id and (row.place or row.part):
            return self.evidence.carriers.get(row.carrier_id)
        carrier = self.evidence.carriers.named_on(invoice)
        row.carrier_id = carrier.id if carrier else None
        if not row.key:
            row.key = key_for(db, row)
        elif invoice.proved and not was_read and row.invoice_id.partition("~")[0] != f"{row.carrier_id}-{row.number}":
            row.first_key, row.key = row.first_key or row.key, key_for(db, row)
        return carrier

    def _decide(
        self, db: Session, row: InvoiceRow, invoice: Invoice, carrier: Carrier | None, repeats: Repeats,
        place: int | None, history: bool,
    ) -> Sequence[Decision]:  # fmt: skip
        priced = replace(invoice, currency=carrier.latest.currency) if carrier and not invoice.currency else invoice
        if not invoice.proved:
            return [outcome.unproved(priced, carrier.name if carrier else None)]
        if carrier is None:
            return [outcome.unknown_carrier(invoice)]
        if repeats.duplicate_of:
            return [outcome.duplicate(priced, row, repeats.duplicate_of)]
        if history:
            return [Decision(priced, Status.MATCHED, billings=as_billed(invoice, carrier, self.deliveries_for(row)))]
        return audit(
            invoice, carrier, self.deliveries_for(row), partial(ledger.history, db, carrier.id, before=place),
            self.gate.settings.limits, taught=decisions.charge_names(db, carrier.id),
            may_split=row.place is None and row.printed_total is None,
        )  # fmt: skip

    def _may_change(self, db: Session, row: InvoiceRow, dispute: DisputeRow, decision: Decision) -> bool:
        """A dispute that the carrier may have, or that a person declined, is not for code to alter."""
        if to_minor(decision.disputed_amount) == row.disputed_amount:
            if dispute.key == row.key:  # a correction's question is about its original, and stays
                row.question = None
            return True
        moot = dispute.state == State.DECLINED and decision.status == Status.MATCHED
        if is_unsent(dispute) or moot:
            withdraw(db, dispute)
            row.question = None
            return True
        question = (
            f"Its dispute for {pretty(from_minor(dispute.amount), dispute.currency)} is past changing, "
            f"but on today's contracts and records it would be {Outcome.decided(decision)}."
        )
        row.question = None if question == row.answered else question
        return False

    def _record(self, db: Session, row: InvoiceRow, decision: Decision, place: int | None) -> None:
        is_new = row.id is None
        new_place = decision.status != Status.ESCALATED and row.place is None
        if new_place:
            place = place or claim.next_place(db)
            row.place, row.settled_at = place, now()
        outcome.write_decision(row, decision)
        row.evidence = self.evidence.fingerprint
        contract = self.gate.contract(row)
        if contract and contract.dispute_days:
            row.claim_by = (row.invoice_date or row.created_at.date()) + timedelta(days=contract.dispute_days)
        db.add(row)
        db.flush()
        if not is_new:
            readings.drop_charges(db, row)
        readings.add_charges(db, row, decision.invoice.charges, decision.kinds)

    def _keep_a_dispute(
        self, db: Session, row: InvoiceRow, decision: Decision, originals: Sequence[InvoiceRow], *, old: bool
    ) -> None:
        if decision.status != Status.DISPUTED:
            return
        if (old or originals) and (dispute := disputes.of_invoice(db, row)):
            if dispute.state in CONCEDED:
                ledger.concede(db, row)
            return
        dispute = self.gate.draft(db, row)
        untried_layout = row.layout and not decisions.layout_is_trusted(db, row.layout)
        overrules_a_person = any(original.resolution for original in originals)
        if not (needs_approval(dispute, decision.limits) or untried_layout or overrules_a_person):
            self.gate.queue(dispute, row)

    def _hold_part(self, db: Session, row: InvoiceRow, held: Decision, whole: Invoice) -> None:
        assert whole.total is not None
        row.printed_total = to_minor(whole.total)
        part = InvoiceRow(
            batch_id=row.batch_id, file_id=row.file_id, position=row.position, part=1, carrier_id=row.carrier_id,
            key=free_key(db, f"{row.key}~held"), printed_total=row.printed_total, links=row.links,
        )  # fmt: skip
        self._record(db, part, held, None)

    def _retire(self, db: Session, rows: Sequence[InvoiceRow], by: InvoiceRow, changes: list[Change]) -> set[str]:
        note = f"It is replaced by {by.key}."
        changes += [Change(row.batch_id, row.key, Outcome.of(row), Outcome.of(row), note) for row in rows]
        return corrections.retire(db, rows, by) if rows else set()


def _in_history(db: Session, row: InvoiceRow) -> bool:
    batch = batches.get(db, row.batch_id)
    return batch is not None and batch.history


def _as_shown(row: InvoiceRow) -> tuple[object, ...]:
    return row.question, Outcome.of(row), row.detail, row.findings, row.total, row.number, row.key
