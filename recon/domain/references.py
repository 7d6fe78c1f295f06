"""References and invoice numbers compare without case, spaces or dashes."""

import hashlib
import re
from functools import lru_cache

_IGNORED = re.compile(r"[\s\-\u00ad\u200b\u2010-\u2015\u2212\ufeff]+")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:\.?[0-9]{3}){1,4}")
_LONGEST = 400  # PostgreSQL can't index much more, so a longer one ends in its digest


def squeezed(text: str) -> str:
    """For searching in text of any length."""
    return (text if text.isalnum() else _IGNORED.sub("", text)).upper()


@lru_cache(maxsize=1024)  # each reference is asked about dozens of times in a row
def canonical(reference: str) -> str:
    plain = squeezed(reference)
    if len(plain) <= _LONGEST:
        return plain
    return plain[: _LONGEST - 64] + hashlib.sha256(plain.encode(errors="surrogatepass")).hexdigest().upper()


def spellings(number: str) -> set[str]:
    """A canonical number, with and without the dots that a European spreadsheet puts between its thousands."""
    if not _THOUSANDS.fullmatch(number):
        return {number}
    digits = number.replace(".", "")
    return {number, digits, f"{int(digits):_}".replace("_", ".")}
