"""A dispute as a mail message."""

import hashlib
import mimetypes
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, parseaddr

from recon.domain.dispute import Dispute
from recon.domain.money import pretty
from recon.text.inert import one_line


def compose(dispute: Dispute, sender: str, recipient: str) -> EmailMessage:
    message = EmailMessage(policy=SMTP)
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
        if value:
            message[name] = _inert(value)
    message.set_content(f"{dispute.message}\n\nOur reference: {dispute.key}\n")
    if file := dispute.invoice_file:
        kind = mimetypes.guess_type(file.name)[0] or ""
        if not kind.startswith(("application/", "image/", "text/")):
            kind = "application/octet-stream"
        maintype, subtype = kind.split("/")
        message.add_attachment(file.content, maintype=maintype, subtype=subtype, filename=_inert(file.name))
    return message


def _inert(value: str) -> str:
    # "=?" opens an encoded word, which could decode to a line break.
    return one_line(value).replace("=?", "= ?")
