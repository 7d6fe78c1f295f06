"""An export as a table: a line for each invoice and each set of cost columns on it."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import count, groupby
from typing import Any, BinaryIO

from recon.domain.money import from_minor, plain
from recon.reports.sheets import Column, write_sheet
from recon.store import Session, exports
from recon.store.money_tables import ExportRow

COLUMNS = (
    Column("export", 8), Column("line", 6), Column("kind", 12), Column("vendor"), Column("carrier", 10),
    Column("carrier_name", 26), Column("invoice_number", 18), Column("invoice_date"), Column("due_date"),
    Column("currency", 10), Column("amount"), Column("key", 32), Column("note", 60),
)  # fmt: skip
_OURS = [column.name for column in COLUMNS]


def lines_of(payments: Iterable[Mapping[str, Any]], number: int | None) -> Iterator[dict[str, Any]]:
    """`number` is None for what is not exported yet."""
    places = count(1)
    for _, group in groupby(payments, lambda payment: (payment["invoice_pk"], payment["currency"])):
        shipments, sums = list(group), Counter[tuple[tuple[str, str], ...]]()
        for payment in shipments:
            sums[tuple(sorted(payment["costs"].items()))] += payment["amount"]
        for costs, amount in sums.items():
            if amount:
                own = {"export": number, "line": next(places), "amount": from_minor(amount)}
                yield {name: own.get(name, shipments[0].get(name)) for name in _OURS} | {"costs": dict(costs)}


def stored_lines(db: Session, export: ExportRow) -> Iterator[dict[str, Any]]:
    return lines_of((payment._asdict() for payment in exports.payments_in(db, export)), export.number)


def write_export(db: Session, export: ExportRow, format: str, out: BinaryIO) -> None:
    write_lines(stored_lines(db, export), export.number, export.totals, export.cost_columns, format, out)


def write_lines(
    lines: Iterable[dict[str, Any]], number: int | None, totals: Mapping[str, int], cost_columns: Sequence[str],
    format: str, out: BinaryIO,
) -> None:  # fmt: skip
    if format == "json":
        sums = [{"currency": currency, "amount": plain(from_minor(amount))} for currency, amount in totals.items()]
        out.write(json.dumps({"export": number, "totals": sums, "lines": list(lines)}, default=_as_text).encode())
        out.write(b"\n")
        return
    theirs = [Column(f"record_{name}" if name.casefold() in _OURS else name, 18) for name in cost_columns]
    rows = ([*(line[name] for name in _OURS), *map(line["costs"].get, cost_columns)] for line in lines)
    write_sheet("Payments", [*COLUMNS, *theirs], rows, format, out)


def _as_text(value: object) -> str:
    return plain(value) if isinstance(value, Decimal) else str(value)
