"""A page as words with positions, whether they came from the PDF's text or from OCR."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from recon.domain.invoice import Box


class Word(NamedTuple):
    """Text without spaces, placed in points from the top left of the page turned upright."""

    text: str
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, slots=True)
class Page:
    number: int  # from 1
    width: float  # in points, turned upright like the words
    height: float
    words: tuple[Word, ...]
    from_ocr: bool = False
    turned: int = 0  # degrees clockwise that the displayed page was turned to stand upright: 0, 90, 180 or 270

    def box(self, words: Iterable[Word]) -> Box:
        """The place that one or more words take on the page as it is displayed."""
        left, top, right, bottom = _around(words)
        left, top, right, bottom = left / self.width, top / self.height, right / self.width, bottom / self.height
        for _ in range(self.turned // 90):  # turn back, a quarter anticlockwise at a time
            left, top, right, bottom = top, 1 - right, bottom, 1 - left
        if left < 0 or top < 0 or right > 1 or bottom > 1:
            left, top, right, bottom = max(left, 0.0), max(top, 0.0), min(right, 1.0), min(bottom, 1.0)
        return Box(self.number, left, top, right, bottom)


def _around(words: Iterable[Word]) -> tuple[float, float, float, float]:
    """Every charge has its box, and min() and max() take twice as long."""
    (_, left, top, right, bottom), *others = words
    for _, its_left, its_top, its_right, its_bottom in others:
        left, top = its_left if its_left < left else left, its_top if its_top < top else top
        right, bottom = its_right if its_right > right else right, its_bottom if its_bottom > bottom else bottom
    return left, top, right, bottom
