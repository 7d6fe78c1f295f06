from datetime import date
from decimal import Decimal

import pytest

from tests.reading.pdf.sheets import headed, read, read_all

LINES = "\nPRO 4471100215\nLinehaul     400.00\nAmount due   400.00"


@pytest.mark.parametrize(
    ("head", "number"),
    [
        ("Account no.: 5512907   Invoice no.: A-20417", "A-20417"),
        ("Account no.    Invoice #     Date\n5512907        20417         2026-11-03", "20417"),
        ("Invoice\nnumber\n2-417-00913", "2-417-00913"),
        ("Invoice No : # HUB_2026100098", "HUB_2026100098"),
        ("Invoice number    INV 20417", "INV 20417"),
        ("Facture n°562044 du 02 Juillet 2026", "562044"),
        ("Rechnungsnr.   2026 / 0042\nKundennr.      5512907", "2026 / 0042"),
        ("!RECHNUNG\nNr. 42", "42"),
        ("Previous invoice no. 20301\nInvoice no. 20417", "20417"),
        ("!Credit note\nFor invoice no. 20301\nCredit note no. 77012", "77012"),
        ("!INVOICE\nCustomer no.: 5512907\nOur reference: A-20417", "A-20417"),
        ("!Freight bill", "4471100215"),
    ],
)
def test_the_invoices_number_is_told_from_the_others(head, number):
    invoice = read(head + LINES)
    assert (invoice.number, invoice.doubts) == (number, ())


def test_a_number_repeated_on_each_page_needs_no_label():
    assert read("Northway    Kennung A-20417\nPRO 4471100215", "Northway    A-20417" + LINES).proved


def test_a_guessed_number_is_doubted():
    assert "No label" in read("Kennung A-20417\nZeichen B-55129" + LINES).doubts[0]


@pytest.mark.parametrize(
    ("dates", "issued"),
    [
        ("Ship date: 10/21/2026\nDate: 11/03/2026", date(2026, 11, 3)),
        ("Date: 11/03/2026\nDue: 10/04/2026", date(2026, 3, 11)),
        ("Date: 11/03/2026\nDayton, OH 45402", date(2026, 11, 3)),
        ("Factuurdatum: 11-3-2026", date(2026, 3, 11)),
        ("Invoice date: November 3 , 2026", date(2026, 11, 3)),
        ("Order date: 20-10-2026\nInvoice date: 03-11-2026", date(2026, 11, 3)),
        ("Bremen, den 3. November 2026", date(2026, 11, 3)),
    ],
)
def test_the_invoices_date_is_read_in_the_order_that_it_shows(dates, issued):
    assert read(f"Invoice no. 20417\n{dates}{LINES}").invoice_date == issued


@pytest.mark.parametrize(
    ("total", "currency", "guessed"),
    [
        ("$400.00", "USD", True),
        ("400.00 €", "EUR", False),
        ("$400.00\nAmounts in CAD", "CAD", False),
        ("400.00", None, False),
    ],
)
def test_a_shared_sign_only_suggests_the_currency(total, currency, guessed):
    invoice = read(headed(f"PRO 4471100215\nLinehaul   400.00\nAmount due   {total}"))
    assert (invoice.currency, invoice.currency_guessed) == (currency, guessed)


def test_a_correction_names_what_it_replaces():
    invoice = read("!Corrected invoice\nInvoice no. 20417\nReplaces invoice no. 20301" + LINES)
    assert (invoice.number, invoice.is_correction, invoice.original_number) == ("20417", True, "20301")


def test_an_offer_of_a_corrected_invoice_is_not_one():
    assert not read("Invoice no. 20417\nAsk us for a corrected invoice if anything is wrong." + LINES).is_correction


@pytest.mark.parametrize(
    ("head", "foot", "carrier"),
    [
        ("!Harbour Brokers Inc.\nCarrier: Northway Lines\nNorthway Lines", "", "Harbour Brokers Inc."),
        ("Bill to:\nExample Logistics LLC", "Remit to: Northway Lines", "Northway Lines"),
        ("Bill to:\nExample Logistics LLC", "\n" * 60 + "Northway Lines - 4 Dock Road - Dayton", "Northway Lines"),
        ("Delivered by Northway Lines", "Make checks payable to Harbour Brokers Inc.", "Harbour Brokers Inc."),
    ],
)
def test_the_issuer_is_not_a_carrier_or_a_customer_that_is_mentioned(head, foot, carrier):
    invoice = read(f"{head}\nInvoice no. 20417{LINES}\n{foot}", carriers=["Northway Lines"])
    assert (invoice.carrier, invoice.carrier_clues) == (carrier, ())


def test_each_number_begins_an_invoice():
    invoices = read_all("Invoice no. 20417" + LINES, "Invoice no. 20418" + LINES.replace("215", "377"))
    assert [(invoice.number, invoice.proved) for invoice in invoices] == [("20417", True), ("20418", True)]


def test_a_copy_and_a_delivery_receipt_behind_the_invoice_are_passed_over():
    receipt = "!DELIVERY RECEIPT\nPRO 4471100215\nDriver's copy\nLumper paid in cash   90.00"
    invoice = read("Original\nInvoice no. 20417" + LINES, receipt, "Copy\nInvoice no. 20417" + LINES)
    assert invoice.proved
    assert invoice.total == Decimal("400.00")


def test_a_page_that_is_no_invoice_gives_none():
    assert read_all("Dear customer,\nour office is closed on Monday.") == ()


@pytest.mark.parametrize(
    ("body", "total"),
    [
        ("Summary\nService charges   $4.11\n  Credits   $0.00\n  Tax   $0.00\nTotal for this invoice   $4.11", "4.11"),
        ("TOTAL AMOUNT DUE ON August 3, 2026      $4.11\nDetail\nStorage     $1.00", "4.11"),
        (
            "Room    Rs 1939 x 1 night    Rs 1939\nGrand Total     Rs 1939\n"
            "Payment received   Rs 1939\nBalance    Rs 0",
            "1939",
        ),
        ("Abonnement    24.99\nTotal HT    24.99\nTVA 20%     5.00\nSomme à payer    29.99 € TTC", "29.99"),
        ("Tablet    € 717,97\nExclusief BTW   € 593,36\nBTW 21%   € 124,61\nTotaal    € 717,97", "717.97"),
        ("Webspace    3,89\nDomain   30,84\nTotal EUR     34,73", "34.73"),
        (
            "Qty   Price   Tax    Total\n1    278.61   40.39   319.00\n"
            "Total  278.61  40.39   319.00\nGrand Total   319.00",
            "319.00",
        ),
        (
            "Beratung   100,00\nSumme   100,00\n+ 19% USt   19,00\nSumme   119,00\n"
            "abzgl. 2% Skonto bei Zahlung bis 10.11.   116,62",
            "119.00",
        ),
        (
            "Goods   100.00\nSubtotal   100.00\nSales tax   10.00\nTotal   110.00\n"
            "Previous unpaid balance   500.00\nTotal due   610.00",
            "110.00",
        ),
        ("Goods   90.00\nTotal   110.00\nDeposit   50.00\nAmount due   60.00", "110.00"),
    ],
)
def test_the_total_is_read_from_any_invoice(body, total):
    assert read(headed(body)).total == Decimal(total)
