"""Invoices drawn as text: each letter is a column and each line a row. A line that starts with "!" is set large."""

import io
import re
import textwrap

from reportlab.pdfgen.canvas import Canvas

from recon.domain.page import Page, Word
from recon.domain.reading import Hints
from recon.domain.references import canonical
from recon.reading.pdf import read_pages

LETTER, LINE, HEIGHT = 4.8, 11, 8

HEAD = """
!Northway Freight Lines                                INVOICE
Bill to:                              Invoice no.:     N-20417
Example Wholesale                     Invoice date:    2026-11-03

"""


def placed_words(sheet):
    for place, line in enumerate(textwrap.dedent(sheet).strip("\n").splitlines()):
        height = HEIGHT * (1.3 if line.startswith("!") else 1)
        for word in re.finditer(r"\S+", line.removeprefix("!")):
            bottom = 40 + place * LINE
            yield Word(word[0], 30 + word.start() * LETTER, bottom - height, 30 + word.end() * LETTER, bottom)


def pages(*sheets, from_ocr=False):
    return [Page(number, 612, 792, tuple(placed_words(each)), from_ocr) for number, each in enumerate(sheets, 1)]


def headed(body):
    return HEAD + textwrap.dedent(body).strip("\n")


def read_all(*sheets, known=(), carriers=(), from_ocr=False):
    hints = Hints(carrier_names=tuple(carriers), references=frozenset(map(canonical, known)))
    return read_pages(pages(*sheets, from_ocr=from_ocr), hints, "pdf")


def read(*sheets, **hints):
    (invoice,) = read_all(*sheets, **hints)
    return invoice


def billed(invoice):
    """A proved invoice's charges as "reference kind amount"."""
    assert invoice.proved, invoice.doubts or invoice.total
    return [f"{charge.reference} {charge.kind} {charge.amount}" for charge in invoice.charges]


def pdf(*sheets, turn=0, bold=False):
    """The same sheets as a real PDF."""
    content = io.BytesIO()
    canvas = Canvas(content, pagesize=(792, 792))
    for sheet in sheets:
        canvas.translate(396, 396)
        canvas.rotate(turn)
        canvas.translate(-396, -396)
        canvas.setFont("Courier", HEIGHT)
        for word in placed_words(sheet):
            for shift in (0, 0.2) if bold else (0,):
                canvas.drawString(word.left + shift, 792 - word.bottom, word.text)
        canvas.showPage()
    canvas.save()
    return content.getvalue()
