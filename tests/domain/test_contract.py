import pytest

from recon.domain.contract import Carrier, Carriers, Contract
from recon.domain.invoice import Invoice

CARRIERS = Carriers(
    Carrier.of([Contract(carrier, name, "USD", aliases=aliases)])
    for carrier, name, aliases in [
        ("ACME", "Acme Freight Lines, Inc.", ("Acme",)),
        ("MUSO", "Müller & Sohn GmbH & Co. KG", ()),
        ("TWDE", "Twin Haul GmbH", ()),
        ("TWUK", "Twin Haul Ltd", ()),
    ]
)


def named(printed, *clues):
    carrier = CARRIERS.named_on(Invoice(printed, carrier_clues=clues))
    return carrier and carrier.id


@pytest.mark.parametrize(
    "printed",
    [
        "acme",
        "ACME FREIGHT LINES",
        "Acme Freight Lines L.L.C.",
        "AcmeFreightLinesInc",
        "Remit to: Acme Freight Lines, PO Box 7",
        "Acme Freight Lines 12 Dock Road",
    ],
)
def test_case_punctuation_legal_forms_and_lost_spaces_do_not_matter(printed):
    assert named(printed) == "ACME"


def test_accents_and_ampersands_do_not_matter():
    assert named("MULLER AND SOHN") == "MUSO"


@pytest.mark.parametrize(
    "printed", ["Acme Parcel", "Freight Lines", "Acme Freight Lines Canada", "Acme, Baker & Sons", "Inc.", "", None]
)
def test_a_shared_word_is_no_match(printed):
    assert named(printed) is None


def test_a_clue_names_the_carrier_where_the_printed_name_does_not():
    assert named("Billing Services", "ACME") == "ACME"


def test_it_never_guesses_between_two():
    assert named("Twin Haul") is None
    assert named("Acme", "MUSO") is None
    assert named("Twin Haul Ltd.") == named("Twin Haul", "TWUK") == "TWUK"
