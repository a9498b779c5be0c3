"""The only code that changes the store: removal and creation, a hundred records at a time."""

import logging
import time
import uuid
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import BATCH_SIZE, ItemResult
from memory_lifecycle.errors import AwsError, LifecycleError, describe
from memory_lifecycle.lake.rows import Action
from memory_lifecycle.parallel import batched
from memory_lifecycle.steps.changes.guard import Guard
from memory_lifecycle.steps.changes.intents import Change, Intent
from memory_lifecycle.steps.changes.journal import Journal
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.workspace import Workspace

log = logging.getLogger(__name__)

ITEM_ATTEMPTS = 3


@dataclass
class Sender:
    """Sends batches through the journal. A failed batch does not stop the next; `raise_failures` reports them all."""

    workspace: Workspace
    run: Run
    statuses: Counter[str] = field(default_factory=Counter)
    errors: Counter[str] = field(default_factory=Counter)
    _open: list[Intent] = field(default_factory=list)

    def __str__(self) -> str:
        return ", ".join(f"{count} {status}" for status, count in self.statuses.items()) or "nothing to do"

    def send_guarded(self, changes: Iterable[Change], guard: Guard) -> None:
        for number, batch in enumerate(batched(changes, BATCH_SIZE), 1):
            try:
                objections = guard.objections([change.record for change in batch])
            except AwsError as error:
                self.record([change.not_done("failed", str(error)) for change in batch])
                continue
            self.record(
                [
                    c.not_done("skipped", objections[c.record.record_id])
                    for c in batch
                    if c.record.record_id in objections
                ]
            )
            guard.require_authority()
            self.send([change for change in batch if change.record.record_id not in objections])
            if number % 20 == 0:
                log.info("%s so far", self)

    def send(self, changes: Sequence[Change]) -> list[Action]:
        """One batch, all removals or all creations. Returns the outcomes that are known."""
        if not changes:
            return []
        journal = Journal(self.workspace)
        intent = journal.begin(self.run, changes)
        outcomes: dict[int, Action] = {}
        try:
            journal.store_copies(intent.changes)
            self._attempt(intent.changes, outcomes)
        except AwsError as error:
            # Even a refusal proves nothing: it can be the answer to a retry, after a first try that took effect.
            self._open.append(journal.leave_open(intent, str(error)))
            return []
        except (LifecycleError, OSError) as error:
            outcomes = {n: change.not_done("failed", describe(error)) for n, change in enumerate(changes)} | outcomes
        ordered = [outcomes[position] for position in range(len(changes))]
        journal.finish(intent, ordered)
        self._count(ordered)
        return ordered

    def record(self, outcomes: Sequence[Action]) -> None:
        """Audit rows of changes that were never sent."""
        self.workspace.actions.append(self.run.date, uuid.uuid4().hex, outcomes)
        self._count(outcomes)

    def raise_failures(self) -> None:
        """Call it once the journal is settled: only then is it known what became of a batch whose call failed."""
        while self._open:
            intent = self._open.pop()
            outcomes = self.workspace.actions.named(intent.date, intent.id)
            self._count(outcomes or [change.not_done("failed", str(intent.error)) for change in intent.changes])
        if self.errors:
            causes = ", ".join(f"{cause} ({count})" for cause, count in self.errors.most_common(3))
            raise LifecycleError(f"{self.errors.total()} records failed: {causes}")

    def _attempt(self, changes: Sequence[Change], outcomes: dict[int, Action]) -> None:
        pending = dict(enumerate(changes))
        for attempt in range(1, ITEM_ATTEMPTS + 1):
            sent_at, lag = clock.now(), self.workspace.tenant.list_lag
            visible_at = sent_at
            for (position, change), result in zip(
                list(pending.items()), self._call(list(pending.values())), strict=True
            ):
                missing = change.removes and result.error == 404
                # A record that young can answer not-found although it is there.
                too_young = missing and sent_at < change.record.created + lag
                if result.error is None or (missing and not too_young):
                    outcomes[position] = change.done(result.record_id or change.record.record_id)
                elif attempt == ITEM_ATTEMPTS or not (too_young or result.error == 429 or result.error >= 500):
                    outcomes[position] = change.not_done("failed", f"error {result.error}")
                elif too_young:
                    visible_at = max(visible_at, min(change.record.created, sent_at) + lag)
            pending = {position: change for position, change in pending.items() if position not in outcomes}
            if not pending:
                return
            time.sleep(0.1 * 2**attempt)
            clock.sleep_until(visible_at)

    def _call(self, changes: list[Change]) -> list[ItemResult]:
        if changes[0].removes:
            return self.workspace.memory.delete([change.record.record_id for change in changes])
        return self.workspace.memory.create([change.record for change in changes], token=uuid.uuid4().hex)

    def _count(self, outcomes: Sequence[Action]) -> None:
        failures = [outcome.detail or "" for outcome in outcomes if outcome.status == "failed"]
        self.statuses.update(outcome.status for outcome in outcomes)
        self.errors.update(failures)
        self.workspace.aws.count(failed_batches=int(bool(failures)))
