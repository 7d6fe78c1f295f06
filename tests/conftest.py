import os
import shutil

import pytest
from hypothesis import settings

from recon.disputes import sender
from recon.store import Store, engine
from tests.support.portal import FakePortal
from tests.support.quick import ReadersInProcess, sharing_compiled_sql
from tests.support.shipper import Shipper

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _nothing_from_the_environment():
    """No test may reach a real model, portal, database or collector."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("ANTHROPIC_", "RECON_", "OTEL_")) and not name.startswith("RECON_TEST_"):
                patch.delenv(name)
        yield


@pytest.fixture(autouse=True, scope="session")
def _compile_sql_once():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(engine, "create_engine", sharing_compiled_sql(engine.create_engine))
        yield


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    """A checkpoints/ folder to copy, since migrating takes longer than most tests."""
    workspace = Shipper(tmp_path_factory.mktemp("empty")).workspace
    with Store.open(workspace):
        return workspace.checkpoints


@pytest.fixture
def new_shipper(tmp_path_factory, empty_store, monkeypatch):
    """Makes workspaces whose runs read in process and wait only briefly. `Shipper.start` runs the real thing."""
    monkeypatch.setattr("recon.run.night.ReaderPool", ReadersInProcess)
    monkeypatch.setattr(sender, "PAUSES", (0, 0, 0))
    monkeypatch.setattr(sender, "SEND_SECONDS", 3)

    def make():
        root = tmp_path_factory.mktemp("shipper")
        shutil.copytree(empty_store, root / "checkpoints")
        return Shipper(root)

    return make


@pytest.fixture
def shipper(new_shipper):
    return new_shipper()


@pytest.fixture
def portal(shipper):
    """The shipper's disputes go to it."""
    fake = FakePortal()
    shipper.settings(f'disputes.portal = "{fake.url}"')
    yield fake
    fake.close()
