import pytest

from tests.stories import ALIKE


@pytest.fixture(autouse=True)
def _quick(quick_site):
    pass


@pytest.fixture
def merged(site):
    """Two records that a night has merged: their ids, and the result's."""
    site.configure(consolidation={"enabled": True})
    sources = [site.add(text, age) for text, age in zip(ALIKE, (2, 1), strict=True)]
    assert site.night().created == 1
    [result] = site.memory.records
    return sources, result
