import pytest

from tests.support.machines import Machines


@pytest.fixture
def machines(shipper, postgres, tmp_path):
    with Machines(shipper, postgres, tmp_path) as started:
        yield started
