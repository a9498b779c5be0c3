"""One member's night, in two halves: until its plan is known, and once the fleet's limit has let it through."""

from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import dropwhile

import pyarrow.compute as pc
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.changes.journal import Journal
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake.local import Scratch
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import RunRow
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.audit import audit
from memory_lifecycle.night.fleet.folder import Demand, Standing
from memory_lifecycle.night.plan import FleetLimitError, Plan
from memory_lifecycle.night.run_folder import RunFolder
from memory_lifecycle.night.sequence import CHANGES, CHOOSE, INVENTORY, PROBE, SCORE, SWEEP, Attempt, Step
from memory_lifecycle.usage.accesses import Accesses


class Member:
    """It needs the tenant's lease throughout."""

    def __init__(self, tables: Tables, memory: Memory, run: Run) -> None:
        self._tables, self._memory, self._run = tables, memory, run
        self._attempt = Attempt(tables, memory, run)

    def earlier(self, since: datetime) -> Standing | None:
        """How far an attempt got that was killed before it could say."""
        tables, run = self._tables, self._run
        if RunFolder(tables, run).folder.paths() and (plan := Plan.of(tables, run)) and plan.snapshot.as_of >= since:
            return Standing(demand=_demand(plan))
        row = tables.runs.read(run.date, "live", run.slug) if tables.runs.live_paths(run.date, run.date) else None
        return self._outcome(row, None) if row and row.finished_at > since and not row.failed_steps else None

    def rest(self) -> bool:
        """For one that the store no longer shows. True if nothing is left that a night could do for it."""
        tables, run = self._tables, self._run
        if tables.runs.read(run.date, "live", run.slug) or len(tables.actions.of_run(run.id, run.date)):
            return False  # the run was cleared, and what it did must go on counting
        if not tables.any_catalog().is_current:
            return False  # its night mends that, or says what does
        left = pc.field("gone").is_null() | pc.field("archive").is_valid()
        if len(tables.catalog().columns("gone", "archive", where=left)) or Journal(tables, self._memory).in_doubt():
            return False
        unswept = [erasure for erasure in tables.erasures.all() if not erasure.swept]
        if unswept and (not all(erasure.completed for erasure in unswept) or self._memory.or_empty().exists):
            return False
        tables.private("work").clear()
        rests = sorted({*tables.registration.rests, *filter(None, [tables.runs.last_day()])})
        tables.enrol(is_resting=True, rests=rests)
        return True

    def score(self, moments: Sequence[datetime], accesses: Callable[[], Accesses]) -> Standing:
        """As of the first of `moments` that is new to it, so that many members can share one reading of `access`.

        Most have nothing to change, and their working copies never reach the lake.
        """
        tables, run, attempt = self._tables, self._run, self._attempt
        if not RunFolder(tables, run).folder.paths():
            tables.work = Scratch("work")
        as_of = self._first_new(moments) if run.is_live else None
        self._recover(INVENTORY)
        if not attempt.is_stopped:
            self._sweep()
            attempt.take(INVENTORY, as_of=as_of)
        if (listed := RunFolder(tables, run).summary("inventory")) and listed.problems:
            RunFolder(tables, run).keep()  # a second inventory would not find them again
        attempt.take(SCORE, accesses=accesses)
        plan = None if attempt.is_stopped else Plan.of(tables, run)
        if plan and _has_work(plan):
            plan.folder.keep()
            return Standing(demand=_demand(plan))
        attempt.take(CHOOSE)
        return self._audit(_demand(plan) if plan else None)

    def act(self, refusal: str | None, is_resuming: bool) -> Standing:
        """It still `waits` if a step has paused, and then goes on from that one."""
        tables, attempt = self._tables, self._attempt
        swept = RunFolder(tables, self._run).summary("sweep")
        self._recover(CHOOSE)
        if swept and swept.error and not attempt.is_stopped:
            self._sweep()
        if refusal and tables.settings.mode != "shadow" and Plan.of(tables, self._run):
            with attempt.counting_as(CHOOSE):
                raise FleetLimitError(refusal)
        folder = RunFolder(tables, self._run)
        rest = list(dropwhile(lambda step: not folder.is_paused(step.name), CHANGES)) if is_resuming else []
        attempt.take(*(rest or [CHOOSE, *CHANGES]), PROBE)
        if attempt.is_paused and (plan := Plan.of(tables, self._run)):
            return Standing(demand=_demand(plan))
        return self._audit(None)

    def _first_new(self, moments: Sequence[datetime]) -> datetime:
        """Its books go by time, so an inventory must be later than the last one, and than the last audit."""

        def last() -> datetime:
            audited = next(self._tables.runs.backwards(), None)
            listed = self._tables.catalog().header.last_inventory
            return max(listed or clock.EPOCH, audited.finished_at if audited else clock.EPOCH)

        try:
            since = last()
        except RefusedError:  # a step will name what is damaged
            since = clock.now()
        return next((moment for moment in moments if moment > since), clock.now())

    def _recover(self, step: Step) -> None:
        """What a step does first when it takes the lease itself."""
        if self._run.is_live:
            with self._attempt.counting_as(step):
                self._tables.enrol()
                Journal(self._tables, self._memory).recover()

    def _sweep(self) -> None:
        """An erasure needs today's list of actors, not the one that the fleet's members share."""
        with self._attempt.counting_as(SWEEP):
            SWEEP.take(self._tables, Memory(self._memory.aws, self._memory.settings), self._run)

    def _audit(self, demand: Demand | None) -> Standing:
        self._tables.lake.root.check_leases()
        row = audit(self._tables, self._memory, self._run, self._attempt.failures)
        if not row:
            raise RefusedError("its plan is gone; clear the fleet's tasks from `discover`")
        return self._outcome(row, demand)

    def _outcome(self, row: RunRow, demand: Demand | None) -> Standing:
        spent, head = row.expired + row.pruned + row.consolidated + row.packed, self._tables.chain.head()
        demand = demand or Demand(acts=row.mode != "shadow", records=row.records_before, spent=spent)
        outcome = Standing(row, demand, head.digest if head else None)
        errors = self._attempt.failures.values()
        is_final = errors and all(isinstance(error, RefusedError) for error in errors)
        return replace(outcome, stopped="refused" if is_final else "failed") if row.failed_steps else outcome


def _has_work(plan: Plan) -> bool:
    compares = plan.counts.compare and (plan.acts or plan.run.preview_merges)
    changes = plan.backlog or plan.counts.pack or plan.counts.unpack
    return bool(compares or plan.tables.settings.probes or (plan.acts and changes))


def _demand(plan: Plan) -> Demand:
    counts = plan.counts
    return Demand(
        acts=plan.acts,
        records=counts.records + counts.removed_before,
        spent=counts.removed_before,
        removals=counts.removals,
        allowed=counts.removals - (plan.needed - counts.early_copies),
        early_copies=counts.early_copies,
        needed=plan.needed,
        compare=counts.compare,
        packing=min(counts.pack + counts.unpack, max(0, plan.limit - counts.removed_before - counts.removals)),
        distrusts_models=counts.distrusts_models,
    )
