import os
from decimal import Decimal

import pytest

from recon.domain.tariff import Lane
from recon.records.contracts import load_contracts, shelf

CONTRACT = """\
carrier = "ACME"
name = "Acme Freight"
currency = "USD"
[linehaul]
method = "{method}"
rates = "rates.csv"
zones = "zones.csv"
"""
LANE = Lane("60632", "30301", "ground", zone="3")


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "contracts"
    folder.mkdir()
    (folder / "acme.toml").write_text(CONTRACT.format(method="per_package"))
    rates = (f"{zone},Ground,{weight},{zone}{weight}.50,x\n" for zone in range(1, 9) for weight in [*range(1, 60), ""])
    (folder / "rates.csv").write_text("zone,service,weight,rate,colour\n" + "".join(rates))
    (folder / "zones.csv").write_text("destination,zone\n" + "".join(f"{n:03},{n // 100}\n" for n in range(900)))
    return tmp_path


@pytest.fixture
def readings(monkeypatch):
    """The files that were read as tables."""
    names = []

    def noting(read):
        return lambda source, *rest: names.append(source.path.name) or read(source, *rest)

    for name in ("read_rates", "read_zones"):
        monkeypatch.setattr(shelf, name, noting(getattr(shelf, name)))
    return names


def load(root, keep=True):
    carriers, problems = load_contracts(root / "contracts", root, root / "index", keep)
    return carriers.get("ACME").latest.terms.linehaul, problems


def test_a_table_is_read_once_and_gives_the_same_rates_and_warnings_ever_after(root, readings):
    (first, warnings), (later, warnings_again) = load(root), load(root)

    assert readings == ["rates.csv", "zones.csv"]
    assert later.rates.fitting(LANE)[Decimal(10)] == Decimal("310.50")
    assert later.rates.fitting(LANE)[Decimal("Infinity")] == Decimal("3.50")
    assert list(later.zones.fitting(LANE).values()) == ["3"]
    for ours, theirs in ((later.rates, first.rates), (later.zones, first.zones)):
        assert (dict(ours.routes), ours.uses, ours.has_zeros) == (theirs.routes, theirs.uses, theirs.has_zeros)
    assert warnings_again == warnings
    assert "'colour' is not used" in warnings[0].cause


def test_a_changed_rate_counts_though_the_file_keeps_its_size_and_time(root, readings):
    load(root)
    path = root / "contracts/rates.csv"
    before = path.stat()
    path.write_text(path.read_text().replace("310.50", "999.50"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    assert load(root)[0].rates.fitting(LANE)[Decimal(10)] == Decimal("999.50")
    assert readings[2:] == ["rates.csv"]


def test_a_table_is_read_again_for_another_method_and_its_old_entry_goes(root):
    load(root)
    (root / "contracts/acme.toml").write_text(CONTRACT.format(method="per_hundredweight"))

    assert load(root)[0].rates.fitting(LANE)[Decimal(0)] == Decimal("3.50")
    assert len(list((root / "index").iterdir())) == 2


def test_a_damaged_entry_prices_nothing(root):
    load(root)
    for entry in (root / "index").iterdir():
        entry.write_bytes(entry.read_bytes().replace(b"310.50", b"999.50"))

    assert load(root)[0].rates.fitting(LANE)[Decimal(10)] == Decimal("310.50")


def test_a_dry_run_keeps_nothing(root):
    load(root, keep=False)

    assert not (root / "index").exists()


def test_an_index_that_cannot_be_written_does_not_stop_a_run(root):
    (root / "index").write_text("a file is in its way")

    assert load(root)[0].rates.fitting(LANE)[Decimal(10)] == Decimal("310.50")
