"""Finds all that is or may be a user's. Export shows what it finds and erasure takes it, so they cannot disagree."""

from collections.abc import Sequence

from memory_lifecycle.aws.events import events_in
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.errors import AwsError
from memory_lifecycle.governance.search.found import Everyone, Found, Searches, Wanted
from memory_lifecycle.governance.search.neighbours import Surroundings, ask_neighbours
from memory_lifecycle.governance.search.records import find_records, find_stray_copies
from memory_lifecycle.governance.search.state import find_state
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.usage.queries import Queries

__all__ = ["Found", "reachable", "search", "search_everyone", "unsearched"]


def reachable(tables: Tables, memory: Memory) -> Memory:
    """The lake is searched even if the memory is deleted, does not answer, or is now another tenant's."""
    if not tables.scope:
        return Memory(memory.aws, memory.settings, exists=False)
    try:
        return memory.or_empty()
    except AwsError as error:
        undescribed = Memory(memory.aws, memory.settings, trouble=str(error))
    try:
        next(undescribed.summaries(), None)
    except AwsError:
        undescribed.exists = False
    return undescribed


def unsearched(tables: Tables, memory: Memory) -> list[str]:
    """Why a search cannot have seen everything."""
    catalog = tables.any_catalog()
    # One that is missing has nobody's id in it, but is needed to follow a hold on a record.
    is_needed = catalog.loss and (catalog.version or any(hold.record_id for hold in tables.holds.all()))
    loss = catalog.loss if is_needed else None
    return list(filter(None, [memory.trouble, str(loss or ""), *tables.damage.met.values()]))


def search(
    tables: Tables, memory: Memory, users: Sequence[tuple[str, str | None]], whole: bool, wide: bool, thaw: bool = False
) -> list[Found]:
    """`users` are keyed ids, each with the real one if it is known.

    Unless `whole`, it keeps to the catalog and the users' own paths, as far as their ids are known. If `wide`, it also
    looks through the rest of a shared memory, and the sessions of other actors.
    """
    return _search(tables, memory, Wanted(tables, memory, users), whole, wide, thaw)


def search_everyone(
    tables: Tables, memory: Memory, known: Sequence[str], wide: bool, thaw: bool = False
) -> list[Found]:
    """All that the tenant has, by user. `known` are the keyed ids of those whose records an earlier search found."""
    return _search(tables, memory, Everyone(tables, memory, known), True, wide, thaw)


def _search(tables: Tables, memory: Memory, wanted: Wanted, whole: bool, wide: bool, thaw: bool) -> list[Found]:
    _find_queries(tables, wanted)
    for hold in tables.holds.all():
        if user := wanted.named(hold.actor):
            user.has_holds = True
    if whole and not all(user.actor for user in wanted):
        for actor in wanted.ownership.directory.actors:
            wanted.named(actor)
    find_records(tables, memory, wanted, whole)
    if whole:
        find_stray_copies(tables, memory, wanted, thaw)
    surroundings = Surroundings(tables, memory, wanted)
    if wide:
        surroundings.note_leftovers()
    for user in wanted:
        _find_events(memory, wanted, user)
    find_state(tables, memory, wanted, wide)
    if speakers := [user for user in wanted if user.events]:
        ask_neighbours(tables, memory, speakers, surroundings)
    for user in wanted:
        wanted.add_shapes(user)
    return list(wanted)


def _find_queries(tables: Tables, wanted: Wanted) -> None:
    had = tables.reaches()
    for memory_id in sorted({reach.scope.memory_id for reach in had}):
        queries = Queries(tables.lake).stored(memory_id)
        for scope in (scope for scope in queries.scope.unique() if any(r.holds(memory_id, scope) for r in had)):
            for user in wanted.claiming(owner := wanted.ownership.of_search(scope), scope):
                name = f"queries-{tables.lake.keyed(scope)[:8]}"
                times = [at.to_pydatetime() for at in queries["at"][queries.scope == scope]]
                user.searches.append(Searches(name, memory_id, scope, times, owner.actor == user.actor))


def _find_events(memory: Memory, wanted: Wanted, user: Found) -> None:
    if actor := user.actor:
        user.is_listed = bool(sessions := wanted.ownership.directory.sessions_of(actor))
        user.events = events_in(memory, [(actor, session) for session in sorted(sessions)])
