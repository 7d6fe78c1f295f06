"""Opening a PDF: its limits, and why a file can't be opened."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from recon.domain.problems import ReconError

MOST_PAGES = 5000
DAMAGED_PAGE = "A page of the PDF is damaged. Ask the carrier to send it again."

# PDFium must never run in two threads at once, and the review site renders pages in several.
_ONE_AT_A_TIME = threading.RLock()


class UnreadablePdf(ReconError):
    """The file is broken, locked or past a limit."""


@contextmanager
def opened(content: bytes) -> Iterator[pypdfium2.PdfDocument]:
    with _ONE_AT_A_TIME:
        document = pypdfium2.PdfDocument(_load(content))
        try:
            yield document
        except pypdfium2.PdfiumError as error:
            raise UnreadablePdf(DAMAGED_PAGE) from error
        finally:
            document.close()


@contextmanager
def handle_of(content: bytes) -> Iterator[Any]:
    """PDFium's own handle. It opens in a third of the time of pypdfium2's document, which few files need."""
    with _ONE_AT_A_TIME:
        handle = _load(content)
        try:
            yield handle
        finally:
            pdfium.FPDF_CloseDocument(handle)


def _load(content: bytes) -> Any:
    """PDFium reads `content` in place, so the caller must hold on to it until the handle is closed."""
    handle = pdfium.FPDF_LoadMemDocument64(content, len(content), None)
    if not handle and pdfium.FPDF_GetLastError() in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
        raise UnreadablePdf("The PDF is locked with a password. Ask the carrier for an open copy.")
    pages = pdfium.FPDF_GetPageCount(handle)
    if 0 < pages <= MOST_PAGES:
        return handle
    pdfium.FPDF_CloseDocument(handle)
    if pages > 0:
        raise UnreadablePdf(f"The PDF has {pages:,} pages, and the limit is {MOST_PAGES:,}. Split it.")
    raise UnreadablePdf("The PDF is damaged or cut short. Ask the carrier to send it again.")
