from datetime import date

import pytest

from tests.reading.samples import charges, one, read, table, workbook

EXPECTED = [("PRO1", "linehaul", "1000.00"), ("PRO1", "fuel", "120.00"), ("PRO2", "linehaul", "30.00")]

SAME_INVOICE = {
    "one currency in several spellings": """
        Carrier,Invoice number,Invoice date,Invoice total,Currency,Tracking,Description,Amount
        Northway,1001,2026-11-02,1150.00,USD,PRO1,Linehaul,1000.00
        Northway,1001,2026-11-02,1150.00,usd,PRO1,Fuel,120.00
        Northway,1001,2026-11-02,1150.00,US$,PRO2,Linehaul,30.00""",
    "other headings": """
        vendor_name,InvoiceNo,Inv Date,Amount Due,PRO #,Service,Charge Type,Rate,Amount (USD)
        Northway,1001,"Nov 2, 2026","$1,150.00",PRO1,Standard,Linehaul,8.5,"$1,000.00"
        Northway,1001,"Nov 2, 2026","$1,150.00",PRO1,Standard,FSC,12,$120.00
        Northway,1001,"Nov 2, 2026","$1,150.00",PRO2,Standard,Linehaul,,$30.00""",
    "german": """
        Spediteur;Rechnungs-Nr.;Rechnungsdatum;Rechnungsbetrag;Sendungsnummer;Position;Bezeichnung;Betrag EUR
        Northway;1001;02.11.2026;1.150,00;PRO1;1;Fracht;1.000,00
        Northway;1001;02.11.2026;1.150,00;PRO1;2;Dieselzuschlag;120,00
        Northway;1001;02.11.2026;1.150,00;PRO2;3;Fracht;30""",
    "french": """
        Transporteur;N° de facture;Date de facture;Total facture;N° de suivi;Libellé;Montant HT
        Northway;1001;2 nov. 2026;1 150,00;PRO1;Transport;1 000,00
        Northway;1001;2 nov. 2026;1 150,00;PRO1;Surcharge carburant;120,00
        Northway;1001;2 nov. 2026;1 150,00;PRO2;Transport;30,00""",
    "spanish": """
        Transportista|Nº Factura|Fecha|Total factura|Número de envío|Concepto|Importe
        Northway|1001|2026/11/02|1150|PRO1|Flete|1000
        Northway|1001|2026/11/02|1150|PRO1|Recargo combustible|120
        Northway|1001|2026/11/02|1150|PRO2|Flete|30""",
    "dutch": """
        Vervoerder;Factuurnummer;Factuurdatum;Zendingnummer;Vracht;Brandstoftoeslag;Totaal
        Northway;1001;20261102;PRO1;1000,00;120,00;1120,00
        Northway;1001;20261102;PRO2;30,00;;30,00""",
    "a column a charge": """
        Carrier,Invoice,Date,Waybill,Description,Weight,Freight Class,Miles,Freight,Fuel %,Fuel,Liftgate,Amount
        Northway,1001,2026-11-02,PRO1,Pumps,900,70,412,1000.00,12,120.00,0.00,1120.00
        Northway,1001,2026-11-02,PRO2,Valves,10,55,18,30.00,0,-,0.00,30.00""",
    "numbered pairs": """
        Carrier,Invoice No,Date,Invoice Total,Tracking,Charge 1,Amount 1,Charge 2,Amount 2
        Northway,1001,2026-11-02,1150.00,PRO1,Freight,1000.00,Fuel,120.00
        Northway,1001,2026-11-02,1150.00,PRO2,Freight,30.00,,""",
    "freight beside pairs": """
        Carrier,Invoice No,Date,Tracking,Base Charge,Surcharge Description,Surcharge Amount,Total
        Northway,1001,2026-11-02,PRO1,1000.00,Fuel,120.00,1120.00
        Northway,1001,2026-11-02,PRO2,30.00,,,30.00""",
    "a heading and a footer": """
        Northway
        Invoice No.:,1001,,Date: 2026-11-02
        Tracking,Description,Amount
        PRO1,Freight,1000.00
        PRO1,Fuel,120.00
        PRO1,Total,1120.00
        Tracking,Description,Amount
        PRO2,Freight,30.00
        ,Subtotal,1150.00
        ,Total due,1150.00
        Thank you for your business""",
    "labels above their values": """
        Carrier,Invoice Number,Invoice Date,Invoice Total
        Northway,1001,2026-11-02,1150.00

        Tracking,Description,Amount
        PRO1,Freight,1000.00
        PRO1,Fuel,120.00
        PRO2,Freight,30.00""",
    "merged cells": """
        Carrier,Invoice,Date,Invoice Total,Tracking,Charge,Amount
        Northway,1001,2026-11-02,1150.00,PRO1,Freight,1000.00
        ,,,,,Fuel,120.00
        ,,,,PRO2,Freight,30.00""",
    "a plain total that is the invoice's": """
        Carrier,Invoice,Date,Total,Tracking,Charge,Amount
        Northway,1001,2026-11-02,1150.00,PRO1,Freight,1000.00
        Northway,1001,2026-11-02,1150.00,PRO1,Fuel,120.00
        Northway,1001,2026-11-02,1150.00,PRO2,Freight,30.00""",
    "a plain total that is the shipment's": """
        Carrier,Invoice,Date,Total,Tracking,Charge,Amount
        Northway,1001,2026-11-02,1120.00,PRO1,Freight,1000.00
        Northway,1001,2026-11-02,1120.00,PRO1,Fuel,120.00
        Northway,1001,2026-11-02,30.00,PRO2,Freight,30.00""",
    "a discount that is already off": """
        Carrier,Invoice,Date,Invoice Total,Tracking,Charge,Discount,Net Amount
        Northway,1001,2026-11-02,1150.00,PRO1,Freight,250.00,1000.00
        Northway,1001,2026-11-02,1150.00,PRO1,Fuel,,120.00
        Northway,1001,2026-11-02,1150.00,PRO2,Freight,5.00,30.00""",
    "codes alone": """
        SCAC,Carrier,Invoice,Date,Invoice Total,PRO,Charge Code,Amount
        NWFL,Northway,1001,2026-11-02,1150.00,PRO1,BAS,1000.00
        NWFL,Northway,1001,2026-11-02,1150.00,PRO1,FUE,120.00000000000001
        NWFL,Northway,1001,2026-11-02,1150.00,PRO2,BAS,30.00""",
    "a row for the total": """
        Carrier,Invoice,Date,Tracking,Description,Amount
        Northway,1001,2026-11-02,PRO1,Freight,1000.00
        Northway,1001,2026-11-02,PRO1,Fuel,120.00
        Northway,1001,2026-11-02,PRO2,Freight,30.00
        Northway,1001,2026-11-02,,Invoice Total,1150.00""",
    "a row that opens each shipment": """
        Carrier:,Northway,Invoice:,1001,Date:,2026-11-02
        Tracking,Description,Amount
        PRO1
        ,Freight,1000.00
        ,Fuel,120.00
        PRO2
        ,Freight,30.00
        Total,,1150.00""",
    "a rate that is the freight, and a consignee called Total": """
        Carrier,Invoice,Date,Package,BOL,Consignee,Rate,FSC,Total
        Northway,1001,2026-11-02,1,PRO1,Total,1000.00,120.00,1120.00
        Northway,1001,2026-11-02,1,PRO2,Acme,30.00,,30.00""",
    "a workbook with a cover": workbook(
        [["Northway"], ["Invoice number", 1001], ["Invoice date", date(2026, 11, 2)], ["Amount due", 1150]],
        [["Tracking", "Freight", "Fuel"], ["PRO1", 1000, 120.0], ["PRO2", 30, None]],
    ),
    "a script's numbers, a row of units and a sum of every column": """
        Carrier,Invoice,Date,Invoice Total,Tracking,Charge,Amount
        text,id,day,USD,id,text,USD
        Northway,1001.0,20261102.0,1150.0,PRO1,Freight,1000.0
        Northway,"1,001",20261102.0,1150.0,PRO1,Fuel,120.0
        Northway,1001.0,20261102.0,1150.0,PRO2,Freight,30.0
        Total,3003,,3450.0,,,1150.0""",
    "a workbook with a summary": workbook(
        [["Invoice", "Freight", "Fuel", "Total"], [1001, 1030, 120, 1150]],
        [line.split(",") for line in table().decode().splitlines()],
    ),
    "utf-16": table().decode().replace(",", "\t").encode("utf-16"),
}


@pytest.mark.parametrize("form", SAME_INVOICE)
def test_one_invoice_reads_the_same_in_every_form(form):
    invoice = one(SAME_INVOICE[form])
    assert (invoice.carrier, invoice.number, invoice.invoice_date) == ("Northway", "1001", date(2026, 11, 2))
    assert (charges(invoice), str(invoice.total), invoice.doubts) == (EXPECTED, "1150.00", ())


def test_several_invoices_come_in_the_order_of_their_first_rows():
    reading = read("""
        Carrier,Invoice,Invoice Total,Tracking,Description,Amount
        Northway,7,30.00,P1,Freight,10.00
        Eastway,7,5.00,P2,Freight,5.00
        Northway,7,30.00,P3,Freight,20.00
        Total,,,,,35.00""")
    assert [(each.carrier, str(each.total), each.proved) for each in reading.invoices] == [
        ("Northway", "30.00", True),
        ("Eastway", "5.00", True),
    ]


def test_the_sum_of_several_invoices_is_not_the_last_ones_total():
    reading = read("Invoice,Tracking,Freight,Total\n1,P1,10.00,10.00\n2,P2,20.00,20.00\nTotal,,30.00,30.00")
    assert [(str(each.total), each.proved) for each in reading.invoices] == [("10.00", True), ("20.00", True)]


@pytest.mark.parametrize("tracking", ["", "2", "2003"], ids=["blank", "counted", "summed"])
def test_a_total_row_is_no_shipment_whatever_it_does_to_the_tracking_numbers(tracking):
    invoice = one(
        f"Carrier,Invoice,PRO,Freight,Total\nNorthway,7,1001,1.00,1.00\nNorthway,7,1002,2.00,2.00\n"
        f"Total,,{tracking},3.00,3.00"
    )
    assert charges(invoice) == [("1001", "linehaul", "1.00"), ("1002", "linehaul", "2.00")]
    assert (str(invoice.total), invoice.doubts) == ("3.00", ())


def test_a_carrier_called_total_keeps_its_invoice():
    invoices = read("Carrier,Invoice,PRO,Freight,Total\nNorthway,7,1001,1.00,1.00\nTotal,8,1002,2.00,2.00").invoices
    assert [(each.carrier, each.number, str(each.total)) for each in invoices] == [
        ("Northway", "7", "1.00"),
        ("Total", "8", "2.00"),
    ]


def test_a_wrong_total_is_the_carriers_mistake_and_no_doubt_of_ours():
    invoice = one(table().replace(b"1150.00", b"1175.00"))
    assert not invoice.adds_up and not invoice.doubts


def test_an_unknown_column_is_a_charge_only_if_the_total_needs_it():
    rows = "Invoice,Tracking,Freight,Goods Worth,Network Levy,Total\n1,P1,10.00,500,2.50,{}"
    assert charges(one(rows.format("12.50"))) == [("P1", "linehaul", "10.00"), ("P1", None, "2.50")]
    assert charges(one(rows.format("10.00"))) == [("P1", "linehaul", "10.00")]


def test_gross_discount_and_net_are_counted_once():
    invoice = one("Invoice,PRO,Gross Freight,Discount,Net Freight,Fuel,Total\n1,P1,100.00,60.00,40.00,8.00,48.00")
    assert invoice.proved
    assert charges(invoice) == [("P1", "linehaul", "100.00"), ("P1", "discount", "-60.00"), ("P1", "fuel", "8.00")]


def test_a_tax_under_the_shipments_is_the_invoices():
    invoice = one(
        "Invoice: 1\nTracking,Freight,Total\nP1,100.00,100.00\n,Net total,100.00\nVAT 19%,,19.00\nTotal,,119.00"
    )
    assert invoice.proved and charges(invoice) == [("P1", "linehaul", "100.00"), (None, "tax", "19.00")]


def test_a_tax_repeated_on_each_row_counts_once():
    rows = "Invoice,VAT,Invoice Total,Tracking,Description,Amount\n1,19,119,P1,Freight,60\n1,19,119,P2,Freight,40"
    assert one(rows).proved and charges(one(rows))[-1] == (None, "tax", "19.00")


def test_each_of_several_invoices_may_have_a_footer():
    rows = "Invoice,PRO,Charge,Amount\n1,P1,Freight,1.00\n,,Total,1.00\n2,P2,Freight,2.00\n,,Total,2.00\n,,Total,3.00"
    assert [(str(each.total), each.proved) for each in read(rows).invoices] == [("1.00", True), ("2.00", True)]


def test_a_charge_after_the_last_of_several_shipments_is_the_invoices():
    invoice = one("Invoice,Invoice Total,Tracking,Description,Amount\n1,9,P1,Freight,4\n1,9,P2,Freight,4\n1,9,,Fuel,1")
    assert charges(invoice)[-1] == (None, "fuel", "1.00")


def test_a_bill_for_one_shipment_may_name_it_above_the_table():
    invoice = one("Invoice 1001\nPRO Number,P1\nDescription,Amount\nFreight,10.00\nTotal,10.00")
    assert invoice.proved and charges(invoice) == [("P1", "linehaul", "10.00")]


def test_a_credit_note_is_negative_however_it_is_printed():
    rows = "Invoice,Document Type,Original Invoice,Invoice Total,PRO,Charge,Amount\n2,Credit note,1,{0},P1,Liftgate,{0}"
    for amount in ("75.00", "(75.00)"):
        invoice = one(rows.format(amount))
        assert (charges(invoice), invoice.original_number, invoice.proved) == (
            [("P1", "liftgate", "-75.00")],
            "1",
            True,
        )


def test_a_mistyped_carrier_does_not_make_two_invoices_of_one():
    reading = read("Carrier,Invoice,PRO,Freight,Total\nNorthway,1,P1,1.00,1.00\nNorthwy,1,P2,2.00,2.00")
    assert [each.proved for each in reading.invoices] == [False, False]


def test_a_corrected_invoice_says_so():
    assert one(b"Corrected invoice\n" + table()).is_correction


def test_a_date_that_could_be_two_is_left_out_unless_another_shows_the_order():
    rows = "Invoice,Invoice Date,Ship Date,Tracking,Freight,Total\n1,02/11/2026,{},P1,1.00,1.00"
    unclear, clear = one(rows.format("01/11/2026")), one(rows.format("28/10/2026"))
    assert (unclear.invoice_date, unclear.proved) == (None, True)
    assert unclear.remarks == (
        "The invoice date is left out: '02/11/2026' could have the day or the month first, "
        "and no other date shows which.",
    )
    assert (clear.invoice_date, clear.remarks) == (date(2026, 11, 2), ())


@pytest.mark.parametrize(
    ("rows", "doubt"),
    [
        ("Invoice,Tracking,Description,Amount\n1,P1,Freight,10.00", "no total"),
        ("Invoice: 1\nPRO,Freight,Total\nP1,1.00,1.00\nInvoice: 2\nP2,2.00,2.00", "several invoices"),
        ("Invoice,Currency,Tracking,Freight,Total\n1,Dollars,P1,1.00,1.00", "not a currency"),
        ("Invoice,Invoice Total,Tracking,Description,Amount\n1,1.150,P1,Freight,1.150", "Line 2: '1.150' could have"),
        ("Invoice,Invoice Total,Tracking,Description,Amount\n1,9.00,P1,Freight,9.00\n1,9.00,P1,Fuel,#REF!", "#REF!"),
        ("Invoice,Invoice Total,Tracking,Description,Amount\n1,9.00,7.70011E+11,Freight,9.00", "rounded"),
        ("Invoice,Currency,Tracking,Freight,Total\n1,USD,P1,1.00,1.00\n1,CAD,P2,1.00,1.00", "several currencies"),
        ("Invoice,Invoice Total,Tracking,Freight,Total\n1,3.00,P1,1.00,2.00\n1,3.00,P2,2.00,1.00", "its own total"),
        ("Invoice,Invoice Total,Tracking,Description,Amount\n1,9.00,P1,Freight,9.0051", "part of a cent"),
    ],
)
def test_a_table_that_proves_nothing_says_why(rows, doubt):
    assert doubt in " ".join(one(rows).doubts)


@pytest.mark.parametrize(
    "rows", ["tracking,carrier,weight\nP1,NWFL,12", "Dear customer,\nplease pay.", "Description,Amount"]
)
def test_another_table_is_no_invoice(rows):
    assert "needs a header" in read(rows).problem
