"""Other people's text, kept from acting as anything but text."""

import re

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


def one_line(text: str) -> str:
    """For a terminal, a log or a mail header: no line breaks, escape codes or changes of direction."""
    return (text if text.isprintable() else _CONTROLS.sub(" ", text)).strip()


def text_cell(text: str | None) -> str:
    """For a CSV file: a spreadsheet must not take it for a formula."""
    cell = one_line(text or "")
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell
