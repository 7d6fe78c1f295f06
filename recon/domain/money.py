"""Money is a Decimal in code and a whole number of hundredths in the store; never a float."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal

ZERO = Decimal("0.00")
CENT = Decimal("0.01")
# Far above any invoice, and low enough that a batch's sum fits the store's 64-bit integers.
LARGEST = Decimal("999999999999.99")


def cents(amount: Decimal) -> Decimal:
    """Round half-up to the cent. Adding zero turns -0.00 into 0.00."""
    return amount.quantize(CENT, ROUND_HALF_UP) + ZERO


def is_money(amount: Decimal) -> bool:
    """Whether the amount can be stored exactly."""
    return amount.is_finite() and abs(amount) <= LARGEST and (amount.same_quantum(CENT) or amount == cents(amount))


def add(amounts: Iterable[Decimal]) -> Decimal:
    return sum(amounts, ZERO)


def percent_of(amount: Decimal, percent: Decimal) -> Decimal:
    return cents(amount * percent / 100)


def to_minor(amount: Decimal) -> int:
    return int(amount.quantize(CENT, ROUND_HALF_UP) * 100)


def from_minor(minor: int) -> Decimal:
    return Decimal(minor).scaleb(-2)


def plain(amount: Decimal) -> str:
    """For programs: 1234.50."""
    return f"{cents(amount):f}"


def pretty(amount: Decimal, currency: str | None = None) -> str:
    """For people: 1,234.50 USD."""
    return f"{cents(amount):,f} {currency or ''}".rstrip()
