"""One member's night, in two halves: until its plan is known, and once the fleet's limit has let it through."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import partial

import pyarrow.compute as pc
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.changes.journal import Journal
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.fleet.folder import Demand, Outcome
from memory_lifecycle.lake.scratch import Scratch
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import RunRow
from memory_lifecycle.model.run import Run
from memory_lifecycle.nightly.audit import audit
from memory_lifecycle.nightly.inventory import inventory
from memory_lifecycle.nightly.night import STEPS, Step, described, take_steps
from memory_lifecycle.nightly.plan import OverLimitError, Plan
from memory_lifecycle.nightly.run_folder import RunFolder
from memory_lifecycle.nightly.score import score
from memory_lifecycle.nightly.sweep import sweep
from memory_lifecycle.usage.accesses import Accesses

CHANGING = {name: step for name, step in STEPS.items() if name not in ("sweep", "inventory", "score")}


class Member:
    """It needs the tenant's lease throughout."""

    def __init__(self, tables: Tables, memory: Memory, run: Run) -> None:
        self._tables, self._memory, self._run = tables, memory, run
        self._failures: dict[str, Exception] = {}

    def earlier(self, since: datetime) -> Outcome | None:
        """How far an attempt got that was killed before it could say."""
        tables, run = self._tables, self._run
        if RunFolder(tables, run).folder.paths() and (plan := Plan.of(tables, run)) and plan.snapshot.as_of >= since:
            return Outcome(demand=_demand(plan))
        row = tables.runs.read(run.date, "live", run.slug) if tables.runs.table.days(run.date, run.date) else None
        return self._outcome(row, None) if row and row.finished_at > since and not row.failed_steps else None

    def rest(self) -> bool:
        """For one that the store no longer shows. True if nothing is left that a night could do for it."""
        tables, run = self._tables, self._run
        if tables.runs.read(run.date, "live", run.slug) or len(tables.actions.of_run(run.id, run.date)):
            return False  # the run was cleared, and what it did must go on counting
        left = pc.field("gone").is_null() | pc.field("archive").is_valid()
        if len(tables.catalog().columns("gone", "archive", where=left)) or Journal(tables, self._memory).in_doubt():
            return False
        unswept = [erasure for erasure in tables.erasures.all() if not erasure.swept]
        if unswept and (not all(erasure.completed for erasure in unswept) or self._memory.or_empty().exists):
            return False
        tables.private("work").clear()
        rests = sorted({*tables.registration.rests, *tables.runs.live_days()[-1:]})
        tables.enrol(is_resting=True, rests=rests)
        return True

    def score(self, moments: Sequence[datetime], accesses: Callable[[], Accesses]) -> Outcome:
        """As of the first of `moments` that is new to it, so that many members can share one reading of `access`.

        Most have nothing to change, and their working copies never reach the lake.
        """
        tables = self._tables
        if not RunFolder(tables, self._run).folder.paths():
            tables.work = Scratch({}, "work")
        as_of = self._first_new(moments) if self._run.is_live else None
        self._recover("inventory")
        self._take({"sweep": self._sweep, "inventory": partial(inventory, as_of=as_of)})
        if (listed := RunFolder(tables, self._run).summary("inventory")) and listed.problems:
            RunFolder(tables, self._run).keep()  # a second inventory would not find them again
        self._take({"score": lambda tables, memory, run: score(tables, memory, run, accesses())})
        plan = Plan.of(tables, self._run) if self._failures.keys() <= {"sweep"} else None
        if plan and _has_work(plan):
            plan.folder.keep()
            return Outcome(demand=_demand(plan))
        self._take({"choose": CHANGING["choose"]})
        return self._audit(_demand(plan) if plan else None)

    def act(self, refusal: str | None) -> Outcome:
        def refuse(*_: object) -> None:
            raise OverLimitError(refusal)

        swept = RunFolder(self._tables, self._run).summary("sweep")
        self._recover("choose")
        self._take({"sweep": self._sweep} if swept and swept.error else {})
        is_refused = refusal and self._tables.settings.mode != "shadow" and Plan.of(self._tables, self._run)
        self._take(CHANGING | ({"choose": refuse} if is_refused else {}))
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

    def _recover(self, step: str) -> None:
        """What a step does first when it takes the lease itself."""

        def recover(tables: Tables, memory: Memory, _: Run) -> None:
            tables.enrol()
            Journal(tables, memory).recover()

        self._take({step: recover} if self._run.is_live else {})

    def _sweep(self, tables: Tables, memory: Memory, run: Run) -> None:
        sweep(tables, Memory(memory.aws, memory.settings), run)  # an erasure needs today's list of actors

    def _take(self, steps: Mapping[str, Step]) -> None:
        take_steps(self._tables, self._memory, self._run, steps, self._failures)

    def _audit(self, demand: Demand | None) -> Outcome:
        self._tables.lake.root.check_leases()
        row = audit(self._tables, self._memory, self._run, described(self._failures))
        if not row:
            raise RefusedError("its plan is gone; clear the fleet's tasks from `discover`")
        return self._outcome(row, demand)

    def _outcome(self, row: RunRow, demand: Demand | None) -> Outcome:
        spent, head = row.expired + row.pruned + row.consolidated, self._tables.chain.head()
        demand = demand or Demand(acts=row.mode != "shadow", records=row.records_before, spent=spent)
        outcome = Outcome(row, demand, head.digest if head else None)
        is_final = self._failures and all(isinstance(error, RefusedError) for error in self._failures.values())
        return replace(outcome, stopped="refused" if is_final else "failed") if row.failed_steps else outcome


def _has_work(plan: Plan) -> bool:
    compares = plan.counts.compare and (plan.acts or plan.run.preview_merges)
    return bool(compares or plan.tables.settings.probes or (plan.acts and plan.backlog))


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
        distrusts_models=counts.distrusts_models,
    )
