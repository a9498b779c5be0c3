"""A memory's short-term events. They belong to the memory, not to one of its tenants."""

from collections.abc import Iterable, Iterator
from typing import Any

from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.errors import AwsError
from memory_lifecycle.model.changes import Event
from memory_lifecycle.model.namespaces import ACTOR_ID
from memory_lifecycle.parallel import in_parallel


def actors_of(memory: Memory) -> Iterator[str]:
    return (actor["actorId"] for actor in _items(memory, "list_actors", "actorSummaries"))


def sessions_of(memory: Memory, actor: str) -> Iterator[str]:
    """A record's owner can have an id that no event can."""
    found = _items(memory, "list_sessions", "sessionSummaries", actorId=actor) if ACTOR_ID.fullmatch(actor) else ()
    return (session["sessionId"] for session in found)


def failed_extractions(memory: Memory) -> Iterator[tuple[str, str]]:
    """Each job's id and actor. Anyone can start one again, at any later time."""
    jobs = _items(memory, "list_memory_extraction_jobs", "jobs", maxResults=50)
    return ((job["jobID"], job.get("actorId", "")) for job in jobs)


def events_in(memory: Memory, sessions: Iterable[tuple[str, str]], payloads: bool = False) -> list[Event]:
    """`sessions` are pairs of an actor and a session."""

    def in_session(pair: tuple[str, str]) -> list[Event]:
        found = _items(memory, "list_events", "events", actorId=pair[0], sessionId=pair[1], includePayloads=payloads)
        return [Event(*pair, e["eventId"], e["eventTimestamp"], _content(e) if payloads else None) for e in found]

    return [event for events in in_parallel(in_session, sessions, 8) for event in events]


def _content(event: dict[str, Any]) -> dict[str, Any]:
    return {key: event[key] for key in ("payload", "branch", "metadata") if event.get(key)}


def _items(memory: Memory, method: str, key: str, **params: Any) -> Iterator[dict[str, Any]]:
    if not memory.exists:
        return
    try:
        for page in memory.pages(method, "events", **params):
            yield from page[key]
    except AwsError as error:
        if error.status != 404:  # an actor or a session that never had an event
            raise
