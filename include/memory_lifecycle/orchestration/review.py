"""The tasks of `memory_review`. What they show in Airflow holds no memory text."""

import logging
from dataclasses import replace
from datetime import datetime
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from airflow.sdk import conf, get_current_context
from airflow.sdk.exceptions import AirflowSkipException

from memory_lifecycle import clock
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.governance import review
from memory_lifecycle.jobs.review import CHOICES
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Question
from memory_lifecycle.orchestration import requests
from memory_lifecycle.orchestration.context import current_run, deployment
from memory_lifecycle.pages.blocks import Choice
from memory_lifecycle.pages.questions import choices
from memory_lifecycle.parallel import in_parallel

log = logging.getLogger(__name__)

QUESTIONS_A_RUN = 200


def request() -> None:
    """The nightly task whose asset starts `memory_review`. Skipped, it starts nothing."""
    report = get_current_context()["ti"].xcom_pull("report") or {}
    rows, fleets = report.get("tenants", {}), report.get("fleets", {})
    rows |= {name: line for fleet in fleets.values() for name, line in fleet["members"].items()}
    waiting = [name for name, row in rows.items() if row.get("pending_reviews") and name not in fleets]
    here, run = deployment(), current_run()
    if not (run.is_live and any(review.unasked(here.tables(name), run, _is_going) for name in waiting)):
        raise AirflowSkipException("no new question")
    log.info("request_review: there are new questions")


def collect() -> list[dict[str, Any]]:
    """Plans and models first, since they hold up a tenant's nights."""
    if _has_answers():
        return []
    run, here, is_going = current_run(), deployment(), cache(_is_going)
    known = here.registry

    def with_questions(name: str) -> Tables | None:
        try:
            tables = here.tables(name)
            return tables if review.pending(tables) else None
        except RefusedError as error:  # its night is red for the same reason
            log.error("collect: %s is left out: %s", name, error)
            return None

    asking = filter(None, in_parallel(with_questions, filter(known.has_nights, known.configured), 8))
    waiting = [(tables, question) for tables in asking for question in review.unasked(tables, run, is_going)]
    chosen = sorted(waiting, key=lambda pair: (bool(pair[1].record_id), pair[1].queued_at))[:QUESTIONS_A_RUN]
    forms: dict[tuple[Tables, Question], dict[str, Any]] = {}
    for tables in dict.fromkeys(tables for tables, _ in chosen):
        questions = [question for own, question in chosen if own is tables]
        forms |= {(tables, q): _form(tables, q, c) for q, c in zip(questions, choices(tables, questions), strict=True)}
        review.mark_asked(tables, run, questions)
    log.info("collect: %d questions asked, %d left for the next run", len(chosen), len(waiting) - len(chosen))
    return [forms[pair] for pair in chosen]


def answer() -> None:
    if not _has_answers():
        raise AirflowSkipException("this run asks, and brings no answers")
    requests.serve()


def record(form: dict[str, Any]) -> None:
    ti = get_current_context()["ti"]
    reply = ti.xcom_pull("question.ask", map_indexes=ti.map_index)
    if not reply["responded_by_user"]:
        raise AirflowSkipException("nobody answered, so nothing changes; it is asked again after the next night")
    tables, memory = deployment().tenant(form["tenant"])
    question, given_at = review.find(tables, form["id"]), datetime.fromisoformat(str(reply["responded_at"]))
    if any(answer.at > given_at for answer in review.answers_to(tables, question)):
        raise AirflowSkipException("this answer is recorded already, or a later one has replaced it")
    run, choice = replace(current_run(), operator=reply["responded_by_user"]["name"]), reply["chosen_options"][0]
    if choice != form["defaults"][0]:  # the form shows no earlier answer, so only the safe one may replace it
        review.require_unanswered(tables, question, choice, since=clock.EPOCH)
    review.require_terms(tables, form.get("terms"), choice)
    review.answer(tables, memory, run, question, choice)
    log.info("record: %s answered %s to %s", run.operator, choice, question.id)


def _has_answers() -> bool:
    return any(get_current_context()["params"].get(choice) for choice in CHOICES)


def _is_going(run_id: str) -> bool:
    ti = get_current_context()["ti"]
    return bool(ti.get_dr_count("memory_review", run_ids=[run_id], states=["queued", "running"]))


def _form(tables: Tables, question: Question, asked: Choice) -> dict[str, Any]:
    options, root = list(asked.options), urlsplit(conf.get("api", "base_url", fallback="")).path.rstrip("/")
    subject = f"Keep or remove {question.record_id}?" if question.record_id else f"Approve {asked.heading.lower()}?"
    lines = [
        f"**{asked.heading}.** [Open it in the console]({root}/memory-lifecycle/review?tenant={tables.name})"
        + (", which shows its text." if question.record_id else "."),
        "\n".join(f"- {name}: {value}" for name, value in asked.facts if isinstance(value, str)),
        *(f"**{option}**: {effect}" for option, effect in asked.options.items()),
        "No answer changes nothing.",
    ]
    return {
        "tenant": tables.name,
        "id": question.id,
        "terms": review.terms(tables),
        "subject": f"{tables.name}: {subject}",
        "body": "\n\n".join(lines),
        "options": options,
        "defaults": options[:1],
    }
