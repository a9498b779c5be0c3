"""The review queue: what waits for a person, and what their answer does."""

from collections.abc import Iterator, Sequence

import pandas as pd
import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.errors import UsageError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.catalog import among
from memory_lifecycle.lake.registers import Answer, Approval
from memory_lifecycle.lake.rows import Entry, Question
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.workspace import Workspace
from memory_lifecycle.steps.records.describe import content_hash

FILE = "queue.parquet"
CHOICES = {"sensitive": ("keep", "remove"), "conflict": ("keep", "remove"), "plan": ("reject", "approve")}


def pending(workspace: Workspace) -> list[Question]:
    answered = {answer.id for answer in workspace.answers.all()}
    return [q for q in parquet.load(workspace.private("queue"), FILE, Question) if q.id not in answered]


def find(workspace: Workspace, question_id: str) -> Question:
    for question in pending(workspace):
        if question_id in (question.id, question.record_id):
            return question
    raise UsageError(f"nothing waits for review under {question_id!r}; `review list` shows what does")


def unasked(workspace: Workspace, run: Run) -> list[Question]:
    """The open questions that no other run has put to anyone."""
    asked = {path for path in workspace.private("asked").paths() if not path.startswith(f"{run.slug}/")}
    names = {path.rpartition("/")[2] for path in asked}
    return [question for question in pending(workspace) if question.id not in names]


def mark_asked(workspace: Workspace, run: Run, question: Question) -> None:
    workspace.private("asked").write(f"{run.slug}/{question.id}", b"")


def texts(workspace: Workspace, question: Question) -> dict[str, str]:
    """Read from the store, by record id. Refuses to show a text that the answer would not bind to."""
    found = {name: workspace.memory.get(name) for name in filter(None, (question.record_id, question.newer_id))}
    asked_about = found.get(question.record_id or "")
    if question.record_id and (not asked_about or content_hash(workspace.lake, asked_about) != question.content_hash):
        raise UsageError("the record has changed or gone since it was queued; the next night will look at it again")
    return {name: stored.text for name, stored in found.items() if stored}


def answer(workspace: Workspace, run: Run, question: Question, choice: str) -> None:
    """Takes effect in the next run. `run.operator` is the person who answered."""
    if choice not in CHOICES[question.topic]:
        raise UsageError(f"the answer to a {question.topic} question is {' or '.join(CHOICES[question.topic])}")
    if choice == "approve" and question.ceiling is not None:
        approve(workspace, run, question.ceiling, question.id, question.policy_version)
    row = workspace.action(
        run, "review", "done", choice, question.record_id, content_hash=question.content_hash, detail=question.topic
    )
    workspace.actions.append(run.date, f"review-{question.id}-{choice}", [row])
    workspace.answers.put(
        Answer(id=question.id, at=row.at, operator=run.operator, content_hash=question.content_hash, choice=choice)
    )


def approve(workspace: Workspace, run: Run, ceiling: int, name: str, policy_version: str | None = None) -> None:
    if any(approval.id == name for approval in workspace.approvals.all()):
        return
    version = policy_version or workspace.tenant.policy_version
    row = workspace.action(
        run, "approve", "done", "over_limit", policy_version=version, detail=f"up to {ceiling} records"
    )
    workspace.actions.append(run.date, f"approve-{name}", [row])
    workspace.approvals.put(
        Approval(id=name, at=row.at, operator=run.operator, ceiling=ceiling, policy_version=version)
    )


def about_sensitive(workspace: Workspace, records: pd.DataFrame) -> Iterator[Question]:
    """A record that was kept is asked about again once its grace has run out."""
    for row in records.itertuples():
        yield Question(
            id=_id(workspace, "sensitive", row.record_id, row.content_hash, row.spared_at),
            topic="sensitive",
            queued_at=clock.now(),
            detail=f"a {row.kind} marked by {row.labels if row.personal else 'risk metadata'}"
            + " in a shared namespace" * row.exposed,
            record_id=row.record_id,
            content_hash=row.content_hash,
        )


def ask_about_conflicts(workspace: Workspace, conflicts: Sequence[tuple[Entry, str]]) -> None:
    """Needs the lease."""
    questions = [
        Question(
            id=_id(workspace, "conflict", older.record_id, older.content_hash),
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
        _save(workspace, [*pending(workspace), *questions])


def ask_about_plan(workspace: Workspace, excess: str, ceiling: int) -> None:
    """A plan that stays the same is the same question, until an approval of it has been used or has run out."""
    version = workspace.tenant.policy_version
    name = _id(workspace, "plan", version, ceiling, len(workspace.approvals.all()))
    question = Question(
        id=name, topic="plan", queued_at=clock.now(), detail=excess, ceiling=ceiling, policy_version=version
    )
    with workspace.lease():
        _save(workspace, [*(q for q in pending(workspace) if q.topic != "plan"), question])


def refresh(workspace: Workspace, sensitive: Sequence[Question]) -> None:
    """Needs the lease. Leaves tonight's sensitive records, and the conflicts whose record is still as it was."""
    conflicts = [question for question in pending(workspace) if question.topic == "conflict"]
    if conflicts:
        wanted = among("record_id", [question.record_id for question in conflicts]) & pc.field("gone").is_null()
        live = workspace.catalog().columns("record_id", "content_hash", "gone", where=wanted)
        contents = set(live.content_hash)
        conflicts = [question for question in conflicts if question.content_hash in contents]
    _save(workspace, [*conflicts, *sensitive])


def _save(workspace: Workspace, questions: Sequence[Question]) -> None:
    folder = workspace.private("queue")
    before = parquet.load(folder, FILE, Question)
    earlier = {question.id: question for question in before}
    after = list({question.id: earlier.get(question.id, question) for question in questions}.values())
    if after != before:
        parquet.save(folder, FILE, Question, after)


def _id(workspace: Workspace, *parts: object) -> str:
    return workspace.lake.keyed(" ".join(map(str, parts)))[:12]
