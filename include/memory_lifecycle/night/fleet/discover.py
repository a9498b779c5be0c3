"""Finds a fleet's members. A shared memory is listed once, and each member is left its part of the listing."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime
from itertools import chain, islice
from operator import itemgetter

import msgspec
import pyarrow as pa
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory, Stored, path_of
from memory_lifecycle.catalog.describe import describe_record
from memory_lifecycle.catalog.shards import shards
from memory_lifecycle.config.fleet import member_name
from memory_lifecycle.decoding import decode
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import describe
from memory_lifecycle.lake.enrolment import Enrolment, listing_lease
from memory_lifecycle.lake.parquet import BATCH_BYTES
from memory_lifecycle.lake.registry import Registry
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.fleet.folder import FleetFolder, Roster
from memory_lifecycle.night.run_folder import shared_listing
from memory_lifecycle.parallel import ahead, batched, batched_by, in_parallel
from memory_lifecycle.rules import applying, plural

log = logging.getLogger(__name__)

LARGE = 50_000  # records; such a member lists its own, in windows and a batch at a time


def discover(deployment: Deployment, name: str, run: Run) -> Roster:
    """If it fails, the roster has the members that the lake knows, and each lists its own records."""
    registry = deployment.registry
    fleet, folder = registry.config.fleets[name], FleetFolder(registry.lake, name, run)
    roster = Roster(clock.now(), registry.config.shards, [], {})
    try:
        if run.is_live and fleet.memory_id:
            with listing_lease(registry.lake, name):
                roster = _Listing(registry, name, deployment.memory(fleet.whole(fleet.memory_id))).hand_out(roster)
        elif run.is_live or not registry.members(name):
            roster = replace(roster, found=deployment.customers(name))
            _enrol(registry, roster.found)
        if run.is_live:
            folder.drop_old()
    except BaseException as error:  # a timeout too
        roster = replace(roster, error=describe(error))
        raise
    finally:
        members = [member for member in registry.members(name) if _is_due(registry, member, roster, run)]
        unknown = [
            f"overrides.{key} names no customer"
            for key in fleet.overrides
            if member_name(name, key) not in registry.configured
        ]
        roster = replace(
            roster, members=members, notes=[*roster.notes, *unknown, *applying({"it has no customer": not members})]
        )
        folder.put(roster)
    log.info("%s discover: %d customers. %s", name, len(members), "; ".join(roster.notes))
    return roster


def _is_due(registry: Registry, member: str, roster: Roster, run: Run) -> bool:
    if member in roster.found or registry.has_nights(member):
        return True
    return not run.is_live and run.date <= max(registry.tenants[member].rests, default=run.date)


def _enrol(registry: Registry, found: dict[str, str]) -> list[str]:
    """All in one write. Returns those about which the config and the lake agree."""

    def agreed() -> list[str]:
        return [name for name in found if name in registry.configured and not registry.disagreement(name)]

    def due() -> dict[str, Enrolment]:
        enrolments = (Enrolment(registry, name, registry.settings(name)) for name in agreed())
        return {own.name: own for own in enrolments if own.is_due}

    registry.take_note(found)
    if new := due():
        list(in_parallel(Enrolment.keep_settings, new.values()))
        registry.update(lambda: {name: own.wanted() for name, own in due().items() if name in new})
    return agreed()


class _Listing:
    """Sorted by member through nameless local files, to hold only a 64th of its text at a time."""

    def __init__(self, registry: Registry, name: str, memory: Memory) -> None:
        self._registry, self._name, self._memory = registry, name, memory
        self._fleet = registry.config.fleets[name]
        self._sizes, self._unfit, self._flawed = Counter[str](), Counter[str](), set[str]()

    def hand_out(self, roster: Roster) -> Roster:
        as_of, memory_id = clock.now(), self._memory.settings.memory_id
        self._memory.strategies  # noqa: B018 - a mistyped memory fails here
        listed = batched_by(self._sorted(), lambda pair: pair[1].weight, BATCH_BYTES)
        with closing(shards(map(_as_table, listed), itemgetter("member"))) as spooled:
            first = list(islice(spooled, 1))  # by now all of it is listed
            found = dict.fromkeys(self._sizes, memory_id)
            served = {name for name in _enrol(self._registry, found) if self._sizes[name] <= LARGE} - self._flawed
            for _, batches in chain(first, spooled):
                list(in_parallel(lambda part: self._store(*part, as_of), _by_member(batches, served).items(), 4))
        return replace(roster, as_of=as_of, found=found, unfit=self._unfit.total(), notes=self._notes())

    def _sorted(self) -> Iterator[tuple[str, Stored]]:
        config, memory = self._registry.config, self._memory
        named = tuple(p for t in config.tenants.values() if t.memory_id == memory.settings.memory_id for p in t.paths)
        rivals = [fleet for fleet in config.fleets.values() if fleet.memory_id == memory.settings.memory_id]
        for summary in (summary for page in ahead(batched(memory.summaries(), 100)) for summary in page):
            if (path := path_of(summary)).startswith(named):
                continue
            if (customer := self._fleet.customer_at(path)) and not self._is_taken(customer, named):
                self._sizes[member := member_name(self._name, customer)] += 1
                yield member, (stored := Stored.parse(summary))
                if stored.is_flawed:  # its own listing will name the record
                    self._flawed.add(member)
            elif customer or not any(fleet.customer_at(path) for fleet in rivals):
                self._unfit[memory.shape(path, *self._fleet.namespaces)] += 1

    def _is_taken(self, customer: str, named: tuple[str, ...]) -> bool:
        """A named tenant has part of its place."""
        paths = self._fleet.paths_of(customer) if named else ()
        return any(own.startswith(named) or any(path.startswith(own) for path in named) for own in paths)

    def _store(self, member: str, listed: list[Stored], as_of: datetime) -> None:
        tables = Tables(self._registry, member)
        strategies = self._memory.strategies_under(tables.settings)
        records = [describe_record(tables.lake, strategies, stored, as_of) for stored in listed]
        tables.listings.save(shared_listing(tables, as_of), records)

    def _notes(self) -> list[str]:
        shapes = ", ".join(f"{shape} ({count:,})" for shape, count in self._unfit.most_common(5))
        unfit = plural(self._unfit.total(), "record fits", "records fit")
        note = f"{unfit} no tenant, so nothing scores or erases them: {shapes}"
        return [note] if self._unfit else []


def _as_table(listed: list[tuple[str, Stored]]) -> pa.Table:
    members, records = zip(*listed, strict=True)
    return pa.table({"member": members, "stored": list(map(msgspec.json.encode, records))})


def _by_member(batches: Iterable[pa.Table], wanted: set[str]) -> dict[str, list[Stored]]:
    listed = defaultdict(list)
    for batch in batches:
        for member, stored in zip(*batch.to_pydict().values(), strict=True):
            if member in wanted:
                listed[member].append(decode(stored, Stored))
    return listed
