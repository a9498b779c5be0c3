"""Scores every record. A live run also gets its plan; a past date gets the scores that it would have had."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pyarrow as pa

from memory_lifecycle import clock
from memory_lifecycle.consolidation.marks import Marks, is_eligible
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.audit import partition
from memory_lifecycle.lake.rows import Planned, Question, Score
from memory_lifecycle.parallel import ahead
from memory_lifecycle.policy.decisions import MIN_COVERAGE
from memory_lifecycle.steps import review
from memory_lifecycle.steps.changes.lapse import lapsed_copies
from memory_lifecycle.steps.context.plan import removal_step
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.work import PLAN, RECORDS, Snapshot, Summary, Work, Workload
from memory_lifecycle.steps.context.workspace import Workspace
from memory_lifecycle.steps.records import text_signals
from memory_lifecycle.steps.records.scoring import Scoring, present_at
from memory_lifecycle.usage.coverage import Coverage
from memory_lifecycle.usage.totals import Meter

HISTOGRAM_BINS = 20


def score(workspace: Workspace, run: Run) -> Summary | None:
    """None if there is no inventory, or a live one that is scored already: what it decided is not rewritten."""
    work = Work(workspace, run)
    snapshot = work.get(Snapshot)
    if not snapshot or (snapshot.source == "live" and (work.get(Workload) is not None or not run.is_live)):
        return None
    with work.step("score") as summary:
        if snapshot.policy_version != workspace.tenant.policy_version:
            raise RefusedError("the tenant's settings changed after the inventory; clear the run from `inventory`")
        workspace.policies.keep(workspace.tenant)
        if snapshot.source == "replay":
            _replay(workspace, run, snapshot, summary)
            return summary
        with workspace.lease():
            workload = _plan(workspace, run, snapshot, summary)
    work.put(workload)
    return summary


def _replay(workspace: Workspace, run: Run, snapshot: Snapshot, summary: Summary) -> None:
    batches = present_at(workspace.catalog(), snapshot.as_of)
    sheet = _Scoresheet(workspace, run, snapshot, text_signals.stored(workspace, run.date))
    with sheet.writing("scores") as decide:  # one name, so that a rerun replaces it
        for batch in ahead(parquet.joined(batches)):
            decide(batch)
    sheet.summarise(summary)


def _plan(workspace: Workspace, run: Run, snapshot: Snapshot, summary: Summary) -> Workload:
    work, tenant = Work(workspace, run), workspace.tenant
    sheet = _Scoresheet(workspace, run, snapshot, text_signals.measured(workspace, work, snapshot.as_of))
    marks = Marks(workspace.private("marks"), tenant.consolidation)
    steps, expiring, questions = Counter[str](), Counter[str](), list[Question]()

    with (
        parquet.writing(work.folder, PLAN, Planned) as add_to_plan,
        sheet.writing(f"{snapshot.as_of:%Y%m%dT%H%M%S%f}") as decide,
    ):
        for decided in map(decide, ahead(parquet.joined(work.batches(RECORDS)))):
            add_to_plan(decided)
            steps.update(removal_step(decided, tenant).value_counts().to_dict())
            expiring.update(decided.reason[decided.decision == "expire"].value_counts().to_dict())
            if tenant.consolidation.enabled:
                steps["compare"] += int((marks.is_fresh(decided) | (is_eligible(decided) & decided.heir.notna())).sum())
            questions.extend(review.about_sensitive(workspace, decided[decided.decision == "review"]))

    sheet.summarise(summary)
    review.refresh(workspace, questions)
    lapsed = len(lapsed_copies(workspace))
    return Workload(sheet.records, dict(expiring), steps["compare"], steps["archive"], steps["delete"], lapsed)


class _Scoresheet:
    """One file of the `scores` table, and the figures that describe it."""

    def __init__(self, workspace: Workspace, run: Run, snapshot: Snapshot, signals: pd.DataFrame) -> None:
        catalog, as_of = workspace.catalog(), snapshot.as_of
        self._snapshot = snapshot
        self._folder = workspace.lake.table("scores", workspace.name) / partition(run.date, snapshot.source)
        self._usage = Meter(workspace.lake, workspace.name, workspace.tenant, catalog).usage(as_of, snapshot.source)
        self._scoring = Scoring(workspace, as_of, self._usage, signals)
        self._reconstructed = (
            snapshot.source == "replay" and run.date < (catalog.header.first_inventory or as_of).date()
        )
        self._decisions, self._histogram = Counter[str](), np.zeros(HISTOGRAM_BINS, int)

    @property
    def records(self) -> int:
        return self._decisions.total()

    @contextmanager
    def writing(self, name: str) -> Iterator[Callable[[pa.Table], pd.DataFrame]]:
        """Yields the function that decides a batch of records, and writes it down."""
        snapshot = self._snapshot
        stamp = {"as_of": snapshot.as_of, "run_id": snapshot.run_id, "policy_version": snapshot.policy_version}
        with parquet.writing(self._folder, f"{name}.parquet", Score) as append:

            def decide(batch: pa.Table) -> pd.DataFrame:
                decided = self._scoring.decide(batch.to_pandas())
                append(decided.assign(reconstructed=self._reconstructed, **stamp))
                outcomes = decided.kind + "/" + decided.decision + "/" + decided.reason
                self._decisions.update(outcomes.value_counts().to_dict())
                self._histogram += np.histogram(decided.score.clip(0, 1), HISTOGRAM_BINS, (0, 1))[0]
                return decided

            yield decide

    def summarise(self, summary: Summary) -> None:
        coverage, as_of = self._scoring.coverage, self._snapshot.as_of
        summary.figures = {
            "records_before": self.records,
            "decisions": dict(self._decisions),
            "histogram": self._histogram.tolist(),
            "reconstructed": self._reconstructed,
            "coverage": coverage.share,
            "blind_share": self._usage.blind_share,
            "shielding": self._usage.shielding,
        }
        summary.line = f"{self.records} records scored as of {as_of:%Y-%m-%d %H:%M}, coverage {coverage.share:.0%}"
        _judge_coverage(coverage, self._snapshot, summary)


def _judge_coverage(coverage: Coverage, snapshot: Snapshot, summary: Summary) -> None:
    """A gap is red on the night that finds it. Afterwards, and during warm-up, it only keeps records."""
    since = min(coverage.last_day, (snapshot.previous or snapshot.as_of).date())
    newly_lost = [day for day in coverage.lost if day >= since]
    if newly_lost and snapshot.source == "live":
        days = ", ".join(map(str, newly_lost[-5:]))
        summary.problems.append(f"usage coverage lost on {days}: check the trail and the ingest task's log")
    elif round(coverage.share, 9) < MIN_COVERAGE:
        summary.notes.append(
            f"usage is known for {coverage.share:.0%} of the window; nothing is pruned by score below 90%"
        )
    if coverage.dark_until > clock.midnight(coverage.last_day + clock.DAY):
        summary.notes.append("a recent log file is unreadable, so nothing is pruned by score")
