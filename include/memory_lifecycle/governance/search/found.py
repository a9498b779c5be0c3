"""Whom a search is for, and what it has found of each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from memory_lifecycle.aws.memory import Memory, Stored
from memory_lifecycle.catalog.ownership import Owner, Ownership
from memory_lifecycle.lake.erasures import Leftover
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import normal
from memory_lifecycle.model.rows import ERASED, Entry, Record
from memory_lifecycle.model.run import Event

# What stands for a record's id, where a person is to decide about events.
EVENTS, SESSION_STATE = "events", "session-state"
ELSEWHERE = "elsewhere"  # the place of a record that the tenant cannot reach


class Searches(NamedTuple):
    """The logged queries of one scope."""

    id: str  # for a person to decide by
    memory_id: str
    scope: str
    times: list[datetime]
    is_theirs: bool


def shows_use(entries: Iterable[Entry], memory_id: str) -> bool:
    """Somebody has had these records in that memory, even if they are now in the archive, and has not been erased."""
    return any(entry.gone_reason != ERASED and entry.memory_id in (None, memory_id) for entry in entries)


@dataclass
class Found:
    """A record is the user's if its `actor` says so, and else possibly theirs."""

    subject: str  # the keyed id
    actor: str | None  # a sweep starts from the keyed id, and may find nothing that bears the real one

    entries: list[Entry] = field(default_factory=list)  # in the store, or `gone` and known only to the lake
    listed: dict[str, Stored] = field(default_factory=dict)  # those of them that the store has shown
    strays: list[Record] = field(default_factory=list)  # archive copies that the catalog does not know
    unread: list[str] = field(default_factory=list)  # why an archive file or another tenant could not be searched
    outside: list[Leftover] = field(default_factory=list)  # records in the memory that are no tenant's
    searches: list[Searches] = field(default_factory=list)
    shapes: dict[str, str] = field(default_factory=dict)  # by namespace or scope
    has_holds: bool = False  # in force or ended

    is_listed: bool = False  # the service has a session of theirs
    events: list[Event] = field(default_factory=list)
    has_namesake: bool = False  # in another tenant of the memory, so that `events` may be either's
    had_namesake: bool = False  # whose erasure has yet to take them
    is_held_elsewhere: bool = False
    doubtful_events: list[Event] = field(default_factory=list)  # of an actor that may be made up for their session
    keepers: set[str] = field(default_factory=set)  # as in `Erasure`
    rivals: set[str] = field(default_factory=set)  # who else they may belong to

    def event_groups(self) -> list[tuple[str, list[Event]]]:
        return [(EVENTS, self.events), (SESSION_STATE, self.doubtful_events)]

    def times(self) -> list[tuple[str, datetime]]:
        """Of each event and query, with the id of its group."""
        found = [(name, event.at) for name, events in self.event_groups() for event in events]
        return found + [(searches.id, at) for searches in self.searches for at in searches.times]

    def doubts(self, has_namesake: bool) -> dict[str, Leftover]:
        """All that is only possibly theirs, by the id under which a person can decide it.

        `has_namesake`: the caller knows of another person with this id.
        """
        found = [
            Leftover(
                e.record_id,
                "records" if not e.gone else "archive" if e.archive else "catalog",
                self.shapes[e.namespace],
            )
            for e in [*self.strays, *self.entries]
            if e.actor != self.actor
        ]
        found += [
            Leftover(s.id, "queries", self.shapes[s.scope], len(s.times)) for s in self.searches if not s.is_theirs
        ]
        found += [
            Leftover(name, "events", None, len(events))
            for name, events in self.event_groups()
            if events and (name != EVENTS or has_namesake or self.has_namesake or self.is_held_elsewhere)
        ]
        return {doubt.id: doubt for doubt in found}


class Wanted:
    def __init__(self, tables: Tables, memory: Memory, users: Sequence[tuple[str, str | None]]) -> None:
        self._users = {subject: Found(subject, actor) for subject, actor in users}
        self._keyed, self._memory = lru_cache(20_000)(tables.lake.keyed), memory
        self.ownership = Ownership(memory, tables.catalog().header)
        self.owners: set[str] = set()  # of every record that has been seen
        self.are_named = all(actor for _, actor in users)  # else a user's own paths are not known

    def __iter__(self) -> Iterator[Found]:
        return iter(self._users.values())

    def named(self, actor: str | None) -> Found | None:
        """The user with this id, if they are wanted. From then on their real id is known."""
        if user := self._users.get(self._keyed(actor)) if actor else None:
            user.actor = actor
        return user

    def claiming(self, owner: Owner, namespace: str) -> list[Found]:
        return [user for user in map(self.named, [owner.actor, *owner.possible(namespace)]) if user]

    def add_entry(self, entry: Entry, listed: Stored | None) -> None:
        for user in self.claiming(Owner(entry.actor, entry.claimants), entry.namespace):
            user.entries.append(entry)
            if listed:
                user.listed[entry.record_id] = listed

    def add_shapes(self, user: Found) -> None:
        """Such as `/notes/{actorId}/*/`. A first segment is shown if it is a plain word and nobody's id."""
        for namespace in {*(e.namespace for e in [*user.entries, *user.strays]), *(s.scope for s in user.searches)}:
            path = normal(namespace).replace(f"/{user.actor}/", "/{actorId}/")
            first = path.split("/")[1]
            is_word = first.isalpha() and first not in self.owners and first not in self.ownership.directory.actors
            user.shapes[namespace] = self._memory.shape(path, "{actorId}", first if is_word else "")


class Everyone(Wanted):
    """Each owner is wanted as soon as something of theirs turns up. What has no owner goes to a user without an id."""

    def __init__(self, tables: Tables, memory: Memory, known: Sequence[str]) -> None:
        super().__init__(tables, memory, [(subject, None) for subject in ("", *known)])
        scope, templates = tables.scope, memory.strategies.templates
        for actor in self.ownership.directory.actors:  # events belong to the memory, so only a path can place them
            if scope and (scope.paths == ("/",) or any(t.places(actor, scope.has_path) for t in templates)):
                self.claiming(Owner(actor), "")

    def claiming(self, owner: Owner, namespace: str) -> list[Found]:
        subject = self._keyed(owner.actor) if owner.actor else ""
        user = self._users.setdefault(subject, Found(subject, None))
        user.actor = owner.actor
        return [user]
