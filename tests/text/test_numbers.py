from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recon.text.numbers import AmbiguousNumber, currency_in, infer_decimal_mark, is_number, parse_number
from tests.fuzzing import fuzzed, made_of


@pytest.mark.parametrize(
    "text",
    ["1234.50", "1,234.50", "1.234,50", "1 234,50", "1\u202f234,5", "1'234.50", "$1,234.50", "1234,50 €", "+1234.5"],
)
def test_an_amount_reads_the_same_in_every_notation(text):
    assert parse_number(text) == Decimal("1234.50")


@pytest.mark.parametrize(
    "text", ["-5.00", "5.00-", "(5.00)", "<5>", "5.00 CR", "\u22125", "-$5", "$-5", "($5.00)", "-5,-"]
)
def test_every_way_to_write_a_negative(text):
    assert parse_number(text) == -5


@pytest.mark.parametrize(
    "text", ["", "-", "NaN", "1e5", "1,23,4", "1.2.3", "12 34", "(5", "--5", "5%", "٥", "2026-11-02"]
)
def test_what_is_no_number_is_none(text):
    assert parse_number(text) is None and not is_number(text)


def test_a_number_that_could_be_two_needs_its_column():
    with pytest.raises(AmbiguousNumber):
        parse_number("1.234")
    assert parse_number("1.234", infer_decimal_mark(["1.234", "5,50"])) == 1234
    assert infer_decimal_mark(["5.50", "5,50"]) is None


def test_a_dollar_sign_is_only_a_guess():
    assert [currency_in(text) for text in ("$5", "$5 CAD", "5 €", "entry")] == [
        ("USD", True),
        ("CAD", False),
        ("EUR", False),
        None,
    ]


@fuzzed
@given(
    st.integers(-(10**13), 10**13),
    st.sampled_from([",.", ".,", " ,", "'.", " .", "\u00a0,", "_.", "_,"]),
    st.sampled_from(["-{}", "{}-", "({})", "{} CR", "\u2212 {}"]),
    st.sampled_from(["{}", "${}", "{} €", "EUR {}", "{}USD", "kr. {}", "{} Kč", "Fr.{}"]),
)
def test_any_amount_survives_being_written(hundredths, marks, negative, currency):
    amount = Decimal(hundredths).scaleb(-2)
    text = currency.format(f"{abs(amount):,f}".translate(str.maketrans(",.", marks)).replace("_", ""))
    assert parse_number(negative.format(text) if amount < 0 else text) == amount


@fuzzed
@given(made_of(*"0159.,' -+()$€e", "000", "CR", "EUR", "kr."), st.sampled_from([None, ".", ","]))
def test_any_text_is_a_number_with_its_own_digits_or_none(text, mark):
    try:
        number = parse_number(text, mark)
    except AmbiguousNumber:
        assert mark is None and is_number(text)
        return
    assert is_number(text) == (number is not None)
    if number is not None:
        assert "".join(map(str, number.as_tuple().digits)).lstrip("0") == "".join(filter(str.isdigit, text)).lstrip("0")
