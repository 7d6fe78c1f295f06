"""What the log and the traces cost for each invoice, beside what settling it costs.

    python -m benchmarks.telemetry [--invoices 2000]

The same night is run in turn with and without them. The time is the deciding process's CPU.
"""

import argparse
import shutil
import time
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from recon.telemetry import start_telemetry
from tests.support.shipper import Shipper


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--invoices", type=int, default=2000)
    count = parser.parse_args().invoices
    with TemporaryDirectory() as folder:
        shipper, best = Shipper(Path(folder)), {}
        kept = shipper.workspace.checkpoints
        shipper.delivered(*(f"T{number}" for number in range(1, count + 1)))
        for number in range(1, count + 1):
            shipper.invoice(number, (f"T{number}", 100))
        for traced in (False, True) * 3:
            shutil.rmtree(kept, ignore_errors=True)
            start = time.process_time()
            with start_telemetry(kept) if traced else nullcontext():
                shipper.run(workers=1)
            best[traced] = min(best.get(traced, float("inf")), (time.process_time() - start) * 1000 / count)
        size = sum(path.stat().st_size for path in kept.glob("*/*.jsonl"))
    print(f"without: {best[False]:.2f} ms an invoice; with: {best[True]:.2f} ms, {best[True] / best[False]:.2f} x")
    print(f"written: {size / count:.0f} bytes an invoice")


if __name__ == "__main__":
    main()
