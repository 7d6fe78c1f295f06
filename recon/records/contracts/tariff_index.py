"""Rate tables and zone charts, kept as they were read until their files change.

An entry is JSON, with the rows for each origin and destination in a text of their own that is unpacked only when a
shipment goes that way. Its first line is a digest of the table's file, of this code and of the rest of the entry, so
one that is stale or damaged is never used.
"""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import astuple
from decimal import Decimal
from functools import cache, lru_cache
from pathlib import Path
from typing import Generic

from recon.domain.problems import Problem
from recon.domain.tariff import LaneTable, Route, Rows, Value
from recon.records.contracts.cells import MAX_BYTES, Source
from recon.text.files import replacing

Tariff = tuple[LaneTable[Value], list[Problem]]  # with the warnings about it

WORTH_KEEPING = 4000  # bytes of a table's file
_to_json = json.JSONEncoder(separators=(",", ":")).encode


class TariffIndex:
    """Without `keep`, the folder is only read. One that can't be written costs only time."""

    def __init__(self, folder: Path, *, keep: bool) -> None:
        self._folder, self._keep = folder, keep
        self._in_use: set[Path] = set()

    def table(
        self, source: Source, read_as: object, value: Callable[[str], Value], read: Callable[[], Tariff[Value]]
    ) -> Tariff[Value]:
        """`read_as` is all else that decides what `read` gives, and `value` makes a rate or a zone of its text."""
        recipe = _recipe(source, read_as)
        if recipe is None:
            return read()
        path = self._folder / f"{hashlib.sha256(repr((source, read_as)).encode()).hexdigest()[:32]}.tariff"
        self._in_use.add(path)
        with suppress(OSError):
            seal, _, entry = path.read_bytes().partition(b"\n")
            if seal == _seal(recipe, entry):
                return _unpacked(source, entry, value)
        entry = _packed(*read())
        if self._keep and _recipe(source, read_as) == recipe:  # or else it was saved again while we read it
            with suppress(OSError):
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                with replacing(path, private=True) as file:
                    file.writelines((_seal(recipe, entry), b"\n", entry))
        return _unpacked(source, entry, value)  # far smaller than what was read, and each worker gets a copy

    def forget_the_rest(self) -> None:
        """The entries of tables that no contract has asked for."""
        with suppress(OSError):
            for path in set(self._folder.glob("*.tariff")) - self._in_use if self._keep else ():
                path.unlink()


class _PackedRows(Mapping[Route, Rows[Value]], Generic[Value]):
    def __init__(self, texts: dict[str, str], value: Callable[[str], Value]) -> None:
        self._texts, self._value = texts, value
        self._unpack = lru_cache(maxsize=4096)(self._rows_in)

    def __reduce__(self) -> tuple[object, ...]:
        return _PackedRows, (self._texts, self._value)  # a cache can't be pickled

    def __getitem__(self, route: Route) -> Rows[Value]:
        return self._unpack(self._texts[" ".join(route)])  # no postcode is kept with a space in it

    def __iter__(self) -> Iterator[Route]:
        return ((origin, destination) for origin, destination in (each.split(" ") for each in self._texts))

    def __len__(self) -> int:
        return len(self._texts)

    def _rows_in(self, text: str) -> Rows[Value]:
        return {
            tuple(rest): {Decimal(weight): self._value(value) for weight, value in breaks.items()}
            for *rest, breaks in json.loads(text)
        }


def _packed(table: LaneTable[Value], warnings: list[Problem]) -> bytes:
    texts = {
        " ".join(route): _to_json(
            [[*rest, {str(weight): str(value) for weight, value in breaks.items()}] for rest, breaks in rows.items()]
        )
        for route, rows in table.routes.items()
    }
    return _to_json([texts, table.lengths, sorted(table.uses), table.has_zeros, list(map(astuple, warnings))]).encode()


def _unpacked(source: Source, entry: bytes, value: Callable[[str], Value]) -> Tariff[Value]:
    texts, lengths, uses, has_zeros, warnings = json.loads(entry)
    table = LaneTable(source.shown_as, _PackedRows(texts, value), lengths, frozenset(uses), has_zeros)
    return table, [Problem(*fields) for fields in warnings]


def _recipe(source: Source, read_as: object) -> bytes | None:
    """None for a file that is not worth keeping, or whose reader has something to say about it."""
    with suppress(OSError):
        if WORTH_KEEPING <= source.path.stat().st_size <= MAX_BYTES:
            with source.path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest() + _code_version() + repr((source, read_as)).encode()
    return None


def _seal(recipe: bytes, entry: bytes) -> bytes:
    return hashlib.sha256(recipe + hashlib.sha256(entry).digest()).hexdigest().encode()


@cache
def _code_version() -> bytes:
    """Changes with any release that might read a table differently."""
    package = Path(__file__).parents[2]
    sources = (path for folder in ("records/contracts", "text", "domain") for path in (package / folder).glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources))).digest()
