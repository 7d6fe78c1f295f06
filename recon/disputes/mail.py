"""A dispute as a mail message.

Its shape never varies, so it is spelled out here, in a tenth of the time that an `EmailMessage` takes. The standard
library still writes every header that is not short and plain.
"""

import hashlib
import mimetypes
import re
from base64 import encodebytes
from binascii import b2a_qp
from email.message import MIMEPart
from email.policy import SMTP
from email.utils import formatdate, parseaddr
from functools import lru_cache

from recon.domain.dispute import Attachment, Dispute
from recon.domain.money import pretty
from recon.text.inert import one_line

_BOUNDARY = "=_invoice_follows"  # neither quoted-printable nor base64 can hold "=_"
_LONGEST_LINE = 78
_PLAIN_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_. -]*")


def compose(dispute: Dispute, sender: str, recipient: str, *, draft: bool = False) -> bytes:
    """Mail programs open a `draft` ready to send."""
    addresses, domain = _addressed(sender, recipient)
    headers = {
        "Subject": f"Dispute of invoice {dispute.invoice_number}: {pretty(dispute.amount, dispute.currency)}",
        "Date": formatdate(localtime=True),
        # The same for any copy, so that mail systems can tell it is one.
        "Message-ID": f"<{hashlib.sha256(dispute.key.encode()).hexdigest()[:32]}@{domain}>",
        "X-Dispute-Key": dispute.key,
        **({"X-Unsent": "1"} if draft else {}),
        "MIME-Version": "1.0",
    }
    body = _letter(f"{dispute.message}\n\nOur reference: {dispute.key}\n")
    if dispute.invoice_file:
        body = (
            f'Content-Type: multipart/mixed; boundary="{_BOUNDARY}"\n\n'
            f"--{_BOUNDARY}\n{body}\n--{_BOUNDARY}\n{_attached(dispute.invoice_file)}\n--{_BOUNDARY}--\n"
        )
    head = addresses + "".join(_header(name, _inert(value)) for name, value in headers.items())
    return (head + body).replace("\n", "\r\n").encode("ascii")


@lru_cache(maxsize=256)
def _addressed(sender: str, recipient: str) -> tuple[str, str]:
    """The two headers, and the sender's domain."""
    headers = [_folded(name, _inert(value)) for name, value in (("From", sender), ("To", recipient)) if value]
    return "".join(headers), parseaddr(sender)[1].partition("@")[2] or "recon.invalid"


def _letter(text: str) -> str:
    lines = b"\n".join(text.encode(errors="replace").splitlines())
    encoded = b2a_qp(lines + b"\n").decode("ascii")
    return f'Content-Type: text/plain; charset="utf-8"\nContent-Transfer-Encoding: quoted-printable\n\n{encoded}'


def _attached(file: Attachment) -> str:
    kind, name = mimetypes.guess_type(file.name)[0] or "", _inert(file.name)
    if not kind.startswith(("application/", "image/", "text/")):
        kind = "application/octet-stream"
    if _PLAIN_NAME.fullmatch(name):
        disposition = _header("Content-Disposition", f'attachment; filename="{name}"')
    else:
        part = MIMEPart(SMTP)
        part.add_header("Content-Disposition", "attachment", filename=name)
        disposition = _folded("Content-Disposition", part["Content-Disposition"])
    content = encodebytes(file.content).decode("ascii")
    return f"Content-Type: {kind}\nContent-Transfer-Encoding: base64\n{disposition}\n{content}"


def _header(name: str, value: str) -> str:
    line = f"{name}: {value}"
    return f"{line}\n" if len(line) <= _LONGEST_LINE and line.isascii() else _folded(name, value)


def _folded(name: str, value: str) -> str:
    return SMTP.fold_binary(*SMTP.header_store_parse(name, value)).decode("ascii").replace("\r\n", "\n")


def _inert(value: str) -> str:
    # "=?" opens an encoded word, which could decode to a line break.
    return one_line(value).replace("=?", "= ?")
