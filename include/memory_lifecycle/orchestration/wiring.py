"""What the DAG files share."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from airflow.sdk import Asset, Param
from airflow.sdk.exceptions import AirflowFailException

from memory_lifecycle.config import Config
from memory_lifecycle.errors import RefusedError

P = ParamSpec("P")
R = TypeVar("R")

TAGS = ["memory-lifecycle", "agentcore"]
ACCESS_HISTORY = Asset("memory_access_history")
AUDIT_TABLES = Asset("memory_audit_tables")
REVIEW_QUEUE = Asset("memory_review_queue")


def tenant_param(config: Config, departed_too: bool = False) -> Param:
    names = list(config.tenants)
    # With several tenants there is no default: a request must not fall on one by oversight.
    default = names[0] if len(names) == 1 and not config.fleets else None
    if config.fleets:  # a list would bar the members, which no DAG file knows
        return Param(default, type=["string", "null"], description="The tenant. In a fleet, FLEET.CUSTOMER.")
    if departed_too:
        return Param(default, type=["string", "null"], examples=names, description="The tenant, even a former one.")
    return Param(default, type=["string", "null"], enum=[None, *names], description="The tenant.")


def ids_param(description: str) -> Param:
    return Param(None, type=["null", "array"], items={"type": "string"}, description=f"{description}, one a line.")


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


def refusals_are_final(task: Callable[P, R]) -> Callable[P, R]:
    """A retry would be refused too."""

    @wraps(task)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return task(*args, **kwargs)
        except RefusedError as refusal:
            raise AirflowFailException(str(refusal)) from None

    return call
