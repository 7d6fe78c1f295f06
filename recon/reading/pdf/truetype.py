"""The least that makes a TrueType font: each letter's width, and a stroke that marks out its box."""

from collections.abc import Mapping
from itertools import accumulate
from struct import pack

_VERSION = 0x10000
_MAGIC = 0x5F0F3CF5
_EM = 1000
_LETTER_HEIGHT = 700


def font_of_boxes(widths: Mapping[str, int], bottom: int, top: int) -> bytes:
    """All measures are in thousandths of the font's size. A letter that it lacks is as wide as a digit."""
    letters = sorted(widths)
    advances = [widths["0"], *map(widths.__getitem__, letters)]
    glyphs = [_stroke(widths["0"]), *(b"" if letter.isspace() else _stroke(widths[letter]) for letter in letters)]
    return _file({
        b"cmap": _glyph_numbers(letters),
        b"glyf": b"".join(glyphs),
        b"head": pack(">L8xL2xH16x4h6xh2x", _VERSION, _MAGIC, _EM, 0, bottom, max(advances), top, 1),  # 1: long offsets
        b"hhea": pack(">L2h26xH", _VERSION, top, bottom, len(glyphs)),
        b"hmtx": b"".join(pack(">H2x", advance) for advance in advances),
        b"loca": pack(f">{len(glyphs) + 1}L", 0, *accumulate(map(len, glyphs))),
        b"maxp": pack(">L3H22x", _VERSION, len(glyphs), 2, 1),  # of two points in one contour
    })  # fmt: skip


def _stroke(width: int) -> bytes:
    """Its bounds, and a contour from one corner to the other."""
    return pack(">5h", 1, 0, 0, width, _LETTER_HEIGHT) + pack(">2H2B4h", 1, 0, 1, 1, 0, width, 0, _LETTER_HEIGHT)


def _glyph_numbers(letters: list[str]) -> bytes:
    """One map, for Windows Unicode (3, 1), in format 12."""
    ranges = b"".join(pack(">3L", ord(letter), ord(letter), glyph) for glyph, letter in enumerate(letters, 1))
    return pack(">4HL", 0, 1, 3, 1, 12) + pack(">H2xL4xL", 12, 16 + len(ranges), len(letters)) + ranges


def _file(tables: Mapping[bytes, bytes]) -> bytes:
    """PDFium looks at no checksum."""
    directory, body = pack(">LH6x", _VERSION, len(tables)), b""
    for tag, table in tables.items():
        directory += pack(">4s4x2L", tag, 12 + 16 * len(tables) + len(body), len(table))
        body += table + bytes(-len(table) % 4)
    return directory + body
