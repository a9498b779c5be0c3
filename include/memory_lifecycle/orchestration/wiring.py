"""What the DAG files share."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from airflow.sdk import DAG, Asset, Param, get_current_context
from airflow.sdk.definitions.param import ParamsDict
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from memory_lifecycle.config import Config
from memory_lifecycle.errors import RefusedError, describe
from memory_lifecycle.jobs import of_dag
from memory_lifecycle.jobs.fields import Field
from memory_lifecycle.sealing import SEALED

P = ParamSpec("P")
R = TypeVar("R")

TAGS = ["memory-lifecycle", "agentcore"]
SCHEMAS: dict[str, dict[str, Any]] = {
    "flag": {"type": "boolean"},
    "line": {"type": ["null", "string"]},
    "date": {"type": ["null", "string"], "format": "date"},
    "lines": {"type": ["null", "array", "string"], "items": {"type": "string"}},
    "object": {"type": ["object", "null"]},
}
ACCESS_HISTORY = Asset("memory_access_history")
AUDIT_TABLES = Asset("memory_audit_tables")
REVIEW_QUEUE = Asset("memory_review_queue")


def request_dag(dag_id: str, description: str, runbook: str | None, config: Config, **more: Param) -> DAG:
    """One that runs only when asked, and so need not start paused."""
    params = params_of(dag_id) | more
    if all(own.is_required for job in of_dag(dag_id) for own in job.fields("dag") if own.name == "tenant"):
        params["tenant"] = _tenant_param(config)
    return DAG(
        dag_id,
        description=description,
        doc_md=runbook,
        schedule=None,
        start_date=datetime(2025, 1, 1, tzinfo=UTC),
        is_paused_upon_creation=False,
        default_args=pooled(config) | {"execution_timeout": timedelta(hours=8)},
        tags=TAGS,
        params=ParamsDict(params),
    )


def params_of(dag_id: str) -> dict[str, Param]:
    """Those of all its jobs. Each job says for itself which it needs."""
    jobs = sorted(of_dag(dag_id), key=lambda job: bool(job.mark))
    fields: dict[str, Field] = {}
    for job in jobs:
        fields |= {field.name: field for field in job.fields("dag") if field.name not in fields}
    flags = {
        job.mark[0]: Param(False, type="boolean", description=f"{job.title}: {job.about()}")
        for job in jobs
        if job.mark and job.mark[1] is True and job.mark[0] not in fields and job.fields("dag")
    }
    return {name: _param(field) for name, field in fields.items()} | flags


def _param(field: Field) -> Param:
    schema: dict[str, Any] = dict(SCHEMAS[field.kind])
    if field.ask.is_long:
        schema["format"] = "multiline"
    if field.ask.is_hidden and field.kind != "lines":
        schema["section"] = "Filled in by the console"
    if field.name.startswith("sealed_"):  # so that no text is stored as it was typed
        schema["pattern"] = f"^({SEALED}.*)?$"
    return Param(False if field.kind == "flag" else None, description=field.description, **schema)


def _tenant_param(config: Config) -> Param:
    """With several tenants there is no default: a request must not fall on one by oversight."""
    names, description = list(config.tenants), "Tenant. In a fleet, FLEET.CUSTOMER."
    if config.fleets:  # whose members no DAG file knows
        return Param(type="string", description=description)
    default: dict[str, Any] = {"default": names[0]} if len(names) == 1 else {}
    return Param(**default, type="string", examples=names, description=description)


def default_args(config: Config) -> dict[str, Any]:
    return {
        "owner": "memory-lifecycle",
        "retries": config.schedule.retries,
        "retry_delay": timedelta(seconds=config.schedule.retry_delay_seconds),
        "retry_exponential_backoff": 2.0,
        "max_retry_delay": timedelta(minutes=30),
        "execution_timeout": timedelta(minutes=30),
    }


def pooled(config: Config) -> dict[str, Any]:
    """For the DAGs whose tasks draw on the memories' quotas."""
    return default_args(config) | ({"pool": config.rates.pool} if config.rates.pool else {})


def refusals_are_final(work: Callable[P, R]) -> Callable[P, R]:
    """A retry would be refused too. Whatever fails, the XCom `problem` tells the console why."""

    @wraps(work)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return work(*args, **kwargs)
        except AirflowSkipException:
            raise
        except Exception as error:
            problem = str(error) if isinstance(error, AirflowFailException) else describe(error)
            get_current_context()["ti"].xcom_push("problem", problem[:2000])
            if isinstance(error, RefusedError):
                raise AirflowFailException(problem) from None
            raise

    return call


@refusals_are_final
def serve() -> None:
    """A task that does the job which its run's parameters ask for."""
    from memory_lifecycle.orchestration import requests

    requests.serve()
