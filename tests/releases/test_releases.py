"""What each release stored must open whole, and its nights must go on."""

import json
import sqlite3
import tarfile
from contextlib import closing

import pytest

from recon.evals import paper
from recon.review import accounts
from recon.store import Store
from tests.agent.bench import quickly
from tests.releases.keep import AGENTS_KEY, HERE, PASSWORD
from tests.support.commands import recon
from tests.support.shipper import Shipper, key


@pytest.fixture(params=sorted(HERE.glob("store-*.tar.xz")), ids=lambda path: path.name)
def kept(request, tmp_path):
    shipper = Shipper(tmp_path)
    with tarfile.open(request.param) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    with quickly():
        yield shipper


def tables(checkpoints):
    with closing(sqlite3.connect(checkpoints / "recon.sqlite3")) as db:
        db.row_factory = sqlite3.Row
        names = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: [dict(row) for row in db.execute(f'SELECT * FROM "{name}"')] for name in names}


def cut_to(now, then):
    """Without the keys that were added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: cut_to(value, then[name]) for name, value in now.items() if name in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(cut_to, now, then))
    return now


def test_a_store_of_todays_format_is_kept(empty_store):
    [version] = tables(empty_store)["alembic_version"]
    assert (HERE / f"store-{version['version_num']}.tar.xz").exists(), "Run python -m tests.releases.keep"


def test_no_row_is_lost_or_changed(kept):
    before = tables(kept.root / "checkpoints")
    del before["alembic_version"]
    with Store.open(kept.workspace):
        assert cut_to(tables(kept.root / "checkpoints"), before) == before


def test_its_reports_and_export_read_as_they_did(kept):
    for command, then in json.loads((kept.root / "shown.json").read_text()):
        assert cut_to(json.loads(recon(kept, *command).stdout), then) == then


def test_its_conversation_and_its_account_open(kept):
    assert "submit_reading" in recon(kept, "trace", AGENTS_KEY).stdout
    with Store.open(kept.workspace) as store:
        assert accounts.sign_in(store, "analyst", PASSWORD)


def test_the_next_night_remembers_invoices_shipments_names_layouts_and_payments(kept):
    mails = kept.mails()
    kept.settings("reading.general_reader = false\ndisputes.approval_above = 0")
    kept.invoice("2", ("T2", 150), batch="next")
    kept.invoice("9", ("T1", 100), batch="next")
    kept.invoice("10", ("T7", 100), ("T7", 25, "Hoist"), batch="next")
    kept.file("3.pdf", paper.pdf_of(list(paper.Bill(3).lines())), batch="next")
    assert (kept.run().stop_reason, kept.rerun().changes, kept.mails()) == ("verified", [], mails)
    assert [kept.outcome(number, "next") for number in ("2", "9", "10")] == [
        "escalated duplicate_invoice",
        "disputed 100.00 awaiting_approval",
        "matched",
    ]
    assert kept.line("7003", "next", "EXHL")["read_by"] == "layout"
    assert key("1") not in recon(kept, "export").stdout

    assert recon(kept, "approve", key("5"), "--by", "analyst").exit_code == 0
    assert len(kept.mails()) == len(mails) + 1
