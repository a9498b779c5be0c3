"""A scored night's plan, and the conditions under which a step may act on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.config import Tenant
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake.table import ParquetFile
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import UNMERGED, UNPACKED, UNSCREENED, Planned
from memory_lifecycle.model.run import Authority, Run
from memory_lifecycle.night.run_folder import PLAN, PlanCounts, RunFolder, Snapshot
from memory_lifecycle.policy import limits
from memory_lifecycle.rules import plural

APPROVAL_LIFE = timedelta(days=7)


class OverLimitError(RefusedError):
    code = "over_limit"


class FleetLimitError(OverLimitError):
    code = "fleet_limit"


def how_to_approve(name: str, backlog: int) -> str:
    return f"To allow it, run `memory-lifecycle run --tenant {name} --approve {backlog}`"


def how_to_restart(tables: Tables) -> str:
    return f"clear the run from `{'discover' if tables.registry.config.fleet_of(tables.name) else 'inventory'}`"


def removal_step(plan: pd.DataFrame, tenant: Tenant) -> pd.Series:
    """Which of `expire`, `archive` and `delete` removes each record, if any does."""
    pruned_by = plan.disposal if tenant.mode == "live" else "archive"
    prunes = (plan.decision == "prune") & ~plan.labels.str.contains(UNSCREENED)  # screening may send it to review
    return plan.decision.where(plan.decision == "expire").mask(prunes, pruned_by)


def removed_by(tables: Tables, run: Run) -> int:
    """How much of its limit a run has used."""
    done = (pc.field("status") == "done") & pc.field("action").isin(["archive", "delete"])
    counted = done & ~pc.field("reason").isin([UNMERGED, UNPACKED])
    return len(tables.actions.of_run(run.id, run.date, counted, ["at"]))


@dataclass(frozen=True)
class Plan:
    tables: Tables
    run: Run
    folder: RunFolder
    snapshot: Snapshot
    counts: PlanCounts
    deadline: datetime  # of the step that has opened it

    @classmethod
    def of(cls, tables: Tables, run: Run) -> "Plan | None":
        """None unless this run has scored the live store and is still young enough to act."""
        folder = RunFolder(tables, run)
        snapshot, counts = folder.get(Snapshot), folder.get(PlanCounts)
        return (
            cls(tables, run, folder, snapshot, counts, run.deadline()) if run.is_live and snapshot and counts else None
        )

    @property
    def acts(self) -> bool:
        return self.tables.settings.mode != "shadow"

    @property
    def limit(self) -> int:
        counts = self.counts
        return limits.ceiling(self.tables.settings, counts.records + counts.removed_before, counts.new_settings)

    @property
    def backlog(self) -> int:
        """All that the plan removes or destroys early: what a person is asked to approve."""
        return self.counts.removals + self.counts.early_copies

    @property
    def needed(self) -> int:
        """The least approval that lets it through."""
        counts = self.counts
        return counts.early_copies + min(counts.removals, max(0, counts.removals + counts.removed_before - self.limit))

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        return self.file.batches(columns)

    def excess(self) -> str | None:
        """What the plan would do, if that is more than the tenant's limits allow."""
        counts, parts = self.counts, []
        if self.needed > counts.early_copies:
            by_reason = counts.expire | (counts.prune or {"low_score": counts.archive + counts.delete})
            reasons = ", ".join(f"{n} {reason}" for reason, n in by_reason.items() if n)
            records = plural(counts.records, "record")
            words = f"removes {counts.removals} of {records} ({reasons}), over the limit of {self.limit}"
            if counts.new_settings:
                words += " for a first night under these settings"
            if counts.removed_before:
                words += f", of which this run has used {counts.removed_before}"
            parts.append(words)
        if counts.early_copies:
            days = f"{self.tables.settings.archive_days}, down from {self.tables.copy_days}"
            parts.append(f"destroys {counts.early_copies} archive copies early (`archive_days` is {days})")
        return f"the plan {' and '.join(parts)}" if parts else None

    def dealt_with(self) -> set[str]:
        """Records gone, restored or packed since the inventory, and those that an earlier attempt has spared."""
        since = self.snapshot.as_of
        spared = (pc.field("status") == "skipped") & (pc.field("at") > since) & (pc.field("action") != "lapse")
        skipped = self.tables.actions.of_run(self.run.id, self.run.date, spared)
        is_settled = (pc.field("gone") > since - clock.SKEW) | (pc.field("restored") > since - clock.SKEW)
        is_settled |= pc.field("packed") > since
        settled = self.tables.catalog().columns("record_id", "gone", "restored", "packed", where=is_settled)
        return {*skipped["record_id"].drop_null().to_pylist(), *settled.record_id}

    def require_fresh(self) -> None:
        if self.snapshot.policy_version != self.tables.settings.policy_version:
            raise RefusedError(f"the tenant's settings changed after scoring; {how_to_restart(self.tables)}")
        if self.tables.catalog().header.last_inventory != self.snapshot.as_of:
            raise RefusedError("this plan is stale: a later run has listed the store since, and has its own")

    def authorise(self) -> tuple[int, str | None]:
        """Tonight's ceiling, and who approved it if that was needed. Raises if the plan may not be carried out."""
        self.require_fresh()
        ceiling, approver = self._own_ceiling()
        return ceiling if self.run.allowance is None else min(ceiling, self.run.allowance), approver

    def _own_ceiling(self) -> tuple[int, str | None]:
        tables, counts = self.tables, self.counts
        if not self.needed:
            return max(0, self.limit - counts.removed_before), None
        for approval in reversed(tables.approvals.all()):
            is_valid = approval.policy_version == self.snapshot.policy_version and approval.used_by in (
                None,
                self.run.id,
            )
            covers = approval.ceiling >= self.needed and (approval.early_copies or not counts.early_copies)
            if is_valid and covers and clock.now() < approval.at + APPROVAL_LIFE:
                if not approval.used_by:
                    tables.approvals.put(replace(approval, used_by=self.run.id))
                ceiling = self.limit + approval.ceiling - counts.early_copies - counts.removed_before
                return max(ceiling, counts.removals), approval.operator
        raise OverLimitError(f"{self.excess()}. Nothing was changed. {how_to_approve(tables.name, self.backlog)}")

    def may_pause(self, step: str) -> bool:
        """Once, in a fleet: the next customers have their turn while listings catch up with this one."""
        is_member = self.run.allowance is not None
        return is_member and bool(self.tables.settings.list_lag) and not self.folder.is_paused(step)

    def authority(self, step: str = "") -> Authority:
        """With what is left of tonight's ceiling. It needs the lease, so that no later run makes the plan stale.

        A step that can be paused gives its name.
        """
        left = self.authorise()[0] + self.counts.removed_before - removed_by(self.tables, self.run)
        return Authority(
            "night", self.run, self.snapshot.as_of, left, self.deadline, bool(step) and self.may_pause(step)
        )

    @cached_property
    def file(self) -> ParquetFile[Planned]:
        return self.folder.plan.open(PLAN)
