"""The command line in this process, through its real entry point."""

import sys
from typing import NamedTuple

import pytest

from recon.cli import main


class Ran(NamedTuple):
    status: int
    out: str
    errors: str


def command_line(capture):
    def recon(*arguments):
        with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as ended:
            patch.setattr(sys, "argv", ["recon", *map(str, arguments)])
            main()
        return Ran(ended.value.code, *capture.readouterr())

    return recon
