"""What the console reads from Airflow's database."""

from base64 import b64decode
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from airflow.models.backfill import Backfill
from airflow.models.dag import DagModel
from airflow.models.dagrun import DagRun
from airflow.models.hitl import HITLDetail
from airflow.models.serialized_dag import SerializedDagModel
from airflow.models.taskinstance import TaskInstance
from airflow.models.xcom import XComModel
from airflow.utils.session import create_session
from sqlalchemy import Select, func, select

from memory_lifecycle_page import INSPECT, NIGHTLY, REVIEW, Conf, Report
from memory_lifecycle_page.figures import in_brief

TREND_RUNS = 14
BACKFILL = "backfill__"  # a night that a backfill takes over gets its type, but keeps its own id
IS_BACKFILL = DagRun.run_id.startswith(BACKFILL, autoescape=True)


@dataclass(frozen=True)
class Run:
    dag_id: str
    id: str
    state: str
    conf: Conf
    due: datetime
    operator: str | None
    logical_date: datetime | None

    @property
    def is_going(self) -> bool:
        return self.state in ("queued", "running")


def runs(dag_ids: Collection[str], *conditions: Any, limit: int = 1, offset: int = 0) -> list[Run]:
    """The newest first."""
    columns = DagRun.dag_id, DagRun.run_id, DagRun.state, DagRun.conf, DagRun.run_after, DagRun.triggering_user_name
    found = (
        select(*columns, DagRun.logical_date).where(DagRun.dag_id.in_(dag_ids), *conditions).order_by(DagRun.id.desc())
    )
    return [Run(d, r, state, conf or {}, *rest) for d, r, state, conf, *rest in _all(found.limit(limit).offset(offset))]


def run(dag_id: str, run_id: str) -> Run | None:
    return next(iter(runs([dag_id], DagRun.run_id == run_id)), None)


def last_night() -> Run | None:
    return next(iter(runs([NIGHTLY], ~IS_BACKFILL)), None)


def requests(dag_ids: Collection[str], offset: int, limit: int) -> tuple[list[Run], int]:
    """Some of the runs that a person started, and how many there are."""
    by_hand = DagRun.run_type == "manual"
    [(total,)] = _all(select(func.count(DagRun.id)).where(DagRun.dag_id.in_(dag_ids), by_hand))
    return runs(dag_ids, by_hand, limit=limit, offset=offset), total


def replays(offset: int, limit: int) -> tuple[list[Run], int]:
    of_backfills = DagRun.run_type == "backfill"
    [(total,)] = _all(select(func.count(DagRun.id)).where(DagRun.dag_id == NIGHTLY, of_backfills))
    return runs([NIGHTLY], of_backfills, limit=limit, offset=offset), total


def is_backfilling(first: date, last: date) -> bool:
    going = select(Backfill.from_date, Backfill.to_date).filter_by(dag_id=NIGHTLY, completed_at=None)
    return (first, last) in [(start.date(), end.date()) for start, end in _all(going)]


def config() -> bytes | None:
    """The file as Airflow last parsed the DAGs."""
    dag = SerializedDagModel.get_dag(INSPECT)
    return b64decode(dag.get_task("inspect").doc_yaml or "") if dag else None


def is_paused(dag_id: str) -> bool:
    return any(paused for (paused,) in _all(select(DagModel.is_paused).filter_by(dag_id=dag_id)))


def states(of: Run) -> dict[str, str | None]:
    """By task, in the order in which they began."""
    tasks = select(TaskInstance.task_id, TaskInstance.map_index, TaskInstance.state)
    order = TaskInstance.start_date.is_(None), TaskInstance.start_date, TaskInstance.priority_weight.desc()
    return {
        _task(*task): state for *task, state in _all(tasks.filter_by(dag_id=of.dag_id, run_id=of.id).order_by(*order))
    }


def xcoms(of: Run, key: str, task_id: str | None = None) -> dict[str, Any]:
    """By task, the latest last."""
    found = select(XComModel.task_id, XComModel.map_index, XComModel.value)
    found = found if task_id is None else found.filter_by(task_id=task_id)
    rows = _all(found.filter_by(dag_id=of.dag_id, run_id=of.id, key=key).order_by(XComModel.timestamp))
    return {_task(row.task_id, row.map_index): XComModel.deserialize_value(row) for row in rows}


def reports(until: Run | None = None) -> list[Report]:
    """In the order in which they ran, up to that run's or to the last live one. Only the last has a fleet's lines.

    Backfills are kept apart, or a long one would crowd out every night.
    """
    found = _of_reports("return_value").where(IS_BACKFILL if until and until.id.startswith(BACKFILL) else ~IS_BACKFILL)
    if until:
        own = found.with_only_columns(XComModel.timestamp).where(XComModel.run_id == until.id).limit(1)
        found = found.where(XComModel.timestamp <= own.correlate(None).scalar_subquery())

    def read(run_id: str) -> Any:
        return next(map(XComModel.deserialize_value, _all(found.where(XComModel.run_id == run_id))), None)

    names = [*dict.fromkeys(name for (name,) in _all(found.with_only_columns(XComModel.run_id).limit(TREND_RUNS)))][
        ::-1
    ]
    # One at a time, since a large fleet's are megabytes each. Another XCom backend stores a path.
    brief = sorted((in_brief(report) for report in map(read, names) if isinstance(report, dict)), key=_time)
    while brief and not (brief[-1]["run_id"] == until.id if until else brief[-1]["source"] == "live"):
        brief.pop()
    return [*brief[:-1], brief[-1] | (read(brief[-1]["run_id"]) or {})] if brief else []


def sealing_key() -> str | None:
    return next((str(XComModel.deserialize_value(row)) for row in _all(_of_reports("key").limit(1))), None)


def open_questions(tenant: str, terms: str | None = None) -> dict[str, tuple[str, int]]:
    """Those under Required Actions by id, on these terms if any are given: each one's run, and its place there."""
    asking = select(TaskInstance.run_id, TaskInstance.map_index).join(HITLDetail, HITLDetail.ti_id == TaskInstance.id)
    waiting = _all(asking.where(TaskInstance.dag_id == REVIEW, TaskInstance.state.in_(["awaiting_input", "deferred"])))
    collected = select(XComModel.run_id, XComModel.value).filter_by(
        dag_id=REVIEW, task_id="collect", key="return_value"
    )
    rows = _all(collected.where(XComModel.run_id.in_({run_id for run_id, _ in waiting})))
    forms = {row.run_id: value for row in rows if isinstance(value := XComModel.deserialize_value(row), list)}
    asked = ((forms[run_id][index], run_id, index) for run_id, index in waiting if run_id in forms)
    return {
        form["id"]: (run_id, index)
        for form, run_id, index in asked
        if form["tenant"] == tenant and terms in (None, form.get("terms", terms))
    }


def _of_reports(key: str) -> Select[Any]:
    """The newest first. `verdict` sums up again after failed tasks were cleared."""
    found = (
        select(XComModel.value).filter_by(dag_id=NIGHTLY, key=key).where(XComModel.task_id.in_(["report", "verdict"]))
    )
    return found.join(DagRun, DagRun.id == XComModel.dag_run_id).order_by(XComModel.timestamp.desc())


def _time(report: Report) -> str:
    """A night that a backfill has taken over keeps its own."""
    return str(report.get("at") or "")


def _task(task_id: str, map_index: int) -> str:
    return task_id if map_index < 0 else f"{task_id}[{map_index}]"


def _all(query: Select[Any]) -> list[Any]:
    with create_session() as session:
        return list(session.execute(query))
