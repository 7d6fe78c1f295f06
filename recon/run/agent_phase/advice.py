"""Suggestions for the reviewer: the kind of an unknown charge, or the shipment that a mistyped reference means."""

from collections.abc import Sequence

from recon.agent.case import End, Ending, Questions
from recon.domain.invoice import BUILT_IN_KINDS
from recon.run.agent_phase.desk import Desk, is_open
from recon.store import batches, invoices, readings
from recon.store.tables import InvoiceRow

_MOST_QUESTIONS = 10  # of each sort


def advise(desk: Desk, rows: Sequence[InvoiceRow]) -> None:
    """Invoices that raise the same questions share one conversation, and the most asked go first."""
    alike: dict[tuple[str | None, Questions], list[InvoiceRow]] = {}
    for row in rows:
        desk.check_time()
        alike.setdefault((row.carrier_id, _questions(desk, row)), []).append(row)
    for (_, questions), group in sorted(alike.items(), key=lambda item: -len(item[1])):
        ending = _ask(desk, group[0], questions)
        with desk.store.writing() as db:
            for row in group:
                desk.finish(db, row.id, "advise", ending)


def _ask(desk: Desk, row: InvoiceRow, questions: Questions) -> Ending:
    desk.check_time()
    with desk.store.reading() as db:
        if not (questions.charges or questions.references) or not is_open(invoices.get(db, row.id)):
            return Ending(End.SKIPPED, "There is nothing for the model to choose from.")
    if barred := desk.barred(row.batch_id):
        return barred
    opened = list(desk.opener.open([(row.id, desk.source(row))]))
    desk.check_time()
    return desk.consult(row, opened[0][1], questions=questions)


def _questions(desk: Desk, row: InvoiceRow) -> Questions:
    carrier = desk.night.settler.evidence.carriers.get(row.carrier_id)
    with desk.store.reading() as db:
        charges, batch = readings.charges_of(db, row), batches.get(db, row.batch_id)
    if carrier is None or batch is None or batch.history:
        return Questions()
    records = desk.night.settler.deliveries_for(row)
    unknown = sorted({charge.description for charge, kind in charges if kind is None and charge.description})
    quoted = sorted({charge.reference for charge, _ in charges if charge.reference})
    near = [each for each in quoted if not records.find(carrier.names, each) and desk.shipments_like(row, each)]
    kinds = dict.fromkeys((*BUILT_IN_KINDS, *carrier.latest.terms.accessorials, *carrier.latest.account_fees))
    return Questions(tuple(unknown[:_MOST_QUESTIONS]), tuple(near[:_MOST_QUESTIONS]), tuple(kinds))
