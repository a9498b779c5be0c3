"""Asks the models about related records, saves the proposals that they agree on, and carries them out."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa

from memory_lifecycle import clock
from memory_lifecycle.aws.bedrock import Bedrock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.lineage import Lineage, abandoned, creations
from memory_lifecycle.catalog.overrides import Erased
from memory_lifecycle.catalog.shards import by_owner, shard_of
from memory_lifecycle.changes.commit import Outcomes
from memory_lifecycle.changes.journal import writing
from memory_lifecycle.clock import DAY
from memory_lifecycle.config.models import foundation
from memory_lifecycle.config.tenant import Packing
from memory_lifecycle.consolidation import marks
from memory_lifecycle.consolidation.checks import Originals, archived
from memory_lifecycle.consolidation.embeddings import Embeddings
from memory_lifecycle.consolidation.findings import Findings
from memory_lifecycle.consolidation.groups import Group, across_sessions, distillable, peers
from memory_lifecycle.consolidation.judge import Judge
from memory_lifecycle.consolidation.marks import COLUMNS, ComparisonCache, Dispute, NamedJunk, is_eligible
from memory_lifecycle.consolidation.opinions import NO_MODELS, Budget, Models, Opinions, Trouble
from memory_lifecycle.errors import AwsError
from memory_lifecycle.governance import review
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.keys import Keys
from memory_lifecycle.lake.registry import Distrust
from memory_lifecycle.lake.table import Table, among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Action, Planned, Proposal, Question, record_key
from memory_lifecycle.model.run import Run, Spend
from memory_lifecycle.night.plan import Plan
from memory_lifecycle.night.probe import take_baseline
from memory_lifecycle.night.proposals import REASONS, audit_refusals, carry_out
from memory_lifecycle.night.run_folder import PROPOSALS, Summary
from memory_lifecycle.policy.packing import present_users
from memory_lifecycle.rules import plural
from memory_lifecycle.usage.totals import UsageCounter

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
            audit_refusals(plan, findings.refusals)
            comparison.remember(findings, proposals, findings.postponed)
            if proposals:
                take_baseline(plan, memory)
            outcomes = carry_out(plan, memory, proposals)
        else:
            comparison.remember(findings, proposals, proposals + junk)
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
    """What has been agreed on and not done: by a preview, or by a night that reached its limit."""
    return parquet.to_rows(Proposal, tables.previews.derived(PREVIEW))


class Comparison:
    """It takes up where an earlier attempt, or an earlier night, was stopped."""

    def __init__(self, plan: Plan, memory: Memory, ceiling: int, summary: Summary) -> None:
        self._plan, self._tables, self._memory, self._summary = plan, plan.tables, memory, summary
        self.error: AwsError | None = None
        self._settings = settings = plan.tables.settings.consolidation
        self._bedrock = Bedrock(memory.aws, settings)
        self._present = _present(plan)
        self._cache = ComparisonCache(plan.tables)
        self._dispute_table = Table(marks.Dispute, plan.tables.private("marks"))
        self._disputes = marks.Disputes(
            plan.tables.settings, parquet.to_rows(Dispute, self._dispute_table.derived(marks.DISPUTES))
        )
        self.saved = plan.folder.proposals.rows(PROPOSALS)
        fresh_keys = [np.empty(0, np.int64)]
        self._shards = {True: set[int](), False: set[int]()}  # with fresh records, by whether their users are present
        self._taken = {source for proposal in self.saved for source in proposal.sources}

        left, unfinished = ceiling - plan.counts.removals, defaultdict[str, list[str]](list)
        columns = [*COLUMNS, "record_id", "heir", "actor", "namespace"]
        for batch in plan.batches(columns):
            rows = batch.to_pandas()
            fresh = self._cache.is_fresh(rows)
            fresh_keys.append(rows.key[fresh].to_numpy())
            for shard, actor in zip(shard_of(new := batch.filter(fresh.to_numpy())), new["actor"], strict=True):
                self._shards[actor.as_py() in self._present].add(int(shard))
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
        opinions = Opinions(Models.of(self._bedrock, tables.settings), self._budget, clock.today())
        if not self._bedrock.model_ids:
            summary.note("no_models", f"only exact repeats are consolidated: {NO_MODELS}. Name two in `consolidation`")
        originals = Originals(partial(archived, Lineage(tables.catalog()), tables.archive), embeddings)
        findings = Findings(self._removals, self._taken)
        agreed = marks.Agreed(tables.settings, [] if in_force(tables, self._memory) else previewed(tables))
        judge = Judge(tables.settings, opinions, embeddings, originals, self._disputes, findings, agreed)
        judge.compare(self._groups(), self._fresh)
        summary.fail("models", *judge.trust.problems)
        if why := judge.trust.breach:
            begin(tables, self._memory, why)
            NamedJunk(tables).withdraw()
        if declined := findings.refused.get(Trouble.DECLINED):
            summary.note(
                "declined",
                f"a model declined {plural(declined, 'record or claim', 'records or claims')}; `actions` names them",
            )
        if embeddings:
            embeddings.save()
            if embeddings.declined:
                summary.note(
                    "not_embedded", f"words stood in for the embedding of {plural(embeddings.declined, 'text')}"
                )
            if embeddings.failed:
                waiting = plural(embeddings.failed, "text, which waits", "texts, which wait")
                summary.fail("embeddings", f"consolidate: the embedding model failed on {waiting}")
        self.error = opinions.error
        return findings

    def remember(self, findings: Findings, proposals: list[Proposal], undone: list[Proposal]) -> None:
        """A source stays unmarked: if its proposal is never carried out, it is looked at again and not pruned."""
        tables, run = self._tables, self._plan.run
        stored = previewed(tables)
        if self.error:  # the rest were not looked at
            settled = self._taken.union(*(own.sources for own in undone))
            undone = [*undone, *(own for own in stored if settled.isdisjoint(own.sources))]
        if undone or stored:
            tables.previews.save(PREVIEW, undone)
        self._disputes.save(self._dispute_table, self._plan.batches(["key"]))
        NamedJunk(tables).save(self._plan.batches(["content_hash"]), findings.junk)
        review.ask_about_conflicts(tables, findings.doubts)
        spared = [name for _, names in findings.refusals for name in names]
        spared += filter(None, (own.staying for own in [*proposals, *findings.postponed]))
        plan = (batch.to_pandas() for batch in self._plan.batches(COLUMNS))
        unfinished = chain(findings.unfinished, map(record_key, self._taken))
        self._cache.save(plan, Keys.of(unfinished), Keys.of(map(record_key, spared)), run.id)

    def _left(self) -> Spend:
        if in_force(self._tables, self._memory) or clock.now() > self._plan.deadline:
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
                    self.saved.append(_unfinished(rows[-1], heir))
        snapshot = self._plan.snapshot
        for row in abandoned(self._tables, (snapshot.previous or snapshot.as_of).date() - DAY):
            if row.record_id and self._taken.isdisjoint([row.record_id, *row.consolidated_from]):
                self._taken.update([row.record_id, *row.consolidated_from])
                self.saved.append(_unfinished(row, row.record_id))
        return left

    def _groups(self) -> Iterator[Group]:
        """Those of present users come first, since the budget and the limit may not last."""
        tables, strategies = self._tables, self._memory.strategies
        for are_present, shards in self._shards.items():
            for shard, listed in by_owner(Planned, self._relevant(shards)):
                erased = Erased(tables)
                records = [record for record in listed if not erased.covers(record)]
                if self._embeddings:
                    self._embeddings.open(shard, {record.content_hash for record in records})
                records = [record for record in records if (record.actor in self._present) == are_present]
                yield from peers(records, strategies)
                yield from across_sessions(records, strategies)
                if self._settings.distil:
                    yield from distillable(records, strategies, tables.settings)

    def _relevant(self, shards: set[int]) -> Iterator[pa.Table]:
        if not shards:
            return
        untaken = ~among("record_id", self._taken)
        for batch in self._plan.batches():
            eligible = is_eligible(batch.select(COLUMNS).to_pandas()).to_numpy()
            yield batch.filter(eligible & np.isin(shard_of(batch), list(shards))).filter(untaken)


def _present(plan: Plan) -> set[str | None]:
    """A record that has no owner can mislead anyone."""
    tables = plan.tables
    catalog, packing = tables.catalog(), tables.settings.packing or Packing()
    return {None, *present_users(catalog, UsageCounter(tables, tables.settings, catalog), packing, plan.snapshot.as_of)}


def _unfinished(creation: Action, heir: str) -> Proposal:
    [outcome] = (outcome for outcome, reason in REASONS.items() if reason == creation.reason)
    return Proposal(outcome=outcome, sources=creation.consolidated_from, keep=heir, newer=creation.consolidated_into)


def begin(tables: Tables, memory: Memory, why: str) -> None:
    """Needs the lease."""
    tables.enrol(distrust=Distrust(_models(memory), why, clock.now()))
    review.ask(tables, list(filter(None, [in_force(tables, memory)])))


def in_force(tables: Tables, memory: Memory) -> Question | None:
    """What a person must approve, unless they have or a model has been changed."""
    found = tables.registration.distrust
    if not (found and tables.settings.consolidation.enabled and found.models == _models(memory)):
        return None
    detail = f"of {' and '.join(found.models)}, the second opinion {found.why}"
    question = Question(id=review.question_id(tables, found), topic="models", queued_at=found.at, detail=detail)
    answers = review.answers_to(tables, question)
    return None if answers and answers[-1].choice == "approve" else question


def how_to_end(question: Question) -> str:
    return (
        f"consolidation is stopped since {question.queued_at:%Y-%m-%d}: {question.detail}. "
        f"Change a model, or approve the question {question.id}; see `memory-lifecycle review list`"
    )


def _models(memory: Memory) -> list[str]:
    return list(map(foundation, memory.settings.consolidation.model_ids(memory.region)))
