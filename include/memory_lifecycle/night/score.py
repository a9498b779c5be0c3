"""Scores every record. A live run also gets its plan; a past date gets the scores that it would have had."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.packs import IS_PACKED, stock, unsound
from memory_lifecycle.config.tenant import Packing
from memory_lifecycle.consolidation.marks import ComparisonCache, is_eligible
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.governance import review
from memory_lifecycle.governance.copies import early_copies
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.audit import partition
from memory_lifecycle.lake.table import to_frame
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Question
from memory_lifecycle.model.run import ACTING_WINDOW, Run
from memory_lifecycle.night import consolidate, pack_check
from memory_lifecycle.night.plan import how_to_restart, removal_step, removed_by
from memory_lifecycle.night.run_folder import PLAN, RECORDS, PlanCounts, RunFolder, Snapshot, Summary
from memory_lifecycle.parallel import ahead
from memory_lifecycle.policy import text_signals, worth
from memory_lifecycle.policy.decisions import MIN_COVERAGE
from memory_lifecycle.policy.holdout import Holdout
from memory_lifecycle.policy.packing import Packer, present_users
from memory_lifecycle.policy.scoring import Scoring, Texts, present_at
from memory_lifecycle.rules import plural
from memory_lifecycle.usage.accesses import Accesses
from memory_lifecycle.usage.coverage import NO_TRAIL, Coverage
from memory_lifecycle.usage.history import describe_loss
from memory_lifecycle.usage.totals import UsageCounter

HISTOGRAM_BINS = 20


def score(tables: Tables, memory: Memory, run: Run, accesses: Callable[[], Accesses] | None = None) -> Summary | None:
    """None if there is no inventory, or a live one that is scored already: what it decided is not rewritten."""
    folder = RunFolder(tables, run)
    snapshot = folder.get(Snapshot)
    if not snapshot or (snapshot.source == "live" and (folder.get(PlanCounts) is not None or not run.is_live)):
        return None
    with folder.step("score", memory.aws) as summary:
        if snapshot.policy_version != tables.settings.policy_version:
            raise RefusedError(f"the tenant's settings changed after the inventory; {how_to_restart(tables)}")
        tables.enrol(is_resting=tables.registration.is_resting and not run.is_live)
        shared = accesses() if accesses else None
        if snapshot.source == "replay":
            _replay(tables, _Scoresheet(tables, shared, run, snapshot, _stored(tables, run)), summary)
            return summary
        with tables.leases.tenant():
            if tables.catalog().header.last_inventory != snapshot.as_of:
                raise RefusedError("this inventory is stale: a later run has listed the store since, and has its own")
            texts = Texts(
                _signals(tables, memory, folder, snapshot),
                worth.measure(tables, _listed(folder)) if worth.is_wanted(tables.settings) else worth.UNMEASURED,
            )
            counts = _plan(tables, memory, run, _Scoresheet(tables, shared, run, snapshot, texts), summary)
    folder.put(counts)
    return summary


def _listed(folder: RunFolder) -> Iterator[pa.Table]:
    yield from folder.listing.open(RECORDS).batches()


def _packed(tables: Tables) -> Iterator[pa.Table]:
    """No rule reads their texts again: what was measured of them is kept."""
    if not (catalog := tables.catalog()).has_packs:
        return
    for batch in filter(len, (batch.filter(IS_PACKED) for batch in catalog.batches())):
        blank = pa.repeat("", len(batch))
        yield batch.append_column("text", blank).append_column("metadata", blank)


def _signals(tables: Tables, memory: Memory, folder: RunFolder, snapshot: Snapshot) -> pd.DataFrame:
    measured = text_signals.measured(tables, memory, _listed(folder), snapshot.as_of)
    if text_signals.are_wanted(tables.settings) and tables.catalog().has_packs:
        return measured.combine_first(text_signals.last(tables))
    return measured


def _stored(tables: Tables, run: Run) -> Texts:
    last = worth.stored(tables) if worth.is_wanted(tables.settings) else worth.UNMEASURED
    return Texts(text_signals.stored(tables, run.date), last)


def _frames(batches: Iterator[pa.Table]) -> Iterator[pd.DataFrame]:
    yield from map(to_frame, ahead(batches))


def _replay(tables: Tables, sheet: "_Scoresheet", summary: Summary) -> None:
    catalog, as_of = tables.catalog(), sheet.snapshot.as_of
    sheet.scoring.weigh(_frames(parquet.joined(present_at(catalog, as_of))))
    with sheet.writing("scores") as decide:  # one name, so that a rerun replaces it
        for entries in _frames(parquet.joined(present_at(catalog, as_of))):
            decide(entries)
    sheet.summarise(summary)


def _plan(tables: Tables, memory: Memory, run: Run, sheet: "_Scoresheet", summary: Summary) -> PlanCounts:
    folder, tenant = RunFolder(tables, run), tables.settings
    review.mend_queue(tables)
    cache = ComparisonCache(tables)
    steps, expiring, pruning, questions = Counter[str](), Counter[str](), Counter[str](), list[Question]()
    holdout = Holdout(tables, sheet.snapshot.as_of) if tenant.holdout else None
    packing_stop = pack_check.in_force(tables)
    packer = Packer(memory, None if packing_stop else tenant.packing, sheet.present(tables))

    def records() -> Iterator[pd.DataFrame]:
        """In the listing's own small batches: with their texts, larger ones would fill a worker's memory."""
        frames = _frames(chain(_listed(folder), _packed(tables)))
        return (holdout.join(frame) if holdout else frame for frame in frames)

    sheet.scoring.weigh(records())
    with (
        folder.plan.writing(PLAN) as add_to_plan,
        sheet.writing(f"{sheet.snapshot.as_of:%Y%m%dT%H%M%S%f}", packer) as decide,
    ):
        for decided in map(decide, records()):
            add_to_plan(decided)
            steps.update((step := removal_step(decided, tenant)).value_counts().to_dict())
            pruning.update(decided.reason[step.isin(["archive", "delete"])].value_counts().to_dict())
            expiring.update(decided.reason[decided.decision == "expire"].value_counts().to_dict())
            if tenant.consolidation.enabled:
                steps["compare"] += int((cache.is_fresh(decided) | (is_eligible(decided) & decided.heir.notna())).sum())
            if (is_sensitive := decided.decision == "review").any():
                questions.extend(review.about_sensitive(tables, decided[is_sensitive]))
            if holdout:
                holdout.count(decided)

    sheet.summarise(summary)
    forecast = packer.forecast
    summary.figures |= {"to_pack": forecast.records, "to_save": forecast.saved}
    if packing_stop:
        summary.note("packing_stopped", str(packing_stop))
    if holdout:
        holdout.save()
        summary.figures["holdout"] = dict(holdout.regret)
        summary.fail("holdout", *holdout.problems)
    if stopped := consolidate.in_force(tables, memory):
        questions.append(stopped)
        summary.note("models_stopped", consolidate.how_to_end(stopped))
    review.refresh(tables, questions)
    return PlanCounts(
        sheet.records,
        dict(expiring),
        steps["compare"],
        steps["archive"],
        steps["delete"],
        early_copies=early_copies(tables),
        new_settings=tables.registration.accepted_version != tenant.policy_version,
        removed_before=removed_by(tables, run),
        prune=dict(pruning),
        distrusts_models=bool(stopped),
        pack=forecast.records,
        unpack=packer.unpacking + len(unsound(tables.catalog())),
    )


class _Scoresheet:
    """One file of the `scores` table, and the figures that describe it."""

    def __init__(self, tables: Tables, accesses: Accesses | None, run: Run, snapshot: Snapshot, texts: Texts) -> None:
        catalog, as_of = tables.catalog(), snapshot.as_of
        self.snapshot = snapshot
        self._table = tables.scores / partition(run.date, snapshot.source)
        self._usage = UsageCounter(tables, tables.settings, catalog, accesses).usage(as_of, snapshot.source)
        pa.default_memory_pool().release_unused()  # of measuring and counting, which would add to the peak
        self.scoring = Scoring(tables, as_of, self._usage, texts)
        self._reconstructed = (
            snapshot.source == "replay" and run.date < (catalog.header.first_inventory or as_of).date()
        )
        self._stock = stock(catalog, as_of if snapshot.source == "replay" else None)
        self._decisions, self._histogram = Counter[str](), np.zeros(HISTOGRAM_BINS, int)

    @property
    def records(self) -> int:
        return self._decisions.total()

    def present(self, tables: Tables) -> set[str]:
        """The users who are not away. It is worked out only where that matters."""
        if not (tables.settings.packing or self._stock.packs):
            return set()
        packing = tables.settings.packing or Packing()
        return present_users(tables.catalog(), self._usage.counter, packing, self.snapshot.as_of)

    @contextmanager
    def writing(self, name: str, packer: Packer | None = None) -> Iterator[Callable[[pd.DataFrame], pd.DataFrame]]:
        """Yields the function that decides a batch of records, and writes it down."""
        snapshot = self.snapshot
        stamp = {"as_of": snapshot.as_of, "run_id": snapshot.run_id, "policy_version": snapshot.policy_version}
        with self._table.writing(f"{name}.parquet") as append:

            def decide(entries: pd.DataFrame) -> pd.DataFrame:
                decided = self.scoring.decide(entries)
                decided = packer.decide(decided) if packer else decided.assign(bundle=0)
                append(decided.assign(packable=decided.bundle != 0, reconstructed=self._reconstructed, **stamp))
                outcomes = decided.kind + "/" + decided.decision + "/" + decided.reason
                self._decisions.update(outcomes.value_counts().to_dict())
                self._histogram += np.histogram(decided.score.to_numpy().clip(0, 1), HISTOGRAM_BINS, (0, 1))[0]
                return decided

            yield decide

    def summarise(self, summary: Summary) -> None:
        coverage, as_of = self.scoring.coverage, self.snapshot.as_of
        summary.figures = {
            "records_before": self.records - self._stock.saved,
            "packs": self._stock.packs,
            "in_packs": self._stock.lines,
            "decisions": dict(self._decisions),
            "histogram": self._histogram.tolist(),
            "reconstructed": self._reconstructed,
            "coverage": coverage.share,
            "blind_share": self._usage.blind_share,
            "shielding": self._usage.shielding,
        }
        summary.line = f"{self.records} records scored as of {as_of:%Y-%m-%d %H:%M}, coverage {coverage.share:.0%}"
        if damaged := self._usage.counter.damaged:
            summary.fail("access_lost", describe_loss(damaged, "nothing is pruned by score"))
        if lost := self._usage.counter.lost:
            summary.fail("usage_lost", str(lost))
        if self.scoring.lost_recent_reads and not damaged:
            summary.note(
                "log_unread", "a recent usage log is damaged or unreadable, so junk and budgets wait; ingest names it"
            )
        judge_coverage(coverage, self.snapshot, summary)


def judge_coverage(coverage: Coverage, snapshot: Snapshot, summary: Summary) -> None:
    """A gap is red on the night that finds it. Afterwards, and during warm-up, it only keeps records."""
    problems = _new_gaps(coverage, snapshot) if snapshot.source == "live" else {}
    for code, problem in problems.items():
        summary.fail(code, problem)
    if not coverage.has_trail:
        summary.note("no_trail", NO_TRAIL)
    elif coverage.unread_days:
        summary.note(
            "unread_days",
            f"nothing is pruned by score until ingest has read {plural(coverage.unread_days, 'older day')}",
        )
    elif not coverage.is_proved:
        summary.note(
            "unproved",
            "the trail shows no search by an agent in the last `prune_days` days, so it may not log them; "
            "nothing is pruned by score until it shows one",
        )
    elif not problems and round(coverage.share, 9) < MIN_COVERAGE:
        summary.note(
            "coverage", f"usage is known for {coverage.share:.0%} of the window; nothing is pruned by score below 90%"
        )
    if coverage.last_gap_end > clock.midnight(coverage.last_day + clock.DAY):
        summary.note("trail_unread", "a trail or one of its recent files is unreadable, so nothing is pruned by score")


def _new_gaps(coverage: Coverage, snapshot: Snapshot) -> dict[str, str]:
    problems, since = {}, min(coverage.last_day, (snapshot.previous or snapshot.as_of).date())
    if lost := [day for day in coverage.lost if day >= since]:
        days = ", ".join(map(str, lost[-5:]))
        problems["coverage_lost"] = f"usage coverage lost on {days}: check the trail and the ingest task's log"
    told = min(snapshot.previous or clock.EPOCH, snapshot.as_of - ACTING_WINDOW)  # a cleared run stays red
    if unmatched := {day: found.searches for day, found in coverage.unmatched.items() if found.found > told}:
        problems["unmatched"] = (
            f"usage logs show {plural(sum(unmatched.values()), 'search', 'searches')} that the trail lacks, on "
            f"{', '.join(map(str, list(unmatched)[-5:]))}, so those days are not covered: check that the trail logs "
            "data events in every account and region of the agents, and that the logs have AWS's request ids"
        )
    return problems
