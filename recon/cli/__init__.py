"""The command line. Commands import what they need when they run, so that `recon --help` is quick."""

import atexit
import gc
import os
import sys

from recon.cli import (
    agent,
    cluster,
    disputes,
    export,
    fix,
    night,
    queue,
    reports,
    review,
    schedule,
    serve,
    setup,
    upkeep,
    users,
    watch,
)
from recon.cli.app import app
from recon.domain.problems import ReconError

__all__ = [
    "agent",
    "app",
    "cluster",
    "disputes",
    "export",
    "fix",
    "main",
    "night",
    "queue",
    "reports",
    "review",
    "schedule",
    "serve",
    "setup",
    "upkeep",
    "users",
    "watch",
]


def main() -> None:
    gc.set_threshold(20_000, 20, 50)  # at Python's own pace, looking for garbage takes a twentieth of a run
    atexit.register(gc.freeze)  # a last collection among the SDK's classes takes a second, after the deadline
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="recon")
    except ReconError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        print(f"{error.filename or 'recon'}: {error.strerror or error}.", file=sys.stderr)
        sys.exit(2)
