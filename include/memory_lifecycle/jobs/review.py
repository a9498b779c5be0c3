"""What waits for a person, and their answers. No answer means keep."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Annotated

from memory_lifecycle.errors import RefusedError, UsageError
from memory_lifecycle.jobs.fields import AnyTenant, Ask, Tenant, Via, words
from memory_lifecycle.jobs.job import Call, Job, Result
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import Cell, Page, Value, link

CHOICES = ("keep", "remove", "approve", "reject")
NEXT_NIGHT = "An answer takes effect in the next night."
QuestionId = Annotated[str, Ask("The question's id, or its record's", option="question_id")]


def a_time(text: str) -> None:
    try:
        datetime.fromisoformat(text) - datetime.now().astimezone()
    except (ValueError, TypeError):
        raise UsageError("give a time in ISO 8601, with its zone") from None


class Answer(Job, kw_only=True):
    """Records answers to questions. One that is refused costs no other."""

    title, dag, button = "Answer questions", "memory_review", "Send"

    tenant: Tenant
    keep: Annotated[list[str], Ask("The questions to answer with keep", split=words, is_hidden=True)] = []
    remove: Annotated[list[str], Ask("The questions to answer with remove", split=words, is_hidden=True)] = []
    approve: Annotated[list[str], Ask("The plans to approve", split=words, is_hidden=True)] = []
    reject: Annotated[list[str], Ask("The plans to reject", split=words, is_hidden=True)] = []
    terms: Annotated[str | None, Ask("Refuses `remove` if it no longer does what the page said", is_hidden=True)] = None
    seen_at: Annotated[
        str | None, Ask("Refuses to replace an answer that was given after this time", check=a_time, is_hidden=True)
    ] = None

    @property
    def answers(self) -> list[tuple[str, str]]:
        return [(name, choice) for choice in CHOICES for name in getattr(self, choice)]

    def mistakes(self, via: Via) -> Iterator[tuple[str, str]]:
        if not self.answers:
            yield "", "no answer was chosen"
        if len(dict(self.answers)) < len(self.answers):
            yield "", "a question has two answers; give each one"

    def do(self, call: Call) -> Result:
        from memory_lifecycle.governance import review

        tables, memory, run = call.opened(self.tenant)
        run.require_live()
        seen_at = min(datetime.fromisoformat(self.seen_at), run.due) if self.seen_at else run.due
        rows, counts = list[list[Value]](), Counter[str]()
        for name, choice in self.answers:
            record: Value = ""
            try:
                record = blocks.record(tables.name, (question := review.find(tables, name)).record_id)
                review.require_unanswered(tables, question, choice, since=seen_at)
                review.require_terms(tables, self.terms, choice)
                review.answer(tables, memory, run, question, choice)
                rows.append([name, record, choice, Cell("recorded", tone="ok"), ""])
                counts["recorded"] += 1
            except UsageError as error:
                rows.insert(0, [name, record, choice, Cell("refused", tone="failed"), str(error)])
                counts["refused"] += 1
        page = Page(
            title="Answers",
            tenant=tables.name,
            status=Cell(blocks.counted(counts), tone="failed" if counts["refused"] else "ok"),
            about=NEXT_NIGHT,
            links=[
                link("What still waits", "review", tables.name),
                link("Change an answer", "review", tables.name, state="answered"),
            ],
            blocks=[blocks.listing("", ["Question", "Record", "Answer", "Status", "Note"], rows)],
        )
        return Result([page], error=RefusedError(blocks.counted(counts)) if counts["refused"] else None)


class AnswerOne(Job, kw_only=True):
    """Answers a question, or changes the answer before a night has acted on it."""

    title, command, page = "Review", "review answer", "review"

    tenant: Tenant
    question: QuestionId
    choice: Annotated[str, Ask("Keep or remove; for a plan, approve or reject", option="choice")]

    def do(self, call: Call) -> Result:
        from memory_lifecycle.governance import review

        tables, memory, run = call.opened(self.tenant)
        question = review.find(tables, call.whole_ids(self.tenant, [self.question])[0])
        review.answer(tables, memory, run, question, choice := self.choice.lower())
        page = Page(title=question.id, status=Cell(f"{choice}, by {run.operator}", tone="ok"), about=NEXT_NIGHT)
        return Result([page], {"question": question, "choice": choice, "operator": run.operator})


class Questions(Job, kw_only=True):
    """Lists the open questions."""

    title, command, page = "Review", "review list", "review"

    tenant: AnyTenant = None

    def do(self, call: Call) -> Result:
        from memory_lifecycle.governance import review
        from memory_lifecycle.pages.questions import later

        found = call.each(self.tenant, review.pending)
        rows: list[list[Value]] = [
            [name, own.id, own.topic, own.record_id or "", blocks.when(own.queued_at), own.detail]
            for name, questions in found.items()
            for own in questions
        ]
        listing = blocks.listing("", ["Tenant", "Id", "Topic", "Record", "Since", "Why"], rows, "Nothing waits.")
        deferred = sum(review.deferred(call.deployment.tables(name)) for name, own in found.items() if own)
        return Result([Page(title="Waiting for review", blocks=[listing, *later(deferred)])], found)


class ShowQuestion(Job, kw_only=True):
    """Shows a question with the text of its records."""

    title, command, page, prints_text = "Review", "review show", "review", True

    tenant: Tenant
    question: QuestionId

    def do(self, call: Call) -> Result:
        from memory_lifecycle.governance import review
        from memory_lifecycle.pages.questions import choices

        tables, memory, _ = call.opened(self.tenant)
        question = review.find(tables, call.whole_ids(self.tenant, [self.question])[0])
        json = {"question": question, "texts": review.texts(tables, memory, question)}
        [asked] = choices(tables, [question])
        answer = f"memory-lifecycle review answer --tenant {tables.name} {question.id}"
        parts = [
            blocks.facts("", dict([*asked.texts, *asked.facts])),
            blocks.facts(f"To answer: {answer}", asked.options),
        ]
        page = Page(title=asked.heading, tenant=tables.name, blocks=[*parts])
        return Result([page], json | {"choices": review.CHOICES[question.topic]})
