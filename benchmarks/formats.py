"""Shows that reading grows linearly with an invoice's shipments, and what the pool costs its caller.

python -m benchmarks.formats
"""

import time
from collections.abc import Callable

from recon.domain.reading import Hints
from recon.reading import read_bytes
from recon.reading.pool import ReaderPool
from tests.reading.samples import interchange, table, transaction, ubl, ubl_line, workbook

SMALL, LARGE, FILES = 2_000, 20_000, 10_000


def x12(count: int) -> bytes:
    lines = (f"LX*{each} N9*CN*P{each} L1*1***1000****400 L1*1***200****FUE" for each in range(1, count + 1))
    return interchange(transaction(" ".join(lines), total=str(count * 1200)))


def rows(count: int) -> list[list[str]]:
    body = (["1", f"{count * 12}.00", f"P{each}", "10.00", "2.00", "12.00"] for each in range(count))
    return [["Invoice", "Invoice Total", "Tracking", "Freight", "Fuel", "Total"], *body]


def csv(count: int) -> bytes:
    return "\n".join(map(",".join, rows(count))).encode()


def xml(count: int) -> bytes:
    lines = (ubl_line("Freight", "12.00", f"<Note>Tracking P{each:06}</Note>") for each in range(count))
    return ubl("".join(lines), total=f"{count * 12 + 19}.00")


def seconds_to_read(content: bytes) -> float:
    started = time.process_time()
    [invoice] = read_bytes(content, "invoice").invoices
    if not invoice.proved:
        raise SystemExit(f"An invoice was not proved: {invoice.doubts}")
    return time.process_time() - started


def main() -> None:
    makers: dict[str, Callable[[int], bytes]] = {
        "X12": x12,
        "CSV": csv,
        "XLSX": lambda n: workbook(rows(n)),
        "UBL": xml,
    }
    for name, make in makers.items():
        seconds_to_read(make(2))  # imports
        small, large = seconds_to_read(make(SMALL)), seconds_to_read(make(LARGE))
        print(f"{name}: {LARGE:,} shipments in {large:.2f} s of CPU, {large / small:.1f} times that of {SMALL:,}")
    started = time.process_time()
    with ReaderPool(Hints(), 2, 60) as pool:
        proved = sum(each.invoices[0].proved for _, each in pool.read((n, "a", table(str(n))) for n in range(FILES)))
    each_file = (time.process_time() - started) / FILES
    print(f"Pool: {proved:,} of {FILES:,} small files proved, at {each_file * 1000:.2f} ms of the caller's CPU each")


if __name__ == "__main__":
    main()
