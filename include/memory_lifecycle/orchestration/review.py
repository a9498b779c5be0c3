"""The tasks of `memory_review`. What they show in Airflow holds no memory text."""

import logging
from dataclasses import replace
from typing import Any

from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowSkipException

from memory_lifecycle.config import load_config
from memory_lifecycle.lake.rows import Question
from memory_lifecycle.orchestration.context import current_run, workspace_of
from memory_lifecycle.steps import review

log = logging.getLogger(__name__)

QUESTIONS_A_RUN = 200


def request() -> None:
    """The nightly task whose asset starts `memory_review`. Skipped, it starts nothing."""
    rows = (get_current_context()["ti"].xcom_pull("report") or {}).get("tenants", {})
    waiting = [name for name, row in rows.items() if row["pending_reviews"]] if current_run().is_live else []
    if not any(review.unasked(workspace_of(name), current_run()) for name in waiting):
        raise AirflowSkipException("no new question")
    log.info("request_review: there are new questions")


def collect() -> list[dict[str, Any]]:
    """Plans first, since they hold up a tenant's nights."""
    run = current_run()
    workspaces = [workspace_of(name) for name in load_config().tenants]
    waiting = [(w, question) for w in workspaces for question in review.unasked(w, run)]
    chosen = sorted(waiting, key=lambda pair: (pair[1].topic != "plan", pair[1].queued_at))[:QUESTIONS_A_RUN]
    for workspace, question in chosen:
        review.mark_asked(workspace, run, question)
    log.info("collect: %d questions asked, %d left for the next run", len(chosen), len(waiting) - len(chosen))
    return [_form(workspace.name, question) for workspace, question in chosen]


def record(form: dict[str, Any]) -> None:
    ti = get_current_context()["ti"]
    reply = ti.xcom_pull("question.ask", map_indexes=ti.map_index)
    workspace = workspace_of(form["tenant"])
    question = next((question for question in review.pending(workspace) if question.id == form["id"]), None)
    if not reply["responded_by_user"]:
        raise AirflowSkipException("nobody answered, so nothing changes; the CLI can still answer")
    if not question:
        raise AirflowSkipException("the question was answered elsewhere, or what it was about has changed")
    run, choice = replace(current_run(), operator=reply["responded_by_user"]["name"]), reply["chosen_options"][0]
    review.answer(workspace, run, question, choice)
    log.info("record: %s answered %s to %s", run.operator, choice, question.id)


def _form(tenant: str, question: Question) -> dict[str, Any]:
    options = review.CHOICES[question.topic]
    if question.topic == "plan":
        subject, advice = (
            "Approve a plan over its limit?",
            f"The next run may then remove up to {question.ceiling} records.",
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
