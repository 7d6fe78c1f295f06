"""Pages that are pictures, whose words must come from OCR."""

from collections.abc import Iterator

from recon.domain.page import Page
from recon.reading.pdf.document import UnreadablePdf
from recon.reading.pdf.words import pages_of
from recon.reading.progress import step_done
from recon.reading.signatures import is_pdf

MOST_SCANNED_PAGES = 500
DPI = 200

_FEWEST_WORDS = 12  # a scanner or a fax may stamp a line of real text on the picture


def document_pages(content: bytes) -> list[Page]:
    """The words of a PDF or an image, by OCR where a page has no usable text. Raises ReconError with the cause."""
    return with_ocr(content, pages_of(content)) if is_pdf(content) else list(image_pages(content))


def has_usable_text(page: Page) -> bool:
    """A font without its map gives text that is mostly signs and unassigned characters."""
    sample = "".join([word.text for word in page.words[:80]])
    return len(page.words) >= _FEWEST_WORDS and sum(map(str.isalnum, sample)) > 0.4 * len(
        sample.replace(".", "").replace("-", "").replace("_", "").replace("=", "").replace("*", "")
    )


def with_ocr(content: bytes, pages: list[Page], dpi: int = DPI) -> list[Page]:
    """The pages, with those that have no usable text recognised. A page that is simply blank is left as it is."""
    scanned = [page.number for page in pages if not has_usable_text(page)]
    if not scanned:
        return pages
    if len(scanned) > MOST_SCANNED_PAGES:
        raise UnreadablePdf(
            f"The PDF has {len(scanned):,} scanned pages, and the limit is {MOST_SCANNED_PAGES}. Split it."
        )
    from recon.reading.ocr import recognize
    from recon.reading.pdf.render import render_page

    pages = list(pages)
    for number in scanned:
        image = render_page(content, number, dpi / 72)
        if image.getcolors(1) is None:
            image.info["dpi"] = (dpi, dpi)
            pages[number - 1] = recognize(image, number)
        step_done()
    return pages


def image_pages(content: bytes) -> Iterator[Page]:
    from recon.reading.ocr import frames, recognize

    for number, image in enumerate(frames(content), 1):
        yield recognize(image, number)
        step_done()
