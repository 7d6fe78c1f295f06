"""A dispute as a mail message."""

import hashlib
import mimetypes
from email.headerregistry import BaseHeader, HeaderRegistry
from email.message import EmailMessage
from email.policy import EmailPolicy
from email.utils import formatdate, parseaddr
from functools import lru_cache

from recon.domain.dispute import Dispute
from recon.domain.money import pretty
from recon.text.inert import one_line

_BOUNDARY = "=_invoice_follows"
_LONGEST_LINE = 78
_OWN = ("Subject", "Message-ID", "X-Dispute-Key")  # differ in each mail, and need no parsing


class _Headers(HeaderRegistry):
    """The standard registry makes a class for each header and parses it anew, which is most of the cost of a mail."""

    def __init__(self) -> None:
        super().__init__()
        self._class_for = lru_cache(maxsize=64)(super().__getitem__)
        self._parsed = lru_cache(maxsize=256)(super().__call__)

    def __getitem__(self, name: str) -> type[BaseHeader]:
        return self._class_for(name)

    def __call__(self, name: str, value: object) -> BaseHeader:
        return self._parsed(name, value)


class _Policy(EmailPolicy):
    def fold_binary(self, name: str, value: str) -> bytes:
        """A header that is short and plain stands as it is, and folding it would cost as much as parsing it."""
        line = f"{name}: {value}"
        if len(line) <= _LONGEST_LINE and line.isascii() and line.isprintable():
            return f"{line}{self.linesep}".encode()
        return super().fold_binary(name, value)


_POLICY = _Policy(linesep="\r\n", header_factory=_Headers())


def compose(dispute: Dispute, sender: str, recipient: str) -> EmailMessage:
    message = EmailMessage(policy=_POLICY)
    amount = pretty(dispute.amount, dispute.currency)
    domain = parseaddr(sender)[1].partition("@")[2] or "recon.invalid"
    headers = {
        "From": sender,
        "To": recipient,
        "Subject": f"Dispute of invoice {dispute.invoice_number}: {amount}",
        "Date": formatdate(localtime=True),
        # The same for any copy, so that mail systems can tell it is one.
        "Message-ID": f"<{hashlib.sha256(dispute.key.encode()).hexdigest()[:32]}@{domain}>",
        "X-Dispute-Key": dispute.key,
    }
    for name, value in headers.items():
        if name in _OWN and value.isascii():
            message.set_raw(name, _inert(value))
        elif value:
            message[name] = _inert(value)
    text = f"{dispute.message}\n\nOur reference: {dispute.key}\n"
    message.set_content(text)
    if file := dispute.invoice_file:
        kind = mimetypes.guess_type(file.name)[0] or ""
        if not kind.startswith(("application/", "image/", "text/")):
            kind = "application/octet-stream"
        maintype, subtype = kind.split("/")
        message.make_mixed(None if _BOUNDARY in text else _BOUNDARY)
        message.add_attachment(file.content, maintype=maintype, subtype=subtype, filename=_inert(file.name))
    return message


def _inert(value: str) -> str:
    # "=?" opens an encoded word, which could decode to a line break.
    return one_line(value).replace("=?", "= ?")
