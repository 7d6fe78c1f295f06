"""Secrets and personal data, taken out of text before it is logged, traced or sent as an alert.

Names and street addresses have no shape to go by. They are kept out by never logging what an invoice says.
"""

import os
import re
import traceback
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from recon.domain.problems import ReconError

_OURS = ("RECON_", "ANTHROPIC_", "OTEL_", "PG")
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD|HEADERS|WEBHOOK")
_SHORTEST_SECRET = 6  # a shorter value would match all over the place

_EDGE, _END = r"(?<![\w:/.-])", r"(?![\w-])"  # so that part of an invoice's key is never taken for a number
_ASSIGNED = r"(?i)(password|passwd|secret|token|api[_-]?key)(['\"]?(?:=|: )['\"]?)[^\s'\",;]+"
# Each begins with a sign that any match must hold, since most text has none and looking for it is far quicker.
_SHAPES = [
    (sign, re.compile(pattern), replacement)
    for sign, pattern, replacement in (
        ("://", r"(?<=://)[^\s/]*@", "[secret]@"),
        ("://", r"(://[^\s?]{1,500}\?)[^\s'\"]+", r"\1[secret]"),
        ("sk-", r"\bsk-[\w-]{12,}", "[secret]"),
        ("B", r"\b(Bearer|Basic) [\w.~+/=-]{8,}", r"\1 [secret]"),
        *((sign, _ASSIGNED, r"\1\2[secret]") for sign in ("=", ": ")),
        ("@", r"[\w.%+'-]{1,64}@[\w-]+(?:\.[\w-]+)+", "[email]"),
        ("", _EDGE + r"[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?" + _END, "[account]"),
        ("", _EDGE + r"(?:\d{4}([ -])\d{4}\1\d{4}\1\d{4}|\d{4} \d{6} \d{5}|\d{3}-\d\d-\d{4})" + _END, "[account]"),
        ("", _EDGE + r"(?:\+\d[\d ()/-]{7,18}\d|(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4})" + _END, "[phone]"),
    )
]
_QUOTED = re.compile(r"(?<!\w)b?'.*'|\".*\"")
_LONGEST = 4000


def mask(text: str) -> str:
    for secret in _secrets():
        text = text.replace(secret, "[secret]")
    return _by_shape(text[:_LONGEST])


def mask_error(error: BaseException) -> str:
    """Our own errors are written for people. Any other may quote the data that it choked on."""
    try:
        text = str(error)
    except Exception:
        text = ""
    return mask(text if isinstance(error, ReconError) else _QUOTED.sub("[value]", text))


def stack_of(error: BaseException) -> str:
    """Where it and its causes were raised, with no source text and no variables."""
    lines, seen = [], set()
    link: BaseException | None = error
    while link is not None and id(link) not in seen:
        seen.add(id(link))
        lines.append(f"{type(link).__name__}: {mask_error(link)}")
        for frame, line in traceback.walk_tb(link.__traceback__):
            lines.append(f"  {'/'.join(Path(frame.f_code.co_filename).parts[-3:])}:{line} in {frame.f_code.co_name}")
        link = link.__cause__ or link.__context__
    return "\n".join(lines)


def forget_secrets() -> None:
    """The environment is read once, and again after this."""
    _secrets.cache_clear()


@lru_cache(maxsize=1024)
def _by_shape(text: str) -> str:
    for sign, shape, replacement in _SHAPES:
        if sign in text:
            text = shape.sub(replacement, text)
    return text


@lru_cache(maxsize=1)
def _secrets() -> list[str]:
    found = set()
    for name, value in os.environ.items():
        if name.startswith(_OURS) and _SECRET_NAME.search(name):
            found.add(value.strip())
            if "HEADERS" in name:
                found |= {unquote(header.partition("=")[2]).strip() for header in value.split(",")}
    return sorted((secret for secret in found if len(secret) >= _SHORTEST_SECRET), key=len, reverse=True)
