"""Disputes as ready-to-send .eml files in a folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from recon.disputes.adapter import DeliveryError, Held, NotSent, OutcomeUnknown, RepeatedKey
from recon.disputes.mail import compose
from recon.domain.dispute import Dispute
from recon.text.files import replacing, safe_name, sync_folder

_HAD_IT = "The outbox has had this dispute already."
_UNWRITABLE = "The outbox can't be written ({0.strerror})."


def mail_name(key: str) -> str:
    return f"{safe_name(key)}.eml"


class _Paths(NamedTuple):
    hidden: Path
    receipt: Path
    shown: Path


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
        [answer] = self.submit_together([(dispute, self.recipient)])
        if isinstance(answer, DeliveryError):
            raise answer
        return answer

    def submit_together(self, mails: Sequence[tuple[Dispute, str]]) -> list[str | DeliveryError]:
        """For each dispute and its recipient, what `submit` would return or raise. They share the folders' syncs."""
        paths = [self._paths(dispute.key) for dispute, _ in mails]
        failures = [self._write_hidden(each, *mail) for each, mail in zip(paths, mails, strict=True)]
        if not all(failures):
            try:
                sync_folder(self.folder)
                self.receipts.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as error:
                return [failure or NotSent(_UNWRITABLE.format(error)) for failure in failures]
            failures = [failure or _make_receipt(each) for each, failure in zip(paths, failures, strict=True)]
            try:
                sync_folder(self.receipts)
            except OSError as error:
                return [failure or _unknown(error) for failure in failures]
        return [failure or _show(each) for each, failure in zip(paths, failures, strict=True)]

    def look_up(self, key: str) -> Held | None:
        return _held(self._paths(key))

    def _write_hidden(self, paths: _Paths, dispute: Dispute, recipient: str) -> DeliveryError | None:
        if _held(paths):
            return RepeatedKey(_HAD_IT)
        message = compose(dispute, self.sender, recipient, draft=True)
        try:
            with replacing(paths.hidden) as file:
                file.write(message)
        except OSError as error:
            return NotSent(_UNWRITABLE.format(error))
        return None

    def _paths(self, key: str) -> _Paths:
        name = safe_name(key)
        return _Paths(self.folder / f".{name}.part", self.receipts / name, self.folder / mail_name(key))


def _held(paths: _Paths) -> Held | None:
    hidden, receipt, shown = paths
    if (receipted := receipt.exists()) and hidden.exists():
        hidden.replace(shown)
    return Held(shown.name) if receipted or shown.exists() else None


def _make_receipt(paths: _Paths) -> DeliveryError | None:
    try:
        paths.receipt.touch(mode=0o600, exist_ok=False)
    except FileExistsError:
        return RepeatedKey(_HAD_IT)
    except OSError as error:
        return _unknown(error)
    return None


def _show(paths: _Paths) -> str | DeliveryError:
    try:
        paths.hidden.replace(paths.shown)
    except OSError as error:
        return _unknown(error)
    return paths.shown.name


def _unknown(error: OSError) -> OutcomeUnknown:
    return OutcomeUnknown(_UNWRITABLE.format(error), answered=True)
