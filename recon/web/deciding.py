"""Decisions and fixes on one invoice. Each is made by the code that the command line uses, and then advances."""

from collections.abc import Callable
from itertools import zip_longest

from fastapi import APIRouter, Response

from recon.domain.invoice import Invoice
from recon.domain.problems import Refused
from recon.review import approvals, fixes, resolutions
from recon.review.amounts import typed_amount
from recon.review.desk import Case, Desk, Ruling
from recon.review.telling import told
from recon.review.typed import typed_date, typed_reading
from recon.store import queue
from recon.web.rendering import url
from recon.web.visit import Reviewer, Visit
from recon.web.walk import Walking

OTHERS_SHOWN = 5

Decide = Callable[[Visit, Desk, Ruling], Case]

router = APIRouter()


def _lower(visit: Visit, desk: Desk, ruling: Ruling) -> Case:
    if not all(place.isdecimal() and len(place) < 10 for place in visit.fields("drop")):
        raise Refused(f"{ruling.key} has no such finding.")
    amount = typed_amount(visit.field("amount")) if visit.field("amount") else None
    return approvals.lower(desk, ruling, amount, [int(place) for place in visit.fields("drop")])


def _dispute(visit: Visit, desk: Desk, ruling: Ruling) -> Case:
    amount = typed_amount(visit.field("amount"))
    return resolutions.dispute(desk, ruling, amount, pay_again=bool(visit.field("pay_again")))


def _snooze(visit: Visit, desk: Desk, ruling: Ruling) -> Case:
    until = typed_date(visit.field("until"))
    if until is None or until <= visit.today:
        raise Refused("Choose a day after today.")
    return resolutions.snooze(desk, ruling, until)


def _typed(visit: Visit) -> Invoice:
    columns = ("reference", "description", "kind", "amount")
    lines = zip_longest(*map(visit.fields, columns), fillvalue="")
    charges = [dict(zip(columns, line, strict=True)) for line in lines if any(line)]
    header = ("carrier", "invoice_number", "invoice_date", "due_date", "currency", "total")
    return typed_reading({name: visit.field(name) for name in header} | {"charges": charges})


DECISIONS: dict[str, Decide] = {
    "approve": lambda visit, desk, ruling: approvals.approve(desk, ruling, visit.field("digest")),
    "decline": lambda visit, desk, ruling: approvals.decline(desk, ruling),
    "lower": _lower,
    "resend": lambda visit, desk, ruling: approvals.resend(desk, ruling, visit.field("digest")),
    "mark_sent": lambda visit, desk, ruling: approvals.mark_sent(desk, ruling, visit.field("reference")[:200] or None),
    "accept": lambda visit, desk, ruling: resolutions.accept(desk, ruling, pay_again=bool(visit.field("pay_again"))),
    "dispute": _dispute,
    "reject": lambda visit, desk, ruling: resolutions.reject(desk, ruling),
    "reopen": lambda visit, desk, ruling: resolutions.reopen(desk, ruling),
    "keep": lambda visit, desk, ruling: resolutions.keep(desk, ruling),
    "snooze": _snooze,
    "wake": lambda visit, desk, ruling: resolutions.snooze(desk, ruling, None),
}
FIXES: dict[str, Decide] = {
    "name_charge": lambda visit, desk, ruling: fixes.name_charge(
        desk, ruling, visit.field("description"), visit.field("kind")
    ),
    "link_shipment": lambda visit, desk, ruling: fixes.link_shipment(
        desk, ruling, visit.field("quoted"), visit.field("recorded")
    ),
    "correct_reading": lambda visit, desk, ruling: fixes.correct_reading(desk, ruling, _typed(visit)),
    "mark_as_replacement": lambda visit, desk, ruling: fixes.mark_as_replacement(desk, ruling),
}


@router.post("/decide")
def decide(visit: Reviewer, walk: Walking) -> Response:
    action = visit.field("action")
    make = DECISIONS.get(action) or FIXES.get(action)
    if make is None:
        raise Refused("The form does not say what was decided.")
    with visit.desk(afresh=action in FIXES) as desk:
        case = make(visit, desk, visit.ruling())
        outcome = told(desk, case)
    here = url("/invoice", key=case.row.key)
    visit.tell(f"{outcome.invoice} {outcome.dispute}", "warn" if outcome.undelivered else "good", here)
    if others := outcome.others:
        more = f" And {len(others) - OTHERS_SHOWN:,} more." if len(others) > OTHERS_SHOWN else ""
        visit.tell(f"Audited again: {' '.join(others[:OTHERS_SHOWN])}{more}", "info")
    with visit.site.store.reading() as db:
        # After a fix it may wait for something that the filters leave out, and is best decided while fresh in mind.
        stays = action in ("reopen", "wake") or (action in FIXES and queue.one(db, case.row))
        keys = [case.row.key] if stays else queue.keys(db, walk.filters)
    return visit.redirect(walk.onward(case.row.key, visit.field("following"), keys))
