import pytest

from memory_lifecycle import clock
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.rows import Access
from memory_lifecycle.steps import ingest as step
from memory_lifecycle.usage.coverage import measure
from memory_lifecycle.usage.ledger import Ledger
from tests.site import ago


@pytest.fixture
def ingest(site):
    """One run over the last few delivery days."""

    def ingest(days=3, run=None, **options):
        return step.ingest(
            site.config, run or site.run(), clock.days_between(ago(days).date(), clock.today()), **options
        )

    return ingest


@pytest.fixture
def stored(site):
    def stored():
        table = site.workspace().lake.root / "access"
        return [row for path in table.paths() for row in parquet.load(table, path, Access)]

    return stored


@pytest.fixture
def coverage(site):
    def coverage(window=3):
        return measure(Ledger(site.workspace().lake).days, site.config.trails, site.memory.id, clock.now(), window)

    return coverage
