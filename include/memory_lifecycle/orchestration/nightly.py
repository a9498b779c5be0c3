"""The tasks of `memory_lifecycle`."""

import logging
from typing import Any

import msgspec
from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from memory_lifecycle.config import Config, load_config
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.lake.rows import RunRow
from memory_lifecycle.orchestration.context import connect_through, current_run, failed_tasks, open_s3, workspace_of
from memory_lifecycle.steps import audit as auditing
from memory_lifecycle.steps import choose as choosing
from memory_lifecycle.steps import report as reporting
from memory_lifecycle.steps.alert import alert
from memory_lifecycle.steps.night import STEPS

log = logging.getLogger(__name__)


def step(tenant: str, name: str) -> str:
    summary = STEPS[name](workspace_of(tenant), current_run(tenant))
    if summary is None:
        raise AirflowSkipException("nothing to do in this run")
    return str(summary.line)


def choose(tenant: str) -> str:
    return f"{tenant}.{choosing.choose(workspace_of(tenant), current_run(tenant))}"


def audit(tenant: str) -> None:
    failed = [task.removeprefix(f"{tenant}.") for task in failed_tasks() if task.startswith(f"{tenant}.")]
    if row := auditing.audit(workspace_of(tenant), current_run(tenant), failed):
        get_current_context()["ti"].xcom_push("row", msgspec.to_builtins(row))
        if row.outcome == "failed" and not failed:  # so that the tenant shows red in the grid
            raise AirflowFailException("; ".join(row.problems))


def report() -> dict[str, Any]:
    rows = _audited(load_config())
    unexplained = [task for task in failed_tasks() if not (row := rows.get(task.partition(".")[0])) or not row.problems]
    summary = reporting.report(current_run(), rows, [f"{task} failed; see its log" for task in unexplained])
    for name, row in rows.items():
        if row:
            log.info(
                "%s: %s, %d -> %d records. %s",
                name,
                row.outcome,
                row.records_before,
                row.records_after,
                "; ".join(row.problems + row.notes),
            )
    log.info("report: %s, %d tenants", summary["outcome"], len(summary["tenants"]))
    return summary | {"prices": load_config().prices.model_dump()}


def verdict() -> None:
    """The only leaf, so it alone decides the run's colour."""
    config, failed = load_config(), failed_tasks()
    connect = connect_through(config.aws_conn_id)
    unsent = alert(config, current_run(), _audited(config), failed, connect, open_s3(config))
    problems = [f"failed: {', '.join(failed)}"] * bool(failed) + unsent
    if problems:  # only an alert is worth a retry
        raise (LifecycleError if unsent else AirflowFailException)("; ".join(problems))
    log.info("verdict: no task failed")


def _audited(config: Config) -> dict[str, RunRow | None]:
    ti = get_current_context()["ti"]
    return {name: msgspec.convert(ti.xcom_pull(f"{name}.audit", key="row"), RunRow | None) for name in config.tenants}
