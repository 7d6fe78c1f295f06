"""Keeps a used workspace as this version writes it: python -m tests.releases.keep

Run it once for each release whose store has a new format. A kept one is never written again.
"""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from recon.evals import moves, paper
from recon.evals.server import ScriptedServer
from recon.review import accounts
from recon.store import Store
from tests.agent.bench import quickly
from tests.support.commands import recon
from tests.support.shipper import BATCH, Shipper, key

HERE = Path(__file__).parent
PASSWORD = "a long test password"
LATER = "2026-11-03"
AGENTS_KEY = f"{paper.BATCH}:EXHL-7001"
# What scripts read. A later release may add to each, and change nothing.
SHOWN = (
    *(("report", batch, "--format", "json") for batch in (BATCH, LATER, paper.BATCH)),
    ("export", "--number", "1", "--format", "json"),
)


def use(shipper):
    """Two nights, a morning's decisions, a credit, an export, an account, and a layout learned by the agent."""

    def do(*arguments):
        assert recon(shipper, *arguments).exit_code == 0

    paper.fill_workspace([paper.Bill(1, (paper.FREIGHT, paper.WITH_LIFTGATE)), paper.Bill(2)], shipper.root)
    (shipper.data / "deliveries/shipments.csv").rename(shipper.data / "deliveries/haulage.csv")
    with ScriptedServer([moves.submit()]) as model:
        shipper.settings(f'reading.general_reader = false\nagent.enabled = true\nagent.base_url = "{model.url}"')
        shipper.run()
    shipper.settings()
    shipper.delivered(*(f"T{number}" for number in range(1, 8)), accessorials="liftgate")
    for number, amount in enumerate((100, 150, 900, 900, 900), 1):
        shipper.invoice(number, (f"T{number}", amount))
    shipper.invoice("6", ("T6", 100), ("T6", 25, "Hoist"))
    shipper.invoice("7", ("LOST", 100))
    shipper.file("broken.pdf", b"junk")
    shipper.run()
    do("approve", key("3"), "--by", "analyst")
    do("decline", key("4"), "--by", "analyst", "--note", "Agreed by phone")
    do("fix", "charge", key("6"), "Hoist", "liftgate", "--by", "analyst")
    do("export")
    shipper.invoice("8", ("T2", -50), batch=LATER)
    shipper.run()
    with Store.open(shipper.workspace) as store:
        accounts.add(store, "analyst", accounts.Role.APPROVER, PASSWORD)


def main():
    with TemporaryDirectory() as scratch, quickly():
        shipper = Shipper(Path(scratch))
        use(shipper)
        shown = [[command, json.loads(recon(shipper, *command).stdout)] for command in SHOWN]
        (shipper.root / "shown.json").write_text(json.dumps(shown))
        with closing(sqlite3.connect(shipper.root / "checkpoints/recon.sqlite3")) as db:
            [(revision,)] = db.execute("SELECT version_num FROM alembic_version")
        with tarfile.open(HERE / f"store-{revision}.tar.xz", "x:xz") as archive:
            for path in sorted(shipper.root.iterdir()):
                archive.add(path, path.name)


if __name__ == "__main__":
    main()
