"""Record the intent, act, record the outcome.

An intent lies under `private/` from before its batch is sent until the catalog has taken in the outcome. Whoever
holds the tenant's leases next recovers what a killed process left, so no change lacks its audit row.

A record that is still there does not prove that its delete failed: the call may be on its way, from a process that is
only paused. Such a step stays in doubt, with its copy, until it shows in the store or `DOUBT` has passed.
"""

import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from typing import Any

import pyarrow.compute as pc
from msgspec import Struct, field
from msgspec.structs import asdict, replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.describe import content_hash
from memory_lifecycle.catalog.rebuild import Rebuild, succession
from memory_lifecycle.changes import copies
from memory_lifecycle.decoding import convert
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake.catalog import Catalog, tombstone
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import PACKED, REMOVALS, UNPACKED, VANISHED, Action, Entry, Record, record_key
from memory_lifecycle.model.run import Change, DestroyCopy, Remove, Run
from memory_lifecycle.parallel import in_parallel

DOUBT = timedelta(days=2)  # a run acts for 20 hours, and MWAA ends a task after 12


class Operation(Struct, frozen=True):
    action: Action
    record: Record
    archive: str | None = None  # the file that gets, or loses, the record's copy
    passes_on_delete: bool = False

    @classmethod
    def of(cls, change: Change) -> "Operation":
        """An intent is written to the lake, so it must not hold what is being destroyed."""
        record, action = change.record, change.action.action
        if action in ("delete", "erase", "lapse") or record.packed:
            blank = {"text": "", "metadata": "{}"} | (tombstone() if action in ("erase", "lapse") else {})
            record = convert(asdict(record) | blank, Record)
        assert isinstance(record, Record)
        archive = change.record.archive if isinstance(change, DestroyCopy) else None
        return cls(change.action, record, archive, isinstance(change, Remove) and change.passes_on_delete)

    @property
    def removes(self) -> bool:
        return self.action.action in REMOVALS

    @property
    def needs_copy(self) -> bool:
        """A packed record has one already."""
        return self.action.action == "archive" and not self.record.packed

    @property
    def creates(self) -> bool:
        return self.action.action in ("create", "restore", "correct")

    def done(self, record_id: str | None = None, at: datetime | None = None) -> Action:
        return replace(self.action, record_id=record_id or self.record.record_id, at=at or clock.now())


def not_done(action: Action, status: str, detail: str) -> Action:
    return replace(action, status=status, detail=detail, at=clock.now())


class Intent(Struct, frozen=True):
    id: str
    date: date
    at: datetime
    steps: list[Operation] = field(name="changes")
    error: str | None = None  # the call failed in a way that leaves its effect unknown


class Amendments:
    """Applying them twice does no harm."""

    def __init__(self) -> None:
        self.fields: dict[str, dict[str, Any]] = defaultdict(dict)
        self.entries: list[Entry] = []
        self.record_ids: set[str] = set()  # removed or created

    def take(self, intent: Intent, outcomes: list[Action]) -> None:
        by_id = {step.record.record_id: step for step in intent.steps}
        by_sources = {tuple(step.action.consolidated_from): step for step in intent.steps}
        for outcome in (outcome for outcome in outcomes if outcome.status == "done"):
            assert outcome.record_id
            self.record_ids.add(outcome.record_id)
            if outcome.action == "lapse":
                self.fields[outcome.record_id]["archive"] = None
            elif outcome.action == "archive" and outcome.reason == PACKED:
                self._packed(by_id[outcome.record_id], outcome)
            elif outcome.action in REMOVALS:
                self._removed(by_id[outcome.record_id], outcome)
            else:
                self._created(by_sources[tuple(outcome.consolidated_from)], outcome.record_id, outcome)

    def apply(self, catalog: Catalog) -> None:
        """Two deletes of one record can cross. It has been gone since the first."""
        if unpacked := [name for name, fields in self.fields.items() if fields.get("gone_reason") == UNPACKED]:
            for line in catalog.entries(among("record_id", unpacked) & pc.field("gone").is_valid()):
                # It had gone otherwise before its return landed.
                del self.fields[line.record_id]["gone_reason"]
        catalog.amend(self.fields, self.entries, once=["gone"])

    def _packed(self, step: Operation, outcome: Action) -> None:
        """It has not gone, even if an inventory has missed it meanwhile."""
        name, packed = step.record.record_id, {"pack": step.record.pack, "packed": outcome.at, "archive": step.archive}
        self.fields[name] = {"gone": None, "gone_reason": None} | self.fields[name] | packed
        self.entries.append(step.record)

    def _removed(self, step: Operation, outcome: Action) -> None:
        fields = self.fields[step.record.record_id]
        fields |= {"gone": outcome.at, "gone_reason": outcome.reason}
        if outcome.content_hash:  # a person can remove a record that was edited since the inventory
            fields["content_hash"] = outcome.content_hash
        if step.archive:
            fields["archive"] = step.archive
        if step.record.packed:  # it may have been reissued since the inventory
            fields["pack"] = step.record.pack
        if outcome.consolidated_into:
            fields["heir"] = outcome.consolidated_into
            if step.passes_on_delete:
                self.fields[outcome.consolidated_into]["inherits_delete"] = True
        if outcome.action == "erase":  # it may never have been inventoried
            self.entries.append(replace(step.record, first_seen=outcome.at))
        elif step.archive:  # a catalog that was made again may lack it
            self.entries.append(step.record)

    def _created(self, step: Operation, record_id: str, outcome: Action) -> None:
        born = {"record_id": record_id, "key": record_key(record_id), "created": outcome.at, "first_seen": outcome.at}
        self.entries.append(replace(step.record, **born))
        for source in outcome.consolidated_from:
            removal = {name: value for name, value in self.fields[source].items() if name.startswith("gone")}
            self.fields[source] |= succession(outcome) | (removal if removal.get("gone") else {})


@contextmanager
def writing(tables: Tables, memory: Memory) -> Iterator[None]:
    """The tenant's lease, and a catalog that has caught up with the journal."""
    is_nested = tables.leases.has_tenant
    with tables.leases.tenant():
        if not is_nested:
            tables.lake.require_current()
            tables.enrol()
            Journal(tables, memory).recover()
        yield


class Journal:
    def __init__(self, tables: Tables, memory: Memory) -> None:
        self._tables, self._memory, self._folder = tables, memory, tables.private("intents")

    def begin(self, day: date, steps: Sequence[Operation], at: datetime | None = None) -> Intent:
        name, archive = uuid.uuid4().hex, self._tables.archive
        placed = [
            replace(step, archive=archive.path(step.record, day, name)) if step.needs_copy else step for step in steps
        ]
        return self._write(Intent(name, day, at or clock.now(), placed))

    def leave_open(self, intent: Intent, error: str) -> Intent:
        return self._write(replace(intent, error=error, at=clock.now()))

    def store_copies(self, steps: Iterable[Operation], only: Callable[[Operation], bool] = bool) -> None:
        """Writes and verifies the archive files of `steps`."""
        files: dict[str, list[Record]] = defaultdict(list)
        for step in steps:
            if step.removes and step.archive:
                files[step.archive] += [step.record] if only(step) else []
        list(in_parallel(lambda file: copies.store(self._tables, *file), files.items(), 16))

    def finish(self, intent: Intent, outcomes: list[Action], rewrite: bool = False) -> None:
        """What stays keeps no copy, not even in an old version."""
        done = {outcome.record_id for outcome in outcomes if outcome.status == "done"}
        touched = {step.archive for step in intent.steps if rewrite or step.record.record_id not in done}
        steps = [step for step in intent.steps if step.removes and step.archive and step.archive in touched]
        self.store_copies(steps, lambda step: step.record.record_id in done)
        for folder in {str(step.archive).rpartition("/")[0] for step in steps}:
            self._tables.archive.folder.purge(folder)
        self._tables.actions.append(intent.date, intent.id, outcomes)

    def in_doubt(self) -> list[Operation]:
        """What `recover` has left."""
        return [step for intent in self._intents() for step in intent.steps]

    def withdraw(self, creations: Sequence[Operation]) -> None:
        """Forgets creations that are in doubt, and with them their text."""
        for intent in self._intents():
            if (rest := [step for step in intent.steps if step not in creations]) != intent.steps:
                self._write(replace(intent, steps=rest)) if rest else self._folder.delete([f"{intent.id}.json"])

    def rebuild(self, thaw: bool) -> Rebuild:
        return Rebuild(self._tables, {step.archive for step in self.in_doubt()}, thaw)

    def recover(self) -> None:
        """Needs the tenant's lease. With the other one too, an intent without an outcome is known to be abandoned."""
        if (catalog := self._tables.any_catalog()).behind and not catalog.loss:
            with self._tables.leases.erasing(), self._tables.damage.tolerated():
                (rebuild := self.rebuild(thaw=True)).require_registers()
                rebuild.carry_out(Run.by_hand("repair", "memory-lifecycle"))
        if not self._folder.paths():
            return
        with self._tables.leases.erasing():
            amendments, closed, unknown = Amendments(), list[Intent](), list[Intent]()
            for intent in self._intents():
                amendments.take(intent, outcomes := self._tables.actions.named(intent.date, intent.id))
                (closed if outcomes else unknown).append(intent)
            for intent, outcomes in self._investigate(unknown, amendments.record_ids):
                amendments.take(intent, outcomes)
                closed.append(intent)
            amendments.apply(self._tables.catalog())
            self._folder.delete(f"{intent.id}.json" for intent in closed)

    def _investigate(self, intents: list[Intent], accounted: set[str]) -> Iterator[tuple[Intent, list[Action]]]:
        """Learns from the store what became of each step. Yields the intents that it closes."""
        if not intents:
            return
        aftermath = _Aftermath(self._tables, self._memory, intents, accounted)
        for intent in intents:
            outcomes, doubtful = aftermath.settle(intent)
            if doubtful == intent.steps and not outcomes:
                continue
            if doubtful:  # they get files of their own, before the shared ones lose their copies
                self.store_copies(self.begin(intent.date, doubtful, intent.at).steps)
            self.finish(intent, outcomes, rewrite=True)
            yield intent, outcomes

    def _intents(self) -> list[Intent]:
        """The newest first: of two attempts at one change, it is the likelier to have made it."""
        found = []
        for path in self._folder.paths():
            with self._tables.damage.passable():
                found.append(self._folder.load(path, Intent))
        return sorted(filter(None, found), key=lambda intent: (intent.at, intent.id), reverse=True)

    def _write(self, intent: Intent) -> Intent:
        self._folder.save(f"{intent.id}.json", intent)
        return intent


class _Aftermath:
    """What the store shows of some unanswered intents, once its listings have caught up."""

    def __init__(self, tables: Tables, memory: Memory, intents: list[Intent], accounted: set[str]) -> None:
        steps = [step for intent in intents for step in intent.steps]
        self._tables = tables
        self._known = tables.catalog().by_id(step.record.record_id for step in steps if step.removes)
        removed = {name for name, e in self._known.items() if e.erased or e.gone_reason not in (None, VANISHED)}
        loose = {step.record.record_id for step in steps if not step.record.packed}
        removed |= {name for name, entry in self._known.items() if entry.packed and name in loose}
        self._accounted = accounted | removed  # the records whose removal or creation has its row
        self._present: set[str] = set()
        self._twins: dict[str, list[str]] = defaultdict(list)  # by content, the records that nothing explains
        if open_steps := list(filter(self._is_open, steps)):
            clock.sleep_until(max(intent.at for intent in intents) + tables.settings.list_lag)
            self._look(memory.or_empty(), open_steps)

    def settle(self, intent: Intent) -> tuple[list[Action], list[Operation]]:
        """The intent's audit rows, and its steps that may still take effect."""
        outcomes, doubtful = [], []
        for step in filter(self._may_have_been_sent, intent.steps):
            if done := self._success(step):
                outcomes.append(done)
                continue
            if intent.error:
                outcomes.append(not_done(step.action, "failed", intent.error))
            if self._is_open(step) and clock.now() < intent.at + DOUBT:
                doubtful.append(step)
        return outcomes, doubtful

    def _may_have_been_sent(self, step: Operation) -> bool:
        """Its copy is written first. To take the application's delete for ours would keep the record, in its pack."""
        is_packing = step.needs_copy and step.action.reason == PACKED
        return not is_packing or self._tables.archive.folder.exists(str(step.archive))

    def _success(self, step: Operation) -> Action | None:
        """Each record is put down to one step."""
        name = step.record.record_id
        if step.creates:
            twins = self._twins[step.record.content_hash]
            return step.done(twins.pop()) if twins else None
        if not step.removes:
            return step.done() if self._is_destroyed(step) else None
        if step.record.stored_id in self._present or name in self._accounted:
            return None
        self._accounted.add(name)
        # If an inventory has missed it meanwhile, the books have it at that time.
        return step.done(at=self._known[name].gone if name in self._known else None)

    def _is_open(self, step: Operation) -> bool:
        return step.creates or (step.removes and step.record.record_id not in self._accounted)

    def _look(self, memory: Memory, steps: list[Operation]) -> None:
        leaving = [step.record for step in steps if step.removes]
        removals = {record.stored_id for record in leaving}
        packs = {record.record_id: record.content_hash for record in leaving if record.lines}
        drafts = {*packs.values(), *(step.record.content_hash for step in steps if step.creates)}
        matches: dict[str, str] = {}
        for stored in memory.records_in({step.record.namespace for step in steps}):
            if stored.record_id in removals:
                self._present.add(stored.record_id)
            elif drafts and (content := content_hash(self._tables.lake, stored)) in drafts:
                matches[stored.record_id] = content
        for name in matches.keys() - self._accounted - self._tables.catalog().by_id(matches).keys():
            self._twins[matches[name]].append(name)
        for name, content in packs.items():  # one that the service has reissued still has its lines
            if self._twins[content] or (name in self._known and self._known[name].heir):
                self._present.add(name)

    def _is_destroyed(self, step: Operation) -> bool:
        try:
            left = self._tables.archive.read(path := str(step.archive))
        except DamagedError:
            return False
        if left is None or step.record.record_id in {record.record_id for record in left}:
            return False
        self._tables.archive.folder.purge(path.rpartition("/")[0])
        return True
