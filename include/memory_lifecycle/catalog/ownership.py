"""Whose a record is. For any user there are three answers: theirs, possibly theirs, and not theirs.

A hold covers the first two. An erasure deletes the first and reports the second.

`Ownership` reads a namespace by the templates, and asks the service where they leave doubt. The catalog keeps the
result, an `Owner`, from which `Owner.possible` follows without a call.
"""

from functools import lru_cache
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from memory_lifecycle.aws.directory import Directory
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.model.namespaces import Reading, mentions, normal, readings
from memory_lifecycle.model.rows import Entry

AnyEntry = TypeVar("AnyEntry", bound=Entry)


class Owner(NamedTuple):
    actor: str | None = None
    claimants: str = ""  # ids with spaces between: those that the service or an ambiguous template puts forward

    def possible(self, namespace: str) -> set[str]:
        """Who else it may belong to. An id can hold slashes, so `ana/notes` may be a user, or a folder of `ana`."""
        claimants = self.claimants.split()
        return {*claimants, *mentions(self.actor or namespace, claimants)} - {self.actor or ""}


class Ownership:
    def __init__(self, memory: Memory) -> None:
        self.strategies, self.directory = memory.strategies, Directory(memory)
        self.of = lru_cache(20_000)(self._of)

    def assign(self, entry: AnyEntry) -> AnyEntry:
        owner = self.of(entry.namespace, entry.strategy_id, entry.record_type, entry.actor)
        return replace(entry, **owner._asdict())

    def of_search(self, scope: str) -> Owner:
        """A search can name a path above a namespace, such as all of a user's sessions."""
        if not self.strategies.readings(scope, None, "BASE"):
            above = [template.up_to_actor() for template in self.strategies.templates if template.is_personal]
            if len(found := self._actors(readings(above, scope))) == 1 and self.is_sure(actor := found.pop()):
                return Owner(actor, actor if actor and "/" in actor else "")
        return self.of(scope, None, "BASE", None)

    def is_sure(self, actor: str | None) -> bool:
        """An id with a slash may be a shorter one and a folder, unless the service lists it."""
        return bool(actor and ("/" not in actor or actor in self.directory.actors))

    def _of(self, namespace: str, strategy_id: str | None, record_type: str, proved: str | None) -> Owner:
        """`proved` is the owner that the record had. Only a declared template changes it, if it was a guess."""
        declared = readings(self.strategies.declared, namespace)
        own = readings(self.strategies.templates_of(strategy_id, record_type), namespace)
        is_declared = self._names_someone(declared)
        if is_declared:
            found = declared + [reading for reading in own if self._is_rival(reading, declared)]
        else:
            found = own if self._names_someone(own) else declared or own
        candidates = self._actors(found or readings(self.strategies.templates, namespace))

        actor = next(iter(candidates)) if len(candidates) == 1 else None
        if not (found or self.is_sure(actor)):  # the template is another strategy's, and fits only by its slashes
            actor = None
        if proved and (not is_declared or self.is_sure(proved)):
            actor = proved
        if actor and "/" not in actor and candidates <= {actor}:
            return Owner(actor)
        claimants = set(filter(None, candidates)) - mentions(namespace)
        if not actor or "/" in actor:
            listed = mentions(actor or namespace) & self.directory.actors
            claimants |= listed & (mentions(actor or namespace, listed) | (set() if actor else candidates))
        return Owner(actor, " ".join(sorted(claimants - {actor} if actor and "/" not in actor else claimants)))

    def _actors(self, found: list[Reading]) -> set[str | None]:
        """None stands for a shared namespace. Of several readings, those that the service bears out win."""
        if len({reading.get("actorId") for reading in found}) > 1:
            found = [reading for reading in found if self._is_listed(reading)] or found
        actors: set[str | None] = set()
        for reading in found:
            by_session = "actorId" not in reading and "sessionId" in reading
            actors.update(self.directory.users_in(reading["sessionId"]) if by_session else [reading.get("actorId")])
        return actors

    def _is_listed(self, reading: Reading) -> bool:
        actor, session = reading.get("actorId"), reading.get("sessionId")
        if not (actor and actor in self.directory.actors):
            return False
        return not session or session in self.directory.sessions_of(actor)

    def _names_someone(self, found: list[Reading]) -> bool:
        return any(self.is_sure(reading.get("actorId")) for reading in found)

    def _is_rival(self, reading: Reading, declared: list[Reading]) -> bool:
        """A declaration must not give `ana` the records of a listed `ana/child`."""
        shorter = tuple(normal(other["actorId"]) for other in declared)
        return "/" in (actor := reading.get("actorId", "")) and f"/{actor}".startswith(shorter) and self.is_sure(actor)
