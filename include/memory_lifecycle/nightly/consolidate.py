"""Asks the model about related records, saves the proposals that pass the checks, and carries them out."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa

from memory_lifecycle.aws.bedrock import Bedrock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.merges import abandoned, creations
from memory_lifecycle.catalog.overrides import Erased
from memory_lifecycle.catalog.shards import by_owner, shard_of
from memory_lifecycle.changes.commit import Outcomes
from memory_lifecycle.changes.journal import writing
from memory_lifecycle.clock import DAY
from memory_lifecycle.consolidation import prompt
from memory_lifecycle.consolidation.cache import COLUMNS, ComparisonCache, is_eligible
from memory_lifecycle.consolidation.embeddings import Embeddings
from memory_lifecycle.consolidation.groups import Group, distillable, peers
from memory_lifecycle.consolidation.judge import Budget, Findings, Judge
from memory_lifecycle.governance import review
from memory_lifecycle.lake.keys import Keys
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Planned, Proposal, record_key
from memory_lifecycle.model.run import Run
from memory_lifecycle.nightly.plan import Plan
from memory_lifecycle.nightly.probe import take_baseline
from memory_lifecycle.nightly.proposals import carry_out
from memory_lifecycle.nightly.run_folder import PROPOSALS, Summary

PREVIEW = "preview.parquet"


def consolidate(tables: Tables, memory: Memory, run: Run) -> Summary | None:
    plan = Plan.of(tables, run)
    if not plan or not plan.counts.compare or not (plan.acts or run.preview_merges):
        return None
    with plan.folder.step("consolidate", memory.aws) as summary, writing(tables, memory):
        ceiling = plan.authorise()[0] if plan.acts else plan.counts.records + plan.counts.removals
        comparison, outcomes = _Comparison(plan, memory, ceiling, summary), Outcomes()
        findings = comparison.run()
        proposals = comparison.saved + findings.proposals
        if plan.acts:
            plan.folder.proposals.save(PROPOSALS, proposals)
            comparison.remember(findings, proposals)
            if proposals:
                take_baseline(plan, memory)
            outcomes = carry_out(plan, memory, proposals)
        else:
            tables.previews.save(PREVIEW, proposals)
        accepted, waiting = Counter(proposal.outcome for proposal in proposals), findings.waiting
        summary.figures = {"accepted": dict(accepted), "waiting": waiting}
        if not plan.acts:
            summary.figures["refused"] = findings.refused
        summary.line = f"{len(proposals)} accepted, {len(findings.refusals)} refused, {waiting} records wait"
        if findings.error:
            raise findings.error
        outcomes.raise_failures()
    return summary


def previewed(tables: Tables) -> list[Proposal]:
    """What the last shadow run with `preview_merges` would have done."""
    return tables.previews.rows(PREVIEW)


class _Comparison:
    """One attempt's comparing. It takes up where an earlier attempt, or an earlier night, was stopped."""

    def __init__(self, plan: Plan, memory: Memory, ceiling: int, summary: Summary) -> None:
        self._plan, self._tables, self._memory = plan, plan.tables, memory
        self._settings = settings = plan.tables.settings.consolidation
        self._bedrock = Bedrock(memory.aws, settings)
        self._cache = ComparisonCache(plan.tables.private("marks"), settings)
        self.saved = plan.folder.proposals.rows(PROPOSALS)
        fresh_keys = [np.empty(0, np.int64)]
        self._shards: set[int] = set()
        self._taken = {source for proposal in self.saved for source in proposal.sources}

        left, unfinished = ceiling - plan.counts.removals, defaultdict[str, list[str]](list)
        columns = [*COLUMNS, "record_id", "heir", "actor", "namespace"]
        for batch in plan.batches(columns):
            rows = batch.to_pandas()
            fresh = self._cache.is_fresh(rows)
            fresh_keys.append(rows.key[fresh].to_numpy())
            self._shards.update(shard_of(batch.filter(fresh.to_numpy())).tolist())
            left -= int((rows.record_id.isin(self._taken) & (rows.decision != "prune")).sum())
            for row in rows[is_eligible(rows) & rows.heir.notna() & ~rows.record_id.isin(self._taken)].itertuples():
                unfinished[row.heir].append(row.record_id)
        left = self._resume(unfinished, left)
        self._fresh = Keys(np.concatenate(fresh_keys))

        spent = Counter(summary.spent)
        tokens = settings.max_tokens - spent["input_tokens"] - spent["output_tokens"]
        self._budget = Budget(left, settings.max_calls - spent["model_calls"], tokens)
        self._embeddings = None
        if model_id := settings.embedding_model_id:
            allowance = settings.max_embeddings - spent["embeddings"]
            self._embeddings = Embeddings(plan.tables.private("embeddings"), model_id, self._bedrock.embed, allowance)

    def run(self) -> Findings:
        judge = Judge(
            self._tables.settings,
            self._budget,
            ask=lambda text: self._bedrock.converse(prompt.SYSTEM, text, prompt.SCHEMA),
            embed=self._embeddings.add_to if self._embeddings else lambda group: group,
            taken=self._taken,
        )
        findings = judge.compare(self._groups(), self._fresh)
        if self._embeddings:
            self._embeddings.save()
        return findings

    def remember(self, findings: Findings, proposals: list[Proposal]) -> None:
        """A source stays unmarked: if its proposal is never carried out, it is compared again and not pruned."""
        tables, run = self._tables, self._plan.run
        refusals = [
            tables.action(run, "consolidate", check, status="skipped", consolidated_from=record_ids)
            for check, record_ids in findings.refusals
        ]
        tables.actions.append(run.date, f"refused-{tables.lake.keyed(repr((run.id, findings.refusals)))}", refusals)
        review.ask_about_conflicts(tables, findings.conflicts)
        spared = [name for _, names in findings.refusals for name in names] + [v.keep for v in proposals if v.keep]
        plan = (batch.to_pandas() for batch in self._plan.batches(COLUMNS))
        unfinished = chain(findings.unfinished, map(record_key, self._taken))
        self._cache.save(plan, Keys.of(unfinished), Keys.of(map(record_key, spared)), run.id)

    def _resume(self, unfinished: dict[str, list[str]], left: int) -> int:
        """An earlier night created these records' heirs, and was stopped before it removed them."""
        heirs = self._tables.catalog().by_id(unfinished) if unfinished else {}
        made = creations(self._tables, list(heirs.values()))
        for heir, sources in unfinished.items():
            # If the heir was edited since, all of them are compared like any others.
            if rows := [row for row in made[heirs[heir].content_hash] if set(sources) <= set(row.consolidated_from)]:
                self._taken.update([heir, *sources])
                if len(sources) <= left:
                    left -= len(sources)
                    self.saved.append(Proposal(outcome="merge", sources=rows[-1].consolidated_from, keep=heir))
        snapshot = self._plan.snapshot
        for row in abandoned(self._tables, (snapshot.previous or snapshot.as_of).date() - DAY):
            if row.record_id and self._taken.isdisjoint([row.record_id, *row.consolidated_from]):
                self._taken.update([row.record_id, *row.consolidated_from])
                self.saved.append(Proposal(outcome="merge", sources=row.consolidated_from, keep=row.record_id))
        return left

    def _groups(self) -> Iterator[Group]:
        tables = self._tables
        for shard, listed in by_owner(Planned, self._relevant()):
            erased = Erased(tables)
            records = [record for record in listed if not erased.covers(record)]
            if self._embeddings:
                self._embeddings.open(shard, {record.content_hash for record in records})
            yield from peers(records, self._memory.strategies)
            if self._settings.distil:
                yield from distillable(records, self._memory.strategies, tables.settings)

    def _relevant(self) -> Iterator[pa.Table]:
        untaken = ~among("record_id", self._taken)
        for batch in self._plan.batches() if self._shards else ():
            eligible = is_eligible(batch.select(COLUMNS).to_pandas())
            yield batch.filter(
                eligible.to_numpy() & [shard in self._shards for shard in shard_of(batch).tolist()]
            ).filter(untaken)
