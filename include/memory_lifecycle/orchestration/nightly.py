"""What the tasks of `memory_lifecycle` do with Airflow itself: states, XComs and the run's colour."""

import logging
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from memory_lifecycle import sealing
from memory_lifecycle.config import Config, load_config
from memory_lifecycle.decoding import convert
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.model.rows import RunRow
from memory_lifecycle.night import audit as auditing
from memory_lifecycle.night import report as reporting
from memory_lifecycle.night.alert import alert
from memory_lifecycle.night.sequence import CHOOSE, STEPS
from memory_lifecycle.night.sweep import look_after_lake
from memory_lifecycle.orchestration.context import (
    checked_deployment,
    current_run,
    deployment,
    failed_tasks,
    leave_witness,
    opened,
)
from memory_lifecycle.usage import ingest

log = logging.getLogger(__name__)


def take(step: str, tenant: str) -> str:
    """Returns a line for the task's XCom, or the task to branch to. A step without work shows as skipped."""
    result = STEPS[step].take(*opened(tenant))
    if result is None:
        raise AirflowSkipException("nothing to do in this run")
    return f"{tenant}.{result}" if step == CHOOSE.name else str(result.line)


def catch_up() -> dict[str, Any]:
    found = ingest.catch_up(deployment(), current_run())
    found.raise_failures()
    return found.counts


def departed() -> None:
    if problems := look_after_lake(checked_deployment(), current_run()):
        raise LifecycleError("; ".join(problems[:20]))


def audit(tenant: str) -> None:
    ti, own = get_current_context()["ti"], [task for task in failed_tasks() if task.startswith(f"{tenant}.")]
    causes = {task.removeprefix(f"{tenant}."): ti.xcom_pull(task, key="problem") or "" for task in own}
    publish = partial(ti.xcom_push, "row")
    try:
        row = auditing.audit(*opened(tenant), causes)
    except Exception as error:
        publish(msgspec.to_builtins(auditing.failure(load_config().tenant(tenant), current_run(), error)))
        raise
    if row:
        publish(msgspec.to_builtins(row))
        if row.outcome == "failed":  # so that whoever clears the failed tasks has the row written anew
            raise AirflowFailException("; ".join(row.problems))


def report() -> dict[str, Any]:
    here = deployment()
    summary = _sum_up(here)
    with suppress(LifecycleError, OSError):  # the console goes on with an earlier night's
        get_current_context()["ti"].xcom_push("key", sealing.public(here.lake.sealing_key))
        if current_run().is_live:
            leave_witness(checked_deployment())
    return summary


def _sum_up(here: Deployment) -> dict[str, Any]:
    rows = _audited(config := here.config)
    heads = reporting.audit_heads(here, rows)
    unexplained = [task for task in failed_tasks() if not (row := rows.get(task.partition(".")[0])) or not row.problems]
    fleets = {name: get_current_context()["ti"].xcom_pull(f"{name}.audit", key="fleet") for name in config.fleets}
    problems = [f"{task} failed; see its log" for task in unexplained]
    summary = reporting.report(current_run(), rows, problems, heads, {n: own for n, own in fleets.items() if own})
    for name, row in rows.items():
        if row:
            log.info(
                "%s: %s, %d -> %d records, audit head %s. %s",
                name,
                row.outcome,
                row.records_before,
                row.records_after,
                heads.get(name),
                "; ".join(row.problems + row.notes),
            )
    log.info("report: %s, %d tenants", summary["outcome"], len(summary["tenants"]))
    return reporting.lasting(here, current_run(), summary | {"prices": config.prices.model_dump()})


def verdict() -> None:
    """The only leaf, so it alone decides the run's colour."""
    here, failed, ti = deployment(), failed_tasks(), get_current_context()["ti"]
    if ti.try_number > 1 and ti.xcom_pull("report"):  # the failed tasks may have been cleared, not `report`
        ti.xcom_push("return_value", _sum_up(here))
    unsent = alert(here, current_run(), _audited(here.config), failed)
    problems = [f"failed: {', '.join(failed)}", *unsent] if failed else unsent
    if problems:  # only an alert is worth a retry
        raise (LifecycleError if unsent else AirflowFailException)("; ".join(problems))
    log.info("verdict: no task failed")


def _audited(config: Config) -> dict[str, RunRow | None]:
    ti = get_current_context()["ti"]
    rows = {name: ti.xcom_pull(f"{name}.audit", key="row") for name in [*config.tenants, *config.fleets]}
    return {name: convert(row, RunRow) if row else None for name, row in rows.items()}
