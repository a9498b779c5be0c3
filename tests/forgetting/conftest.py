import pytest


@pytest.fixture
def site(site):
    """Under `value`, with a week's window and usage logs."""
    settings = {"scorer": "value", "prune_days": 7, "min_idle_days": 3, "consolidation": {"enabled": False}}
    site.configure_all(usage_logs=["logs"], defaults=settings)
    return site
