"""A memory's short-term events. They belong to the memory, not to one of its tenants."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from memory_lifecycle.aws.clients import Aws, Pace
from memory_lifecycle.aws.memory import SERVICE
from memory_lifecycle.errors import AwsError
from memory_lifecycle.parallel import in_parallel

SESSION_SHARE = 1 / 4  # one session allows 5 deletes a second, of the account's 20


class Event(NamedTuple):
    session: str
    id: str
    at: datetime  # as its writer gave it


@dataclass(frozen=True)
class Events:
    aws: Aws
    memory_id: str

    def actors(self) -> Iterator[str]:
        return (actor["actorId"] for actor in self._items("list_actors", "actorSummaries"))

    def of(self, actor: str) -> list[Event]:
        def in_session(session: str) -> list[Event]:
            found = self._items("list_events", "events", actorId=actor, sessionId=session, includePayloads=False)
            return [Event(session, event["eventId"], event["eventTimestamp"]) for event in found]

        sessions = [found["sessionId"] for found in self._items("list_sessions", "sessionSummaries", actorId=actor)]
        return [event for events in in_parallel(in_session, sessions, 8) for event in events]

    def delete(self, actor: str, events: Sequence[Event]) -> list[AwsError]:
        """Returns the failures; one does not stop the rest."""
        paces = {event.session: Pace(self.aws.rate("events") * SESSION_SHARE) for event in events}

        def delete_one(event: Event) -> AwsError | None:
            paces[event.session].wait()
            names = {"memoryId": self.memory_id, "actorId": actor, "sessionId": event.session, "eventId": event.id}
            try:
                self.aws.call(SERVICE, "delete_event", "events", **names)
            except AwsError as error:
                return None if error.status == 404 else error
            return None

        return [error for error in in_parallel(delete_one, events, 8) if error]

    def _items(self, method: str, key: str, **params: Any) -> Iterator[dict[str, Any]]:
        try:
            for page in self.aws.pages(SERVICE, method, "events", memoryId=self.memory_id, **params):
                yield from page[key]
        except AwsError as error:
            if error.status != 404:  # an actor or a session that never had an event
                raise
