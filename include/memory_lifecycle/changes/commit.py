"""The one way to change the store or to destroy a copy: limit, lease, fresh check, intent, copy, act, outcome."""

import logging
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.aws import writes
from memory_lifecycle.aws.memory import BATCH_SIZE, Memory
from memory_lifecycle.catalog.overrides import Holds
from memory_lifecycle.changes import copies, send
from memory_lifecycle.changes.journal import Intent, Journal, Operation, not_done, writing
from memory_lifecycle.changes.preconditions import objections, touches_pack
from memory_lifecycle.changes.unpacking import unpackings
from memory_lifecycle.errors import AwsError, LifecycleError, RefusedError, describe
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Action, Record
from memory_lifecycle.model.run import Authority, Change, DeleteEvents, DestroyCopy, Remove
from memory_lifecycle.parallel import batched
from memory_lifecycle.rules import plural

log = logging.getLogger(__name__)


@dataclass
class Outcomes:
    statuses: Counter[str] = field(default_factory=Counter)
    errors: Counter[str] = field(default_factory=Counter)
    undone: list[Action] = field(default_factory=list)  # skipped or failed

    def __add__(self, other: "Outcomes") -> "Outcomes":
        return Outcomes(self.statuses + other.statuses, self.errors + other.errors, self.undone + other.undone)

    def __str__(self) -> str:
        return ", ".join(f"{count} {status}" for status, count in self.statuses.items()) or "nothing to do"

    def raise_failures(self) -> None:
        if self.errors:
            causes = ", ".join(f"{cause} ({count})" for cause, count in self.errors.most_common(3))
            raise LifecycleError(f"{plural(self.errors.total(), 'record')} failed: {causes}")


def commit(tables: Tables, memory: Memory, changes: Iterable[Change] | DeleteEvents, authority: Authority) -> Outcomes:
    """Changes of one type, a batch at a time. A failed batch does not stop the next.

    They are read under the lease, so a generator that consults the catalog sees it up to date. The removal of a
    pack, or of a record in one, first brings back the pack's other records.
    """
    authority.run.require_live()
    tables.lake.require_current()
    writer = _Writer(tables, memory, authority)
    with tables.memos.afresh(), nullcontext() if writer.is_urgent else writing(tables, memory):
        if isinstance(changes, DeleteEvents):
            for events in batched(changes.events, BATCH_SIZE):
                with writer.turn():
                    writer.delete_events(DeleteEvents(changes.actor, events))
            return writer.outcomes
        in_packs: list[Remove] = []
        writer.write(_setting_aside(changes, in_packs))
        for unpacking in unpackings(tables, memory, authority.run, in_packs):
            if not writer.is_urgent:  # the catalog must hear of a line's return before its pack can go
                done = writer.outcomes.statuses["done"]
                writer.write(unpacking.creations())
                writer.note(unpacking.failures)
                if authority.may_pause and writer.outcomes.statuses["done"] > done:
                    writer.outcomes.statuses["paused"] += 1
                    continue
            writer.write(unpacking.removals())
    return writer.outcomes


def copy_in(tables: Tables, path: str, records: Sequence[Record]) -> None:
    """Adds a verified archive file. It replaces nothing but an earlier attempt at the same one."""
    if records:
        copies.store(tables, path, records)


def _setting_aside(changes: Iterable[Change], in_packs: list[Remove]) -> Iterator[Change]:
    for change in changes:
        if isinstance(change, Remove) and touches_pack(change):
            in_packs.append(change)
        else:
            yield change


def _batches(changes: Iterable[Change]) -> Iterator[list[Change]]:
    """A merge's sources, a pack's lines or a file's copies go together. Partners count too: each takes a call."""

    def unit(change: Change) -> object:
        if touches_pack(change):
            return change.record.stored_id
        return change.record.archive if isinstance(change, DestroyCopy) else change.action.consolidated_into or object()

    batch, partners = list[Change](), set[str]()
    for part in (part for _, members in groupby(changes, unit) for part in batched(members, BATCH_SIZE)):
        own = {partner.record_id for change in part for partner in change.partners}
        if batch and max(len(batch) + len(part), len(partners) + len(own)) > BATCH_SIZE:
            yield batch
            batch, partners = [], set()
        batch += part
        partners |= own
    if batch:
        yield batch


class _Writer:
    def __init__(self, tables: Tables, memory: Memory, authority: Authority) -> None:
        self._tables, self._memory, self._authority = tables, memory, authority
        self._journal = Journal(tables, memory)
        self._unanswered: list[Intent] = []
        self._removals = 0
        self.outcomes = Outcomes()
        # An erasure does not wait for a night. The catalog hears of it from the next holder of the tenant's lease.
        self.is_urgent = authority.asker == "erasure" and not tables.leases.has_tenant
        self.turn = tables.leases.erasing if self.is_urgent else nullcontext

    def write(self, changes: Iterable[Change]) -> None:
        for number, batch in enumerate(_batches(changes), 1):
            if self._authority.until and clock.now() > self._authority.until:
                self.outcomes.statuses["waiting"] += len(batch)
                continue
            self._spend(batch)
            with self.turn():
                self._write_batch(batch)
            if number % 20 == 0:
                log.info("%s so far", self.outcomes)
        if not self.is_urgent:
            self._recover()

    def note(self, undone: Sequence[Action]) -> None:
        self._tables.actions.append(self._authority.run.date, uuid.uuid4().hex, undone)
        self._count(undone)

    def _spend(self, batch: Sequence[Change]) -> None:
        self._removals += sum(isinstance(change, Remove) and not change.record.lines for change in batch)
        if (limit := self._authority.removals) is not None and self._removals > limit:
            raise RefusedError(f"this step may remove {limit} records, and was about to remove more")

    def _write_batch(self, batch: Sequence[Change]) -> None:
        run = self._authority.run
        try:
            status, found = "skipped", objections(self._tables, self._memory, self._authority, batch)
        except AwsError as error:
            status, found = "failed", [str(error)] * len(batch)
        checked = list(zip(batch, found, strict=True))
        self.note([not_done(change.action, status, objection) for change, objection in checked if objection])
        run.require_live()
        if steps := [Operation.of(change) for change, objection in checked if not objection]:
            self._carry_out(self._journal.begin(run.date, steps))

    def delete_events(self, change: DeleteEvents) -> None:
        """They have no copy and no row of their own; the erasure's receipt counts them."""
        if Holds(self._tables, clock.now()).cover_user(change.actor):
            self.outcomes.statuses["skipped"] += len(change.events)
            return
        self._tables.lake.root.check_leases()
        errors = writes.delete_events(self._memory, change.events)
        self.outcomes.statuses.update(done=len(change.events) - len(errors))
        self.outcomes.errors.update(map(str, errors))

    def _recover(self) -> None:
        """Only now is it known what became of a batch whose call failed."""
        if self._unanswered or self.outcomes.statuses:
            self._journal.recover()
        for intent in self._unanswered:
            self._count(self._tables.actions.named(intent.date, intent.id))
        self._unanswered.clear()

    def _carry_out(self, intent: Intent) -> None:
        steps, known, is_sent = intent.steps, dict[int, Action](), False
        try:
            self._journal.store_copies(steps)
            is_sent = True
            if steps[0].action.action == "lapse":
                known.update(send.to_archive(self._tables, steps, self._sharers))
            else:
                known.update(send.to_store(self._tables, self._memory, steps))
        except (LifecycleError, OSError) as error:
            if is_sent and not (isinstance(error, AwsError) and not error.may_have_worked):
                self._unanswered.append(self._journal.leave_open(intent, describe(error)))
                return
            known = {n: not_done(step.action, "failed", describe(error)) for n, step in enumerate(steps)} | known
        self._journal.finish(intent, outcomes := [known[position] for position in range(len(steps))])
        self._count(outcomes)

    @cached_property
    def _sharers(self) -> dict[str, int]:
        paths = self._tables.catalog().columns("archive", where=pc.field("archive").is_valid()).archive
        return dict(paths.value_counts().to_dict())

    def _count(self, outcomes: Sequence[Action]) -> None:
        failures = [outcome.detail or "" for outcome in outcomes if outcome.status == "failed"]
        self.outcomes.statuses.update(outcome.status for outcome in outcomes)
        self.outcomes.errors.update(failures)
        self.outcomes.undone += [outcome for outcome in outcomes if outcome.status != "done"]
        self._memory.aws.count(failed_batches=int(bool(failures)))
