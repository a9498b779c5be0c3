"""Tenants that share a memory share its events. An actor id that another one uses may be another person."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import compress, product

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.overrides import Holds, all_holds
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.governance.search.found import Found, Wanted, shows_use
from memory_lifecycle.governance.search.outside import Surroundings
from memory_lifecycle.governance.search.records import claimed, find_records
from memory_lifecycle.lake.registers import Erasure
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.parallel import in_parallel


def ask_neighbours(tables: Tables, memory: Memory, users: Sequence[Found], around: Surroundings) -> None:
    """Of a fleet's thousands, only those are asked whose lake or records show a trace of one of the users."""
    registry, neighbours, fleets = (
        tables.registry,
        tables.registry.neighbours(tables.name, tables.settings.memory_id),
        around.fleets,
    )
    asked = set[str]()

    def is_ours(path: str) -> bool:
        return bool(tables.scope and tables.scope.has_path(path))

    def ask(name: str) -> None:
        if name not in asked:
            asked.add(name)
            with _doubting(name, users):
                _ask(tables, Tables(registry, name), memory, users)

    for name in (name for name in neighbours if "." not in name):
        ask(name)
    members = [name for name in neighbours if "." in name]
    if not (fleets or members or ("." in tables.name and tables.settings.paths != ("/",))):
        return

    def has_trace(name: str) -> bool:
        with _doubting(name, users):
            return _has_trace(Tables(registry, name), around.users)
        return False

    for name in compress(members, list(in_parallel(has_trace, members, 8))):
        ask(name)
    for user, template, fleet in product(users, around.memory.strategies.templates, fleets):  # an id like `c2/ana`
        if template.places(actor := str(user.actor), fleet.customer_at):
            user.has_namesake |= not is_ours(template.path(actor))
    for record in around.records if not all(user.has_namesake for user in users) else ():
        for name in record.tenants if record.subjects else ():
            ask(name)
        for user in users if not record.tenants else ():  # of a customer that no night has found, or nobody's
            user.has_namesake |= user.subject in record.subjects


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
        or any(wanted.named(hold.actor) for hold in (all_holds(member) if member.registration.holds else ()))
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
        is_known = bool(namesake.entries) or holds.name_user(str(user.actor)) or "." not in neighbour.name
        user.is_held_elsewhere |= is_known and holds.cover_user(str(user.actor))
        user.has_namesake |= shows_use(entries, memory_id)


def _is_one_request(tables: Tables, theirs: Erasure, user: Found) -> bool:
    """A move gave both tenants this erasure, and all the events are from when they had one user between them."""
    is_shared = theirs.within and tables.erasures.get(theirs.id)
    return bool(is_shared) and all(event.at <= theirs.last_event for event in user.events)
