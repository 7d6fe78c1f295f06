"""Sharing an amount, in hundredths, so that the shares add up to it exactly."""

from collections import Counter
from collections.abc import Mapping

WHOLE = ""  # in place of a shipment: the invoice as a whole


def portion(amount: int, part: int, whole: int) -> int:
    """amount × part / whole, with halves rounded away from zero."""
    size = (2 * abs(amount * part) + abs(whole)) // (2 * abs(whole))
    return size if amount * part * whole > 0 else -size


def spread(amount: int, weights: Mapping[str, int]) -> Counter[str]:
    """In proportion to the weights. If they add up to nothing, all of it falls on the whole."""
    total, shares = sum(weights.values()), Counter[str]()
    if not total:
        return Counter({WHOLE: amount} if amount else {})
    weighed = given = 0
    for name, weight in weights.items():
        weighed += weight
        shares[name] = portion(amount, weighed, total) - given
        given += shares[name]
    return shares
