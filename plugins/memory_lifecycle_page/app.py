"""The route: who may see the page, and what it reads from Airflow's database."""

from collections import Counter

from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity
from airflow.api_fastapi.core_api.security import requires_access_dag
from airflow.models.dagrun import DagRun
from airflow.models.taskinstance import TaskInstance
from airflow.models.xcom import XComModel
from airflow.utils.session import create_session
from fastapi import Depends, FastAPI
from fastapi.responses import HTMLResponse
from sqlalchemy import select
from sqlalchemy.orm import Session

from memory_lifecycle_page import NIGHTLY, Report
from memory_lifecycle_page.render import render_notice, render_report

TREND_RUNS = 14
BACKFILL = "backfill__"  # a night that a backfill takes over gets its type, but keeps its own id

# Airflow leaves a plugin's routes open to anyone.
app = FastAPI(openapi_url=None, dependencies=[Depends(requires_access_dag("GET", DagAccessEntity.XCOM))])


@app.get("/dags/{dag_id}/runs/{run_id:path}")
def run_page(dag_id: str, run_id: str) -> HTMLResponse:
    if dag_id != NIGHTLY:
        return _notice("Nothing to show for this DAG", f"This page describes the runs of {NIGHTLY}.")
    with create_session() as session:
        run = session.scalar(select(DagRun).filter_by(dag_id=dag_id, run_id=run_id))
        if run is None:
            return _notice("There is no such run", f"{NIGHTLY} has no run {run_id}.", status=404)
        tasks = select(TaskInstance.task_id, TaskInstance.state, TaskInstance.map_index)
        rows = session.execute(tasks.filter_by(dag_id=dag_id, run_id=run_id)).tuples()
        states = {task if shard < 0 else f"{task}[{shard}]": state for task, state, shard in rows}
        # A cleared task keeps its XCom until it starts again.
        if states.get("report") != "success":
            return _unfinished(run, states)
        reports = _reports_until(session, run)
        if not reports or reports[-1]["run_id"] != run_id:
            return _notice("This run has no report", "Airflow's database holds no result of its report task.")
    if reports[-1]["outcome"] == "success":  # a task after `report` may still have failed
        reports[-1]["problems"] = [f"{task} failed; see its log" for task in _failed(states)]
    return HTMLResponse(render_report(reports))


def _reports_until(session: Session, run: DagRun) -> list[Report]:
    """Oldest first. Backfills are left out of a night's trend, or a long one would crowd out every night."""
    is_backfill = DagRun.run_id.startswith(BACKFILL, autoescape=True)
    newest = (
        select(XComModel)
        .filter_by(dag_id=NIGHTLY, task_id="report", key="return_value")
        .join(DagRun, DagRun.id == XComModel.dag_run_id)
        .where(is_backfill if run.run_id.startswith(BACKFILL) else ~is_backfill, DagRun.run_after <= run.run_after)
        .order_by(DagRun.run_after.desc(), DagRun.id != run.id)
        .limit(TREND_RUNS)
        .with_only_columns(XComModel.value)
    )
    values = [XComModel.deserialize_value(row) for row in session.execute(newest)]
    return [value for value in reversed(values) if isinstance(value, dict)]  # another XCom backend stores a path


def _unfinished(run: DagRun, states: dict[str, str | None]) -> HTMLResponse:
    counts = Counter((state or "waiting").replace("_", " ") for state in states.values())
    lines = ["Tasks: " + ", ".join(f"{count} {state}" for state, count in counts.most_common()) + "."]
    if failed := _failed(states):
        lines.append(f"Failed: {', '.join(failed)}.")
    if run.state in ("queued", "running"):
        return _notice("This run has not finished", *lines, "Its figures appear once the report task has run.")
    return _notice("This run ended without a report", *lines, "Clear its report task to get one.")


def _failed(states: dict[str, str | None]) -> list[str]:
    return sorted(task for task, state in states.items() if state == "failed")


def _notice(title: str, *lines: str, status: int = 200) -> HTMLResponse:
    return HTMLResponse(render_notice(title, lines), status)
