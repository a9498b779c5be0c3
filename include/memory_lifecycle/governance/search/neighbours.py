"""The rest of a shared memory. Its tenants share its events, and an id that another one uses may be another person."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import compress, product
from typing import NamedTuple

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory, path_of
from memory_lifecycle.catalog.overrides import Holds, all_holds
from memory_lifecycle.config.fleet import customer_name, fleet_name
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.governance.search.found import ELSEWHERE, Everyone, Found, Wanted, shows_use
from memory_lifecycle.governance.search.records import claimed, find_records
from memory_lifecycle.lake.erasures import Erasure, Leftover
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import mentions, readings
from memory_lifecycle.model.scopes import Scope, ScopeMap
from memory_lifecycle.parallel import in_parallel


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
        self.memory = Memory(memory.aws, tables.settings.model_copy(update=everywhere), memory.exists, memory.trouble)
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


def ask_neighbours(tables: Tables, memory: Memory, users: Sequence[Found], around: Surroundings) -> None:
    """Every named tenant is asked. Of a fleet's thousands, only those whose lake or records show one of the users."""
    neighbours = tables.registry.neighbours(tables.name, tables.settings.memory_id)
    members, asked = list(filter(fleet_name, neighbours)), set[str]()

    def ask(names: Iterable[str]) -> None:
        for name in sorted(set(names) - asked):
            asked.add(name)
            with _doubting(name, users):
                _ask(tables, Tables(tables.registry, name), memory, users)

    def has_trace(name: str) -> bool:
        with _doubting(name, users):
            return _has_trace(Tables(tables.registry, name), around.users)
        return False

    ask(set(neighbours) - set(members))
    shares_with_customers = around.fleets or members or (fleet_name(tables.name) and tables.settings.paths != ("/",))
    if not shares_with_customers:
        return
    ask(compress(members, list(in_parallel(has_trace, members, 8))))
    for user in users:
        user.has_namesake |= _is_another_customers(str(user.actor), tables.scope, around)
    if not all(user.has_namesake for user in users):  # else the listing of the whole memory could add nothing
        ask(name for record in around.records if record.subjects for name in record.tenants)
        # These are of a customer that no night has found, or nobody's.
        unclaimed = {subject for record in around.records if not record.tenants for subject in record.subjects}
        for user in users:
            user.has_namesake |= user.subject in unclaimed


def _is_another_customers(actor: str, scope: Scope | None, around: Surroundings) -> bool:
    """An id like `c2/ana` puts its records under that customer's path."""
    placed = product(around.memory.strategies.templates, around.fleets)
    paths = [template.path(actor) for template, fleet in placed if template.places(actor, fleet.customer_at)]
    return any(not (scope and scope.has_path(path)) for path in paths)


@contextmanager
def _doubting(name: str, users: Sequence[Found]) -> Iterator[None]:
    """Another tenant's damage keeps back the events, and nothing else."""
    try:
        yield
    except RefusedError as error:
        for user in users:
            user.has_namesake = True
            user.unread.append(f"{name} could not be asked whether it has the same id: {error}")


def _has_trace(member: Tables, wanted: Wanted) -> bool:
    subjects = {user.subject for user in wanted}
    return (
        any(entry for batch in member.catalog().batches() for entry in claimed(batch, wanted))
        or any(erasure.subject in subjects for erasure in member.erasures.all())
        or bool(member.registration.holds and any(wanted.named(hold.actor) for hold in all_holds(member)))
    )


def _ask(tables: Tables, neighbour: Tables, memory: Memory, users: Sequence[Found]) -> None:
    theirs = Memory(memory.aws, neighbour.settings, trouble=memory.trouble)  # reached with this tenant's credentials
    namesakes = Wanted(neighbour, theirs, [(user.subject, user.actor) for user in users])
    find_records(neighbour, theirs, namesakes, whole=False)
    holds, memory_id = Holds(neighbour, clock.now()), tables.settings.memory_id
    unfinished = {erasure.subject: erasure for erasure in neighbour.erasures.all() if not erasure.finished}
    for user, namesake in zip(users, namesakes, strict=True):
        entries, erasure = namesake.entries, unfinished.get(user.subject)
        if erasure and _is_one_request(tables, erasure, user):
            entries = [entry for entry in entries if not erasure.reaches(entry, memory_id)]
        elif erasure:
            user.had_namesake = True
        is_known = bool(namesake.entries) or holds.name_user(str(user.actor)) or not fleet_name(neighbour.name)
        user.is_held_elsewhere |= is_known and holds.cover_user(str(user.actor))
        user.has_namesake |= shows_use(entries, memory_id)


def _is_one_request(tables: Tables, theirs: Erasure, user: Found) -> bool:
    """A move gave both tenants this erasure, and all the events are from when they had one user between them."""
    is_shared = theirs.within and tables.erasures.get(theirs.id)
    return bool(is_shared) and all(event.at <= theirs.last_event for event in user.events)
