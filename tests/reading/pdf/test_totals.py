from decimal import Decimal

import pytest

from tests.reading.pdf.sheets import billed, headed, read

DETAIL = """
PRO 4471100215
  Linehaul                  400.00
  Fuel                       80.00
PRO 4471100377
  Linehaul                  250.00
  Fuel                       50.00

"""


def ending(*lines):
    return read(headed(DETAIL + "\n".join(f"{label:<26}{amount:>8}" for label, amount in lines)))


@pytest.mark.parametrize(
    "lines",
    [
        [("Previous balance", "900.00"), ("Payments", "(400.00)"), ("Amount due", "1,280.00")],
        [("Invoice total", "780.00"), ("Already paid", "280.00"), ("Balance due", "500.00")],
        [("New charges", "780.00"), ("From yesteryear", "99.00"), ("Amount due", "879.00")],
        [("Total freight", "650.00"), ("Total fuel", "130.00"), ("Total", "780.00")],
        [("Freight", "650.00"), ("Fuel", "130.00"), ("Amount due", "780.00")],
        [("Amount due", "780.00"), ("If paid after 30 days", "795.60")],
    ],
)
def test_the_total_is_what_this_invoice_charges(lines):
    invoice = ending(*lines)
    assert invoice.proved
    assert invoice.total == Decimal("780.00")
    assert len(invoice.charges) == 4


def test_several_taxes_are_charges_and_their_sum_is_not():
    taxes = [("GST 5%", "39.00"), ("QST 9.975%", "77.81"), ("Total taxes", "116.81")]
    assert billed(ending(("Subtotal", "780.00"), *taxes, ("Total", "896.81")))[4:] == [
        "None tax 39.00",
        "None tax 77.81",
    ]


def test_a_wrong_total_is_read_as_printed_though_a_subtotal_is_right():
    invoice = ending(("Subtotal", "780.00"), ("Amount due", "880.00"))
    assert (invoice.total, invoice.adds_up, invoice.doubts) == (Decimal("880.00"), False, ())


def test_small_print_does_not_make_a_wrong_total_add_up():
    invoice = read(headed(DETAIL + "Amount due   880.00\nA fee of $100.00 is charged for each returned payment."))
    assert not invoice.adds_up


def test_an_invoice_whose_last_page_is_missing_is_not_proved():
    assert not ending(("Subtotal", "780.00")).proved


def test_two_totals_that_disagree_are_doubted():
    assert "also prints" in ending(("Invoice total", "780.00"), ("Amount due", "880.00")).doubts[0]


def test_prices_that_include_tax_are_not_held_against_net_prices():
    invoice = ending(("Total", "780.00"), ("incl. 20% VAT", "130.00"))
    assert invoice.adds_up
    assert "include a tax" in invoice.doubts[0]


def test_a_summary_by_service_before_the_detail_is_not_billed_twice():
    summary = """
        Ground services           480.00
        Air services              300.00
        Weekly service charge      10.00
        Total this invoice        790.00
    """
    assert billed(read(headed(summary), DETAIL))[:2] == ["None None 10.00", "4471100215 linehaul 400.00"]


def test_a_credit_note_is_negative_however_it_is_printed():
    sheet = headed(DETAIL + "Total      780.00").replace("INVOICE", "CREDIT NOTE")
    invoice = read(sheet)
    assert invoice.total == Decimal("-780.00")
    assert billed(invoice)[0] == "4471100215 linehaul -400.00"
