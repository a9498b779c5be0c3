"""Deletes a user's events and records from the live store."""

from collections import Counter
from collections.abc import Sequence

import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.changes.commit import commit
from memory_lifecycle.governance.erase import register
from memory_lifecycle.governance.erase.register import Subject
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.changes import Authority, DeleteEvents, Remove
from memory_lifecycle.model.rows import ERASED, Action
from memory_lifecycle.model.run import Run

MAX_GETS = 1000  # a few minutes of the quota


def clear_store(tables: Tables, memory: Memory, run: Run, subjects: Sequence[Subject]) -> None:
    """Records go first, being few calls and what agents read."""
    takers = {entry.record_id: (subject, entry) for subject in subjects for entry in subject.survey.records}
    authority = Authority("erasure", run, clock.now(), trusts_listing=len(takers) > MAX_GETS)
    removals = (Remove(row(tables, run, subject, "erase", name), entry) for name, (subject, entry) in takers.items())
    for undone in commit(tables, memory, removals, authority).undone:
        if undone.detail == "legal_hold":  # newer than the search
            subject, entry = takers[str(undone.record_id)]
            subject.survey.records.remove(entry)
            subject.survey.held["records"] += 1
            subject.survey.kept.add(entry.content_hash)
    for subject in subjects:
        for actor, events in (survey := subject.survey).events.items():
            outcomes = commit(tables, memory, DeleteEvents(actor, events), authority)
            subject.counts["events"] += outcomes.statuses["done"]
            survey.held += Counter(events=outcomes.statuses["skipped"])
            survey.failures += [f"{count} events are still there: {why}" for why, count in outcomes.errors.items()]
            register.save(tables, subject)


def count_erased(tables: Tables, subjects: Sequence[Subject]) -> None:
    """Needs the lease. A record that has gone from the store is then one more to scrub from the lake.

    The count comes from `actions`, so that it has what a killed attempt erased.
    """
    since = {s.erasure.id: s.erasure.counted_until or s.erasure.first_requested for s in subjects}
    done = (pc.field("action") == "erase") & (pc.field("status") == "done")
    rows = tables.actions.where(done, min(since.values()).date() - clock.DAY)
    erased = {action.record_id for action in rows}
    for subject in subjects:
        erasure, survey = subject.erasure, subject.survey
        ours = {row.record_id: row.at for row in reversed(rows) if row.detail == erasure.id}
        fresh = [at for at in ours.values() if not erasure.counted_until or at > erasure.counted_until]
        subject.counts["records"] += len(fresh)
        survey.former += [entry for entry in survey.records if entry.record_id in erased]
        survey.records = [entry for entry in survey.records if entry.record_id not in erased]
        if survey.records:
            survey.failures.append(f"{len(survey.records)} records are still there; `actions` says why")
        # What is stranded is noted now, since the scrub takes away all that the lake knows of it.
        counted_until = max([*fresh, erasure.counted_until or erasure.first_requested, clock.now() - clock.DAY])
        completed = None if fresh else erasure.completed
        register.save(tables, subject, counted_until=counted_until, stranded=subject.stranded, completed=completed)


def row(tables: Tables, run: Run, subject: Subject, action: str, record_id: str) -> Action:
    erasure = subject.erasure
    who = {"subject": erasure.subject, "operator": erasure.operator, "detail": erasure.id}
    return tables.actions.row(run, action, ERASED, record_id, **who)
