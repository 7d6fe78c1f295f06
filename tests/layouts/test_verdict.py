from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from recon.domain.invoice import Charge, Invoice
from recon.domain.reading import Reading
from tests.layouts.verdict import PERSON, RIGHT, WRONG, judge

CHARGES = (
    Charge("Freight", Decimal(100), "A-1", "linehaul", other_references=("BL7",)),
    Charge("Discount", Decimal(-40), "A-1", "discount"),
    Charge("Freight", Decimal(50), "B-2", "linehaul"),
    Charge("Storage", Decimal(5), "B-2"),
)
TRUTH = Invoice("Ashgrove Freight", "INV-1", date(2027, 3, 14), None, "USD", Decimal(115), CHARGES)


def outcome(*read, truths=(TRUTH,)):
    return judge(truths, Reading(read)).outcome


@pytest.mark.parametrize(
    ("index", "change", "expected"),
    [
        (0, {"reference": "a1"}, RIGHT),
        (0, {"reference": "BL7", "other_references": ()}, RIGHT),
        (1, {"kind": "linehaul"}, RIGHT),
        (1, {"kind": None}, PERSON),
        (1, {"reference": None}, PERSON),
        (1, {"amount": Decimal(40)}, PERSON),
        (1, {"reference": "B-2"}, WRONG),
        (2, {"reference": "PO-9"}, WRONG),
        (2, {"kind": "fuel"}, WRONG),
        (3, {"kind": "liftgate"}, WRONG),
        (3, {"kind": "tax"}, WRONG),
    ],
)
def test_a_charge_left_open_is_for_a_person_and_a_false_one_is_wrong(index, change, expected):
    charges = tuple(replace(each, **change) if at == index else each for at, each in enumerate(CHARGES))
    assert outcome(replace(TRUTH, charges=charges)) == expected


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"carrier": None, "carrier_clues": ("Remit to: ASHGROVE FREIGHT",)}, RIGHT),
        ({"carrier": None}, PERSON),
        ({"number": "INV-2", "doubts": ("two numbers",)}, PERSON),
        ({"number": "INV-2"}, WRONG),
        ({"currency": "CAD"}, WRONG),
        ({"invoice_date": date(2027, 4, 13)}, WRONG),
        ({"is_correction": True}, WRONG),
        ({"total": Decimal(60), "charges": CHARGES[:2]}, WRONG),
    ],
)
def test_a_false_heading_is_wrong_only_when_it_is_proved(change, expected):
    assert outcome(replace(TRUTH, **change)) == expected


def test_a_wrong_printed_total_must_be_seen_and_not_mended():
    misadded = replace(TRUTH, total=Decimal(125))
    assert outcome(misadded, truths=(misadded,)) == RIGHT
    assert outcome(TRUTH, truths=(misadded,)) == WRONG


def test_an_invoice_dropped_in_silence_is_wrong():
    assert outcome(TRUTH, truths=(TRUTH, replace(TRUTH, number="INV-2"))) == WRONG
    assert outcome() == PERSON
