"""From Airflow's run context and connections to a tenant's tables, its memory and the run."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any

from airflow.providers.amazon.aws.hooks.base_aws import AwsBaseHook
from airflow.providers.amazon.aws.hooks.bedrock import (
    BedrockAgentCoreControlHook,
    BedrockAgentCoreHook,
    BedrockRuntimeHook,
)
from airflow.sdk import Variable, get_current_context
from airflow.sdk.exceptions import AirflowNotFoundException

from memory_lifecycle.aws.clients import Connect
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.config import load_config
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.run import Run
from memory_lifecycle.parallel import shared

HOOKS: dict[str, Callable[..., Any]] = {
    "bedrock-agentcore": BedrockAgentCoreHook,
    "bedrock-agentcore-control": BedrockAgentCoreControlHook,
    "bedrock-runtime": BedrockRuntimeHook,
}


WITNESS = "memory_lifecycle_witness"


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
        approve=(params.get("approve") or {}).get(tenant) if tenant else None,
        preview_merges=bool(params.get("preview_merges")),
        is_in_airflow=True,
    )


@shared
def connect_through(conn_id: str, region_name: str | None) -> Connect:
    def connect(service: str, config: Any) -> Any:
        _require_known(conn_id)
        if service in ("s3", "sts"):  # the connection's `config_kwargs`, such as a proxy, apply to these
            config = AwsBaseHook(conn_id).config.merge(config)
        hook = HOOKS.get(service) or partial(AwsBaseHook, client_type=service)
        return hook(aws_conn_id=conn_id, region_name=region_name, config=config).conn

    return connect


def deployment() -> Deployment:
    config = load_config()
    return Deployment(config, connect_through, config.sharers)


def checked_deployment() -> Deployment:
    """For a task that may change something. Airflow remembers what the last such run left in the lake."""
    here = deployment()
    witness = Variable.get(WITNESS, {}, deserialize_json=True)
    if witness.get("lake") == here.config.lake:
        here.lake.expect_witness(witness["name"])
    return here


def leave_witness(here: Deployment) -> None:
    if not here.lake.missing_witness:
        witness = {"lake": here.config.lake, "name": here.lake.leave_witness()}
        Variable.set(WITNESS, witness, "Shows if the lake is set back to an earlier state.", serialize_json=True)


def opened(tenant: str) -> tuple[Tables, Memory, Run]:
    """What a step of a tenant takes."""
    return *checked_deployment().tenant(tenant), current_run(tenant)


def failed_tasks() -> list[str]:
    """The tasks of this run that failed themselves, not through an upstream one."""
    ti = get_current_context()["ti"]
    states = ti.get_task_states(dag_id=ti.dag_id, run_ids=[ti.run_id]).get(ti.run_id, {})
    return sorted(task_id for task_id, state in states.items() if state == "failed")


def _require_known(conn_id: str) -> None:
    """The provider would only warn, and go on as the execution role, perhaps in the wrong account."""
    try:
        if conn_id != AwsBaseHook.default_conn_name:
            AwsBaseHook.get_connection(conn_id)
    except AirflowNotFoundException:
        raise RefusedError(f"Airflow has no connection {conn_id!r}; add it, or correct `aws_conn_id`") from None


def _utc(moment: datetime) -> datetime:
    return datetime.fromtimestamp(moment.timestamp(), UTC)
