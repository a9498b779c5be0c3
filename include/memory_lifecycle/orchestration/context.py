"""From Airflow's run context and connections to a tenant's tables, its memory and the run."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any

from airflow.providers.amazon.aws.fs.s3 import get_fs
from airflow.providers.amazon.aws.hooks.base_aws import AwsBaseHook
from airflow.providers.amazon.aws.hooks.bedrock import (
    BedrockAgentCoreControlHook,
    BedrockAgentCoreHook,
    BedrockRuntimeHook,
)
from airflow.sdk import get_current_context

from memory_lifecycle.aws.clients import Connect
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.config import Config, Tenant, load_config
from memory_lifecycle.lake.folder import OpenS3
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.run import Run

HOOKS: dict[str, Callable[..., Any]] = {
    "bedrock-agentcore": BedrockAgentCoreHook,
    "bedrock-agentcore-control": BedrockAgentCoreControlHook,
    "bedrock-runtime": BedrockRuntimeHook,
}


def current_run(tenant: str | None = None) -> Run:
    context = get_current_context()
    dag_run, params = context["dag_run"], context["params"]
    due = _utc(dag_run.run_after)
    return Run(
        id=dag_run.run_id,
        date=min(due, _utc(dag_run.logical_date or due)).date(),
        due=due,
        operator=dag_run.triggering_user_name or "airflow",
        backfill=dag_run.run_type == "backfill",
        approve=(params.get("approve") or {}).get(tenant),
        preview_merges=bool(params.get("preview_merges")),
    )


def connect_through(conn_id: str, region_name: str | None = None) -> Connect:
    def connect(service: str, config: Any) -> Any:
        hook = HOOKS.get(service) or partial(AwsBaseHook, client_type=service)
        return hook(aws_conn_id=conn_id, region_name=region_name, config=config).conn

    return connect


def open_s3(config: Config) -> OpenS3:
    return lambda: get_fs(config.aws_conn_id)


def tables_of(tenant: str) -> Tables:
    return Tables.open(config := load_config(), tenant, open_s3(config))


def memory_of(settings: Tenant) -> Memory:
    config, connect = load_config(), connect_through(settings.aws_conn_id, settings.region_name)
    return Memory.of(settings, config.rates, connect, tasks=min(config.rates.max_active_tasks, len(config.tenants)))


def opened(tenant: str) -> tuple[Tables, Memory, Run]:
    """What a step of a tenant takes."""
    tables = tables_of(tenant)
    return tables, memory_of(tables.settings), current_run(tenant)


def failed_tasks() -> list[str]:
    """The tasks of this run that failed themselves, not through an upstream one."""
    ti = get_current_context()["ti"]
    states = ti.get_task_states(dag_id=ti.dag_id, run_ids=[ti.run_id]).get(ti.run_id, {})
    return sorted(task_id for task_id, state in states.items() if state == "failed")


def _utc(moment: datetime) -> datetime:
    return datetime.fromtimestamp(moment.timestamp(), UTC)
