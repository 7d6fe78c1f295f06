from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recon.text.dates import AmbiguousDate, find_dates, infer_order, is_date, parse_date
from tests.fuzzing import fuzzed, made_of


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-24", "20260324", "24.03.26", "3/24/2026 4:05 PM", "2026-03-24T23:30:00-06:00", "24-MAR-26",
        "Tuesday, March 24th, 2026", "24. März 2026", "mar. 24 mars 2026", "24 de marzo de 2026", "24 mrt 2026",
    ],
)  # fmt: skip
def test_a_date_reads_the_same_in_every_spelling(text):
    assert parse_date(text) == date(2026, 3, 24)


@pytest.mark.parametrize("text", ["", "2026-02-30", "13/13/2026", "March 2026", "1 jui 2026", "0001-01-01", "46105"])
def test_what_is_no_date_is_none(text):
    assert parse_date(text) is None


def test_a_spreadsheets_day_number_is_a_date_only_when_asked():
    assert parse_date("46105", serials=True) == date(2026, 3, 24)


def test_a_date_that_could_be_two_needs_its_column():
    with pytest.raises(AmbiguousDate):
        parse_date("03/04/2026")
    assert parse_date("03/04/2026", infer_order(["03/04/2026", "24/03/2026"])) == date(2026, 4, 3)
    assert infer_order(["03.04.2026"]) == "dmy"
    assert infer_order(["24/03/2026", "03/24/2026"]) is None


def test_dates_are_found_in_running_text():
    text = "Invoice 12-345-6 of 24 March 2026, due 2026-04-23."
    assert [found.group() for found in find_dates(text)] == ["24 March 2026", "2026-04-23"]


@fuzzed
@given(
    st.dates(date(1970, 1, 1), date(2069, 12, 31)),
    st.sampled_from(
        ["%Y-%m-%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%d-%b-%y", "%A, %B %d, %Y", "%a %d %b %Y", "%d%b%Y"]
    ),
    st.sampled_from(["", " 00:00", " 11:59:59 PM", "T08:00:00Z"]),
)
def test_any_date_survives_being_written(day, form, time):
    assert parse_date(day.strftime(form) + time, "mdy" if form.startswith("%m") else "dmy") == day


@fuzzed
@given(made_of(*"0139-/. :,T", "12", "31", "2026", "mar", "mai", "de", "th"), st.sampled_from([None, "dmy", "mdy"]))
def test_any_text_is_a_date_or_none(text, order):
    try:
        assert is_date(text) == (parse_date(text, order) is not None)
    except AmbiguousDate:
        assert order is None
    assert all(is_date(found.group()) for found in find_dates(text))
