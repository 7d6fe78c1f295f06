"""The invoices that code could not read: by a learned layout where one fits, and by the agent where none does."""

from collections.abc import Sequence
from dataclasses import replace

from recon.agent.case import End, Ending
from recon.agent.queue import Waiting, in_turn
from recon.domain.decision import Reason
from recon.domain.invoice import Invoice
from recon.domain.reading import Hints, Reading
from recon.reading.layouts import read_with_layouts
from recon.reading.storable import storable
from recon.run.agent_phase.desk import Desk, is_open
from recon.store import Session, agent, agent_layouts, invoices, readings
from recon.store.tables import InvoiceRow

MOST_STOPS_ON_A_FORM = 3


class Readings:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._store = desk, desk.store
        self._unread: list[Waiting] = []  # of every batch so far: a later batch may teach a layout that fits them

    def work_through(self, batch_id: str, rows: Sequence[InvoiceRow]) -> None:
        waiting = self._opened(rows)
        self._unread += waiting
        self._try_layouts([each for each in waiting if not each.was_begun])
        for each in in_turn(waiting):
            self._desk.check_time()
            self._take(batch_id, each)
            self._desk.night.options.progress(f"Agent, {batch_id}", sum(one.is_done for one in waiting), len(waiting))

    def _opened(self, rows: Sequence[InvoiceRow]) -> list[Waiting]:
        by_id, waiting = {row.id: row for row in rows}, []
        for invoice_pk, document in self._desk.opener.open((row.id, self._desk.source(row)) for row in rows):
            row = by_id[invoice_pk]
            if document.problem:
                with self._store.writing() as db:
                    self._desk.finish(db, row.id, "read", Ending(End.SKIPPED, document.problem))
                continue
            with self._store.reading() as db:
                conversation = agent.current(db, row.id, "read")
            was_begun = bool(conversation and conversation.form)
            waiting.append(Waiting(row.id, row.carrier_id, document, was_begun, row.reason == Reason.TOTALS_MISMATCH))
        self._desk.check_time()
        return waiting

    def _take(self, batch_id: str, each: Waiting) -> None:
        with self._store.reading() as db:
            row = invoices.get(db, each.invoice_pk)
        ending = self._excuse(batch_id, row, each) or self._desk.consult(row, each.document, each.form)
        layout = ending.reading.layout if ending.reading else None
        if layout:
            with self._store.writing() as db:
                agent_layouts.keep(db, layout.id, layout.model_dump_json(), row.id)
            # In the order received, since of two invoices for one shipment it is the later that gets disputed.
            self._try_layouts([other for other in self._unread if other.invoice_pk < row.id])
        with self._store.writing() as db:
            self._finish(db, each, ending, ending.reading.invoices if ending.reading else ())
        if layout:
            self._try_layouts([other for other in self._unread if other.invoice_pk > row.id])

    def _excuse(self, batch_id: str, row: InvoiceRow, each: Waiting) -> Ending | None:
        """Why the model is not asked about this one."""
        if not is_open(row):
            return Ending(End.SKIPPED, "It was decided or replaced meanwhile.")
        with self._store.reading() as db:
            stops = agent.endings_on(db, each.form, End.NO_PROGRESS, self._desk.tonight)
        if stops < MOST_STOPS_ON_A_FORM:
            return self._desk.barred(batch_id)
        carrier = self._desk.night.settler.evidence.carriers.get(row.carrier_id)
        name = carrier.name if carrier else row.carrier_printed or each.letterhead
        note = (
            f"The layout of {name} seems to have changed: the agent made no progress on {stops} of its invoices, "
            "so the rest skipped the agent."
        )
        with self._store.writing() as db:
            self._desk.tell(db, batch_id, note)
        return Ending(End.NO_PROGRESS, note)

    def _try_layouts(self, waiting: Sequence[Waiting]) -> None:
        with self._store.reading() as db:
            hints = Hints(layouts=agent_layouts.definitions(db))
        for each in waiting if hints.layouts else ():
            self._desk.check_time()
            if found := read_with_layouts(each.document.pages, hints):
                with self._store.writing() as db:
                    self._finish(db, each, Ending(End.SKIPPED, f"The layout {found[0].layout} read it."), found)

    def _finish(self, db: Session, each: Waiting, ending: Ending, found: Sequence[Invoice]) -> None:
        """A reading goes the way of any other: through the audit, the gate and the adapter."""
        each.is_done = True
        row = self._desk.finish(db, each.invoice_pk, "read", ending)
        if found and is_open(row):
            member = readings.header_of(row).member
            fit = storable(Reading(tuple(replace(invoice, member=member) for invoice in found))).invoices
            self._desk.note(db, self._desk.night.settler.read_anew(db, row, fit))
        if found:
            self._unread.remove(each)
