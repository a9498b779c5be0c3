"""Finds a fleet's members. A shared memory is listed once, and each member is left its part of the listing."""

import logging
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import datetime
from tempfile import TemporaryFile
from typing import IO

import msgspec
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory, Stored, path_of
from memory_lifecycle.catalog.customers import MemoryOf, customers
from memory_lifecycle.catalog.describe import describe_record
from memory_lifecycle.errors import describe
from memory_lifecycle.fleet.folder import FleetFolder, Roster
from memory_lifecycle.lake.policies import Policies
from memory_lifecycle.lake.registry import Registration, Registry
from memory_lifecycle.lake.tables import Tables, listing_lease
from memory_lifecycle.model.run import Run
from memory_lifecycle.nightly.run_folder import shared_listing
from memory_lifecycle.parallel import ahead, batched, in_parallel

log = logging.getLogger(__name__)

SPOOLS = 64
LARGE = 50_000  # records; such a member lists its own, in windows and a batch at a time
_LINE = msgspec.json.Decoder(tuple[str, Stored])


def discover(registry: Registry, name: str, memory_of: MemoryOf, run: Run) -> Roster:
    """If it fails, the roster has the members that the lake knows, and each lists its own records."""
    fleet, folder = registry.config.fleets[name], FleetFolder(registry.lake, name, run)
    roster = Roster(clock.now(), registry.config.shards, [], {})
    try:
        if run.is_live and fleet.memory_id:
            with listing_lease(registry.lake, name):
                roster = _Listing(registry, name, memory_of(fleet.whole(fleet.memory_id))).hand_out(roster)
        elif run.is_live or not registry.members(name):
            roster = replace(roster, found=customers(name, fleet, memory_of))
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
            if f"{name}.{key}" not in registry.configured
        ]
        roster = replace(
            roster, members=members, notes=[*roster.notes, *unknown, *["it has no customer"] * (not members)]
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

    def changes() -> dict[str, Registration | None]:
        wanted = {name: _registration(registry, name) for name in agreed()}
        return {name: own for name, own in wanted.items() if own != registry.stored.get(name)}

    def keep_settings(name: str) -> None:
        Policies(registry.lake.private("policies", _registration(registry, name).id)).keep(registry.settings(name))

    registry.take_note(found)
    if new := changes():
        list(in_parallel(keep_settings, new))
        registry.update(lambda: {name: own for name, own in changes().items() if name in new})
    return agreed()


def _registration(registry: Registry, name: str) -> Registration:
    settings = registry.settings(name)
    version = settings.policy_version
    known = registry.tenants.get(name) or Registration.first(name, settings)
    days = max(known.archive_days, settings.archive_days)
    return replace(known, policy_version=version, archive_days=days, is_resting=False)


class _Listing:
    """Sorted by member through nameless local files, to hold only a 64th of its text at a time."""

    def __init__(self, registry: Registry, name: str, memory: Memory) -> None:
        self._registry, self._name, self._memory = registry, name, memory
        self._fleet = registry.config.fleets[name]
        self._sizes, self._unfit, self._flawed = Counter[str](), Counter[str](), set[str]()

    def hand_out(self, roster: Roster) -> Roster:
        as_of, memory_id = clock.now(), self._memory.settings.memory_id
        self._memory.strategies  # noqa: B018 - a mistyped memory fails here
        with ExitStack() as stack:
            spools: list[IO[bytes]] = [stack.enter_context(TemporaryFile()) for _ in range(SPOOLS)]
            for member, stored in self._sorted():
                spools[zlib.crc32(member.encode()) % SPOOLS].write(msgspec.json.encode((member, stored)) + b"\n")
            found = dict.fromkeys(self._sizes, memory_id)
            served = {name for name in _enrol(self._registry, found) if self._sizes[name] <= LARGE} - self._flawed
            parts = (part for spool in spools for part in _by_member(spool, served))
            list(in_parallel(lambda part: self._store(*part, as_of), parts, 4))
        return replace(roster, as_of=as_of, found=found, unfit=self._unfit.total(), notes=self._notes())

    def _sorted(self) -> Iterator[tuple[str, Stored]]:
        config, memory = self._registry.config, self._memory
        named = tuple(p for t in config.tenants.values() if t.memory_id == memory.settings.memory_id for p in t.paths)
        rivals = [fleet for fleet in config.fleets.values() if fleet.memory_id == memory.settings.memory_id]
        for summary in (summary for page in ahead(batched(memory.summaries(), 100)) for summary in page):
            if (path := path_of(summary)).startswith(named):
                continue
            if (customer := self._fleet.customer_at(path)) and not self._is_taken(customer, named):
                self._sizes[member := f"{self._name}.{customer}"] += 1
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
        note = f"{self._unfit.total():,} records fit no tenant, so nothing scores or erases them: {shapes}"
        return [note] if self._unfit else []


def _by_member(spool: IO[bytes], wanted: set[str]) -> Iterator[tuple[str, list[Stored]]]:
    spool.seek(0)
    listed = defaultdict(list)
    for member, stored in map(_LINE.decode, spool):
        if member in wanted:
            listed[member].append(stored)
    return iter(listed.items())
