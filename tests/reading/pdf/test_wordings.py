"""The same invoice, with its number, dates and total put in other ways."""

import pytest

from tests.reading.pdf.sheets import billed, headed, read

TITLE = "!Northway Freight Lines                 INVOICE\n"
LINES = "PRO 4471100215\nLinehaul          400.00\nFuel               80.00\nTotal due         480.00\n"
ONE_SHIPMENT = ["4471100215 linehaul 400.00", "4471100215 fuel 80.00"]


@pytest.mark.parametrize(
    ("head", "number"),
    [
        ("Invoice no.:     2026/00417", "2026/00417"),
        ("Invoice 26.0345", "26.0345"),
        ("Beleg-Nr. RE 2026-17", "RE 2026-17"),
        ("Invoice RE 2026-17", "RE 2026-17"),
        (
            "Depot 771203\nIssue date    2026-11-03\nDue date      2026-12-03\nNumber        44492",
            "44492",
        ),
    ],
)
def test_the_number_is_read_whole(head, number):
    invoice = read(f"{TITLE}{head}\n\n{LINES}")
    assert (invoice.number, billed(invoice)) == (number, ONE_SHIPMENT)


@pytest.mark.parametrize("label", ["Invoice no.", "Invoice ref", "Statement #"])
def test_a_freight_bill_is_a_shipment_on_an_invoice_with_a_number_of_its_own(label):
    invoice = read(f"{TITLE}{label}:  N-20417\n\n{LINES.replace('PRO', 'Freight bill #')}")
    assert (invoice.number, billed(invoice)) == ("N-20417", ONE_SHIPMENT)


def test_a_freight_bill_alone_is_the_invoice():
    assert read(f"{TITLE}Freight bill no.:  N-20417\n\n{LINES}").number == "N-20417"


@pytest.mark.parametrize(
    "head",
    [
        "Billed on:  2026-11-03",
        "Date paid:  2026-11-03",
        "Picked up: 2026-10-20\n\n\nLyon, le 3 novembre 2026",
        "zur Rechnung 391 vom 20.06.2026\nDatum 03.11.2026",
        "Date: 11/03/2026\nCurrency: USD",
        "Date: 03/11/2026\nABN 51 824 753 556    All amounts in $",
    ],
)
def test_the_invoices_own_date_is_found(head):
    lines = LINES.replace(" 480", "$480") if "$" in head else LINES
    assert str(read(f"{TITLE}Invoice no.: N-20417\n{head}\n\n{lines}").invoice_date) == "2026-11-03"


@pytest.mark.parametrize("label", ["Total prepaid", "Invoice value", "Total freight charges", "Balance"])
def test_a_last_line_that_is_the_sum_of_all_shipments_is_the_total(label):
    invoice = read(
        headed(f"""
            PRO 4471100215
            Linehaul                400.00
            Fuel                     80.00
            Total                   480.00
            PRO 4471100377
            Linehaul                250.00
            Fuel                     50.00
            Total                   300.00
            {label:24}780.00
        """)
    )
    assert (str(invoice.total), len(billed(invoice))) == ("780.00", 4)


def test_general_merchandise_is_no_grand_total_and_a_currency_heads_a_column():
    invoice = read(
        headed("""
            Shipment ID    Delivered     Activity                 USD
            4471100215     2026-10-19    General merchandise   400.00
                                         Fuel                   80.00
                                         Total due             480.00
            Returned checks incur a $35.00 fee.
        """)
    )
    assert billed(invoice) == ONE_SHIPMENT


def test_a_discount_for_early_payment_is_no_second_total():
    invoice = read(headed(LINES + "Payable by 10 Nov with 2 % off      470.40"))
    assert billed(invoice) == ONE_SHIPMENT


def test_a_currency_without_cents_is_money():
    invoice = read(headed("Translation     JPY 30,000\nTotal           JPY 30,000"))
    assert (invoice.currency, invoice.total, invoice.proved) == ("JPY", 30000, True)


def test_a_countrys_taxes_tell_whose_dollar_it_may_be():
    invoice = read(headed("Support       100.00\nHST 13%        13.00\nTotal        $113.00"))
    assert (invoice.currency, invoice.currency_guessed) == ("CAD", True)


def test_the_german_bookkeepers_minus_is_one():
    invoice = read(headed("Wartung          100,00\nPfand        ./. 20,00\nEndbetrag         80,00"))
    assert billed(invoice) == ["None None 100.00", "None None -20.00"]


def test_a_date_in_words_describes_no_charge():
    invoice = read(
        headed("""
            Service date        PRO           Line           Amount
            October 24, 2026    4471100215    Linehaul       400.00
            October 24, 2026    4471100215    Fuel            80.00
                                              Total due      480.00
        """)
    )
    assert billed(invoice) == ONE_SHIPMENT
