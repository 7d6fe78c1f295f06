"""The command line, in this process. A result has exit_code, stdout and stderr."""

import sys
from unittest.mock import patch

import typer
from typer.testing import CliRunner

from recon.cli import app, main

_entry_point = typer.Typer()
_entry_point.command()(main)


def recon(shipper, *arguments):
    """In the shipper's workspace. A ReconError is raised, where the real command would print it."""
    return CliRunner().invoke(app, ["--workspace", str(shipper.root), *map(str, arguments)], catch_exceptions=False)


def as_typed(*arguments):
    """In the current folder, and through the real entry point, which prints an error and exits with 2."""
    with patch.object(sys, "argv", ["recon", *map(str, arguments)]):
        return CliRunner().invoke(_entry_point, [], catch_exceptions=False)
