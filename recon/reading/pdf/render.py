"""A page as a picture, for OCR, the agent and the review screen."""

from PIL.Image import Image

from recon.reading.pdf.document import UnreadablePdf, opened

MOST_PIXELS = 40_000_000  # A3 at 400 dpi is 31 million


def render_page(content: bytes, number: int, scale: float) -> Image:
    """The page (from 1) as displayed, at `scale` pixels a point, or less if that would pass MOST_PIXELS."""
    with opened(content) as document:
        if not 1 <= number <= len(document):
            raise UnreadablePdf(f"The PDF has no page {number}: its pages are 1 to {len(document)}.")
        page = document[number - 1]
        width, height = page.get_size()
        bitmap = page.render(scale=min(scale, (MOST_PIXELS / max(width * height, 1)) ** 0.5))
        image: Image = bitmap.to_pil().convert("RGB")  # a copy, which outlives PDFium's buffer
        bitmap.close()
        return image
