"""The page of one DAG run: a night's report, a job's result, or how far it has come."""

import hashlib
import json
from datetime import UTC, datetime, timedelta
from typing import Any

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse

from memory_lifecycle import jobs
from memory_lifecycle.jobs.job import Job
from memory_lifecycle.jobs.restore import Restore
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import Value, as_data
from memory_lifecycle_page import NIGHTLY, Page, Report, database, lake
from memory_lifecycle_page.access import Anyone, Person
from memory_lifecycle_page.database import Run
from memory_lifecycle_page.render import render, render_notice, render_report

router = APIRouter(default_response_class=HTMLResponse)

CONFIRMED = "__confirmed"  # after a preview's id, so that it can be confirmed once
PREVIEW_LIFE = timedelta(hours=20)
DAGS = {job.dag for job in jobs.JOBS.values() if job.dag}


@router.get("/dags/{dag_id}/runs/{run_id:path}")
def run_page(person: Anyone, dag_id: str, run_id: str) -> str:
    person.require(dag_id)
    if dag_id not in DAGS:
        return render_notice(
            "Not one of ours", ["This tab tells of the runs of the memory DAGs. Airflow puts it on all."]
        )
    return _night(person, run) if (run := found(dag_id, run_id)).dag_id == NIGHTLY else render_job(person, run)


def job_of(run: Run) -> type[Job]:
    """Whoever started it. Airflow keeps only the parameters that were given, and `what` has a default."""
    return jobs.meant(jobs.of_dag(run.dag_id), {"what": "doctor"} | run.conf)


def found(dag_id: str, run_id: str) -> Run:
    if not (run := database.run(dag_id, run_id)):
        raise HTTPException(404, f"{dag_id} has no run {run_id}. Airflow may have cleaned it up.")
    return run


def result(run: Run, states: dict[str, str | None]) -> Page | None:
    """A cleared task keeps its XCom until it starts again."""
    pages = database.xcoms(run, "result")
    current = [page for task, page in pages.items() if states.get(task) not in (None, "scheduled", "queued")]
    return next((page for page in reversed(current) if isinstance(page, dict)), None)


def fingerprint(page: Page) -> str:
    return hashlib.sha256(json.dumps(page, sort_keys=True).encode()).hexdigest()


def is_stale(preview: Run) -> bool:
    return datetime.now(UTC) > preview.due + PREVIEW_LIFE


def causes(run: Run, states: dict[str, str | None]) -> dict[str, str]:
    """Of each task that has failed, or will be tried again. `verdict` only repeats the others."""
    said, failed = (
        database.xcoms(run, "problem"),
        [t for t, state in states.items() if state in ("failed", "up_for_retry")],
    )
    return {
        task: str(said.get(task, "failed; see its log")) for task in failed if task != "verdict" or len(failed) == 1
    }


def causes_of(report: Report) -> dict[str, str]:
    run = database.run(NIGHTLY, report["run_id"])
    return causes(run, database.states(run)) if run else {}


def render_job(person: Person, run: Run, mistake: str = "") -> str:
    progress = _progress(run, states := database.states(run))
    page = result(run, states) or _questions(run)
    obstacle = lake.obstacle() if page and person.sees_text else ""
    return render(
        "job.html",
        **progress,
        section="jobs",
        person=person,
        page=page,
        shown=page and fingerprint(page),
        tenant=page and page["tenant"],
        job=job_of(run),
        confirmed=database.run(run.dag_id, run.id + CONFIRMED),
        is_stale=is_stale(run),
        sees_text=page and person.sees_text and not obstacle,
        obstacle=obstacle,
        mistake=mistake,
    )


def _night(person: Person, run: Run) -> str:
    states = database.states(run)
    if states.get("report") != "success":
        return render("progress.html", **_progress(run, states))
    if not (reports := database.reports(until=run)):
        return render_notice("This run has no report", ["Airflow's database holds no result of its report task."])
    return render_report(reports, causes(run, states), follow=run.is_going, may_undo=person.may_start(Restore.dag))


def _progress(run: Run, states: dict[str, str | None]) -> dict[str, Any]:
    is_paused = run.is_going and database.is_paused(run.dag_id)
    return {"run": run, "states": states, "causes": causes(run, states), "follow": run.is_going, "is_paused": is_paused}


def _questions(run: Run) -> Page | None:
    """Of a run that asks, whose answers come after any page that it could publish."""
    forms = database.xcoms(run, "return_value", "collect").get("collect")
    if not isinstance(forms, list) or run.conf.get("tenant"):
        return None
    replies, rows = database.xcoms(run, "return_value", "question.ask"), list[list[Value]]()
    for number, form in enumerate(forms):
        reply = replies.get(f"question.ask[{number}]") or {}
        person = reply.get("responded_by_user")
        answer = f"{reply['chosen_options'][0]}, by {person['name']}" if person else "none"
        rows.append([blocks.link(form["subject"], "review", form["tenant"]), answer])
    listing = blocks.listing("", ["Question", "Answer"], rows, "There was no new question.")
    return as_data(blocks.Page(title="Questions asked", blocks=[listing]))
