"""Deletes a user's events and records from the live store."""

from collections.abc import Sequence

import pyarrow.compute as pc
from msgspec import convert
from msgspec.structs import asdict

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import BATCH_SIZE
from memory_lifecycle.lake.catalog import ERASED, tombstone
from memory_lifecycle.lake.rows import Entry, Record
from memory_lifecycle.parallel import batched
from memory_lifecycle.steps.changes.batches import Sender
from memory_lifecycle.steps.changes.intents import Change
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.workspace import Workspace
from memory_lifecycle.steps.erase.survey import Subject
from memory_lifecycle.steps.records.standing import Holds


def clear_store(workspace: Workspace, run: Run, subjects: Sequence[Subject]) -> None:
    """Records go first, being few calls and what agents read. Holds are read again before each batch."""
    sender = Sender(workspace, run)
    for batch in batched([(subject, entry) for subject in subjects for entry in subject.records], BATCH_SIZE):
        with workspace.erasing():
            held = Holds(workspace, clock.now()).held_ids([entry for _, entry in batch])
            sender.send([_change(workspace, run, subject, e) for subject, e in batch if e.record_id not in held])

    for subject in subjects:
        for events in batched(subject.events, BATCH_SIZE):
            if subject.actor and not Holds(workspace, clock.now()).cover_user(subject.actor):
                errors = workspace.events.delete(subject.actor, events)
                subject.counts["events"] += len(events) - len(errors)
                subject.failures += [f"{len(errors)} events are still there: {errors[0]}"] if errors else []
            else:
                subject.held["events"] += len(events)


def count_erased(workspace: Workspace, run: Run, subjects: Sequence[Subject]) -> None:
    """Needs a settled journal. A record that has gone from the store is then one more to scrub from the lake."""
    done = (pc.field("action") == "erase") & (pc.field("status") == "done") & (pc.field("run_id") == run.id)
    erased = {action.record_id: action.subject for action in workspace.actions.where(done, run.date)}
    for subject in subjects:
        subject.counts["records"] = list(erased.values()).count(subject.erasure.subject)
        subject.former += [entry for entry in subject.records if entry.record_id in erased]
        subject.records = [entry for entry in subject.records if entry.record_id not in erased]
        if subject.records:
            subject.failures.append(f"{len(subject.records)} records are still there; `actions` says why")


def _change(workspace: Workspace, run: Run, subject: Subject, entry: Entry) -> Change:
    """The intent is written to the lake, so it must not hold what is being erased."""
    erasure = subject.erasure
    who = {"subject": erasure.subject, "operator": erasure.operator, "detail": erasure.id}
    blank = convert(asdict(entry) | tombstone() | {"text": "", "metadata": "{}"}, Record)
    return Change(workspace.action(run, "erase", "done", ERASED, entry.record_id, **who), blank)
