"""The review queue: what waits for a person, and what their answer does."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from operator import attrgetter

import pandas as pd
import pyarrow.compute as pc
from msgspec import Struct
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory, Stored
from memory_lifecycle.catalog.describe import content_hash
from memory_lifecycle.changes.journal import Journal
from memory_lifecycle.config.tenant import digest
from memory_lifecycle.consolidation.doubts import Doubt
from memory_lifecycle.consolidation.marks import ComparisonCache
from memory_lifecycle.errors import DamagedError, UsageError
from memory_lifecycle.lake.damage import dispensable
from memory_lifecycle.lake.registers import Answer, Approval
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Question
from memory_lifecycle.model.run import Run

FILE = "queue.parquet"
CHOICES = {
    "sensitive": ("keep", "remove"),
    "conflict": ("keep", "remove"),
    "plan": ("reject", "approve"),
    "models": ("reject", "approve"),
}
WITHDRAWN = "withdrawn"
MAX_CONFLICTS = 20
ASKING = timedelta(days=8)  # a review run waits seven days for its answers


class Asked(Struct, frozen=True):
    run_id: str
    questions: list[str]


def pending(tables: Tables) -> list[Question]:
    return [question for question in _unanswered(tables) if not question.is_deferred]


def deferred(tables: Tables) -> int:
    return sum(question.is_deferred for question in _unanswered(tables))


def _unanswered(tables: Tables) -> list[Question]:
    return _without_an_answer(tables, tables.queue.rows(FILE))


def _without_an_answer(tables: Tables, asked: list[Question]) -> list[Question]:
    answered = {answer.question for answer in tables.answers.all()} if asked else set()
    return [question for question in asked if question.id not in answered]


def answered(tables: Tables) -> dict[Question, Answer]:
    """Each with its last answer, the newest first. The queue may no longer have them."""
    last, approvals = {given.question: given for given in tables.answers.all()}, tables.approvals.all()
    contents = among("content_hash", filter(None, (given.content_hash for given in last.values())))
    entries = sorted(tables.catalog().entries(contents) if last else [], key=lambda e: (not e.gone, e.created))
    records, plans = {entry.content_hash: entry.record_id for entry in entries}, {own.id: own for own in approvals}
    queued, found = {question.id: question for question in tables.queue.rows(FILE)}, dict[Question, Answer]()
    for name, given in sorted(last.items(), key=lambda item: item[1].at, reverse=True):
        asked = partial(Question, id=name, queued_at=given.at, detail="it has been answered")
        if name in queued:
            found[queued[name]] = given
        elif plan := plans.get(name):
            terms = {field: getattr(plan, field) for field in ("ceiling", "policy_version", "early_copies")}
            found[asked(topic="plan", **terms)] = given
        elif record_id := records.get(given.content_hash or ""):
            found[asked(topic=given.topic, record_id=record_id, content_hash=given.content_hash)] = given
    return found


def find(tables: Tables, name: str) -> Question:
    """By its id or its record's: an open question, or an answered one."""
    for question in [*pending(tables), *tables.queue.rows(FILE)]:
        if name in (question.id, question.record_id):
            return question
    named = tables.catalog().by_id([name]).get(name)
    for question in answered(tables):
        if named and named.content_hash == question.content_hash:
            return replace(question, record_id=name)
        if question.id == name:
            return question
    raise UsageError(f"nothing waits for review under {name!r}; see `memory-lifecycle review list`")


def answers_to(tables: Tables, question: Question) -> list[Answer]:
    return [answer for answer in tables.answers.all() if answer.question == question.id]


def require_unanswered(tables: Tables, question: Question, choice: str, since: datetime) -> None:
    """Whoever saw the question before `since` did not know of a later answer, and must not overturn it."""
    last = answers_to(tables, question)[-1:]
    if later := [given for given in last if given.at > since and given.choice != choice]:
        raise UsageError(f"{later[0].operator} has answered {later[0].choice} meanwhile. Read that under Review first")


def unasked(tables: Tables, run: Run, is_going: Callable[[str], bool]) -> list[Question]:
    """The open questions that no other run has before anyone. `is_going` says whether a review run has not ended."""
    folder, since = tables.private("asked"), str(run.date - ASKING)
    names: set[str] = set()
    for file in folder.between(since):
        with dispensable():
            if (asked := folder.load(file.path, Asked)) and asked.run_id != run.id and is_going(asked.run_id):
                names.update(asked.questions)
    return [question for question in pending(tables) if question.id not in names]


def mark_asked(tables: Tables, run: Run, questions: Sequence[Question]) -> None:
    tables.private("asked").save(f"{run.date}_{run.slug}.json", Asked(run.id, [question.id for question in questions]))


def terms(tables: Tables) -> str:
    """Changes whenever what `remove` does may have."""
    settings = tables.settings
    return f"{settings.mode} {tables.copy_days} {digest({kind: own.disposal for kind, own in settings.kinds.items()})}"


def require_terms(tables: Tables, shown: str | None, choice: str) -> None:
    if choice == "remove" and shown and shown != terms(tables):
        raise UsageError("the tenant's mode or disposal has changed since this was asked. Read it again under Review")


def texts(tables: Tables, memory: Memory, question: Question) -> dict[str, str]:
    """Read from the store, by record id. Refuses to show a text that the answer would not bind to."""
    found = {name: memory.get(name) for name in filter(None, (question.record_id, question.newer_id))}
    if question.record_id:
        _require_unchanged(tables, found[question.record_id], question)
    return {name: stored.text for name, stored in found.items() if stored}


def _require_unchanged(tables: Tables, stored: Stored | None, question: Question) -> None:
    if not stored or content_hash(tables.lake, stored) != question.content_hash:
        raise UsageError("the record has changed or gone since it was queued; the next night will look at it again")


def answer(tables: Tables, memory: Memory, run: Run, question: Question, choice: str) -> None:
    """It can be changed until a night acts on it. `run.operator` is the person who answered."""
    if choice not in CHOICES[question.topic]:
        raise UsageError(f"the answer to a {question.topic} question is {' or '.join(CHOICES[question.topic])}")
    earlier = answers_to(tables, question)
    if earlier and earlier[-1].choice == choice:
        return
    if choice == "keep":
        _require_record(tables, memory, question)
    if choice == "remove" and (stored := memory.get(str(question.record_id))):
        _require_unchanged(tables, stored, question)
    approval = tables.approvals.get(question.id)
    if approval and is_used(approval):
        undo = f"`memory-lifecycle restore --tenant {tables.name} --run {approval.used_by}`"
        raise UsageError(f"run {approval.used_by} has acted on the approval; {undo} undoes its removals")
    name = f"{question.id}~{len(earlier) + 1}" if earlier else question.id
    row = tables.actions.row(
        run, "review", choice, question.record_id, content_hash=question.content_hash, detail=question.topic
    )
    tables.actions.append(run.date, f"review-{name}-{choice}", [row])
    if approval:
        tables.approvals.put(replace(approval, used_by=None if choice == "approve" else WITHDRAWN, at=row.at))
    elif choice == "approve" and question.ceiling is not None:
        approve(tables, run, question.ceiling, question.id, question.early_copies, question.policy_version)
    at = max([row.at, *(given.at + timedelta(microseconds=1) for given in earlier)])  # whatever our clock says
    tables.answers.put(
        Answer(
            id=name,
            at=at,
            operator=run.operator,
            content_hash=question.content_hash,
            choice=choice,
            topic=question.topic,
        )
    )


def is_used(approval: Approval) -> bool:
    return approval.used_by not in (None, WITHDRAWN)


def _require_record(tables: Tables, memory: Memory, question: Question) -> None:
    """Else "keep" would be received and have no effect. An intent shows a removal that the catalog lacks so far."""
    going = {step.record.record_id for step in Journal(tables, memory).in_doubt() if step.removes}
    live = among("content_hash", [question.content_hash]) & pc.field("gone").is_null()
    if not set(tables.catalog().columns("record_id", "content_hash", "gone", where=live).record_id) - going:
        raise UsageError(
            f"it is too late to keep {question.record_id}: it has been removed or changed, or is being removed. "
            f"If it has a copy, `memory-lifecycle restore --tenant {tables.name} --record {question.record_id}` "
            "brings it back"
        )


def approve(
    tables: Tables, run: Run, ceiling: int, name: str, early_copies: bool = False, policy_version: str | None = None
) -> None:
    """One that bears its run's own name is for that run alone."""
    if any(approval.id == name for approval in tables.approvals.all()):
        return
    version = policy_version or tables.settings.policy_version
    row = tables.actions.row(run, "approve", "over_limit", policy_version=version, detail=f"up to {ceiling} records")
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
        marked = f"a {row.kind} marked by {row.labels if row.personal else 'risk metadata'}"
        yield Question(
            id=question_id(tables, "sensitive", row.record_id, row.content_hash, row.spared_at),
            topic="sensitive",
            queued_at=clock.now(),
            detail=f"{marked} in a shared namespace" if row.exposed else marked,
            record_id=row.record_id,
            content_hash=row.content_hash,
        )


def ask_about_conflicts(tables: Tables, doubts: Sequence[Doubt]) -> None:
    """Needs the lease."""
    questions = [
        Question(
            id=question_id(tables, "conflict", doubt.older.record_id, doubt.older.content_hash),
            topic="conflict",
            queued_at=clock.now(),
            detail=f"a {doubt.older.kind} that a newer record may contradict",
            record_id=doubt.older.record_id,
            content_hash=doubt.older.content_hash,
            newer_id=doubt.newer.record_id,
            weight=doubt.weight,
        )
        for doubt in doubts
    ]
    ask(tables, _without_an_answer(tables, questions))


def ask(tables: Tables, questions: Sequence[Question]) -> None:
    """Needs the lease."""
    if questions:
        _save(tables, [*_unanswered(tables), *questions])


def ask_about_plan(tables: Tables, excess: str, ceiling: int, needed: int, early_copies: bool) -> None:
    """A question that waits stays as it is while its approval would be enough, so that an answer finds it."""
    version = tables.settings.policy_version
    name = question_id(tables, "plan", version, ceiling, len(tables.approvals.all()), early_copies)
    question = Question(
        id=name,
        topic="plan",
        queued_at=clock.now(),
        detail=excess,
        ceiling=ceiling,
        policy_version=version,
        early_copies=early_copies,
    )
    with tables.leases.tenant():
        waiting = _unanswered(tables)
        alike = [q for q in waiting if (q.policy_version, q.early_copies) == (version, early_copies)]
        if not any(needed <= (q.ceiling or 0) <= ceiling for q in alike):
            _save(tables, [*(q for q in waiting if q.topic != "plan"), question])


def withdraw_plan(tables: Tables) -> None:
    if any(question.topic == "plan" for question in pending(tables)):
        with tables.leases.tenant():
            _save(tables, [question for question in _unanswered(tables) if question.topic != "plan"])


def refresh(tables: Tables, tonight: Sequence[Question]) -> None:
    """Needs the lease. Leaves a plan, tonight's questions, and the conflicts whose record is unchanged."""
    plans, conflicts = ([q for q in _unanswered(tables) if q.topic == topic] for topic in ("plan", "conflict"))
    if conflicts:
        wanted = among("record_id", [question.record_id for question in conflicts]) & pc.field("gone").is_null()
        live = tables.catalog().columns("record_id", "content_hash", "gone", where=wanted)
        contents = set(live.content_hash)
        conflicts = [question for question in conflicts if question.content_hash in contents]
    _save(tables, [*plans, *conflicts, *tonight])


def mend_queue(tables: Tables) -> None:
    """Needs the lease. A damaged one is emptied, for tonight's steps to fill. Conflicts are found by comparing anew."""
    try:
        tables.queue.rows(FILE)
    except DamagedError:
        ComparisonCache(tables).forget()
        tables.queue.save(FILE, [])


def _save(tables: Tables, questions: Sequence[Question]) -> None:
    """Conflicts beyond the weightiest are deferred. One that somebody has before them can still be answered."""
    before = tables.queue.rows(FILE)
    earlier = {question.id: question for question in before}
    after = list({question.id: earlier.get(question.id, question) for question in questions}.values())
    conflicts = sorted((q for q in after if q.topic == "conflict"), key=attrgetter("weight"), reverse=True)
    lighter = {question.id for question in conflicts[MAX_CONFLICTS:]}
    after = [replace(question, is_deferred=question.id in lighter) for question in after]
    if after != before:
        tables.queue.save(FILE, after)


def question_id(tables: Tables, *parts: object) -> str:
    return tables.lake.keyed(" ".join(map(str, parts)))[:12]
