import pytest

from memory_lifecycle import clock
from memory_lifecycle.lake.table import Table
from memory_lifecycle.model.rows import Access
from memory_lifecycle.usage import ingest as step
from memory_lifecycle.usage.coverage import TrailView, measure
from memory_lifecycle.usage.ledger import Ledger
from tests.site import OnS3, ago


@pytest.fixture
def ingest(site):
    """One run over the last few delivery days."""

    def ingest(days=3, run=None, s3=None, **options):
        deployment = OnS3(site.config, client=s3) if s3 else site.deployment
        return step.ingest(
            deployment, run or site.run(), clock.days_between(ago(days).date(), clock.today()), **options
        )

    return ingest


@pytest.fixture
def stored(site):
    def stored():
        table = Table(Access, site.lake / "access")
        return [row for path in table.paths() for row in table.rows(path)]

    return stored


@pytest.fixture
def coverage(site):
    def coverage(window=3):
        return measure(
            TrailView(
                Ledger(site.tables().lake).days, site.config.trails_of(site.config.tenant("acme")), site.memory.id
            ),
            clock.now(),
            window,
        )

    return coverage
