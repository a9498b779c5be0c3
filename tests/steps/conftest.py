from datetime import timedelta

import pytest

from memory_lifecycle import clock


@pytest.fixture
def quick_site(site, monkeypatch):
    """A week of history is enough, no model is asked, and waiting out the store's lag moves the clock."""
    site.configure_all(defaults={"prune_days": 7, "min_idle_days": 3, "consolidation": {"enabled": False}})
    site.watch(8)
    monkeypatch.setattr(clock, "sleep_until", lambda moment: site.clock.shift(max(moment - clock.now(), timedelta(0))))
    return site
