"""What the DAG files share."""

from collections.abc import Callable
from datetime import timedelta
from importlib import import_module
from typing import Any

from airflow.sdk import Asset, Param
from airflow.sdk.exceptions import AirflowFailException

from memory_lifecycle.config import Config
from memory_lifecycle.errors import RefusedError

TAGS = ["memory-lifecycle", "agentcore"]
ACCESS_HISTORY = Asset("memory_access_history")
AUDIT_TABLES = Asset("memory_audit_tables")
REVIEW_QUEUE = Asset("memory_review_queue")


def tenant_param(config: Config) -> Param:
    names = list(config.tenants)
    # With several tenants there is no default: a request must not fall on one by oversight.
    default = names[0] if len(names) == 1 else None
    return Param(default, type=["string", "null"], enum=[None, *names], description="The tenant.")


def default_args(config: Config) -> dict[str, Any]:
    return {
        "owner": "memory-lifecycle",
        "retries": config.schedule.retries,
        "retry_delay": timedelta(seconds=config.schedule.retry_delay_seconds),
        "retry_exponential_backoff": 2.0,
        "max_retry_delay": timedelta(minutes=30),
        "execution_timeout": timedelta(minutes=30),
    }


def lazily(target: str) -> Callable[..., Any]:
    """A task's callable, `module.function` in this package, imported only when the task runs."""
    module, _, function = target.partition(".")

    def call(*args: Any) -> Any:
        try:
            return getattr(import_module(f"{__package__}.{module}"), function)(*args)
        except RefusedError as refusal:
            raise AirflowFailException(str(refusal)) from None  # a retry would be refused too

    call.__name__ = function
    return call
