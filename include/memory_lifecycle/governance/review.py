"""The review queue: what waits for a person, and what their answer does."""

from collections.abc import Iterator, Sequence

import pandas as pd
import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.describe import content_hash
from memory_lifecycle.errors import UsageError
from memory_lifecycle.lake.registers import Answer, Approval
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Entry, Question
from memory_lifecycle.model.run import Run

FILE = "queue.parquet"
CHOICES = {"sensitive": ("keep", "remove"), "conflict": ("keep", "remove"), "plan": ("reject", "approve")}


def pending(tables: Tables) -> list[Question]:
    answered = {answer.id for answer in tables.answers.all()}
    return [q for q in tables.queue.rows(FILE) if q.id not in answered]


def find(tables: Tables, question_id: str) -> Question:
    for question in pending(tables):
        if question_id in (question.id, question.record_id):
            return question
    raise UsageError(f"nothing waits for review under {question_id!r}; `review list` shows what does")


def unasked(tables: Tables, run: Run) -> list[Question]:
    """The open questions that no other run has put to anyone."""
    asked = {path for path in tables.private("asked").paths() if not path.startswith(f"{run.slug}/")}
    names = {path.rpartition("/")[2] for path in asked}
    return [question for question in pending(tables) if question.id not in names]


def mark_asked(tables: Tables, run: Run, question: Question) -> None:
    tables.private("asked").write(f"{run.slug}/{question.id}", b"")


def texts(tables: Tables, memory: Memory, question: Question) -> dict[str, str]:
    """Read from the store, by record id. Refuses to show a text that the answer would not bind to."""
    found = {name: memory.get(name) for name in filter(None, (question.record_id, question.newer_id))}
    asked_about = found.get(question.record_id or "")
    if question.record_id and (not asked_about or content_hash(tables.lake, asked_about) != question.content_hash):
        raise UsageError("the record has changed or gone since it was queued; the next night will look at it again")
    return {name: stored.text for name, stored in found.items() if stored}


def answer(tables: Tables, run: Run, question: Question, choice: str) -> None:
    """Takes effect in the next run. `run.operator` is the person who answered."""
    if choice not in CHOICES[question.topic]:
        raise UsageError(f"the answer to a {question.topic} question is {' or '.join(CHOICES[question.topic])}")
    if choice == "approve" and question.ceiling is not None:
        approve(tables, run, question.ceiling, question.id, question.early_copies, question.policy_version)
    row = tables.action(
        run, "review", choice, question.record_id, content_hash=question.content_hash, detail=question.topic
    )
    tables.actions.append(run.date, f"review-{question.id}-{choice}", [row])
    tables.answers.put(
        Answer(id=question.id, at=row.at, operator=run.operator, content_hash=question.content_hash, choice=choice)
    )


def approve(
    tables: Tables, run: Run, ceiling: int, name: str, early_copies: bool = False, policy_version: str | None = None
) -> None:
    """One that bears its run's own name is for that run alone."""
    if any(approval.id == name for approval in tables.approvals.all()):
        return
    version = policy_version or tables.settings.policy_version
    row = tables.action(run, "approve", "over_limit", policy_version=version, detail=f"up to {ceiling} records")
    tables.actions.append(run.date, f"approve-{name}", [row])
    tables.approvals.put(
        Approval(
            id=name,
            at=row.at,
            operator=run.operator,
            ceiling=ceiling,
            policy_version=version,
            early_copies=early_copies,
            used_by=run.id if name == run.slug else None,
        )
    )


def about_sensitive(tables: Tables, records: pd.DataFrame) -> Iterator[Question]:
    """A record that was kept is asked about again once its grace has run out."""
    for row in records.itertuples():
        yield Question(
            id=_id(tables, "sensitive", row.record_id, row.content_hash, row.spared_at),
            topic="sensitive",
            queued_at=clock.now(),
            detail=f"a {row.kind} marked by {row.labels if row.personal else 'risk metadata'}"
            + " in a shared namespace" * row.exposed,
            record_id=row.record_id,
            content_hash=row.content_hash,
        )


def ask_about_conflicts(tables: Tables, conflicts: Sequence[tuple[Entry, str]]) -> None:
    """Needs the lease."""
    questions = [
        Question(
            id=_id(tables, "conflict", older.record_id, older.content_hash),
            topic="conflict",
            queued_at=clock.now(),
            detail=f"a {older.kind} that a newer record may contradict",
            record_id=older.record_id,
            content_hash=older.content_hash,
            newer_id=newer_id,
        )
        for older, newer_id in conflicts
    ]
    if questions:
        _save(tables, [*pending(tables), *questions])


def ask_about_plan(tables: Tables, excess: str, ceiling: int, needed: int, early_copies: bool) -> None:
    """A question that waits stays as it is while its approval would be enough, so that an answer finds it."""
    version = tables.settings.policy_version
    name = _id(tables, "plan", version, ceiling, len(tables.approvals.all()), early_copies)
    question = Question(
        id=name,
        topic="plan",
        queued_at=clock.now(),
        detail=excess,
        ceiling=ceiling,
        policy_version=version,
        early_copies=early_copies,
    )
    with tables.lease():
        waiting = pending(tables)
        alike = [q for q in waiting if (q.policy_version, q.early_copies) == (version, early_copies)]
        if not any(needed <= (q.ceiling or 0) <= ceiling for q in alike):
            _save(tables, [*(q for q in waiting if q.topic != "plan"), question])


def withdraw_plan(tables: Tables) -> None:
    if any(question.topic == "plan" for question in pending(tables)):
        with tables.lease():
            _save(tables, [question for question in pending(tables) if question.topic != "plan"])


def refresh(tables: Tables, sensitive: Sequence[Question]) -> None:
    """Needs the lease. Leaves a plan, tonight's sensitive records, and the conflicts whose record is unchanged."""
    plans, conflicts = ([q for q in pending(tables) if q.topic == topic] for topic in ("plan", "conflict"))
    if conflicts:
        wanted = among("record_id", [question.record_id for question in conflicts]) & pc.field("gone").is_null()
        live = tables.catalog().columns("record_id", "content_hash", "gone", where=wanted)
        contents = set(live.content_hash)
        conflicts = [question for question in conflicts if question.content_hash in contents]
    _save(tables, [*plans, *conflicts, *sensitive])


def _save(tables: Tables, questions: Sequence[Question]) -> None:
    before = tables.queue.rows(FILE)
    earlier = {question.id: question for question in before}
    after = list({question.id: earlier.get(question.id, question) for question in questions}.values())
    if after != before:
        tables.queue.save(FILE, after)


def _id(tables: Tables, *parts: object) -> str:
    return tables.lake.keyed(" ".join(map(str, parts)))[:12]
