"""What all commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from recon.workspace import Workspace

app = typer.Typer(
    help="Reconciles carrier invoices against delivery records and contracts. Start with `recon init --sample`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Folder = Annotated[
    Path | None,
    typer.Option("--workspace", "-w", metavar="DIR", help="The workspace. Default: RECON_WORKSPACE, or this folder."),
]


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"recon {version('recon')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    context: typer.Context,
    workspace: Folder = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    context.obj = workspace


def open_workspace(context: typer.Context, folder: Path | None, *, logs: bool = True) -> "Workspace":
    """--workspace may stand before or after the command. `logs` False leaves no log or trace in it."""
    from recon.telemetry import start_telemetry
    from recon.workspace import Workspace

    workspace = Workspace.open(folder or context.obj)
    context.with_resource(start_telemetry(workspace.checkpoints if logs else None))
    return workspace
