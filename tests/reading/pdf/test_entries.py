from decimal import Decimal

import pytest

from tests.reading.pdf.sheets import billed, headed, read


@pytest.mark.parametrize(
    "discount",
    ["-1,040.00", "1,040.00-", "(1,040.00)", "( 1,040.00 )", "<1,040.00>", "1,040.00 CR", "1,040.00CR", "−1040.00",
     "- $ 1,040.00", "$1,040.00-", "($1,040.00)", "-1 040,00 €", "EUR -1.040,00", "-1'040.00", "1,040.00"],
)  # fmt: skip
def test_a_discount_is_negative_however_it_is_written(discount):
    sheet = f"PRO 4471100215\nLinehaul     1,600.00\nDiscount     {discount}\nAmount due     560.00"
    assert billed(read(headed(sheet)))[1] == "4471100215 discount -1040.00"


def test_gross_and_discount_columns_give_both_charges():
    sheet = """
        Tracking      Service           Published    Incentive     Billed
        4471100215    Ground                20.00        -5.00      15.00
                      Fuel surcharge         4.00        -1.00       3.00
                      Total                 24.00        -6.00      18.00
        Amount due                                                  18.00
    """
    assert billed(read(headed(sheet))) == [
        "4471100215 linehaul 20.00",
        "4471100215 discount -5.00",
        "4471100215 fuel 3.00",
    ]


def test_a_column_of_tax_is_parted_from_the_net():
    sheet = """
        Sendung       Leistung         Netto      MwSt.     Brutto
        4471100215    Fracht          100,00      19,00     119,00
        4471100215    Maut             10,00       1,90      11,90
        Rechnungsbetrag                                     130,90
    """
    kinds = [(charge.kind, str(charge.amount)) for charge in read(headed(sheet)).charges]
    assert kinds == [("linehaul", "100.00"), ("tax", "19.00"), ("toll", "10.00"), ("tax", "1.90")]


def test_goods_with_a_weight_and_a_rate_are_the_linehaul():
    sheet = """
        PRO 4471100215
        Pcs   Description       Class    Weight     Rate    Amount
        2     FUEL PUMPS           85     1,200    30.00    360.00
        1     PRINTED MATTER       55       400    10.00     40.00
              Fuel surcharge                                 80.00
              Sort fee                    1,600     1.00     16.00
        Amount due                                          496.00
    """
    invoice = read(headed(sheet))
    assert [charge.kind for charge in invoice.charges] == ["linehaul", "linehaul", "fuel", None]
    first = invoice.charges[0]
    assert (first.weight, first.freight_class, first.rate) == (Decimal(1200), "85", Decimal("30.00"))


def test_an_unknown_charge_is_not_linehaul_because_its_row_repeats_the_weight():
    sheet = """
        PRO          Weight   Class   Description      Price
        4471100215    1,200      85   Linehaul        400.00
        4471100215    1,200      85   Network fee      30.00
        Amount due                                    430.00
    """
    assert billed(read(headed(sheet)))[1] == "4471100215 None 30.00"


def test_a_sum_of_columns_with_unknown_headings_is_not_taken_for_one_charge():
    sheet = """
        PRO 4471100215    Ground     20.00     4.00     6.50     30.50
        Amount due                                               30.50
    """
    assert not read(headed(sheet)).proved


@pytest.mark.parametrize(
    "lines",
    [
        "Freight    400.00\nLimited     50.00\naccess\nInside      30.00\ndelivery",
        "Freight    400.00\nLimited\naccess      50.00\nInside\ndelivery    30.00",
        "Freight    400.00\nLimited access\n            50.00\nInside delivery\n            30.00",
    ],
)
def test_a_wrapped_description_is_read_whole(lines):
    invoice = read(headed(f"PRO 4471100215\n{lines}\nAmount due   480.00"))
    assert [charge.description for charge in invoice.charges] == ["Freight", "Limited access", "Inside delivery"]


def test_a_charge_remembers_where_it_is_printed():
    invoice = read(headed("PRO 4471100215"), "Linehaul     400.00\nAmount due   400.00")
    box = invoice.charges[0].box
    assert box.page == 2
    assert (box.left * 612, box.right * 612, box.bottom * 792) == pytest.approx((30, 30 + 19 * 4.8, 40))
