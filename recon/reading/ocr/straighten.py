"""Levelling the lines of a page that was scanned askew."""

import cv2
import numpy as np

from recon.reading.ocr.models import Pixels

_MOST_TILT = 20  # degrees
_MOST_DOTS = 40_000  # of ink, sampled to measure the tilt


def level(sheet: Pixels) -> Pixels:
    """The sheet with its lines level, or plumb if it lies on its side."""
    tilt = _tilt(sheet)
    if abs(tilt) < 0.05:
        return sheet
    height, width = sheet.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), tilt, 1)
    if abs(tilt) > 3:  # beyond what the paper's margins absorb: keep the corners
        cos, sin = abs(turn[0, 0]), abs(turn[0, 1])
        wider, higher = round(width * cos + height * sin), round(width * sin + height * cos)
        turn[:, 2] += ((wider - width) / 2, (higher - height) / 2)
        width, height = wider, higher
    return cv2.warpAffine(sheet, turn, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def _tilt(sheet: Pixels) -> float:
    """The angle at which the ink falls most sharply into rows or columns."""
    ink = cv2.adaptiveThreshold(sheet, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 31, 30)
    ys, xs = np.nonzero(ink)
    if len(xs) < 100:
        return 0.0
    chance = np.random.default_rng(0)
    sample = chance.choice(len(xs), min(len(xs), _MOST_DOTS), replace=False)
    # Shaken off the pixel grid, which would otherwise make 0 degrees look sharpest.
    xs, ys = (axis[sample] + chance.random(len(sample)) for axis in (xs, ys))

    def sharpness(degrees: float) -> float:
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        rows, columns = ys * cos - xs * sin, xs * cos + ys * sin
        return sum(
            float((np.diff(np.bincount(((axis - axis.min()) / 3).astype(int))) ** 2).sum()) for axis in (rows, columns)
        )

    rough = max(np.arange(-_MOST_TILT, _MOST_TILT, 0.25).tolist(), key=sharpness)
    return float(max(np.arange(rough - 0.3, rough + 0.3, 0.02).tolist(), key=sharpness))
