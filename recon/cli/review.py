"""recon queue, approve, decline, resolve."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from recon.cli.app import Folder, app, open_workspace
from recon.cli.reports import Format
from recon.domain.money import plain, pretty
from recon.domain.problems import Refused
from recon.text.inert import one_line

if TYPE_CHECKING:
    from recon.review.desk import Case, Desk

Key = Annotated[str, typer.Argument(metavar="KEY", help="batch_id:invoice_id, as `recon queue` lists it.")]
By = Annotated[str, typer.Option(metavar="NAME", help="Who decides.")]
Note = Annotated[str, typer.Option(help="Why. The note on an amount that you set goes to the carrier.")]


@app.command()
def queue(context: typer.Context, format: Format = Format.TEXT, workspace: Folder = None) -> None:
    """What needs a person, the most pressing first."""
    from recon.review.queue import items
    from recon.store import Store

    with Store.open(open_workspace(context, workspace, logs=False), create=False) as store, store.reading() as db:
        waiting = items(db)
    if format == Format.JSON:
        rows = [asdict(item) | {"amount": None if item.amount is None else plain(item.amount)} for item in waiting]
        print(json.dumps({"items": rows}, default=str))
        return
    for need, group in groupby(sorted(waiting, key=lambda item: item.need), lambda item: item.need):
        print(need.capitalize())
        for item in group:
            amount = "" if item.amount is None else pretty(item.amount, item.currency)
            print(
                one_line(f"{item.key}  {amount}  {item.reason or ''}  {item.act_by or ''}"),
                one_line(item.why),
                sep="\n    ",
            )
    print(
        "Next: recon approve KEY --by NAME, recon decline KEY --by NAME, or recon resolve --help"
        if waiting
        else "Nothing needs you."
    )


@app.command()
def approve(context: typer.Context, key: Key, by: By, note: Note = "", workspace: Folder = None) -> None:
    """Approve a dispute, and send it at once."""
    from recon.review import approvals
    from recon.review.desk import Ruling

    with _desk(context, workspace) as desk:
        _tell(desk, approvals.approve(desk, Ruling(key, by, note)))


@app.command()
def decline(context: typer.Context, key: Key, by: By, note: Note = "", workspace: Folder = None) -> None:
    """Decline a dispute: nothing is sent, and the invoice is allowed as billed."""
    from recon.review import approvals
    from recon.review.desk import Ruling

    with _desk(context, workspace) as desk:
        _tell(desk, approvals.decline(desk, Ruling(key, by, note)))


@app.command()
def resolve(
    context: typer.Context,
    key: Key,
    by: By,
    accept: Annotated[bool, typer.Option("--accept", help="Allow the invoice as billed.")] = False,
    dispute: Annotated[str | None, typer.Option(metavar="AMOUNT", help="Dispute this amount.")] = None,
    reject: Annotated[bool, typer.Option("--reject", help="It is not ours to pay.")] = False,
    reopen: Annotated[bool, typer.Option("--reopen", help="Take back a rejection.")] = False,
    keep: Annotated[bool, typer.Option("--keep", help="Answer a question by changing nothing.")] = False,
    resend: Annotated[bool, typer.Option("--resend", help="Send a dispute that did not arrive.")] = False,
    sent: Annotated[bool, typer.Option("--sent", help="The carrier has the dispute after all.")] = False,
    snooze: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="Put it off until then.")
    ] = None,
    pay_again: Annotated[bool, typer.Option("--pay-again", help="Allow even a shipment allowed before.")] = False,
    note: Note = "",
    workspace: Folder = None,
) -> None:
    """Decide an escalated invoice, a question or an undelivered dispute."""
    from recon.review import approvals, resolutions
    from recon.review.amounts import typed_amount
    from recon.review.desk import Ruling

    ruling = Ruling(key, by, note)
    choices: list[tuple[object, Callable[[Desk], Case]]] = [
        (accept, lambda desk: resolutions.accept(desk, ruling, pay_again=pay_again)),
        (dispute, lambda desk: resolutions.dispute(desk, ruling, typed_amount(dispute or ""), pay_again=pay_again)),
        (reject, lambda desk: resolutions.reject(desk, ruling)),
        (reopen, lambda desk: resolutions.reopen(desk, ruling)),
        (keep, lambda desk: resolutions.keep(desk, ruling)),
        (resend, lambda desk: approvals.resend(desk, ruling)),
        (sent, lambda desk: approvals.mark_sent(desk, ruling)),
        (snooze, lambda desk: resolutions.snooze(desk, ruling, snooze and snooze.date())),
    ]
    chosen = [decide for asked, decide in choices if asked]
    if len(chosen) != 1:
        raise Refused("Give one of --accept, --dispute AMOUNT and --reject; `recon resolve --help` lists the rest.")
    with _desk(context, workspace) as desk:
        _tell(desk, chosen[0](desk))


@contextmanager
def _desk(context: typer.Context, folder: Path | None) -> Iterator["Desk"]:
    from recon.review.desk import Desk

    with Desk.open(open_workspace(context, folder)) as desk:
        yield desk


def _tell(desk: "Desk", case: "Case") -> None:
    """Exit 3 if the decision stands and its dispute could not be delivered."""
    from recon.domain.dispute import UNDELIVERED, State
    from recon.settle.outcome import Outcome
    from recon.store import disputes

    print(one_line(f"{case.row.key} is {'rejected' if case.row.resolution == 'rejected' else Outcome.of(case.row)}."))
    for change in case.changes:
        if change.key != case.row.key:
            print(one_line(str(change)))
    with desk.store.reading() as db:
        dispute = disputes.of_invoice(db, case.row)
    if dispute and (dispute.state, dispute.channel) == (State.SUBMITTED, "outbox"):
        print(f"Its dispute is written to data/outbox/{dispute.reference}, and still needs sending.")
    elif dispute:
        reference = f" as {dispute.reference}" if dispute.reference else ""
        print(one_line(f"Its dispute is {dispute.state.replace('_', ' ')}{reference}. {dispute.problem or ''}"))
    if dispute and dispute.state in UNDELIVERED:
        raise typer.Exit(3)
