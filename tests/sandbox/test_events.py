from datetime import UTC, datetime

import pytest
from botocore.exceptions import ClientError


def test_messages_and_events_are_measured_in_bytes(agent, memory):
    def create(*texts):
        payload = [{"conversational": {"role": "USER", "content": {"text": text}}} for text in texts]
        agent.create_event(memoryId=memory.id, actorId="ana", eventTimestamp=datetime.now(UTC), payload=payload)

    create("é" * 50_000)
    with pytest.raises(ClientError, match=r"ValidationException.*A message exceeds"):
        create("é" * 50_000 + ".")
    with pytest.raises(ClientError, match=r"ValidationException.*The event exceeds"):
        create(*["x" * 100_000] * 100)
    assert len(memory.events) == 1


def test_names_stay_listed_after_their_events_are_deleted(agent, memory):
    session = {"memoryId": memory.id, "actorId": "team/ana:1", "sessionId": "s1"}
    agent.create_event(**session, eventTimestamp=datetime.now(UTC), payload=[{"blob": "hello"}])
    for turn in range(30):
        memory.add_event("team/ana:1", "s1", f"Turn {turn}")

    for event in agent.get_paginator("list_events").paginate(**session).search("events"):
        agent.delete_event(**session, eventId=event["eventId"])

    assert memory.events == []
    assert agent.list_actors(memoryId=memory.id)["actorSummaries"] == [{"actorId": "team/ana:1"}]
    assert len(agent.list_sessions(memoryId=memory.id, actorId="team/ana:1")["sessionSummaries"]) == 1
