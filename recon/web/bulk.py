"""One decision on many invoices. It is shown first with its count and total, and bound to what was shown."""

from dataclasses import dataclass
from datetime import timedelta

from fastapi import APIRouter, Response

from recon.domain.problems import Refused
from recon.reports.text import counted
from recon.review import approvals, queue
from recon.review.desk import Case, Desk, Ruling
from recon.review.dossier import letter_of
from recon.review.several import decide_each
from recon.review.telling import told
from recon.store import invoices
from recon.web.deciding import DECISIONS
from recon.web.visit import Reviewer, Visit
from recon.web.walk import Walking

MOST_AT_ONCE = 500
REFUSALS_SHOWN = 8


@dataclass(frozen=True, slots=True)
class Action:
    verb: str
    done: str
    need: str | None  # what it applies to; None for anything
    effect: str


ACTIONS = {
    "approve": Action("Approve", "Approved", "approval", "Each dispute goes out at once, as written below."),
    "decline": Action("Decline", "Declined", "approval", "Nothing is sent, and each overcharge is allowed."),
    "accept": Action("Accept", "Accepted", "escalation", "Each is allowed as billed, without an audit."),
    "reject": Action("Reject", "Rejected", "escalation", "None of them will be paid."),
    "snooze": Action("Snooze", "Snoozed", None, "They leave the queue until that day."),
}

router = APIRouter()


@router.post("/bulk")
def confirm(visit: Reviewer, walk: Walking) -> Response:
    name = _action_named(visit)
    action, ticked = ACTIONS[name], set(visit.fields("chosen"))
    with visit.desk() as desk, desk.store.reading() as db:
        if name == "approve":
            desk.check_may_send()
        chosen = [item for item in queue.items(db, walk.filters) if visit.field("all") or item.key in ticked]
        fitting = [item for item in chosen if action.need in (None, item.need)]
        if not fitting:
            raise Refused(f"None of those that you chose is waiting for you to {name} it.")
        shown = fitting[:MOST_AT_ONCE]
        letters = {item.key: letter_of(desk, db, invoices.by_key(db, item.key)) for item in shown if name == "approve"}
    return visit.page(
        "bulk.html", section="/queue", walk=walk, name=name, action=action, items=shown, letters=letters,
        total=queue.in_all((item.currency, item.amount) for item in shown),
        left_out=(len(chosen) if visit.field("all") else len(ticked)) - len(fitting),
        beyond=len(fitting) - len(shown), tomorrow=visit.today + timedelta(days=1),
    )  # fmt: skip


@router.post("/bulk/decide")
def decide(visit: Reviewer, walk: Walking) -> Response:
    name = _action_named(visit)
    keys, versions, digests = map(visit.fields, ("key", "version", "digest"))
    whole = len(keys) == len(versions) == len(digests) and all(v.isdecimal() and len(v) < 10 for v in versions)
    if not (whole and 0 < len(keys) <= MOST_AT_ONCE):
        raise Refused("The form is not whole. Choose the invoices again.")
    rulings = [Ruling(key, visit.name, visit.field("note"), int(v)) for key, v in zip(keys, versions, strict=True)]
    seen = dict(zip(keys, digests, strict=True))

    def make(desk: Desk, ruling: Ruling) -> Case:
        if name == "approve":
            return approvals.approve(desk, ruling, seen[ruling.key])
        return DECISIONS[name](visit, desk, ruling)

    with visit.desk() as desk:
        decided = decide_each(desk, rulings, make)
        undelivered = sum(told(desk, case).undelivered for case in decided.cases)
    if not decided.cases:
        raise Refused("\n".join(decided.refusals[:REFUSALS_SHOWN]))
    visit.tell(f"{ACTIONS[name].done} {len(decided.cases):,} of {len(rulings):,}.")
    if undelivered:
        visit.tell(f"{counted(undelivered, 'dispute')} could not be delivered yet. The next run tries again.", "warn")
    for refusal in decided.refusals[:REFUSALS_SHOWN]:
        visit.tell(refusal, "bad")
    return visit.redirect(walk.to("/queue"))


def _action_named(visit: Visit) -> str:
    if visit.field("action") not in ACTIONS:
        raise Refused("The form does not say what was decided.")
    return visit.field("action")
