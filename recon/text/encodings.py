"""Text out of bytes, whichever program saved them."""

import codecs
import io
from typing import BinaryIO, TextIO

SAMPLE_BYTES = 256_000

# UTF-32's mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# What Excel calls CSV, CSV (Macintosh) and CSV (MS-DOS). The first wins a tie.
_LEGACY = ("cp1252", "mac_roman", "cp850")
_COMMON = frozenset("äöüßÄÖÜéèêëàâçîïôûùÉáíóúñÑºª°€£§’“”–\u00a0")


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    """A Windows program that appends to a UTF-8 file leaves lines in its own encoding."""
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("recon.windows", _as_windows)


def encoding_of(sample: bytes) -> str:
    for mark, encoding in _MARKS:
        if sample.startswith(mark):
            return encoding
    even, odd = sample[0:2000:2].count(0), sample[1:2000:2].count(0)
    if abs(even - odd) > len(sample[:2000]) // 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    if sample.isascii() or not sample.decode("utf-8", "ignore").isascii():
        return "utf-8-sig"
    unusual = sample.translate(None, bytes(range(128)))
    return max(_LEGACY, key=lambda legacy: sum(letter in _COMMON for letter in unusual.decode(legacy, "replace")))


def open_text(source: BinaryIO) -> TextIO:
    """The file as text from its start, with every kind of line end turned into a newline."""
    source.seek(0)
    encoding = encoding_of(source.read(SAMPLE_BYTES))
    source.seek(0)
    return io.TextIOWrapper(source, encoding, "recon.windows" if encoding == "utf-8-sig" else "replace")


def decode(content: bytes) -> str:
    return open_text(io.BytesIO(content)).read()
