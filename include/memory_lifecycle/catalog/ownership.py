"""Whose a record is. For any user there are three answers: theirs, possibly theirs, and not theirs.

A hold covers the first two. An erasure deletes the first and reports the second.

`Ownership` reads a namespace by the templates, and asks the service where they leave doubt. The catalog keeps the
result, an `Owner`, from which `Owner.possible` follows without a call.
"""

import re
from functools import lru_cache
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from memory_lifecycle.aws.events import Directory
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.lake.catalog import Header
from memory_lifecycle.model.namespaces import Reading, Template, mentions, normal, readings
from memory_lifecycle.model.rows import Entry

AnyEntry = TypeVar("AnyEntry", bound=Entry)


class Owner(NamedTuple):
    actor: str | None = None
    claimants: str = ""  # ids with spaces between: those that the service or an ambiguous template puts forward

    def possible(self, namespace: str) -> set[str]:
        """Who else it may belong to. An id can hold slashes, so `ana/notes` may be a user, or a folder of `ana`."""
        claimants = self.claimants.split()
        named = mentions(self.actor, claimants) if self.actor else mentions(namespace, claimants, in_part=True)
        return {*claimants, *named} - {self.actor or ""}


def outlasts_edit(actor: str | None, namespace: str) -> bool:
    """Unless the namespace names its owner, new text may be from another user, who has had that session since."""
    return f"/{actor}/" in f"/{namespace}/"


class Ownership:
    """Records outlive their templates, so the catalog's `header` remembers those that inventories have seen."""

    def __init__(self, memory: Memory, header: Header) -> None:
        self.strategies, self.directory = memory.strategies, Directory(memory)
        own = {t.text for strategy in self.strategies for t in strategy.templates + strategy.reflection_templates}
        ever = {*header.templates, *(text for text in own if re.search("{actorId}|{sessionId}", text))}
        self._former = [Template(text) for text in sorted(ever - own)]
        self._templates = self.strategies.templates + self._former
        affixed = [t for t in self._templates if t.is_personal and "/{actorId}/" not in t.text]
        stems = sorted({*header.stems, *(template.up_to_actor().text for template in affixed)})
        self._stems = [Template(text) for text in stems]
        self.header = replace(header, templates=tuple(sorted(ever)), stems=tuple(stems))
        self._owner = lru_cache(20_000)(self._of)

    def of(
        self, namespace: str, strategy_id: str | None, record_type: str, proved: str | None, former: str | None = None
    ) -> Owner:
        """A record that was moved to where it has no owner is possibly its `former` one's."""
        owner = self._owner(namespace, strategy_id, record_type, proved)
        return Owner(None, f"{owner.claimants} {former}".strip()) if former and not owner.actor else owner

    def assign(self, entry: AnyEntry) -> AnyEntry:
        owner = self.of(entry.namespace, entry.strategy_id, entry.record_type, entry.actor, entry.former_owner)
        return replace(entry, **owner._asdict())

    def of_search(self, scope: str) -> Owner:
        """A search can name a path above a namespace, such as all of a user's sessions."""
        if not readings(self._templates, scope):
            above = [template.up_to_actor() for template in self._templates if template.is_personal]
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
        if is_declared := self._names_someone(declared):
            candidates = self._actors(declared + [reading for reading in own if self._is_rival(reading, declared)])
        elif own or declared:
            candidates = self._actors(own if self._names_someone(own) else declared or own)
            candidates |= set() if proved else self._earlier(namespace, candidates)
        else:
            candidates = self._actors(readings(self._templates, namespace))

        actor = next(iter(candidates)) if len(candidates) == 1 else None
        if not (own or declared or self.is_sure(actor)):  # another strategy's template, which fits only by its slashes
            actor = None
        if proved and (not is_declared or self.is_sure(proved)):
            actor = proved
        if actor and "/" not in actor and candidates <= {actor}:
            return Owner(actor)
        return Owner(actor, " ".join(sorted(self._claimants(namespace, actor, candidates, is_declared))))

    def _claimants(self, namespace: str, actor: str | None, candidates: set[str | None], is_declared: bool) -> set[str]:
        """All that `Owner.possible` could not tell from the segments of the namespace."""
        named, doubtful = set(filter(None, candidates)), actor or namespace
        listed = mentions(doubtful) & self.directory.actors if "/" in normal(doubtful)[1:-1] else set[str]()
        claimants = (named - mentions(doubtful if is_declared else namespace)) | (listed & mentions(doubtful, listed))
        return claimants if actor else claimants | (listed & named) | self._above(namespace)

    def _above(self, namespace: str) -> set[str]:
        """Whose folder it lies in, where an id is only part of a segment. A listed `ana/kid`'s is not `ana`'s."""
        path = normal(namespace)
        folders = [path[: slash.end()] for slash in re.finditer("/", path)]
        names = {reading["actorId"] for folder in folders for reading in readings(self._stems, folder)}
        listed = [name for name in names if "/" in name and self.is_sure(name)]
        return {name for name in names if not any(longer.startswith(f"{name}/") for longer in listed)}

    def _earlier(self, namespace: str, candidates: set[str | None]) -> set[str | None]:
        """Whose it would be if it was written under a former template. Against an owner, only a listed actor counts."""
        found = self._actors(readings(self._former, namespace))
        return found if len(candidates - {None}) != 1 else {name for name in found if name in self.directory.actors}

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
