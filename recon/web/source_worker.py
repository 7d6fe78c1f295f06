"""The process that opens invoice files for the site. It ends when the site closes its input."""

import io
import os
import pickle
import signal
import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice

from PIL.Image import Image

from recon.domain.problems import ReconError
from recon.reading import member_bytes
from recon.reading.ocr.images import frames
from recon.reading.pdf.document import opened
from recon.reading.pdf.render import render_page
from recon.reading.signatures import is_image, is_pdf, unsupported
from recon.text.encodings import decode
from recon.text.tables import read_sheets
from recon.text.x12 import is_x12, transaction_sets
from recon.web.excerpts import Excerpt, Sought, TextRow, of_table, of_text, of_x12

SCALE, LONGEST_SIDE = 2.2, 2000  # pixels a point, and pixels


class OpenFile:
    def __init__(self, content: bytes, member: str | None) -> None:
        self._content = member_bytes(content, member)

    def excerpt(self, number: str | None, sought: Sequence[Sought]) -> Excerpt:
        content = self._content
        if not content.strip():
            raise ReconError("The file is empty.")
        if is_pdf(content) or is_image(content):
            return Excerpt(pages=self._pages)
        if problem := unsupported(content):
            raise ReconError(problem)
        if is_x12(content):
            return of_x12(list(transaction_sets(content)), number, sought)
        if self._table:
            return of_table(self._table, number, sought)
        return of_text(decode(content), number, sought)

    def picture(self, page: int) -> bytes:
        image: Image | None
        if is_pdf(self._content):
            image = render_page(self._content, page, SCALE)
        elif (image := next(islice(frames(self._content), page - 1, None), None)) is None:
            raise ReconError(f"The file has no page {page}.")
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        out = io.BytesIO()
        image.save(out, "PNG", compress_level=1)
        return out.getvalue()

    @cached_property
    def _pages(self) -> int:
        if is_image(self._content):
            return sum(1 for _ in frames(self._content))
        with opened(self._content) as document:
            return len(document)

    @cached_property
    def _table(self) -> list[TextRow]:
        """Empty for text that has no columns."""
        if self._content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            return []
        try:
            rows = [TextRow(row.line, row.cells) for sheet in read_sheets(self._content) for row in sheet.rows]
        except ReconError:
            if self._content.startswith(b"PK"):
                raise
            return []
        return rows if any(len(row.cells) > 1 for row in rows) else []


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the site
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not get among the answers
    while True:
        try:
            new, task, arguments = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        answer, problem = None, None
        try:
            if new:
                file = OpenFile(*new)
            tasks: dict[str, Callable[..., object]] = {"excerpt": file.excerpt, "picture": file.picture}
            answer = tasks[task](*arguments)
        except ReconError as error:
            problem = str(error)
        pickle.dump((answer, problem), answers)
        answers.flush()


if __name__ == "__main__":
    main()
