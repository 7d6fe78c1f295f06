import csv
import io
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from itertools import count
from pathlib import Path

import pytest
from openpyxl import load_workbook

from recon.domain.problems import Refused
from recon.store import Session
from tests.support.commands import recon


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def collect(shipper):
    """As an accounts payable program would: it imports each file, and takes it away."""
    found = []
    for path in (shipper.data / "exports").glob("*.csv"):
        found += [Decimal(row["amount"]) for row in rows(path.read_text())]
        path.unlink()
    return found


def test_an_export_prints_again_as_it_was_whatever_has_changed(books, shipper):
    books.bill("1", ("T1", 130))
    preview = recon(shipper, "export", "--dry-run")
    first = recon(shipper, "export", "--by", "analyst")
    assert [(row["export"], row["amount"]) for row in rows(preview.stdout) + rows(first.stdout)] == [
        ("", "130.00"),
        ("1", "130.00"),
    ]
    assert rows(recon(shipper, "export").stdout) == []
    books.terms('vendor = "NEW"')
    books.correct("1a", "1", ("T1", 100))
    assert json.loads(recon(shipper, "export", "--format", "json").stdout)["totals"] == [
        {"currency": "USD", "amount": "-30.00"}
    ]
    again = recon(shipper, "export", "--number", 1)
    assert again.stdout_bytes == first.stdout_bytes == (shipper.data / "exports" / "export-00001.csv").read_bytes()
    assert "analyst  130.00 USD on 1 invoice" in recon(shipper, "export", "--list").stdout
    with pytest.raises(Refused, match="The last is 2"):
        recon(shipper, "export", "--number", 3)


def test_the_records_columns_stay_text_and_never_take_the_place_of_ours(books, shipper, tmp_path):
    (shipper.data / "deliveries" / "z.csv").write_text("tracking,vendor,=cost\nT1,0042,=1+1\n")
    books.bill("1", ("T1", 100))
    [row] = rows(recon(shipper, "export").stdout)
    assert (row["vendor"], row["record_vendor"], row["'=cost"]) == ("", "0042", "'=1+1")
    recon(shipper, "export", "--number", 1, "--output", tmp_path / "pay.xlsx")
    _, cells = load_workbook(tmp_path / "pay.xlsx")["Payments"].rows
    assert {(100, "n"), ("0042", "s"), ("=1+1", "s")} <= {(cell.value, cell.data_type) for cell in cells}


def test_a_mistyped_output_makes_no_export(books, shipper):
    books.bill("1", ("T1", 100))
    with pytest.raises(FileNotFoundError):
        recon(shipper, "export", "--output", shipper.root / "missing" / "pay.csv")
    assert books.export() == {"1": 100}


def test_exports_at_the_same_moment_pay_once(books, shipper):
    books.bill("1", ("T1", 100))
    with ThreadPoolExecutor(4) as pool:
        made = list(pool.map(lambda _: books.export(), range(4)))
    assert [each for each in made if each] == [{"1": 100}]
    assert collect(shipper) == [100]


class Crash(BaseException):
    pass


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_crash_at_any_step_pays_once(books, when):
    """Each commit, sync and rename is a step. Every round has one more invoice to pay."""
    books.shipper.delivered(*(f"S1{step}" for step in range(20)))
    for step in count():
        books.bill(f"1{step}", (f"S1{step}", 100))
        with pytest.MonkeyPatch.context() as patch:
            steps = count()
            for owner, name in ((Session, "commit"), (os, "fsync"), (Path, "replace")):
                patch.setattr(owner, name, crashing(getattr(owner, name), steps, step, when))
            try:
                books.export()
                break
            except Crash:
                pass
        imported = collect(books.shipper)
        books.export()
        assert imported + collect(books.shipper) == [100]
    assert step >= 8


def crashing(real, steps, at, when):
    def call(*arguments):
        is_the_step = next(steps) == at
        if is_the_step and when == "before":
            raise Crash
        try:
            return real(*arguments)
        finally:
            if is_the_step:
                raise Crash

    return call


@pytest.mark.sqlite
def test_a_store_put_back_from_a_backup_does_not_pay_again(books, shipper, tmp_path):
    checkpoints = shipper.workspace.checkpoints
    books.bill("1", ("T1", 100))
    shutil.copytree(checkpoints, tmp_path / "backup")
    books.bill("2", ("T2", 100))
    assert books.export() == {"1": 100, "2": 100}
    shutil.rmtree(checkpoints)
    shutil.copytree(tmp_path / "backup", checkpoints)
    with pytest.raises(Refused, match="Run its batch again"):
        books.export()
    shipper.run()
    books.bill("3", ("T3", 100))
    assert [(each["export"], each["invoice_number"]) for each in books.export_lines()] == [(2, "3")]
