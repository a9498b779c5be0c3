"""A scored night's plan, and the conditions under which a step may act on it."""

from dataclasses import dataclass
from datetime import timedelta

import pandas as pd
import pyarrow.compute as pc
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.config import Tenant
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake.rows import UNSCREENED
from memory_lifecycle.policy import limits
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.work import Snapshot, Work, Workload
from memory_lifecycle.steps.context.workspace import Workspace

APPROVAL_LIFE = timedelta(days=7)


def removal_step(plan: pd.DataFrame, tenant: Tenant) -> pd.Series:
    """Which of `expire`, `archive` and `delete` removes each record, if any does."""
    pruned_by = plan.disposal if tenant.mode == "live" else "archive"
    prunes = (plan.decision == "prune") & ~plan.labels.str.contains(UNSCREENED)  # screening may send it to review
    return plan.decision.where(plan.decision == "expire").mask(prunes, pruned_by)


@dataclass(frozen=True)
class Plan:
    workspace: Workspace
    run: Run
    work: Work
    snapshot: Snapshot
    workload: Workload

    @classmethod
    def of(cls, workspace: Workspace, run: Run) -> "Plan | None":
        """None unless this run has scored the live store and is still young enough to act."""
        work = Work(workspace, run)
        snapshot, workload = work.get(Snapshot), work.get(Workload)
        if not (run.is_live and snapshot and workload):
            return None
        return cls(workspace, run, work, snapshot, workload)

    @property
    def acts(self) -> bool:
        return self.workspace.tenant.mode != "shadow"

    @property
    def limit(self) -> int:
        return limits.ceiling(self.workspace.tenant, self.workload.records)

    def excess(self) -> str | None:
        """What the plan would remove, if that is more than the tenant's limits allow."""
        load = self.workload
        if load.removals <= self.limit:
            return None
        reasons = ", ".join(
            f"{n} {reason}" for reason, n in (load.expire | {"low_score": load.archive + load.delete}).items() if n
        )
        return f"the plan removes {load.removals} of {load.records} records ({reasons}), over the limit of {self.limit}"

    def dealt_with(self) -> set[str]:
        """Records that are gone since the inventory, or that an earlier attempt of this run has spared."""
        since = self.snapshot.as_of
        spared = (pc.field("run_id") == self.run.id) & (pc.field("status") == "skipped") & (pc.field("at") > since)
        skipped = self.workspace.actions.table(self.run.date, self.run.date).filter(spared)
        gone = self.workspace.catalog().columns("record_id", "gone", where=pc.field("gone") > since)
        return {*skipped["record_id"].drop_null().to_pylist(), *gone.record_id}

    def authorise(self) -> tuple[int, str | None]:
        """Tonight's ceiling, and who approved it if that was needed. Raises if the plan may not be carried out."""
        workspace = self.workspace
        if self.snapshot.policy_version != workspace.tenant.policy_version:
            raise RefusedError("the tenant's settings changed after scoring; clear the run from `inventory`")
        if not (excess := self.excess()):
            return self.limit, None
        for approval in reversed(workspace.approvals.all()):
            valid = (
                approval.policy_version == self.snapshot.policy_version and clock.now() < approval.at + APPROVAL_LIFE
            )
            if valid and approval.used_by in (None, self.run.id) and approval.ceiling >= self.workload.removals:
                if not approval.used_by:
                    workspace.approvals.put(replace(approval, used_by=self.run.id))
                return approval.ceiling, approval.operator
        name, needed = workspace.name, self.workload.removals
        raise RefusedError(
            f"{excess}. Nothing was changed. To allow it, run `memory-lifecycle run --tenant {name} "
            f'--approve {needed}`, or trigger the DAG with approve = {{"{name}": {needed}}}'
        )
