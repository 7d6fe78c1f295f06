"""The carriers that have contracts, as far as delivery records need to know them."""

from collections.abc import Collection, Mapping
from functools import lru_cache

from recon.text.headers import fold

folded = lru_cache(maxsize=4096)(fold)


class KnownCarriers:
    def __init__(self, names: Mapping[str, Collection[str]], units: Mapping[str, Collection[str]]) -> None:
        self.ids = {folded(name): carrier for carrier in sorted(names) for name in (carrier, *names[carrier])}
        self.units = {carrier: sorted(each) for carrier, each in units.items()}

    @property
    def american(self) -> bool:
        """Whether postcodes are likely to be ZIP codes."""
        return 2 * sum("USD" in each for each in self.units.values()) > len(self.units)

    def spellings(self, names: Collection[str]) -> frozenset[str]:
        """Every name, folded, of the carrier that has these."""
        given = {folded(name) for name in names}
        ids = {self.ids[name] for name in given if name in self.ids}
        return frozenset(given).union(name for name, carrier in self.ids.items() if carrier in ids)

    def units_of(self, spellings: Collection[str]) -> frozenset[str]:
        return frozenset(unit for name in spellings for unit in self.units.get(self.ids.get(name, ""), ()))
