import pytest
from argon2 import PasswordHasher

from recon.domain.roles import Role
from recon.review import accounts
from recon.store import Store
from tests.support.site import PASSWORD, Visitor, open_site


@pytest.fixture
def app(shipper):
    with open_site(shipper) as opened:
        yield opened


@pytest.fixture
def analyst(app):
    """Where there are no accounts: someone who has given their name."""
    visitor = Visitor(app)
    visitor.post("/sign-in", by="analyst")
    return visitor


@pytest.fixture
def night(shipper, portal):
    """1 and 2 await approval of 900.00 and 600.00, 3 and 4 have an unknown charge, 5 a slip in its tracking number."""
    shipper.delivered(*(f"TRACK00{n}{n}" for n in range(1, 7)), accessorials="liftgate")
    shipper.invoice("1", ("TRACK0011", "800.00"), ("TRACK0011", "225.00", "Liftgate"))
    shipper.invoice("2", ("TRACK0022", "700.00"))
    shipper.invoice("3", ("TRACK0033", "100.00"), ("TRACK0033", "25.00", "Dock hoist"))
    shipper.invoice("4", ("TRACK0044", "100.00"), ("TRACK0044", "24.00", "Dock hoist"))
    shipper.invoice("5", ("TRACK0505", "100.00"))
    shipper.invoice("6", ("TRACK0066", "100.00"))
    shipper.run()
    return shipper


@pytest.fixture
def staff(shipper, monkeypatch):
    """An account for each role, named after it, with hashes that are quick to check."""
    monkeypatch.setattr(accounts, "HASHER", PasswordHasher(time_cost=1, memory_cost=8, parallelism=1))
    monkeypatch.setattr(accounts, "_decoy", accounts._decoy.__wrapped__)
    with Store.open(shipper.workspace) as store:
        for role in Role:
            accounts.add(store, role, role, PASSWORD)
