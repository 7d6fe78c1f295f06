"""How `recon run` holds up as each thing grows: invoices, records, rates, one invoice's shipments, and history.

python -m benchmarks.scale [PART ...] [--invoices 1000]
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import records, shipper
from benchmarks.measure import Measured, machine, recon

RECORDS, RATES, SHIPMENTS = 1_000_000, 500_000, 20_000
BATCHES, INVOICES_A_BATCH = 200, 20
SETTLING_SECONDS = 2  # a file written a moment ago is hashed at every opening


def run(label: str, root: Path, expected: str = "") -> Measured:
    measured = recon("run", "--workspace", root)
    assert expected in measured.output, measured.output
    print(f"{label:<44}{measured}", flush=True)
    return measured


def help_text(root: Path, invoices: int) -> None:
    tries = sorted((recon("--help") for _ in range(7)), key=lambda each: each.seconds)
    print(f"{'recon --help, median of 7':<44}{tries[3]}")


def more_invoices(root: Path, invoices: int) -> None:
    few, many = (
        run(f"{count:,} invoices", shipper.night(root / str(count), count), f"{count // 4:,} disputed, 0 escalated")
        for count in (invoices, 10 * invoices)
    )
    memory = max(many.megabytes) / max(few.megabytes)
    print(f"  ten times the invoices: {many.seconds / few.seconds:.1f} times the time, {memory:.2f} times the memory")
    run("  and then a night with nothing new", root / str(10 * invoices), "Nothing")


def more_evidence(root: Path, invoices: int) -> None:
    usual = _two_nights("a few records and rates", shipper.night(root / "usual", 20))

    many_records = shipper.night(root / "records", 20)
    records.write(many_records / "data/deliveries/many.csv", range(RECORDS))
    many_rates = shipper.night(root / "rates", 20)
    with (many_rates / "data/contracts/rates.csv").open("a") as rates:
        lanes = ((700 + row // 5 // 900, 100 + row // 5 % 900, row % 5) for row in range(RATES))
        rates.writelines(f"{start},{end},{step * 500},{20 + end % 70 - step}.50\n" for start, end, step in lanes)

    for label, large in ((f"{RECORDS:,} delivery records", many_records), (f"{RATES:,} rates", many_rates)):
        first, later = (ours - theirs for ours, theirs in zip(_two_nights(label, large), usual, strict=True))
        print(f"  they add {first:.1f} s to the first run, and {later:.2f} s to a later one")


def _two_nights(label: str, root: Path) -> tuple[float, float]:
    (root / "data/inbox/2026-11-03").mkdir()
    time.sleep(SETTLING_SECONDS)
    first = run(f"{label}, first run", root, "5 disputed, 0 escalated")
    shipper.bill(root, "2026-11-03", 20, shipper.shipments_of(1))
    return first.seconds, run(f"{label}, later run", root, "1 disputed").seconds


def more_shipments(root: Path, invoices: int) -> None:
    shipments = shipper.shipments_of(0, SHIPMENTS)
    shipper.record(shipper.set_up(root), shipments)
    shipper.bill(root, "2026-11-02", 0, shipments)
    run(f"one invoice of {SHIPMENTS:,} shipments", root, "1 disputed")


def more_history(root: Path, invoices: int) -> None:
    """Three invoices in four have no delivery record, and stay escalated."""
    count = BATCHES * INVOICES_A_BATCH
    shipper.record(shipper.set_up(root), (each for n in range(1, count, 4) for each in shipper.shipments_of(n)))
    for invoice in range(count):
        shipper.bill(root, f"night-{invoice // INVOICES_A_BATCH:03}", invoice, shipper.shipments_of(invoice))
    run(f"{BATCHES} batches, {count * 3 // 4:,} escalations", root, "15 escalated")
    run("  and then a night with nothing new", root, "Nothing")


PARTS = {
    "help": help_text, "invoices": more_invoices, "evidence": more_evidence, "shipments": more_shipments,
    "history": more_history,
}  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--invoices", type=int, default=1000, help="in the smaller night; a multiple of 4")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"there is no part named {min(unknown)}")
    print(machine())
    for name in arguments.parts or PARTS:
        with TemporaryDirectory(prefix="recon-") as scratch:
            PARTS[name](Path(scratch), arguments.invoices)


if __name__ == "__main__":
    main()
