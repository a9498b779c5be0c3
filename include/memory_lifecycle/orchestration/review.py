"""The tasks of `memory_review`. What they show in Airflow holds no memory text."""

import logging
from dataclasses import replace
from datetime import datetime
from functools import cache
from typing import Any

from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowSkipException

from memory_lifecycle.errors import RefusedError
from memory_lifecycle.governance import review
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Question
from memory_lifecycle.orchestration.context import current_run, memory_of, registry, tables_of
from memory_lifecycle.parallel import in_parallel

log = logging.getLogger(__name__)

QUESTIONS_A_RUN = 200


def request() -> None:
    """The nightly task whose asset starts `memory_review`. Skipped, it starts nothing."""
    report = get_current_context()["ti"].xcom_pull("report") or {}
    rows, fleets = report.get("tenants", {}), report.get("fleets", {})
    rows |= {name: line for fleet in fleets.values() for name, line in fleet["members"].items()}
    waiting = [name for name, row in rows.items() if row.get("pending_reviews") and name not in fleets]
    known = registry() if waiting and current_run().is_live else None
    if not (known and any(review.unasked(Tables.agreed(known, name), current_run(), _is_going) for name in waiting)):
        raise AirflowSkipException("no new question")
    log.info("request_review: there are new questions")


def collect() -> list[dict[str, Any]]:
    """Plans first, since they hold up a tenant's nights."""
    run, known, is_going = current_run(), registry(), cache(_is_going)

    def with_questions(name: str) -> Tables | None:
        try:
            tables = Tables.agreed(known, name)
            return tables if review.pending(tables) else None
        except RefusedError as error:  # its night is red for the same reason
            log.error("collect: %s is left out: %s", name, error)
            return None

    asking = filter(None, in_parallel(with_questions, filter(known.has_nights, known.configured), 8))
    waiting = [(tables, question) for tables in asking for question in review.unasked(tables, run, is_going)]
    chosen = sorted(waiting, key=lambda pair: (pair[1].topic != "plan", pair[1].queued_at))[:QUESTIONS_A_RUN]
    for tables in dict.fromkeys(tables for tables, _ in chosen):
        review.mark_asked(tables, run, [question for own, question in chosen if own is tables])
    log.info("collect: %d questions asked, %d left for the next run", len(chosen), len(waiting) - len(chosen))
    return [_form(tables.name, question) for tables, question in chosen]


def record(form: dict[str, Any]) -> None:
    ti = get_current_context()["ti"]
    reply = ti.xcom_pull("question.ask", map_indexes=ti.map_index)
    if not reply["responded_by_user"]:
        raise AirflowSkipException("nobody answered, so nothing changes; it is asked again after the next night")
    tables = tables_of(form["tenant"])
    question, given_at = review.find(tables, form["id"]), datetime.fromisoformat(str(reply["responded_at"]))
    if any(answer.at > given_at for answer in review.answers_to(tables, question)):
        raise AirflowSkipException("this answer is recorded already, or a later one has replaced it")
    run, choice = replace(current_run(), operator=reply["responded_by_user"]["name"]), reply["chosen_options"][0]
    review.answer(tables, memory_of(tables.settings), run, question, choice)
    log.info("record: %s answered %s to %s", run.operator, choice, question.id)


def _is_going(run_id: str) -> bool:
    ti = get_current_context()["ti"]
    return bool(ti.get_dr_count("memory_review", run_ids=[run_id], states=["queued", "running"]))


def _form(tenant: str, question: Question) -> dict[str, Any]:
    options = review.CHOICES[question.topic]
    if question.topic == "plan":
        subject, advice = (
            "Approve a plan over its limit?",
            f"The next run may then remove {question.ceiling} records beyond its limit.",
        )
    else:
        subject = f"Keep or remove {question.record_id}?"
        advice = f"To read the text:\n\n    memory-lifecycle review show --tenant {tenant} {question.id}"
    return {
        "tenant": tenant,
        "id": question.id,
        "subject": f"{tenant}: {subject}",
        "body": f"Why: {question.detail}.\n\n{advice}\n\nNo answer means **{options[0]}**.",
        "options": list(options),
        "defaults": [options[0]],
    }
