"""Deletes a user's events and records from the live store."""

from collections import Counter
from collections.abc import Sequence

import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.changes.commit import commit
from memory_lifecycle.governance.erase.survey import Subject
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.changes import Authority, DeleteEvents, Remove
from memory_lifecycle.model.rows import ERASED, Action
from memory_lifecycle.model.run import Run


def clear_store(tables: Tables, memory: Memory, run: Run, subjects: Sequence[Subject]) -> None:
    """Records go first, being few calls and what agents read."""
    authority = Authority("erasure", run, clock.now())
    removals = (Remove(row(tables, run, s, "erase", e.record_id), e) for s in subjects for e in s.records)
    commit(tables, memory, removals, authority)
    for subject in subjects:
        if subject.actor and subject.events:
            outcomes = commit(tables, memory, DeleteEvents(subject.actor, subject.events), authority)
            subject.counts["events"] += outcomes.statuses["done"]
            subject.held += Counter(events=outcomes.statuses["skipped"])
            subject.failures += [f"{count} events are still there: {why}" for why, count in outcomes.errors.items()]


def count_erased(tables: Tables, run: Run, subjects: Sequence[Subject]) -> None:
    """Needs the lease. A record that has gone from the store is then one more to scrub from the lake."""
    done = (pc.field("action") == "erase") & (pc.field("status") == "done")
    erased = {action.record_id: action for action in tables.actions.where(done, run.date - clock.DAY)}
    for subject in subjects:
        ours = (a for a in erased.values() if (a.run_id, a.subject) == (run.id, subject.erasure.subject))
        subject.counts["records"] = len(list(ours))
        subject.former += [entry for entry in subject.records if entry.record_id in erased]
        subject.records = [entry for entry in subject.records if entry.record_id not in erased]
        if subject.records:
            subject.failures.append(f"{len(subject.records)} records are still there; `actions` says why")


def row(tables: Tables, run: Run, subject: Subject, action: str, record_id: str) -> Action:
    erasure = subject.erasure
    who = {"subject": erasure.subject, "operator": erasure.operator, "detail": erasure.id}
    return tables.action(run, action, ERASED, record_id, **who)
