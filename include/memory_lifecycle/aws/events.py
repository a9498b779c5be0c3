"""A memory's short-term events. They belong to the memory, not to one of its tenants."""

from collections.abc import Iterator
from typing import Any

from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.errors import AwsError
from memory_lifecycle.model.changes import Event
from memory_lifecycle.parallel import in_parallel


def actors_of(memory: Memory) -> Iterator[str]:
    return (actor["actorId"] for actor in _items(memory, "list_actors", "actorSummaries"))


def events_of(memory: Memory, actor: str) -> list[Event]:
    def in_session(session: str) -> list[Event]:
        found = _items(memory, "list_events", "events", actorId=actor, sessionId=session, includePayloads=False)
        return [Event(session, event["eventId"], event["eventTimestamp"]) for event in found]

    sessions = [found["sessionId"] for found in _items(memory, "list_sessions", "sessionSummaries", actorId=actor)]
    return [event for events in in_parallel(in_session, sessions, 8) for event in events]


def _items(memory: Memory, method: str, key: str, **params: Any) -> Iterator[dict[str, Any]]:
    try:
        for page in memory.pages(method, "events", **params) if memory.exists else ():
            yield from page[key]
    except AwsError as error:
        if error.status != 404:  # an actor or a session that never had an event
            raise
