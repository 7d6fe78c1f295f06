import pytest

from tests.support.site import Visitor, open_site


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
