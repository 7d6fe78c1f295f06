import pytest

from recon.domain.wording import ChargeNames, wording


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Peak surcharge 12.5%", "PEAK SURCHARGE"),
        ("Storage (3 days @ $25.00)", "Storage - 1 day, USD25"),
        ("Überlänge 2,40", "uberlange"),
    ],
)
def test_a_wording_is_the_same_whatever_its_figures(one, other):
    assert wording(one) == wording(other)


@pytest.mark.parametrize(("one", "other"), [("Code 395", "Code 690"), ("395", "690"), ("T1 form", "T2 form")])
def test_a_figure_that_names_the_charge_stays(one, other):
    assert wording(one) != wording(other)


def test_a_name_with_a_figure_means_that_figure():
    names = ChargeNames({"Area 2 fee": "remote"})
    assert (names.kind("AREA 2 FEE"), names.kind("Area 3 fee")) == ("remote", None)
