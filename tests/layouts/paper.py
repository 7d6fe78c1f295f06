"""Pages under construction: text and shapes at places measured in points from the top left."""

from dataclasses import dataclass, field
from typing import NamedTuple

from reportlab.lib.pagesizes import A4, LETTER
from reportlab.pdfbase import pdfmetrics, ttfonts

pdfmetrics.registerFont(ttfonts.TTFont("Vera", "Vera.ttf"))  # these two come with reportlab
pdfmetrics.registerFont(ttfonts.TTFont("Vera-Bold", "VeraBd.ttf"))
_FONTS = (("Helvetica", "Helvetica-Bold"),) * 2 + (("Times-Roman", "Times-Bold"), ("Vera", "Vera-Bold"))
_WIDE_BODIES = ("grid", "ledger", "charges_side_by_side")


class Text(NamedTuple):
    text: str
    left: float
    baseline: float
    width: float
    size: float
    font: str
    bold: bool


@dataclass
class Sheet:
    texts: list[Text] = field(default_factory=list)
    shapes: list[tuple] = field(default_factory=list)  # "rule", "frame" or "band", then left, top, right, bottom
    logo: tuple | None = None  # the name, then left and top


class Paper:
    """One invoice's pages. `y` is the baseline of the last line written."""

    def __init__(self, style):
        self.style = style
        self.typewriter = style.has("mainframe")  # one size, capitals, and every letter in its cell
        self.width, self.height = LETTER if style.unit == "lb" else A4
        if style.has("landscape", "grid") or (self.typewriter and style.has(*_WIDE_BODIES)):
            self.width, self.height = self.height, self.width
        self.fonts = ("Courier", "Courier") if self.typewriter else style.pick("font", _FONTS)
        self.size = 7.5 if self.typewriter else style.pick("size", (7.5, 8, 8.5, 9, 9.5))
        self.leading = self.size * style.pick("leading", (1.25, 1.4, 1.6))
        self.left = style.pick("margin", (30, 40, 50))
        self.right, self.bottom = self.width - self.left, self.height - 70
        self.running_head = ""
        self.sheets = []
        self.new_page()

    def new_page(self):
        self.sheets.append(Sheet())
        self.y = 45
        if self.running_head:
            self.put(self.left, self.running_head)
            self.down(1.5)

    def down(self, lines=1):
        self.y += lines * self.leading

    def fits(self, lines):
        return self.y + lines * self.leading <= self.bottom

    def need(self, lines):
        if not self.fits(lines):
            self.new_page()

    def measure(self, text, bold=False, size=None):
        return self._set(text, bold, size).width

    def put(self, x, text, bold=False, size=None, align="left", sheet=-1):
        if text:
            piece = self._set(text, bold, size)
            left = x - piece.width * {"left": 0, "centre": 0.5, "right": 1}[align]
            self.sheets[sheet].texts.append(piece._replace(left=left, baseline=self.y))

    def wrap(self, text, width, bold=False, size=None):
        if self.measure(text, bold, size) <= width + 0.01:
            return [text]
        lines = []
        for word in text.split():
            if lines and self.measure(f"{lines[-1]} {word}", bold, size) <= width + 0.01:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        return lines

    def paragraph(self, text, bold=False, size=None):
        for line in self.wrap(text, self.right - self.left, bold, size):
            self.need(1)
            self.down()
            self.put(self.left, line, bold, size)

    def rule(self):
        if self.typewriter:
            self.down()
            self.put(self.left, self.style.pick("rule", "-=") * int((self.right - self.left) / self.measure("-")))
        else:
            self.y += 4
            self.shape("rule", self.left, self.y, self.right, self.y)

    def shape(self, *shape):
        if not self.typewriter:
            self.sheets[-1].shapes.append(shape)

    def _set(self, text, bold, size):
        if self.typewriter:
            text, size = text.upper().replace("−", "-"), None
        size = size or self.size
        font = self.fonts[bold and not self.style.has("fake_bold")]
        return Text(text, 0, 0, pdfmetrics.stringWidth(text, font, size), size, font, bold)
