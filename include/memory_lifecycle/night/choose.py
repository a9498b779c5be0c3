"""The branch: where a night enters the chain of changing steps."""

import logging

import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.overrides import Holds
from memory_lifecycle.governance import review
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.plan import OverLimitError, Plan
from memory_lifecycle.night.run_folder import PlanCounts, RunFolder

log = logging.getLogger(__name__)


def choose(tables: Tables, memory: Memory, run: Run) -> str:
    """The first step with work, or `audit`. A plan that is over its limit stops here, before any change."""
    if not (plan := Plan.of(tables, run)):
        if RunFolder(tables, run).get(PlanCounts):
            log.warning("%s choose: this plan is stale, since its run was due over 20 hours ago", tables.name)
        return "audit"
    with plan.folder.step("choose", memory.aws) as summary:
        counts = plan.counts
        if plan.acts:
            _authorise(plan)
            work = {
                "expire": counts.expire or counts.early_copies,
                "unpack": counts.unpack,
                "consolidate": counts.compare,
                "archive": counts.archive,
                "delete": counts.delete,
                "pack": counts.pack,
            }
        else:
            work = {"consolidate": run.preview_merges and counts.compare}
            if excess := plan.excess():
                summary.note("would_stop", f"outside shadow mode this night would stop: {excess}")
        review.withdraw_plan(tables)
        first = next((step for step, pending in work.items() if pending), "audit")
        summary.line = f"{tables.settings.mode} mode, {counts.removals} removals planned; on to {first}"
    return first


def _authorise(plan: Plan) -> None:
    tables, run = plan.tables, plan.run
    plan.require_fresh()
    if run.approve is not None:
        was_told = run.approve >= plan.backlog or any(question.early_copies for question in review.pending(tables))
        review.approve(tables, run, run.approve, run.slug, early_copies=was_told and bool(plan.counts.early_copies))
    try:
        plan.authorise()
    except OverLimitError:
        review.ask_about_plan(tables, str(plan.excess()), plan.backlog, plan.needed, bool(plan.counts.early_copies))
        raise
    # A shorter recovery window counts once a person has approved what it destroys, or if there is nothing it could.
    has_copies = not tables.catalog().columns("archive", where=pc.field("archive").is_valid()).empty
    days = tables.copy_days if has_copies and not plan.counts.early_copies else tables.settings.archive_days
    version: str | None = plan.snapshot.policy_version
    if Holds(tables, clock.now()).cover_tenant:  # then the plan has shown nothing of what its settings do
        version = tables.registration.accepted_version
    tables.enrol(archive_days=days)
    tables.enrolment.accept(version)
