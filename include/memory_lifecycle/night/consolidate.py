"""Asks the models about related records, saves the proposals that they agree on, and carries them out."""

from collections import Counter

from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.changes.commit import Outcomes
from memory_lifecycle.changes.journal import writing
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Proposal
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.comparison import Comparison
from memory_lifecycle.night.plan import Plan
from memory_lifecycle.night.probe import take_baseline
from memory_lifecycle.night.proposals import carry_out
from memory_lifecycle.night.run_folder import PROPOSALS, Summary

PREVIEW = "preview.parquet"


def consolidate(tables: Tables, memory: Memory, run: Run) -> Summary | None:
    plan = Plan.of(tables, run)
    if not plan or not plan.counts.compare or not (plan.acts or run.preview_merges):
        return None
    with plan.folder.step("consolidate", memory.aws) as summary, writing(tables, memory):
        ceiling = plan.authorise()[0] if plan.acts else plan.counts.records + plan.counts.removals
        comparison, outcomes = Comparison(plan, memory, ceiling, summary), Outcomes()
        findings = comparison.run()
        proposals, junk = comparison.saved + findings.proposals, findings.junk_proposals
        if plan.acts:
            plan.folder.proposals.save(PROPOSALS, proposals)
            comparison.remember(findings, proposals)
            if proposals:
                take_baseline(plan, memory)
            outcomes = carry_out(plan, memory, proposals)
        else:
            tables.previews.save(PREVIEW, proposals + junk)
        accepted, waiting = Counter(proposal.outcome for proposal in proposals + junk), findings.waiting
        summary.figures = {"accepted": dict(accepted), "waiting": waiting}
        summary.put_off(outcomes.statuses["waiting"])
        if not plan.acts:
            summary.figures["refused"] = findings.refused
        counts = f"{accepted.total()} accepted, {len(findings.refusals)} refused, {waiting} records wait"
        summary.line = "; ".join([counts, *summary.problems])
        if comparison.error:
            raise comparison.error
        outcomes.raise_failures()
    return summary


def previewed(tables: Tables) -> list[Proposal]:
    """What the last shadow run with `preview_merges` would have done."""
    return tables.previews.rows(PREVIEW)
