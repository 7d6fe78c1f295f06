"""A whole night through `recon run`, beside other tools that only read its PDFs, and beside the floor.

python -m benchmarks.night [WORKSPACE] [--invoices 5000] [--sample 600]

It works on a copy of the workspace, and leaves out settings that name a server, so that nothing is sent anywhere.
Without a workspace it makes up a night. Each baseline is one process, timed on an even sample of the PDFs, half before
our run and half after it, and scaled to them all.
"""

import argparse
import logging
import shutil
import sqlite3
import time
import tomllib
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import shipper
from benchmarks.measure import machine, recon

Baseline = Callable[[Path], object]

PDFPLUMBER = "pdfplumber, extract_words"


def copy(workspace: Path, root: Path) -> None:
    for folder in ("contracts", "deliveries", "inbox"):
        shutil.copytree(workspace / "data" / folder, root / "data" / folder)
    settings = workspace / "data/recon.toml"
    given = tomllib.loads(settings.read_text("utf-8-sig")) if settings.exists() else {}
    if given.keys() & {"database", "agent", "smtp", "alerts"} or "portal" in given.get("disputes", {}):
        print("Its recon.toml names servers, so the default settings are used.")
    elif given:
        shutil.copy(settings, root / "data")
    for contract in (root / "data/contracts").rglob("*.[tT][oO][mM][lL]"):
        if "portal" in tomllib.loads(contract.read_text("utf-8-sig")).get("disputes", {}):
            raise SystemExit(
                f"{contract.name} names a portal, which would be sent real disputes. Use a copy without it."
            )


def words_only(pdf: Path) -> None:
    import pdfplumber

    with pdfplumber.open(pdf) as document:
        for page in document.pages:
            page.extract_words()
            page.close()


def with_invoice2data() -> Baseline:
    """With the templates that it comes with. Few will fit, so this is its time to read a file and look for one."""
    from invoice2data import extract_data
    from invoice2data.extract.loader import read_templates

    logging.getLogger("invoice2data").setLevel(logging.CRITICAL)
    templates = read_templates()
    return lambda pdf: extract_data(str(pdf), templates)


def floor(database: sqlite3.Connection) -> Baseline:
    """The least that any such job must do: get the text and its boxes, and make one durable commit."""
    import pypdfium2

    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE done (name, boxes)")

    def read(pdf: Path) -> None:
        boxes = []
        with closing(pypdfium2.PdfDocument(pdf.read_bytes())) as document:
            for page in document:
                text = page.get_textpage()
                text.get_text_range()
                boxes += [text.get_rect(place) for place in range(text.count_rects())]
        database.execute("INSERT INTO done VALUES (?, ?)", (pdf.name, len(boxes)))

    return read


def timed(baseline: Baseline, pdfs: Sequence[Path]) -> float:
    start = time.perf_counter()
    for pdf in pdfs:
        with suppress(Exception):  # a night has files that nothing can open
            baseline(pdf)
    return time.perf_counter() - start


def compare(root: Path, sample_size: int, database: sqlite3.Connection) -> None:
    files = sorted(path for path in (root / "data/inbox").rglob("*") if path.is_file())
    pdfs = [path for path in files if path.suffix.lower() == ".pdf"]
    if not pdfs:
        raise SystemExit("The inbox has no PDFs to compare on.")
    sample = pdfs[:: max(len(pdfs) // sample_size, 1)]
    print(f"{len(files):,} files, {len(pdfs):,} of them PDFs; baselines timed on {len(sample):,}; {machine()}")
    baselines = {PDFPLUMBER: words_only, "floor: pypdfium2 and a commit": floor(database)}
    if find_spec("invoice2data"):
        baselines["invoice2data"] = with_invoice2data()
    else:
        print("invoice2data is not installed.")

    seconds = Counter[str]()
    for name, baseline in baselines.items():
        timed(baseline, sample[:1])  # its imports don't count
        seconds[name] += timed(baseline, sample[::2])
    ours = recon("run", "--workspace", root)
    for name, baseline in baselines.items():
        seconds[name] += timed(baseline, sample[1::2])

    print(*(line for line in ours.output.splitlines() if line.startswith("Batch") or "matched," in line), sep="\n")
    whole = {name: taken * len(pdfs) / len(sample) for name, taken in seconds.items()}
    print(f"\n{'':<32}{'seconds':>9}{'times as fast as pdfplumber':>30}")
    for name, taken in ({"recon run, the whole job": ours.seconds} | whole).items():
        print(f"{name:<32}{taken:9.1f}{whole[PDFPLUMBER] / taken:30.1f}")
    deciding, *reading = (f"{peak:.0f} MB" for peak in ours.megabytes)
    print(
        f"\nrecon used {ours.cpu_seconds:.1f} s of CPU. Peak memory: {deciding} deciding; {', '.join(reading)} reading."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspace", nargs="?", type=Path, help="the folder that holds data/")
    parser.add_argument("--invoices", type=int, default=5000, help="in a night that is made up")
    parser.add_argument("--sample", type=int, default=600, help="about how many PDFs the baselines are timed on")
    arguments = parser.parse_args()
    with TemporaryDirectory(prefix="recon-") as scratch:
        root = Path(scratch)
        if arguments.workspace:
            copy(arguments.workspace, root)
        else:
            shipper.night(root, arguments.invoices, pdfs=True)
        with closing(sqlite3.connect(root / "floor.sqlite3", isolation_level=None)) as database:
            compare(root, arguments.sample, database)


if __name__ == "__main__":
    main()
