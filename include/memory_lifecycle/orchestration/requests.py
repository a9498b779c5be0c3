"""The tasks that do a job. Each leaves its page in the XCom `result`, for the console."""

import logging
from collections.abc import Callable
from typing import Any

from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowSkipException

from memory_lifecycle import jobs
from memory_lifecycle.config import config_path
from memory_lifecycle.jobs.erase import Erasing, Sweep, follow_up
from memory_lifecycle.jobs.job import Call, Job, Result
from memory_lifecycle.jobs.runner import perform, read
from memory_lifecycle.orchestration.context import checked_deployment, current_run, deployment, leave_witness
from memory_lifecycle.pages.blocks import as_data

log = logging.getLogger(__name__)


def serve() -> None:
    job, call = _asked()
    if job.needs_lake and getattr(job, "confirm", False):
        leave_witness(call.deployment)
    _publish(perform(job, call))


def sweep() -> bool:
    """A sensor: true once the service can extract no more for the users of this run."""
    context = get_current_context()
    asked: list[dict[str, Any]] = context["ti"].xcom_pull("erase", key="receipts") or []
    if not (context["params"]["confirm"] and asked):
        raise AirflowSkipException("this run has no erasure to follow up; each night follows up what is open")
    job, call = _asked()
    if isinstance(job, Sweep) or all(receipt["status"] == "no_match" for receipt in asked):
        raise AirflowSkipException("nothing more can come now; the next night looks once more")
    assert isinstance(job, Erasing)
    result, is_over = follow_up(job, call, [receipt["erasure"] for receipt in asked])
    if result:
        _publish(result)
    return is_over


def _asked() -> tuple[Job, Call]:
    context = get_current_context()
    job = jobs.meant(siblings := jobs.of_dag(context["ti"].dag_id), params := dict(context["params"]))
    call = Call(current_run(), "dag", config_path(), checked_deployment if job.needs_lake else deployment)
    return read(job, siblings, params, call), call


def _publish(result: Result) -> None:
    push: Callable[[str, object], None] = get_current_context()["ti"].xcom_push
    page = result.pages[0]
    for key, value in {"result": as_data(page), **result.xcoms}.items():
        push(key, value)
    log.info("%s: %s", page.title, page.status.text if page.status else "see the run's Memory lifecycle tab")
    if result.error:
        raise result.error
