"""Disputes as ready-to-send .eml files in a folder."""

from dataclasses import dataclass
from pathlib import Path

from recon.disputes.adapter import Held, NotSent, OutcomeUnknown, RepeatedKey
from recon.disputes.mail import compose
from recon.domain.dispute import Dispute
from recon.text.files import replacing, safe_name, sync_folder


def mail_name(key: str) -> str:
    return f"{safe_name(key)}.eml"


@dataclass(frozen=True)
class Outbox:
    """People move a mail away once they have sent it, so a receipt elsewhere remembers each key.

    The mail is written under a hidden name, then the receipt is made, then the mail is shown. Whatever a crash
    cuts short, a look-up finds either no receipt and no mail, or a receipt and a mail that it can finish showing.
    """

    folder: Path
    receipts: Path
    sender: str = ""
    recipient: str = ""

    def submit(self, dispute: Dispute) -> str:
        if self.look_up(dispute.key):
            raise RepeatedKey("The outbox has had this dispute already.")
        hidden, receipt, shown = self._paths(dispute.key)
        message = compose(dispute, self.sender, self.recipient)
        message["X-Unsent"] = "1"  # mail programs open it as a draft
        try:
            with replacing(hidden) as file:
                file.write(message.as_bytes())
            sync_folder(self.folder)
            self.receipts.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise NotSent(f"The outbox can't be written ({error.strerror}).") from error
        try:
            receipt.touch(mode=0o600, exist_ok=False)
            sync_folder(self.receipts)
            hidden.replace(shown)
        except FileExistsError:
            raise RepeatedKey("The outbox has had this dispute already.") from None
        except OSError as error:
            raise OutcomeUnknown(f"The outbox can't be written ({error.strerror}).", answered=True) from error
        return shown.name

    def look_up(self, key: str) -> Held | None:
        hidden, receipt, shown = self._paths(key)
        if receipt.exists() and hidden.exists():
            hidden.replace(shown)
        return Held(shown.name) if receipt.exists() or shown.exists() else None

    def _paths(self, key: str) -> tuple[Path, Path, Path]:
        name = safe_name(key)
        return self.folder / f".{name}.part", self.receipts / name, self.folder / mail_name(key)
