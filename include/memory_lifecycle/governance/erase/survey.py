"""Finds what an erasure covers. A record is a user's only if the namespace templates prove it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

import pyarrow.compute as pc
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.events import actors_of, events_of
from memory_lifecycle.aws.memory import Memory, Stored
from memory_lifecycle.catalog.describe import describe_record
from memory_lifecycle.catalog.overrides import Holds
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.registers import Erasure
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.changes import Event
from memory_lifecycle.model.namespaces import mentions
from memory_lifecycle.model.rows import ERASED, MOVED, REMOVALS, VANISHED, Entry


@dataclass
class Subject:
    """One user's erasure while it runs."""

    erasure: Erasure
    actor: str | None = None  # a sweep starts from the keyed id, and may find nothing that bears the real one
    counts: Counter[str] = field(default_factory=Counter)  # erased, by place
    contents: set[str] = field(default_factory=set)  # hashes of what it covers, which the service may reissue

    # What the last survey found:
    records: list[Entry] = field(default_factory=list)  # in the store
    former: list[Entry] = field(default_factory=list)  # only in the lake
    events: list[Event] = field(default_factory=list)
    held: Counter[str] = field(default_factory=Counter)
    left: Counter[str] = field(default_factory=Counter)  # unproven, doubtful or moved records, and shared events
    failures: list[str] = field(default_factory=list)

    @property
    def has_data(self) -> bool:
        return bool(self.records or self.former or self.events or self.held or self.left["events"])


def survey(tables: Tables, memory: Memory, subjects: Sequence[Subject], is_request: bool = False) -> None:
    """At the moment of the request every event is covered, whatever time it claims."""
    by_actor = {subject.actor: subject for subject in subjects if subject.actor}
    entries, holds = _entries(tables, memory, set(by_actor)), Holds(tables, clock.now())
    held, shared = _held(entries, holds), _in_other_tenants(tables, memory, set(by_actor))
    memory_id = tables.settings.memory_id
    namesakes = {e.record_id: e for e in entries if e.actor and not by_actor[e.actor].erasure.reaches(e, memory_id)}
    shared |= {entry.actor for entry in namesakes.values() if entry.actor and not entry.gone}

    cutoffs = {}
    for actor, subject in by_actor.items():
        subject.records, subject.former, subject.failures = [], [], []
        subject.held, subject.left = Counter(), Counter()
        erasure = subject.erasure
        has_left = erasure.within and not any(scope.overlaps(tables.scope) for scope in erasure.within)
        events = [] if has_left else events_of(memory, actor)
        if is_request:
            subject.erasure = erasure = replace(erasure, last_event=max([erasure.at, *(event.at for event in events)]))
        subject.events = [] if erasure.finished else [event for event in events if event.at <= erasure.last_event]
        # Once the user has spoken again, a new record may come from that.
        returned = [event.at for event in set(events) - set(subject.events) if event.at > erasure.at]
        cutoffs[actor] = min([erasure.at + tables.settings.extraction_lag, *returned])
        if subject.events and (holds.cover_user(actor) or actor in shared):
            (subject.held if holds.cover_user(actor) else subject.left)["events"] = len(subject.events)
            subject.events = []

    entries = [entry for entry in entries if entry.record_id not in namesakes]
    for entry in entries:
        if entry.actor and entry.began <= cutoffs[entry.actor] and entry.gone_reason in (None, VANISHED):
            by_actor[entry.actor].contents.add(entry.content_hash)
    for entry in entries:
        if entry.actor:
            _sort_in(tables, by_actor[entry.actor], entry, cutoffs[entry.actor], entry.record_id in held)
        else:
            for actor in mentions(entry.namespace) & by_actor.keys():
                by_actor[actor].left["unproven"] += 1


def _held(entries: list[Entry], holds: Holds) -> set[str]:
    """The service may have reissued a held record since the last inventory. Nobody can clear a gone one's metadata."""
    held = holds.held_ids([replace(entry, legal_hold=False) if entry.gone else entry for entry in entries])
    contents = {entry.content_hash for entry in entries if entry.record_id in held}
    return {entry.record_id for entry in entries if entry.content_hash in contents}


def _sort_in(tables: Tables, subject: Subject, entry: Entry, cutoff: datetime, is_held: bool) -> None:
    is_known = entry.content_hash in subject.contents or entry.content_hash in subject.erasure.in_doubt
    if entry.began > cutoff and entry.gone_reason != ERASED and not is_known:
        subject.left["doubtful"] += entry.began <= subject.erasure.at + tables.settings.extraction_lag
    elif is_held:
        subject.held["records"] += 1
    else:
        (subject.former if entry.gone else subject.records).append(entry)
        subject.left["moved"] += entry.gone_reason == MOVED


def identify(tables: Tables, memory: Memory, subjects: Sequence[Subject]) -> None:
    """The register has only keyed ids. Finds the real ones, the cheap sources first."""
    unnamed = {subject.erasure.subject: subject for subject in subjects}
    catalog, strategies = tables.catalog(), memory.strategies

    def candidates() -> Iterator[str | None]:
        for batch in catalog.batches(["actor"]):
            yield from pc.unique(batch["actor"]).to_pylist()
        for stored in _changed_since(memory, catalog):
            yield strategies.owner(stored.namespace, stored.strategy_id, stored.record_type)
        if not all(subject.erasure.finished for subject in unnamed.values()):
            yield from actors_of(memory)

    for actor in filter(None, candidates()):
        if subject := unnamed.pop(tables.lake.keyed(actor), None):
            subject.actor = actor
        if not unnamed:
            return


def _entries(tables: Tables, memory: Memory, actors: set[str]) -> list[Entry]:
    """The actors' records, in the store or the catalog, and those of no proven owner that mention one of them."""
    if not actors:
        return []
    catalog, strategies, now = tables.catalog(), memory.strategies, clock.now()
    ownerless = pc.field("actor").is_null()
    unproven = catalog.columns("actor", "namespace", where=ownerless).namespace.unique()
    mentioning = among("namespace", [namespace for namespace in unproven if mentions(namespace) & actors])
    entries = {
        # The tenant may have declared a template since the record was listed.
        e.record_id: replace(e, actor=e.actor or strategies.owner(e.namespace, e.strategy_id, e.record_type))
        for e in catalog.entries(among("actor", actors) | (ownerless & mentioning))
    }

    listed = {
        s.record_id: s
        for s in _listing(memory, catalog, actors)
        if s.record_id in entries or mentions(s.namespace) & actors
    }
    known = catalog.by_id(listed)
    for record_id, stored in listed.items():
        entry: Entry = describe_record(tables.lake, strategies, stored, now)
        if (old := known.get(record_id)) and old.namespace == entry.namespace:
            entry = replace(old, legal_hold=entry.legal_hold, actor=old.actor or entry.actor, gone=None, memory_id=None)
        entries[record_id] = entry

    # Listings lag, and so does the catalog while a night has batches to settle.
    removed = pc.field("action").isin(REMOVALS) & (pc.field("status") == "done") & among("record_id", entries)
    for action in tables.actions.where(removed, clock.today() - 2 * clock.DAY):
        entries[str(action.record_id)] = replace(entries[str(action.record_id)], gone=action.at)
    for name, entry in entries.items():
        if not entry.gone and not (memory.exists and tables.scope and tables.scope.holds(entry)):
            entries[name] = replace(entry, gone=now)  # all that the tenant still has of it is in the lake
    return [entry for entry in entries.values() if entry.actor is None or entry.actor in actors]


def _listing(memory: Memory, catalog: Catalog, actors: set[str]) -> Iterator[Stored]:
    yield from _changed_since(memory, catalog)
    if catalog.header.last_inventory:
        templates = [template for template in memory.strategies.templates if template.is_personal]
        outer = None
        for path in sorted({template.path(actor) for template in templates for actor in actors}):
            if not (outer and path.startswith(outer)):
                yield from memory.records(outer := path)


def _changed_since(memory: Memory, catalog: Catalog) -> Iterator[Stored]:
    """All that the catalog may not know."""
    inventory = catalog.header.last_inventory
    return memory.changed_since(inventory) if inventory else memory.records()


def _in_other_tenants(tables: Tables, memory: Memory, actors: set[str]) -> set[str]:
    """Tenants that share a memory share its events. An actor id that another one uses may be another person."""
    found: set[str] = set()
    for neighbour in tables.neighbours() if memory.exists else ():
        theirs = Memory(memory.aws, neighbour.settings)  # reached with this tenant's credentials
        found.update(entry.actor for entry in _entries(neighbour, theirs, actors) if entry.actor and not entry.gone)
        found.update(filter(Holds(neighbour, clock.now()).cover_user, actors))
    return found
