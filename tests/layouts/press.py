"""Pages as PDF bytes, in the several ways that PDF writers put the same picture into a file."""

import io
from itertools import groupby

from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas


def press(style, papers):
    output = io.BytesIO()
    canvas = Canvas(output, invariant=True)
    for paper in papers:
        for sheet in paper.sheets:
            _start_page(canvas, style, paper)
            _draw_background(canvas, style, paper, sheet)
            texts = list(_typed_lines(paper, sheet.texts)) if paper.typewriter else list(sheet.texts)
            if style.has("drawn_out_of_order"):
                texts.sort(key=lambda text: (text.bold, -text.left))
            for text in texts:
                for shift in (0, 0.3) if text.bold and style.has("fake_bold") else (0,):
                    _draw_text(canvas, style, text, text.left + shift, paper.height - text.baseline)
            canvas.showPage()
    canvas.save()
    return output.getvalue()


def _start_page(canvas, style, paper):
    """A rotated page is drawn turned. Its /Rotate entry may stand it upright again, or may not."""
    width, height = paper.width, paper.height
    turn = style.pick("turn", (90, 90, 270, 180)) if style.has("rotated") else 0
    righted = turn if style.flip("righted") else 0
    # reportlab swaps the sides of a page that has a quarter turn.
    canvas.setPageSize((height, width) if turn % 180 and not righted else (width, height))
    canvas.setPageRotation(righted)
    canvas.translate(*{0: (0, 0), 90: (height, 0), 180: (width, height), 270: (0, width)}[turn])
    canvas.rotate(turn)


def _draw_background(canvas, style, paper, sheet):
    canvas.saveState()
    canvas.setFillGray(0.9)
    canvas.setLineWidth(0.5)
    if style.has("watermark"):
        canvas.saveState()
        canvas.translate(paper.width / 2, paper.height / 2)
        canvas.rotate(40)
        canvas.setFont("Helvetica-Bold", 80)
        canvas.drawCentredString(0, 0, "ORIGINAL")
        canvas.restoreState()
    for shape, left, top, right, bottom in sheet.shapes:
        if shape == "rule":
            canvas.line(left, paper.height - top, right, paper.height - bottom)
        else:
            canvas.rect(left, paper.height - bottom, right - left, bottom - top, shape == "frame", shape == "band")
    if sheet.logo:
        name, left, top = sheet.logo
        logo = Image.new("RGB", (600, 100), "navy")
        ImageDraw.Draw(logo).text((300, 50), name.upper(), "white", ImageFont.load_default(70), "mm")
        canvas.drawImage(ImageReader(logo), left, paper.height - top - 25, 150, 25)
    canvas.restoreState()


def _draw_text(canvas, style, text, x, y):
    canvas.setFont(text.font, text.size)
    if not style.has("drawn_by_letter"):
        canvas.drawString(x, y, text.text)
        return
    for letter in text.text:
        if not letter.isspace():
            canvas.drawString(x, y, letter)
        x += stringWidth(letter, text.font, text.size)


def _typed_lines(paper, texts):
    """A line printer sends each line whole, its columns made of spaces."""
    cell = paper.measure(" ")
    for _, group in groupby(sorted(texts, key=lambda text: (text.baseline, text.left)), lambda text: text.baseline):
        pieces, line = list(group), ""
        for piece in pieces:
            line = line.ljust(round((piece.left - paper.left) / cell + 0.01)) + piece.text
        yield pieces[0]._replace(text=line, left=paper.left, bold=all(piece.bold for piece in pieces))
