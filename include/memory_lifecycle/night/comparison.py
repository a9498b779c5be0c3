"""One attempt at comparing a night's records: what is left to compare, what it may spend, and what it remembers."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa

from memory_lifecycle import clock
from memory_lifecycle.aws.bedrock import Bedrock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.lineage import Lineage
from memory_lifecycle.catalog.merges import abandoned, creations
from memory_lifecycle.catalog.overrides import Erased
from memory_lifecycle.catalog.shards import by_owner, shard_of
from memory_lifecycle.clock import DAY
from memory_lifecycle.consolidation import disputes
from memory_lifecycle.consolidation.cache import COLUMNS, ComparisonCache, is_eligible
from memory_lifecycle.consolidation.embeddings import Embeddings
from memory_lifecycle.consolidation.findings import Findings
from memory_lifecycle.consolidation.groups import Group, distillable, peers
from memory_lifecycle.consolidation.judge import Judge
from memory_lifecycle.consolidation.named_junk import NamedJunk
from memory_lifecycle.consolidation.opinions import NO_MODELS, Budget, Models, Opinions, Trouble
from memory_lifecycle.consolidation.originals import Originals, archived
from memory_lifecycle.errors import AwsError
from memory_lifecycle.governance import review
from memory_lifecycle.lake.keys import Keys
from memory_lifecycle.lake.table import Table, among
from memory_lifecycle.model.rows import Planned, Proposal, record_key
from memory_lifecycle.model.run import Spend
from memory_lifecycle.night import distrust
from memory_lifecycle.night.plan import Plan
from memory_lifecycle.night.run_folder import PROPOSALS, Summary


class Comparison:
    """It takes up where an earlier attempt, or an earlier night, was stopped."""

    def __init__(self, plan: Plan, memory: Memory, ceiling: int, summary: Summary) -> None:
        self._plan, self._tables, self._memory, self._summary = plan, plan.tables, memory, summary
        self.error: AwsError | None = None
        self._settings = settings = plan.tables.settings.consolidation
        self._bedrock = Bedrock(memory.aws, settings)
        self._cache = ComparisonCache(plan.tables)
        self._dispute_table = Table(disputes.Dispute, plan.tables.private("marks"))
        self._disputes = disputes.Disputes(plan.tables.settings, self._dispute_table.rows(disputes.FILE))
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
        self._removals = self._resume(unfinished, left)
        self._fresh = Keys(np.concatenate(fresh_keys))

        budget = self._left()
        self._budget = Budget(budget.calls, budget.tokens, settings.concurrency)
        self._embeddings = None
        if model_id := settings.embedding_model_id:
            folder = plan.tables.private("embeddings")
            self._embeddings = Embeddings(folder, model_id, self._bedrock.embed, budget.embeddings)

    def run(self) -> Findings:
        tables, embeddings, summary = self._tables, self._embeddings, self._summary
        opinions = Opinions(Models.of(self._bedrock, tables.settings), self._budget)
        if not self._bedrock.model_ids:
            summary.notes.append(f"only exact repeats are consolidated: {NO_MODELS}. Name two in `consolidation`")
        originals = Originals(partial(archived, Lineage(tables.catalog()), tables.archive), embeddings)
        findings = Findings(self._removals, self._taken)
        judge = Judge(tables.settings, opinions, embeddings, originals, self._disputes, findings)
        judge.compare(self._groups(), self._fresh)
        summary.problems += judge.trust.problems
        if why := judge.trust.breach:
            distrust.begin(tables, self._memory, why)
            NamedJunk(tables).withdraw()
        if declined := findings.refused.get(Trouble.DECLINED):
            summary.notes.append(f"a model declined {declined} records or claims; `actions` names them")
        if embeddings:
            embeddings.save()
            if embeddings.declined:
                summary.notes.append(f"{embeddings.declined} texts got no embedding, and were compared by words")
            if embeddings.failed:
                summary.problems.append(
                    f"consolidate: the embedding model failed on {embeddings.failed} texts, which wait"
                )
        self.error = opinions.error
        return findings

    def remember(self, findings: Findings, proposals: list[Proposal]) -> None:
        """A source stays unmarked: if its proposal is never carried out, it is compared again and not pruned."""
        tables, run = self._tables, self._plan.run
        refusals = [
            tables.actions.row(run, "consolidate", check, status="skipped", consolidated_from=record_ids)
            for check, record_ids in findings.refusals
        ]
        tables.actions.append(run.date, f"refused-{tables.lake.keyed(repr((run.id, findings.refusals)))}", refusals)
        self._disputes.save(self._dispute_table, self._plan.batches(["key"]))
        NamedJunk(tables).save(self._plan.batches(["content_hash"]), findings.junk)
        review.ask_about_conflicts(tables, findings.conflicts)
        spared = [name for _, names in findings.refusals for name in names] + [v.keep for v in proposals if v.keep]
        plan = (batch.to_pandas() for batch in self._plan.batches(COLUMNS))
        unfinished = chain(findings.unfinished, map(record_key, self._taken))
        self._cache.save(plan, Keys.of(unfinished), Keys.of(map(record_key, spared)), run.id)

    def _left(self) -> Spend:
        if distrust.in_force(self._tables, self._memory) or clock.now() > self._plan.deadline:
            return Spend()
        settings, spent = self._settings, Counter(self._summary.spent)
        own = Spend(settings.max_calls, settings.max_tokens, settings.max_embeddings).less(Spend.of(spent))
        return Spend(*map(min, own, self._plan.run.budget or own))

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
        if not self._shards:
            return
        untaken = ~among("record_id", self._taken)
        for batch in self._plan.batches():
            eligible = is_eligible(batch.select(COLUMNS).to_pandas())
            yield batch.filter(
                eligible.to_numpy() & [shard in self._shards for shard in shard_of(batch).tolist()]
            ).filter(untaken)
