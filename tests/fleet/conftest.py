import pytest

from tests.fleet.shop import Shop


@pytest.fixture
def shop(quick_site):
    return Shop(quick_site)
