"""References and invoice numbers compare without case, spaces or dashes."""

import re

_IGNORED = re.compile(r"[\s\-\u00ad\u200b\u2010-\u2015\u2212\ufeff]+")


def canonical(reference: str) -> str:
    return _IGNORED.sub("", reference).upper()
