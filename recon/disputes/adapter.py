"""The one interface to a carrier. An adapter says what happened; the sender decides what to do about it."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Protocol

from recon.domain.dispute import Dispute


@dataclass(frozen=True, slots=True)
class Held:
    """A dispute as the other side holds it."""

    reference: str | None
    amount: Decimal | None = None  # None where the channel can't have altered it
    state: str | None = None


class DisputeAdapter(Protocol):
    def submit(self, dispute: Dispute) -> str | None:
        """Deliver it and return the other side's reference.

        Raises RepeatedKey, Rejected, NotSent or OutcomeUnknown. Any other exception counts as silence.
        """

    def look_up(self, key: str) -> Held | None:
        """None only if it is certain that no dispute has this key. Raises NoLookUp or OutcomeUnknown."""


class DeliveryError(Exception):
    """Its message is shown to the analyst."""


class RepeatedKey(DeliveryError):
    """The other side holds this key already."""


class Rejected(DeliveryError):
    """It was turned down, and would be again."""


class NotSent(DeliveryError):
    """It certainly did not arrive, so it is safe to send again."""


class OutcomeUnknown(DeliveryError):
    """It may have arrived."""

    def __init__(self, message: str, *, answered: bool = False) -> None:
        super().__init__(message)
        self.answered = answered  # after silence, the request may still be on its way


class NoLookUp(DeliveryError):
    """This channel can't say what it holds."""
