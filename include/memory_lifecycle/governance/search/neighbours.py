"""Tenants that share a memory share its events. An actor id that another one uses may be another person."""

from collections.abc import Iterator, Sequence

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory, path_of
from memory_lifecycle.catalog.overrides import Holds
from memory_lifecycle.governance.search.found import Found, Wanted, shows_use
from memory_lifecycle.governance.search.records import claimed, find_records
from memory_lifecycle.lake.registers import Erasure
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.parallel import in_parallel


def ask_neighbours(tables: Tables, memory: Memory, users: Sequence[Found]) -> None:
    """Of a fleet's thousands, only those are asked whose lake or records show a trace of one of the users."""
    registry, neighbours = tables.registry, tables.neighbours()
    fleets = {n: fleet for n, fleet in registry.config.fleets.items() if fleet.memory_id == tables.settings.memory_id}
    asked = [name for name in neighbours if name.partition(".")[0] not in fleets]
    for name in asked:
        _ask(tables, Tables(registry, name), memory, users)
    for name, fleet in fleets.items():
        whole = Memory(memory.aws, fleet.whole(tables.settings.memory_id))
        anywhere = Wanted(tables, whole, [(user.subject, user.actor) for user in users])
        members = [member for member in neighbours if member.startswith(f"{name}.")]
        for member in filter(None, in_parallel(lambda m: _with_trace(Tables(registry, m), anywhere), members, 8)):  # noqa: B023
            _ask(tables, member, memory, users)
            asked.append(member.name)
        for path, subjects in _in_store(whole, anywhere) if not all(user.has_namesake for user in users) else ():
            other = f"{name}.{fleet.customer_at(path)}"
            if not fleet.customer_at(path) or other in asked or (tables.scope and tables.scope.has_path(path)):
                continue
            if other in members:
                _ask(tables, Tables(registry, other), memory, users)
                asked.append(other)
            else:  # no night has found it yet
                for user in users:
                    user.has_namesake |= user.subject in subjects


def _with_trace(member: Tables, wanted: Wanted) -> Tables | None:
    subjects = {user.subject for user in wanted}
    has_trace = (
        any(entry for batch in member.catalog().batches() for entry in claimed(batch, wanted))
        or any(erasure.subject in subjects for erasure in member.erasures.all())
        or (member.registration.holds and any(wanted.named(hold.actor) for hold in member.all_holds()))
    )
    return member if has_trace else None


def _in_store(whole: Memory, wanted: Wanted) -> Iterator[tuple[str, set[str]]]:
    for summary in whole.summaries():
        owner = wanted.ownership.of(path := path_of(summary), summary.get("memoryStrategyId"), "BASE", None)
        if users := wanted.claiming(owner, path):
            yield path, {user.subject for user in users}


def _ask(tables: Tables, neighbour: Tables, memory: Memory, users: Sequence[Found]) -> None:
    theirs = Memory(memory.aws, neighbour.settings)  # reached with this tenant's credentials
    namesakes = Wanted(neighbour, theirs, [(user.subject, user.actor) for user in users])
    find_records(neighbour, theirs, namesakes, whole=False)
    holds, memory_id = Holds(neighbour, clock.now()), tables.settings.memory_id
    unfinished = {erasure.subject: erasure for erasure in neighbour.erasures.all() if not erasure.finished}
    is_member = tables.registry.config.fleet_of(neighbour.name)
    for user, namesake in zip(users, namesakes, strict=True):
        entries, erasure = namesake.entries, unfinished.get(user.subject)
        if erasure and _is_one_request(tables, erasure, user):
            entries = [entry for entry in entries if not erasure.reaches(entry, memory_id)]
        elif erasure:
            user.had_namesake = True
        is_known = bool(namesake.entries) or holds.name_user(str(user.actor)) or not is_member
        user.is_held_elsewhere |= is_known and holds.cover_user(str(user.actor))
        user.has_namesake |= shows_use(entries, memory_id)


def _is_one_request(tables: Tables, theirs: Erasure, user: Found) -> bool:
    """A move gave both tenants this erasure, and all the events are from when they had one user between them."""
    is_shared = theirs.within and tables.erasures.get(theirs.id)
    return bool(is_shared) and all(event.at <= theirs.last_event for event in user.events)
