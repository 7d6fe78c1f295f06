"""Opening a PDF: its limits, and why a file can't be opened."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import pypdfium2
import pypdfium2.raw as pdfium

from recon.domain.problems import ReconError

MOST_PAGES = 5000

# PDFium must never run in two threads at once, and the review site renders pages in several.
_ONE_AT_A_TIME = threading.RLock()


class UnreadablePdf(ReconError):
    """The file is broken, locked or past a limit."""


@contextmanager
def opened(content: bytes) -> Iterator[pypdfium2.PdfDocument]:
    with _ONE_AT_A_TIME:
        try:
            document = pypdfium2.PdfDocument(content)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
                raise UnreadablePdf("The PDF is locked with a password. Ask the carrier for an open copy.") from error
            raise UnreadablePdf("The PDF is damaged or cut short. Ask the carrier to send it again.") from error
        try:
            if len(document) > MOST_PAGES:
                raise UnreadablePdf(f"The PDF has {len(document):,} pages, and the limit is {MOST_PAGES:,}. Split it.")
            yield document
        except pypdfium2.PdfiumError as error:
            raise UnreadablePdf("A page of the PDF is damaged. Ask the carrier to send it again.") from error
        finally:
            document.close()
