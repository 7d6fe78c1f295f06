"""recon export."""

import getpass
import sys
from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from recon.cli.app import Folder, Output, app, format_for, open_workspace, opened_output
from recon.domain.money import from_minor, pretty
from recon.domain.problems import Refused
from recon.text.inert import one_line

if TYPE_CHECKING:
    from recon.payments.plan import Plan


class ExportFormat(StrEnum):
    CSV = "csv"
    XLSX = "xlsx"
    JSON = "json"


@app.command()
def export(
    context: typer.Context,
    format: Annotated[ExportFormat | None, typer.Option(help="Default: by the output's suffix, or csv.")] = None,
    output: Output = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be paid; store nothing.")] = False,
    number: Annotated[int | None, typer.Option(metavar="N", help="Print an earlier export again.")] = None,
    listing: Annotated[bool, typer.Option("--list", help="List the exports made so far.")] = False,
    by: Annotated[str | None, typer.Option(metavar="NAME", help="Who exports. Default: your login.")] = None,
    workspace: Folder = None,
) -> None:
    """What to pay, for accounts payable: all that is due and was in no earlier export."""
    from recon.payments.exports import file_exports, make_export, path_of, stored_export
    from recon.payments.lines import lines_of, write_export, write_lines
    from recon.payments.plan import plan_payments
    from recon.settle.evidence import Evidence
    from recon.store import Store, exports

    if sum((dry_run, number is not None, listing)) > 1:
        raise Refused("Give only one of --dry-run, --number and --list.")
    opened, chosen = open_workspace(context, workspace, logs=False), format_for(format, output, ExportFormat.CSV)
    with Store.open(opened, create=False) as store, Evidence(opened, keep_index=not dry_run) as evidence:
        with store.reading() as db:
            if listing:
                for each in exports.every(db):
                    at = each.at.astimezone(opened.settings.zone)
                    print(f"{each.number:>5}  {at:%Y-%m-%d %H:%M}  {each.person}  {_size(each.invoices, each.totals)}")
                return None
            if number is not None:
                earlier = stored_export(db, number)
                with opened_output(output) as out:
                    write_export(db, earlier, chosen, out)
                return _tell(f"This is a copy of export {number}. Don't pay it a second time.")
            last, plan = exports.last_number(db), plan_payments(db, opened, evidence) if dry_run else None

        with opened_output(output) as out:  # first, so that a mistyped path makes no export
            made, plan = (None, plan) if plan else make_export(store, opened, evidence, _login() if by is None else by)
            for filed in [] if dry_run else file_exports(store, opened):
                late = "" if made and filed == made.number else "was cut short earlier, and is still to be paid. It "
                _tell(f"Export {filed} {late}is in {path_of(opened, filed).relative_to(opened.root)}.")
            label = made.number if made else None
            write_lines(lines_of(plan.payments, label), label, plan.totals, plan.cost_columns, chosen, out)
    if plan.payments:
        _tell(f"{'This was a dry run. It would pay' if dry_run else 'It pays'} {_size(plan.invoices, plan.totals)}.")
    else:
        _tell(
            "Nothing new to pay." + (f" `recon export --number {last}` prints the last export again." if last else "")
        )
    for line in _left_out(plan):
        _tell(line)


def _left_out(plan: "Plan") -> Iterator[str]:
    from recon.reports.text import counted

    if plan.escalated:
        yield f"Left out: {counted(plan.escalated, 'escalated invoice')}. See `recon queue`."
    for batch_id, count in plan.unverified.items():
        yield f"Left out: {counted(count, 'invoice')} of batch {batch_id}, which is not verified. See `recon report`."
    yield from (f"Left out: {key}. {why}" for key, why in plan.held)


def _size(invoices: int, totals: Mapping[str, int]) -> str:
    from recon.reports.text import counted

    sums = " and ".join(pretty(from_minor(amount), currency) for currency, amount in totals.items())
    return f"{sums} on {counted(invoices, 'invoice')}"


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise Refused("Say who exports, with --by NAME.") from None


def _tell(text: str) -> None:
    print(one_line(text), file=sys.stderr)
