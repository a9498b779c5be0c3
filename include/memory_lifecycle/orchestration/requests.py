"""The tasks that a person asks for. Each leaves its page in the XCom `result`, for the console."""

import json
from typing import Any

import msgspec
from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowSkipException

from memory_lifecycle.console.blocks import Page
from memory_lifecycle.console.jobs import decisions, users
from memory_lifecycle.console.jobs import inspect as inspecting
from memory_lifecycle.console.jobs.job import Job
from memory_lifecycle.governance.erase import Receipt
from memory_lifecycle.orchestration.context import checked_deployment, current_run, deployment, leave_witness


def job() -> Job:
    here, params = checked_deployment(), get_current_context()["params"]
    if params.get("confirm"):
        leave_witness(here)
    return Job(here, current_run(), params, _show)


def inspect() -> None:
    if (params := get_current_context()["params"])["what"] == "doctor":
        inspecting.doctor(deployment(), params, _show)
    else:
        inspecting.inspect(job())


def repair() -> None:
    """No `Job`, which needs a lake that works."""
    decisions.repair(deployment(), current_run(), get_current_context()["params"], _show)


def erase() -> None:
    users.erase(job(), _keep)


def sweep() -> bool:
    """A sensor: true once the service can extract no more for the users of this run."""
    context = get_current_context()
    asked: list[dict[str, Any]] = context["ti"].xcom_pull("erase", key="receipts") or []
    if not context["params"]["confirm"]:
        raise AirflowSkipException("a preview needs no sweep")
    if context["params"].get("sweep"):
        raise AirflowSkipException("this run has swept already")
    if not asked:
        raise AirflowSkipException("this run has no receipt to follow up; each night sweeps what is open")
    if all(receipt["status"] == "no_match" for receipt in asked):
        raise AirflowSkipException("no id matched; the next night looks once more")
    return users.follow_up(job(), [receipt["erasure"] for receipt in asked], _keep)


def _show(page: Page) -> None:
    get_current_context()["ti"].xcom_push("result", json.loads(msgspec.json.encode(page)))


def _keep(receipts: list[Receipt]) -> None:
    get_current_context()["ti"].xcom_push("receipts", msgspec.to_builtins(receipts))
