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

from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.describe import content_hash
from memory_lifecycle.changes import copies
from memory_lifecycle.changes.intents import Amendments, Intent, Step, not_done
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import VANISHED, Action, Record
from memory_lifecycle.parallel import in_parallel

DOUBT = timedelta(days=2)  # a run acts for 20 hours, and MWAA ends a task after 12


@contextmanager
def writing(tables: Tables, memory: Memory) -> Iterator[None]:
    """The tenant's lease, and a catalog that has caught up with the journal."""
    is_nested = tables.leases.has_tenant
    with tables.leases.tenant():
        if not is_nested:
            tables.enrol()
            Journal(tables, memory).recover()
        yield


class Journal:
    def __init__(self, tables: Tables, memory: Memory) -> None:
        self._tables, self._memory, self._folder = tables, memory, tables.private("intents")

    def begin(self, day: date, steps: Sequence[Step], at: datetime | None = None) -> Intent:
        name, archive = uuid.uuid4().hex, self._tables.archive
        placed = [
            replace(step, archive=archive.path(step.record, day, name)) if step.action.action == "archive" else step
            for step in steps
        ]
        return self._write(Intent(name, day, at or clock.now(), placed))

    def leave_open(self, intent: Intent, error: str) -> Intent:
        return self._write(replace(intent, error=error, at=clock.now()))

    def store_copies(self, steps: Iterable[Step], only: Callable[[Step], bool] = bool) -> None:
        """Writes and verifies the archive files of `steps`."""
        files: dict[str, list[Record]] = defaultdict(list)
        for step in steps:
            if step.removes and step.archive:
                files[step.archive] += [step.record] * only(step)
        list(in_parallel(lambda file: copies.store(self._tables, *file), files.items(), 16))

    def finish(self, intent: Intent, outcomes: list[Action], rewrite: bool = False) -> None:
        """What stays keeps no copy."""
        done = {outcome.record_id for outcome in outcomes if outcome.status == "done"}
        touched = {step.archive for step in intent.steps if rewrite or step.record.record_id not in done}
        self.store_copies((s for s in intent.steps if s.archive in touched), lambda s: s.record.record_id in done)
        self._tables.actions.append(intent.date, intent.id, outcomes)

    def in_doubt(self) -> list[Step]:
        """What `recover` has left."""
        return [step for intent in self._intents() for step in intent.steps]

    def withdraw(self, creations: Sequence[Step]) -> None:
        """Forgets creations that are in doubt, and with them their text."""
        for intent in self._intents():
            if (rest := [step for step in intent.steps if step not in creations]) != intent.steps:
                self._write(replace(intent, steps=rest)) if rest else self._folder.delete([f"{intent.id}.json"])

    def recover(self) -> None:
        """Needs the tenant's lease. With the other one too, an intent without an outcome is known to be abandoned."""
        if not self._folder.paths():
            return
        with self._tables.leases.erasing():
            amendments, closed, unknown = Amendments(), list[Intent](), list[Intent]()
            for intent in self._intents():
                amendments.take(intent, outcomes := self._tables.actions.named(intent.date, intent.id))
                (closed if outcomes else unknown).append(intent)
            for intent, outcomes in self._investigate(unknown, amendments.record_ids) if unknown else ():
                amendments.take(intent, outcomes)
                closed.append(intent)
            amendments.apply(self._tables.catalog())
            self._folder.delete(f"{intent.id}.json" for intent in closed)

    def _investigate(self, intents: list[Intent], accounted: set[str]) -> Iterator[tuple[Intent, list[Action]]]:
        """Learns from the store, once its listings have caught up, what became of each step. Yields what it closes."""
        steps = [step for intent in intents for step in intent.steps]
        known = self._tables.catalog().by_id(step.record.record_id for step in steps if step.removes)
        accounted |= {name for name, e in known.items() if e.erased or e.gone_reason not in (None, VANISHED)}
        unseen = [step for step in steps if step.creates or (step.removes and step.record.record_id not in accounted)]
        if unseen:
            clock.sleep_until(max(intent.at for intent in intents) + self._tables.settings.list_lag)
        present, twins = self._look(unseen, accounted) if unseen else (set(), {})

        for intent in intents:
            outcomes, doubtful = list[Action](), list[Step]()
            for step in intent.steps:
                name = step.record.record_id
                if step.creates and twins.get(step.record.content_hash):
                    outcomes.append(step.done(twins[step.record.content_hash].pop()))
                elif step.removes and name not in present and name not in accounted:
                    # If an inventory has missed it meanwhile, the books have it at that time.
                    outcomes.append(step.done(at=known[name].gone if name in known else None))
                    accounted.add(name)
                elif step.action.action == "lapse" and self._is_destroyed(step):
                    outcomes.append(step.done())
                else:
                    outcomes += [not_done(step.action, "failed", intent.error)] if intent.error else []
                    if (step.creates or (step.removes and name not in accounted)) and clock.now() < intent.at + DOUBT:
                        doubtful.append(step)
            if outcomes or doubtful != intent.steps:
                if doubtful:  # they get files of their own, before the shared ones lose their copies
                    self.store_copies(self.begin(intent.date, doubtful, intent.at).steps)
                self.finish(intent, outcomes, rewrite=True)
                yield intent, outcomes

    def _look(self, steps: list[Step], accounted: set[str]) -> tuple[set[str], dict[str, list[str]]]:
        """Which of the records to remove are still there, and which unknown ones have a draft's content."""
        removals = {step.record.record_id for step in steps if step.removes}
        drafts = {step.record.content_hash for step in steps if step.creates}
        present, matches = set[str](), dict[str, str]()
        for stored in self._memory.or_empty().records_in({step.record.namespace for step in steps}):
            if stored.record_id in removals:
                present.add(stored.record_id)
            elif drafts and (content := content_hash(self._tables.lake, stored)) in drafts:
                matches[stored.record_id] = content
        twins = defaultdict(list)
        for record_id in matches.keys() - accounted - self._tables.catalog().by_id(matches).keys():
            twins[matches[record_id]].append(record_id)
        return present, twins

    def _is_destroyed(self, step: Step) -> bool:
        try:
            left = self._tables.archive.read(path := str(step.archive))
        except DamagedError:
            return False
        if left is None or step.record.record_id in {record.record_id for record in left}:
            return False
        self._tables.archive.folder.purge(path.rpartition("/")[0])
        return True

    def _intents(self) -> list[Intent]:
        """The newest first: of two attempts at one change, it is the likelier to have made it."""
        found = filter(None, (self._folder.load(path, Intent) for path in self._folder.paths()))
        return sorted(found, key=lambda intent: (intent.at, intent.id), reverse=True)

    def _write(self, intent: Intent) -> Intent:
        self._folder.save(f"{intent.id}.json", intent)
        return intent
