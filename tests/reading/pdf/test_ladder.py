import io
from decimal import Decimal

import pypdfium2
import pytest
from reportlab.pdfgen.canvas import Canvas

from recon.domain.reading import Hints
from recon.reading import ocr
from recon.reading.pdf import document_pages, read_image, read_pdf
from recon.reading.pdf.render import render_page
from tests.reading.pdf.sheets import billed, headed, pages, pdf
from tests.reading.samples import ubl

SHEET = headed("""
    PRO 4471100215
    Freight          100.00
    VAT 19%           19.00
    Total due        119.00
""")
CHARGES = ["4471100215 linehaul 100.00", "None tax 19.00"]
WITHOUT_SHIPMENT = SHEET.replace("PRO 4471100215", "")


def ways(reading):
    return [(attempt.way, attempt.outcome) for attempt in reading.attempts]


def saved(document):
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def with_xml(sheet, xml):
    document = pypdfium2.PdfDocument(pdf(sheet))
    document.new_attachment("factur-x.xml").set_data(xml)
    return saved(document)


def picture(sheet, form="PDF"):
    content = io.BytesIO()
    render_page(pdf(sheet), 1, 3).rotate(0.8, fillcolor="white").save(content, form, resolution=216)
    return content.getvalue()


def bound(*contents):
    document = pypdfium2.PdfDocument.new()
    for content in contents:
        document.import_pages(pypdfium2.PdfDocument(content))
    return saved(document)


def recognizing(monkeypatch, sheet):
    monkeypatch.setattr(ocr, "recognize", lambda image, number: pages(*[sheet] * number, from_ocr=True)[-1])


@pytest.mark.parametrize("bold", [False, True])
@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_turned_or_overprinted_page_is_proved_by_the_first_way(turn, bold):
    reading = read_pdf(pdf(SHEET, turn=turn, bold=bold), Hints())
    assert billed(reading.invoices[0]) == CHARGES
    assert ways(reading) == [("pdfium", "success")]


def test_ruling_lines_part_cells_that_run_together():
    content = io.BytesIO()
    canvas = Canvas(content)
    canvas.setFont("Courier", 10)
    for line, text in enumerate(
        ["Invoice no. 20417", "PRO 4471100215", "Freight   1200100.00", "Total due     100.00"]
    ):
        canvas.drawString(50, 700 - 14 * line, text)
    canvas.line(134, 668, 134, 682)
    canvas.save()
    reading = read_pdf(content.getvalue(), Hints())
    assert billed(reading.invoices[0]) == CHARGES[:1]
    assert ways(reading) == [("pdfium", "failure"), ("pdfplumber", "success")]


def test_a_wrong_total_that_is_plainly_printed_is_not_read_again():
    reading = read_pdf(pdf(SHEET.replace("119.00", "129.00")), Hints())
    assert (reading.invoices[0].total, reading.invoices[0].doubts) == (Decimal("129.00"), ())
    assert ways(reading) == [("pdfium", "failure")]


def test_attached_xml_counts_where_the_page_agrees():
    (invoice,) = read_pdf(with_xml(WITHOUT_SHIPMENT, ubl(number="N-20417")), Hints()).invoices
    assert (invoice.read_by, invoice.proved, str(invoice.invoice_date)) == ("xml", True, "2026-11-03")
    assert all(charge.box for charge in invoice.charges)


def test_attached_xml_counts_however_far_down_the_page_its_number_stands():
    letter = "Thank you for your custom, which we value as highly as ever\n" * 10
    (invoice,) = read_pdf(with_xml(letter + WITHOUT_SHIPMENT, ubl(number="N-20417")), Hints()).invoices
    assert (invoice.read_by, invoice.proved) == ("xml", True)


def test_a_page_that_names_its_shipments_beats_xml_that_does_not():
    assert billed(read_pdf(with_xml(SHEET, ubl(number="N-20417")), Hints()).invoices[0]) == CHARGES


@pytest.mark.parametrize("xml", [ubl(number="N-99999"), ubl(number="N-20417", total="219.00")])
def test_xml_that_contradicts_the_page_leaves_the_pages_reading_in_doubt(xml):
    (invoice,) = read_pdf(with_xml(SHEET, xml), Hints()).invoices
    assert (invoice.number, invoice.total, invoice.adds_up) == ("N-20417", Decimal("119.00"), True)
    assert "contradicts the page" in invoice.doubts[0]


def test_without_the_general_reader_only_the_header_is_given():
    (invoice,) = read_pdf(pdf(SHEET), Hints(general_reader=False)).invoices
    assert (invoice.carrier, invoice.number, invoice.charges) == ("Northway Freight Lines", "N-20417", ())


def test_a_damaged_file_says_so():
    assert "damaged" in read_pdf(pdf(SHEET)[:300], Hints()).problem


def test_a_scan_is_read_by_ocr():
    pytest.importorskip("rapidocr")
    reading = read_pdf(picture(SHEET), Hints())
    assert billed(reading.invoices[0]) == CHARGES
    assert (reading.invoices[0].read_by, ways(reading)) == ("ocr", [("ocr", "success")])


def test_without_ocr_a_scan_says_what_to_install(monkeypatch):
    def missing(image, number):
        raise ocr.OcrMissing("Install the extra.")

    monkeypatch.setattr(ocr, "recognize", missing)
    assert read_pdf(picture(SHEET), Hints()).problem == "Install the extra."
    assert read_image(picture(SHEET, "PNG"), Hints()).problem == "Install the extra."
    assert read_pdf(bound(pdf(SHEET), picture(SHEET)), Hints()).invoices[0].proved


def test_an_invoice_scanned_behind_a_proved_one_is_not_lost(monkeypatch):
    recognizing(monkeypatch, SHEET.replace("N-20417", "N-20418"))
    invoices = read_pdf(bound(pdf(SHEET), picture(SHEET)), Hints()).invoices
    assert [(each.number, each.read_by) for each in invoices] == [("N-20417", "pdf"), ("N-20418", "ocr")]


def test_a_blank_page_is_not_sent_to_ocr():
    assert [page.from_ocr for page in document_pages(pdf(SHEET, ""))] == [False, False]


@pytest.mark.parametrize(("misread", "mended"), [("447110O215", "4471100215"), ("4471100216", "4471100216")])
def test_a_letter_that_ocr_put_for_a_digit_is_mended_but_never_a_digit(monkeypatch, misread, mended):
    recognizing(monkeypatch, SHEET.replace("4471100215", misread))
    (invoice,) = read_image(picture(SHEET, "PNG"), Hints(references={"4471100215"})).invoices
    assert invoice.charges[0].reference == mended


def test_a_scan_that_does_not_add_up_blames_ocr_rather_than_the_carrier(monkeypatch):
    recognizing(monkeypatch, SHEET.replace("100.00", "108.00"))
    assert "OCR may have misread" in read_image(picture(SHEET, "PNG"), Hints()).invoices[0].doubts[0]
