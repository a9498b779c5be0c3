import pytest

from tests.packing.shop import away


@pytest.fixture
def site(site, waiting_moves_the_clock):
    """Packing is on, with no trail, no model and no limit in the way."""
    settings = {"packing": {}, "min_read_score": 0, "scorer": "value", "consolidation": {"enabled": False}}
    site.configure_all(trails=[], defaults=settings | {"limits": {"max_share": 1}})
    return site


@pytest.fixture
def ids(site):
    """Of the twelve facts of ana, who has been away, and whom a night has packed."""
    ids = away(site)
    assert site.night().packed == 12
    return ids
