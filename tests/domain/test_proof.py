from decimal import Decimal

import pytest

from recon.domain.invoice import Charge, Invoice
from recon.domain.money import add
from recon.domain.proof import doubts_about


def invoice(*lines, number="20417"):
    charges = tuple(Charge(kind or "Fee", Decimal(amount), reference, kind) for reference, kind, amount in lines)
    return Invoice(number=number, total=add(charge.amount for charge in charges), charges=charges)


@pytest.mark.parametrize(
    "lines",
    [
        [("A1", "linehaul", "100"), ("A1", "discount", "-60"), ("A1", "fuel", "8"), (None, "tax", "9.12")],
        [("A1", "linehaul", "100"), ("A2", "liftgate", "75")],  # a later bill for a service
        [("A1", "linehaul", "100"), ("A1", "fuel", "20"), ("A1", "fuel", "20")],  # billed twice: for the audit
        [("A1", "linehaul", "-100"), ("A1", "discount", "60")],  # a credit
        [(None, "tax", "250")],
    ],
)
def test_a_plausible_reading_raises_no_doubt(lines):
    assert doubts_about(invoice(*lines)) == ()


@pytest.mark.parametrize(
    ("lines", "doubt"),
    [
        ([("A1", "linehaul", "100"), ("A-1", "linehaul", "90"), ("A2", "fuel", "18")], "two linehaul charges"),
        ([("A1", "linehaul", "9"), ("A2", "linehaul", "9"), ("A2", "fuel", "1"), ("A2", "fuel", "1")], "two fuel"),
        ([(None, "linehaul", "100"), ("A1", "fuel", "20")], "belongs to no shipment"),
        ([("A1", "linehaul", "100"), ("A1", "discount", "60")], "adds to its price"),
        ([("A1", "linehaul", "100"), ("A1", "discount", "-160"), ("A2", "linehaul", "300")], "larger than"),
        ([("A1", "linehaul", "100"), (None, "tax", "100")], "too high"),
        ([("A1", "linehaul", "100"), ("20417", "linehaul", "90")], "own number"),
        ([("A1", "linehaul", "100.005")], "not an amount of money"),
    ],
)
def test_a_reading_that_adds_up_may_still_be_doubted(lines, doubt):
    assert doubt in doubts_about(invoice(*lines))[0]


def test_many_doubts_are_counted_rather_than_listed():
    lines = [(f"A{each}", kind, "5") for each in range(40) for kind in ("linehaul", "discount")]
    assert doubts_about(invoice(*lines))[5:] == ("35 more checks failed.",)
