import gzip
import json
import uuid

import pytest

from memory_lifecycle.sandbox import trail
from tests.site import ago


@pytest.fixture
def site(site):
    """Under `value`, with a week's window and usage logs."""
    settings = {"scorer": "value", "prune_days": 7, "min_idle_days": 3, "consolidation": {"enabled": False}}
    site.configure_all(usage_logs=["logs"], defaults=settings)
    return site


@pytest.fixture
def write_line(site):
    def write_line(age, operation, ids, request_id=None, **more):
        call = {"request_id": request_id or uuid.uuid4().hex, "at": ago(age).isoformat(), "memory_id": site.memory.id}
        file = site.folder / f"logs/{ago(age):%Y/%m/%d}/{uuid.uuid4().hex}.jsonl.gz"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(gzip.compress(json.dumps(call | {"operation": operation, "record_ids": ids} | more).encode()))

    return write_line


@pytest.fixture
def search(site, write_line):
    """On each of these days ago, a search that the trail and a usage log both show."""

    def search(ages, hits=(), scores=None, **scope):
        for age in ages:
            request_id, details = uuid.uuid4().hex, scope or {"namespace": "/facts/ana/"}
            event = trail.event("RetrieveMemoryRecords", site.memory.id, ago(age), request_id=request_id, **details)
            trail.deliver(site.trail, [event])
            write_line(age, "retrieve", list(hits), request_id, scores=scores)

    return search
