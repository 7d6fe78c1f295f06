"""A span around each step."""

from collections.abc import Iterator
from contextlib import contextmanager

from opentelemetry import trace


@contextmanager
def span(name: str, **attributes: str | int | float | bool) -> Iterator[trace.Span]:
    with trace.get_tracer("recon").start_as_current_span(name, attributes=attributes) as current:
        yield current
