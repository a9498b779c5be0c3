"""The branch: where a night enters the chain of changing steps."""

from memory_lifecycle.errors import RefusedError
from memory_lifecycle.steps import review
from memory_lifecycle.steps.context.plan import Plan
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.workspace import Workspace


def choose(workspace: Workspace, run: Run) -> str:
    """The first step with work, or `audit`. A plan that is over its limit stops here, before any change."""
    if not (plan := Plan.of(workspace, run)):
        return "audit"
    with plan.work.step("choose") as summary:
        load = plan.workload
        if plan.acts:
            _authorise(plan)
            work = {
                "expire": load.expire or load.lapsed_copies,
                "consolidate": load.compare,
                "archive": load.archive,
                "delete": load.delete,
            }
        else:
            work = {"consolidate": run.preview_merges and load.compare}
            if excess := plan.excess():
                summary.notes.append(f"outside shadow mode this night would stop: {excess}")
        first = next((step for step, pending in work.items() if pending), "audit")
        summary.line = f"{workspace.tenant.mode} mode, {load.removals} removals planned; on to {first}"
    return first


def _authorise(plan: Plan) -> None:
    if plan.run.approve is not None:
        review.approve(plan.workspace, plan.run, plan.run.approve, name=plan.run.slug)
    try:
        plan.authorise()
    except RefusedError:
        if excess := plan.excess():
            review.ask_about_plan(plan.workspace, excess, plan.workload.removals)
        raise
