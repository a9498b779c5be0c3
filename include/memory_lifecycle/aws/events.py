"""A memory's actors, sessions and short-term events. They belong to the memory, not to one of its tenants."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache
from typing import Any

from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.errors import AwsError
from memory_lifecycle.model.namespaces import ACTOR_ID
from memory_lifecycle.model.run import Event
from memory_lifecycle.parallel import in_parallel

# Older Strands session managers kept a session's state as events of the actors `session_ID` and `agent_NAME`.
SESSION_STATE, AGENT_STATE = "session_", "agent_"


def actors_of(memory: Memory) -> Iterator[str]:
    return (actor["actorId"] for actor in _items(memory, "list_actors", "actorSummaries"))


def sessions_of(memory: Memory, actor: str) -> Iterator[str]:
    return (session["sessionId"] for session in _sessions(memory, actor))


def has_session_since(memory: Memory, actor: str, moment: datetime) -> bool:
    return any(session["createdAt"] > moment for session in _sessions(memory, actor))


def _sessions(memory: Memory, actor: str) -> Iterable[dict[str, Any]]:
    """A record's owner can have an id that no event can."""
    return _items(memory, "list_sessions", "sessionSummaries", actorId=actor) if ACTOR_ID.fullmatch(actor) else ()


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


class Directory:
    """The actors and sessions that the service lists. It keeps their names after their events have gone.

    Each list is fetched when it is first needed, and once.
    """

    def __init__(self, memory: Memory) -> None:
        self.denial = ""
        self.sessions_of = cache(lambda actor: frozenset(sessions_of(memory, actor)))
        self._actors = cache(lambda: frozenset(actors_of(memory)))
        self._by_session = cache(self._index_sessions)

    @property
    def actors(self) -> frozenset[str]:
        """Empty for a role that may not list them. Less is then proved, and holds cover more."""
        try:
            return frozenset() if self.denial else self._actors()
        except AwsError as error:
            if error.status != 403:
                raise
            self.denial = str(error)
            return frozenset()

    def users_in(self, session: str) -> list[str]:
        """Session ids are unique only within an actor, and no call goes from one to the other, so this asks of all."""
        actors = self._by_session().get(session, [])
        return [actor for actor in actors if not keeps_state(actor, session)] or actors

    def state_keepers(self, actor: str) -> list[tuple[str, str]]:
        """The made-up actors in a user's sessions, each with the session."""
        sessions = self.sessions_of(actor)
        agents = [name for name in self._actors() if name.startswith(AGENT_STATE)] if sessions else []
        found = {(agent, session) for agent in agents for session in self.sessions_of(agent) & sessions}
        found |= {(name, session) for session in sessions if (name := SESSION_STATE + session) in self._actors()}
        return sorted(pair for pair in found if pair[0] != actor)

    def _index_sessions(self) -> dict[str, list[str]]:
        found, actors = defaultdict(list), sorted(self._actors())
        for actor, sessions in zip(actors, in_parallel(self.sessions_of, actors, 8), strict=True):
            for session in sessions:
                found[session].append(actor)
        return found


def keeps_state(actor: str, session: str) -> bool:
    return actor == SESSION_STATE + session or actor.startswith(AGENT_STATE)
