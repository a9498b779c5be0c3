from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from botocore.exceptions import ClientError

from memory_lifecycle.sandbox import Strategy

NOW = datetime(2026, 12, 1, tzinfo=UTC)


def listed(agent, memory, **scope):
    pages = agent.get_paginator("list_memory_records").paginate(memoryId=memory.id, **scope or {"namespacePath": "/"})
    return list(pages.search("memoryRecordSummaries[].memoryRecordId"))


def create(agent, memory, token="token", **fields):
    record = {"requestIdentifier": "a", "namespaces": ["/facts/ana/"], "content": {"text": "Tea."}, "timestamp": NOW}
    return agent.batch_create_memory_records(memoryId=memory.id, records=[record | fields], clientToken=token)


def delete(agent, memory, *ids):
    return agent.batch_delete_memory_records(memoryId=memory.id, records=[{"memoryRecordId": id_} for id_ in ids])


def test_a_namespace_is_exact_and_a_path_is_a_raw_prefix(agent, memory):
    an, ana = memory.add("One.", actor="an"), memory.add("Two.", actor="ana")
    assert listed(agent, memory, namespace="/facts/") == []
    assert listed(agent, memory, namespace="/facts/an/") == [an]
    assert listed(agent, memory, namespacePath="/facts/an/") == [an]
    assert listed(agent, memory, namespacePath="/facts/an") == [an, ana]


def test_deleting_while_paging_skips_nothing(agent, memory):
    ids, seen = [memory.add(f"Fact {n}.") for n in range(50)], []
    for page in agent.get_paginator("list_memory_records").paginate(memoryId=memory.id, namespacePath="/"):
        found = [record["memoryRecordId"] for record in page["memoryRecordSummaries"]]
        delete(agent, memory, *found)
        seen.append(found)
    assert seen == [ids[:20], ids[20:40], ids[40:]]


def test_a_filter_finds_what_changed(agent, memory):
    _, edited = (memory.add(text, created=NOW - timedelta(days=9)) for text in ("One.", "Two."))
    with time_machine.travel(NOW + timedelta(hours=1)):
        memory.edit(edited, text="Three.")
    since = {
        "left": {"metadataKey": "x-amz-agentcore-memory-updatedAt"},
        "operator": "AFTER",
        "right": {"metadataValue": {"dateTimeValue": NOW}},
    }
    assert listed(agent, memory, namespacePath="/", metadataFilters=[since]) == [edited]
    with pytest.raises(ClientError, match="not indexed"):
        listed(agent, memory, namespacePath="/", metadataFilters=[since | {"left": {"metadataKey": "topic"}}])


def test_a_record_comes_back_with_system_metadata(agent, memory):
    record_id = memory.add("{}", kind="reflection", created=NOW, metadata={"confidence": 0.5})
    record = agent.get_memory_record(memoryId=memory.id, memoryRecordId=record_id)["memoryRecord"]
    assert record["namespaces"] == ["/episodes/ana/"]
    assert record["metadata"] == {
        "confidence": {"numberValue": 0.5},
        "x-amz-agentcore-memory-createdAt": {"dateTimeValue": NOW},
        "x-amz-agentcore-memory-updatedAt": {"dateTimeValue": NOW},
        "x-amz-agentcore-memory-recordType": {"stringValue": "REFLECTION"},
    }


def test_retrieval_ranks_by_shared_words(agent, memory):
    memory.add("The user rides a bike.")
    tea = memory.add("The user drinks green tea.")
    found = agent.retrieve_memory_records(
        memoryId=memory.id, namespacePath="/", searchCriteria={"searchQuery": "tea", "topK": 1}
    )
    assert [record["memoryRecordId"] for record in found["memoryRecordSummaries"]] == [tea]


def test_a_create_drops_unknown_metadata_and_refuses_system_keys(agent, memory):
    value = {"stringValue": "x"}
    create(agent, memory, memoryStrategyId=memory.strategies["fact"].id, metadata={"topic": value, "marker": value})
    refused = create(agent, memory, token="other", metadata={"x-amz-agentcore-memory-recordType": value})
    assert [record.metadata for record in memory.records.values()] == [{"topic": value}]
    assert refused["failedRecords"][0]["errorCode"] == 400


@pytest.mark.parametrize("fields", [{"content": {"text": "x" * 16_001}}, {"metadata": {"a": {"stringValue": "a,b"}}}])
def test_limits_that_botocore_leaves_to_the_service_hold(agent, memory, fields):
    with pytest.raises(ClientError, match="ValidationException"):
        create(agent, memory, **fields)


def test_a_token_prevents_a_second_record_until_it_is_forgotten(sandbox, agent, memory):
    assert create(agent, memory)["successfulRecords"] == create(agent, memory)["successfulRecords"]
    sandbox.token_seconds = 0
    create(agent, memory)
    assert len(memory.records) == 2


def test_listings_trail_creates_and_deletes(sandbox, agent, memory):
    sandbox.lag_seconds = 120
    with time_machine.travel(NOW) as clock:
        old = memory.add("Old.")
        new = create(agent, memory)["successfulRecords"][0]["memoryRecordId"]
        [failed] = delete(agent, memory, old, new)["failedRecords"]
        assert (failed["memoryRecordId"], failed["errorCode"]) == (new, 404)
        assert listed(agent, memory) == [old]
        clock.shift(121)
        assert listed(agent, memory) == [new]


def test_a_fault_strikes_when_and_as_often_as_ordered(sandbox, agent, memory):
    sandbox.fail("ListMemoryRecords", "ThrottledException", after=1, times=1)
    listed(agent, memory)
    with pytest.raises(agent.exceptions.ThrottledException, match="/facts/ana/") as raised:
        listed(agent, memory, namespace="/facts/ana/")
    listed(agent, memory)
    assert raised.value.response["ResponseMetadata"]["HTTPStatusCode"] == 429
    assert sandbox.count("ListMemoryRecords") == 3


def test_a_call_can_take_effect_and_still_fail(sandbox, agent, memory):
    sandbox.fail("BatchCreateMemoryRecords", applied=True)
    with pytest.raises(agent.exceptions.ServiceException):
        create(agent, memory)
    assert len(memory.records) == len(sandbox.changing_calls()) == 1


def test_one_item_fails_alone_until_healed(sandbox, agent, memory):
    stuck, other = memory.add("One."), memory.add("Two.")
    sandbox.fail_item(stuck)
    delete(agent, memory, stuck, other)
    assert list(memory.records) == [stuck]
    sandbox.heal()
    delete(agent, memory, stuck)
    assert not memory.records


def test_a_test_can_race_a_call(sandbox, agent, memory):
    old = memory.add("One.")
    sandbox.before = lambda call: memory.reissue(old)
    assert listed(agent, memory) == list(memory.records) != [old]


def test_a_memory_describes_its_strategies(sandbox):
    custom = Strategy(
        "own-0123456789", "CUSTOM", "/own/{actorId}/", strict_keys=("team",), override="SEMANTIC_OVERRIDE"
    )
    memory = sandbox.add_memory("sales", strategies={"fact": custom})
    [strategy] = sandbox.client("bedrock-agentcore-control").get_memory(memoryId=memory.id)["memory"]["strategies"]
    assert strategy["configuration"] == {"type": "SEMANTIC_OVERRIDE"}
    assert {"key": "team", "extractionType": "STRICTLY_CONSISTENT"} in strategy["memoryRecordSchema"]["metadataSchema"]
