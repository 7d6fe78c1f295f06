import pytest

from recon.domain.problems import ReconError
from tests.support.commands import recon
from tests.support.shipper import key


@pytest.mark.sqlite
def test_a_moved_store_goes_on_in_postgresql_and_only_there(shipper, postgres, monkeypatch):
    shipper.delivered("T1", "T2")
    shipper.invoice("1", ("T1", 130))
    shipper.invoice("2", ("T2", 900))
    shipper.run()
    before = shipper.report()
    monkeypatch.setenv("RECON_DATABASE", postgres.new_database())
    with pytest.raises(ReconError, match="recon move-store"):
        recon(shipper, "run")

    assert "Moved 2 invoices and 2 disputes" in recon(shipper, "move-store").stdout

    assert shipper.report() == before
    recon(shipper, "approve", key("2"), "--by", "analyst")
    shipper.invoice("1", ("T1", 130), batch="later")
    shipper.run()
    assert shipper.line("1", "later")["reason"] == "duplicate_invoice"
    assert len(list((shipper.data / "outbox").glob("*.eml"))) == 2
    with pytest.raises(ReconError, match="moved already"):
        recon(shipper, "move-store")
    monkeypatch.delenv("RECON_DATABASE")
    with pytest.raises(ReconError, match="keeps its store in PostgreSQL"):
        recon(shipper, "run")
