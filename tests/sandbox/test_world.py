import gzip
import json
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from memory_lifecycle.sandbox import Sandbox
from memory_lifecycle.sandbox.world import populate
from memory_lifecycle.sandbox.world.businesses import SMALL_TALK

NOW = datetime(2026, 12, 1, 2, tzinfo=UTC)
TTL_DAYS = {"summaries": 60, "episodes": 90, "facts": 365, "preferences": 365}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    root = tmp_path_factory.mktemp("trail")
    with Sandbox() as sandbox:
        world = populate(sandbox, root, tmp_path_factory.mktemp("logs"), NOW)
    files = root.glob("**/CloudTrail/**/*.json.gz")
    events = [event for file in files for event in json.loads(gzip.decompress(file.read_bytes()))["Records"]]
    return sandbox, world, [event for event in events if event["eventSource"].startswith("bedrock-agentcore")]


def is_due(record):
    folder, age = record.namespace.split("/")[1], NOW - record.created
    if folder not in TTL_DAYS or record.record_type == "REFLECTION":
        return False
    return age > timedelta(days=TTL_DAYS[folder]) or record.text in SMALL_TALK


def test_each_tenant_has_work_that_fits_the_default_limit(demo):
    sandbox, world, _ = demo
    assert list(world.tenants) == ["acme", "globex", "initech"]
    for memory_id in world.tenants.values():
        records = sandbox.memories[memory_id].records.values()
        assert 500 <= len(records) <= 800
        assert 0.08 <= sum(map(is_due, records)) / len(records) <= 0.12


def test_every_memory_is_searched_every_day_up_to_now(demo):
    *_, events = demo
    searches = [event for event in events if event["eventName"] == "ListMemoryRecords"]
    assert len({(event["requestParameters"]["memoryId"], event["eventTime"][:10]) for event in searches}) == 300
    assert max(datetime.fromisoformat(event["eventTime"]) for event in events) <= NOW


def test_the_truth_counts_a_repeated_event_once(demo):
    sandbox, world, events = demo
    reads = [event for event in events if event["eventName"] == "GetMemoryRecord"]
    distinct = {event["requestID"]: event["requestParameters"]["memoryRecordId"] for event in reads}
    counts = Counter(distinct.values())
    notes = [
        id_ for memory in sandbox.memories.values() for id_, record in memory.records.items() if not record.strategy_id
    ]
    assert len(reads) > len({event["eventID"] for event in reads}) == len(distinct) + 2
    assert {id_: len(world.accesses[id_]) for id_ in notes} == {id_: counts[id_] for id_ in notes}
