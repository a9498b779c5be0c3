"""Tenants that share a memory share its events. An actor id that another one uses may be another person."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import compress, product

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.overrides import Holds, all_holds
from memory_lifecycle.config.fleet import fleet_name
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.governance.search.found import Found, Wanted, shows_use
from memory_lifecycle.governance.search.outside import Surroundings
from memory_lifecycle.governance.search.records import claimed, find_records
from memory_lifecycle.lake.registers import Erasure
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.scopes import Scope
from memory_lifecycle.parallel import in_parallel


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
    theirs = Memory(memory.aws, neighbour.settings)  # reached with this tenant's credentials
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
