"""Tracking and bill of lading numbers, after a spreadsheet has taken them for quantities."""

import re
from decimal import Decimal

from recon.domain.references import canonical
from recon.records.deliveries.vocabulary import is_blank

SHORTEST_STEM = 4  # digits; between shorter numbers, a leading zero is too likely to be the whole difference

_WHOLE = re.compile(r"(\d+)[.,]00?|([1-9]\d{0,2}([.,'])\d{3}(?:\3\d{3})*)(?:[.,]00)?")
_SCIENTIFIC = re.compile(r"(\d(?:[.,]\d+)?)E(?:\+|(?<=[.,\d]{2}E))(\d\d?)", re.IGNORECASE)


def whole_number(cell: str) -> str:
    """60632 for 60632.0 and for 60,632."""
    found = _WHOLE.fullmatch(cell)
    return cell if found is None else found[1] or found[2].replace(found[3], "")


def reference_in(cell: str) -> str | None:
    """The reference that a cell holds, or None for a placeholder. Raises ValueError if digits were rounded away."""
    if found := _SCIENTIFIC.fullmatch(cell):
        number = Decimal(f"{found[1].replace(',', '.')}E{found[2]}")
        if number.as_tuple().exponent != 0:
            raise ValueError(cell)
        return f"{number:f}"
    cell = whole_number(cell)
    return (
        None
        if not canonical(cell).strip("0") or (cell.startswith("#") and cell.endswith("!")) or is_blank(cell)
        else cell
    )


def key_of(reference: str) -> str:
    """What the index files a reference under: the same with and without its leading zeros."""
    return canonical(reference).lstrip("0")


def key_in(cell: str) -> str | None:
    try:
        reference = reference_in(cell)
    except ValueError:
        return None
    return reference and key_of(reference)


def may_lose_zeros(key: str) -> bool:
    return key.isdecimal() and len(key) >= SHORTEST_STEM
