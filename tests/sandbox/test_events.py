from datetime import UTC, datetime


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
