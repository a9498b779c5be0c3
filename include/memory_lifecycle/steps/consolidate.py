"""Asks the model about related records, saves the verdicts that pass the checks, and carries them out."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa

from memory_lifecycle.consolidation import marks as marking
from memory_lifecycle.consolidation import prompt
from memory_lifecycle.consolidation.embeddings import Embeddings
from memory_lifecycle.consolidation.groups import Group, distillable, peers
from memory_lifecycle.consolidation.judge import Budget, Findings, Judge
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.catalog import among
from memory_lifecycle.lake.keys import Keys
from memory_lifecycle.lake.rows import Planned, Verdict, record_key
from memory_lifecycle.steps import review
from memory_lifecycle.steps.changes.batches import Sender
from memory_lifecycle.steps.changes.guard import Guard
from memory_lifecycle.steps.changes.journal import writing
from memory_lifecycle.steps.changes.verdicts import carry_out
from memory_lifecycle.steps.context.plan import Plan
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.work import PLAN, VERDICTS, Summary
from memory_lifecycle.steps.context.workspace import Workspace
from memory_lifecycle.steps.records.shards import by_owner, shard_of
from memory_lifecycle.steps.records.standing import Erased

PREVIEW = "preview.parquet"


def consolidate(workspace: Workspace, run: Run) -> Summary | None:
    plan = Plan.of(workspace, run)
    if not plan or not plan.workload.compare or not (plan.acts or run.preview_merges):
        return None
    sender = Sender(workspace, run)
    with plan.work.step("consolidate") as summary:
        ceiling = plan.authorise()[0] if plan.acts else plan.workload.records + plan.workload.removals
        with writing(workspace) as check_lease:
            comparison = _Comparison(plan, ceiling, summary)
            findings = comparison.run()
            verdicts = comparison.saved + findings.verdicts
            if plan.acts:
                parquet.save(plan.work.folder, VERDICTS, Verdict, verdicts)
                comparison.remember(findings, verdicts)
                carry_out(plan, verdicts, sender, Guard(workspace, run, plan.snapshot.as_of, check_lease))
            else:
                parquet.save(workspace.private("previews"), PREVIEW, Verdict, verdicts)
        accepted, waiting = Counter(verdict.outcome for verdict in verdicts), findings.waiting
        summary.figures = {"accepted": dict(accepted), "waiting": waiting}
        if not plan.acts:
            summary.figures["refused"] = findings.refused
        summary.line = f"{len(verdicts)} accepted, {len(findings.refusals)} refused, {waiting} records wait"
        if findings.error:
            raise findings.error
        sender.raise_failures()
    return summary


def previewed(workspace: Workspace) -> list[Verdict]:
    """What the last shadow run with `preview_merges` would have done."""
    return parquet.load(workspace.private("previews"), PREVIEW, Verdict)


class _Comparison:
    """One attempt's comparing. It takes up where an earlier attempt, or an earlier night, was stopped."""

    def __init__(self, plan: Plan, ceiling: int, summary: Summary) -> None:
        self._plan, self._workspace = plan, plan.workspace
        self._settings = settings = plan.workspace.tenant.consolidation
        self._marks = marking.Marks(plan.workspace.private("marks"), settings)
        self.saved = parquet.load(plan.work.folder, VERDICTS, Verdict)
        fresh_keys = [np.empty(0, np.int64)]
        self._shards: set[int] = set()
        self._taken = {source for verdict in self.saved for source in verdict.sources}

        left = ceiling - plan.workload.removals
        columns = [*marking.COLUMNS, "record_id", "heir", "actor", "namespace"]
        for batch in plan.work.batches(PLAN, columns):
            rows = batch.to_pandas()
            fresh = self._marks.is_fresh(rows)
            fresh_keys.append(rows.key[fresh].to_numpy())
            self._shards.update(shard_of(batch.filter(fresh.to_numpy())).tolist())
            left -= int((rows.record_id.isin(self._taken) & (rows.decision != "prune")).sum())
            # An earlier night created these records' heir, and was stopped before it removed them.
            for row in rows[
                marking.is_eligible(rows) & rows.heir.notna() & ~rows.record_id.isin(self._taken)
            ].itertuples():
                self._taken.add(row.record_id)
                if left > 0:
                    left -= 1
                    self.saved.append(Verdict(outcome="merge", sources=[row.record_id], keep=row.heir))
        self._fresh = Keys(np.concatenate(fresh_keys))

        spent = Counter(summary.spent)
        tokens = settings.max_tokens - spent["input_tokens"] - spent["output_tokens"]
        self._budget = Budget(left, settings.max_calls - spent["model_calls"], tokens)
        self._embeddings = None
        if model_id := settings.embedding_model_id:
            allowance = settings.max_embeddings - spent["embeddings"]
            self._embeddings = Embeddings(
                plan.workspace.private("embeddings"), model_id, plan.workspace.bedrock.embed, allowance
            )

    def run(self) -> Findings:
        judge = Judge(
            self._workspace.tenant,
            self._budget,
            ask=lambda text: self._workspace.bedrock.converse(prompt.SYSTEM, text, prompt.SCHEMA),
            embed=self._embeddings.add_to if self._embeddings else lambda group: group,
            taken=self._taken,
        )
        findings = judge.compare(self._groups(), self._fresh)
        if self._embeddings:
            self._embeddings.save()
        return findings

    def remember(self, findings: Findings, verdicts: list[Verdict]) -> None:
        """A source stays unmarked: if its verdict is never carried out, it is compared again and not pruned."""
        workspace, run = self._workspace, self._plan.run
        refusals = [
            workspace.action(run, "consolidate", "skipped", check, consolidated_from=record_ids)
            for check, record_ids in findings.refusals
        ]
        workspace.actions.append(
            run.date, f"refused-{workspace.lake.keyed(repr((run.id, findings.refusals)))}", refusals
        )
        review.ask_about_conflicts(workspace, findings.conflicts)
        spared = [name for _, names in findings.refusals for name in names] + [v.keep for v in verdicts if v.keep]
        plan = (batch.to_pandas() for batch in self._plan.work.batches(PLAN, marking.COLUMNS))
        unfinished = chain(findings.unfinished, map(record_key, self._taken))
        self._marks.save(plan, Keys.of(unfinished), Keys.of(map(record_key, spared)), run.id)

    def _groups(self) -> Iterator[Group]:
        workspace = self._workspace
        for shard, listed in by_owner(Planned, self._relevant()):
            erased = Erased(workspace)
            records = [record for record in listed if not erased.covers(record)]
            if self._embeddings:
                self._embeddings.open(shard, {record.content_hash for record in records})
            yield from peers(records, workspace.memory.strategies)
            if self._settings.distil:
                yield from distillable(records, workspace.memory.strategies, workspace.tenant)

    def _relevant(self) -> Iterator[pa.Table]:
        untaken = ~among("record_id", self._taken)
        for batch in self._plan.work.batches(PLAN) if self._shards else ():
            eligible = marking.is_eligible(batch.select(marking.COLUMNS).to_pandas())
            yield batch.filter(
                eligible.to_numpy() & [shard in self._shards for shard in shard_of(batch).tolist()]
            ).filter(untaken)
