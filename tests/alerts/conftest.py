import pytest

from tests.support.clock import Clock
from tests.support.webhook import Webhook


@pytest.fixture
def clock(monkeypatch):
    clock = Clock(monkeypatch)
    clock.set("2026-11-02 01:00")
    return clock


@pytest.fixture
def webhook(shipper):
    with Webhook() as hook:
        shipper.settings(f'alerts.webhook = "{hook.url}"')
        yield hook
