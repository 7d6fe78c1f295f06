"""The command line, in this process."""

from typer.testing import CliRunner

from recon.cli import app


def recon(shipper, *arguments):
    """The result has exit_code, stdout and stderr. A ReconError is raised, where the real command would print it."""
    return CliRunner().invoke(app, ["--workspace", str(shipper.root), *map(str, arguments)], catch_exceptions=False)
