"""A span around each step, and the log."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from loguru import logger
from opentelemetry import trace


@contextmanager
def span(name: str, **attributes: str | int | float | bool) -> Iterator[trace.Span]:
    with trace.get_tracer("recon").start_as_current_span(name, attributes=attributes) as current:
        yield current


@contextmanager
def start_telemetry(folder: Path | None) -> Iterator[None]:
    """Warnings go to standard error, and everything to a log in `folder`."""
    logger.remove()
    logger.add(sys.stderr, level="WARNING", format="{message}", diagnose=False)
    if folder:
        logger.add(folder / "logs" / "recon.log", level="INFO", rotation="20 MB", diagnose=False)
    try:
        yield
    finally:
        logger.remove()
