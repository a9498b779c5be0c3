"""What lies in a shared memory beyond the tenant's paths, and may have to do with the users who are searched for."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from memory_lifecycle.aws.memory import Memory, path_of
from memory_lifecycle.config.fleet import customer_name, fleet_name
from memory_lifecycle.governance.search.found import ELSEWHERE, Everyone, Wanted
from memory_lifecycle.lake.registers import Leftover
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import mentions, readings
from memory_lifecycle.model.scopes import Scope, ScopeMap


class Outside(NamedTuple):
    record_id: str
    path: str
    subjects: set[str]  # the keyed ids of those whose it is or may be
    tenants: set[str]  # that the lake knows to have this path


class Surroundings:
    """The whole memory, read with the templates of the tenant and of the memory's fleets."""

    def __init__(self, tables: Tables, memory: Memory, wanted: Wanted) -> None:
        self._tables, self._wanted, config = tables, wanted, tables.registry.config
        self.fleets = [fleet for fleet in config.fleets.values() if fleet.memory_id == tables.settings.memory_id]
        declared = (text for fleet in self.fleets for text in fleet.namespace_templates)
        everywhere = {
            "namespace": "/",
            "namespaces": (),
            "namespace_templates": (*tables.settings.namespace_templates, *declared),
        }
        self.memory = Memory(memory.aws, tables.settings.model_copy(update=everywhere), memory.exists)
        self.users = Wanted(tables, self.memory, [(user.subject, user.actor) for user in wanted])
        self._labels = _labels(tables)

    @cached_property
    def records(self) -> list[Outside]:
        """Those that name one of the users, or the tenant if all of it is wanted."""
        tables, memory_id = self._tables, self._tables.settings.memory_id
        if not tables.scope or tables.scope.paths == ("/",):
            return []
        places = ScopeMap(self._scopes())
        found = []
        for summary in self.memory.summaries():
            if not tables.scope.has_path(path := path_of(summary)):
                owner = self.users.ownership.of(path, summary.get("memoryStrategyId"), "BASE", None)
                self._wanted.owners.add(owner.actor or "")
                subjects = {user.subject for user in self.users.claiming(owner, path)}
                if subjects or (isinstance(self._wanted, Everyone) and self._labels & mentions(path, in_part=True)):
                    tenants = places.overlapping(Scope(memory_id, path))
                    found.append(Outside(summary["memoryRecordId"], path, subjects, tenants))
        return found

    def note_leftovers(self) -> None:
        """Those that are no tenant's, so that no erasure would ever take them."""
        users = {user.subject: user for user in self._wanted}
        known = {entry.record_id for user in users.values() for entry in user.entries}
        for record in (record for record in self.records if record.record_id not in known):
            is_a_tenants = record.tenants or any(fleet.customer_at(record.path) for fleet in self.fleets)
            if not is_a_tenants and self._may_be_ours(record.path):
                leftover = Leftover(record.record_id, ELSEWHERE, self.memory.shape(record.path, *self._labels))
                for subject in record.subjects or {""}:
                    users[subject].outside.append(leftover)

    def _may_be_ours(self, path: str) -> bool:
        """It bears the tenant's name, or the service writes there for the users of all tenants alike."""
        if self._labels & mentions(path, self._other_labels, in_part=True):
            return True
        found = readings((own for strategy in self.memory.strategies for own in strategy.templates), path)
        is_common = any(reading.keys() <= {"actorId", "sessionId"} for reading in found)
        return is_common and self._other_labels.isdisjoint(mentions(path, in_part=True))

    @cached_property
    def _other_labels(self) -> set[str]:
        return {
            customer_name(name)
            for name in self._tables.registry.neighbours(self._tables.name, self._tables.settings.memory_id)
        } - self._labels

    def _scopes(self) -> Iterator[tuple[str, Scope]]:
        registry = self._tables.registry
        for name in self._tables.registry.neighbours(self._tables.name, self._tables.settings.memory_id):
            if scope := registry.tenants[name].scope if name in registry.tenants else registry.configured[name]:
                yield name, scope


def _labels(tables: Tables) -> set[str]:
    """The words by which a namespace may name this tenant."""
    names = {customer_name(name) for name in tables.registration.names}
    return names if fleet_name(tables.name) else names | {tables.settings.paths[0].strip("/").rpartition("/")[2]}
