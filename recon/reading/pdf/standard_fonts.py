"""Measures for Helvetica, Times and Courier, which a PDF may use without holding them.

Left to itself, PDFium takes a like font that is installed, or else one of its own. Words then stand a little
differently on each machine, and setting up its own takes two fifths of its time on a short invoice. So while words are
being found, it is handed fonts with Adobe's standard measures and no shapes. Pages are still drawn in real ones.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, cast

from pdfminer.fontmetrics import FONT_METRICS
from pypdfium2 import PdfSysfontBase

from recon.reading.pdf.truetype import font_of_boxes

# PDFium asks for Arial and the like by these names too. Our handles are far below any address that it uses for its own.
_NAMES = dict(enumerate((
    b"Courier", b"Courier-Bold", b"Courier-Oblique", b"Courier-BoldOblique",
    b"Helvetica", b"Helvetica-Bold", b"Helvetica-Oblique", b"Helvetica-BoldOblique",
    b"Times-Roman", b"Times-Bold", b"Times-Italic", b"Times-BoldItalic",
), 1))  # fmt: skip
_HANDLES = {name: handle for handle, name in _NAMES.items()}


@contextmanager
def standard_measures() -> Iterator[None]:
    """For the pages that are loaded meanwhile. The caller must have PDFium to itself."""
    fonts = _installed()
    fonts.measuring = True
    try:
        yield
    finally:
        fonts.measuring = False


class _Fonts(PdfSysfontBase):  # type: ignore[misc]
    """What PDFium asks of the system's fonts. All that is not about ours is passed on."""

    measuring = False

    def MapFont(self, this: Any, weight: int, italic: int, charset: int, pitch: int, name: Any, exact: Any) -> Any:
        ours = self.measuring and _HANDLES.get(ctypes.string_at(name))
        return ours or super().MapFont(this, weight, italic, charset, pitch, name, exact)

    def GetFaceName(self, this: Any, handle: int, buffer: Any, size: int) -> Any:
        if handle not in _NAMES:
            return super().GetFaceName(this, handle, buffer, size)
        return _copy(b"Measures of %s\0" % _NAMES[handle], buffer, size)  # it keeps fonts by name, to draw with too

    def GetFontData(self, this: Any, handle: int, table: int, buffer: Any, size: int) -> Any:
        if handle not in _NAMES:
            return super().GetFontData(this, handle, table, buffer, size)
        return 0 if table else _copy(_font(_NAMES[handle]), buffer, size)

    def GetFontCharset(self, this: Any, handle: int) -> Any:
        return 0 if handle in _NAMES else super().GetFontCharset(this, handle)

    def DeleteFont(self, this: Any, handle: int) -> None:
        if handle not in _NAMES:
            super().DeleteFont(this, handle)


@cache
def _installed() -> _Fonts:
    fonts = _Fonts(PdfSysfontBase.SINGLETON)  # a program that uses recon may have its own
    fonts.setup()
    return fonts


@cache
def _font(name: bytes) -> bytes:
    about, widths = FONT_METRICS[name.decode()]
    _, bottom, _, top = cast(tuple[float, ...], about["FontBBox"])
    unlisted = {"€": widths["0"], "\xa0": widths[" "], "\xad": widths["-"]}
    return font_of_boxes(widths | unlisted, int(bottom), int(top))


def _copy(content: bytes, buffer: Any, size: int) -> int:
    """It asks for the size first."""
    if size >= len(content):
        ctypes.memmove(buffer, content, len(content))
    return len(content)
