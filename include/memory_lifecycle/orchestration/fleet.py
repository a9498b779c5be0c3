"""The tasks of a fleet's group in `memory_lifecycle`."""

import msgspec
from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from memory_lifecycle.config import load_config
from memory_lifecycle.night.fleet import audit as auditing
from memory_lifecycle.night.fleet import choose as choosing
from memory_lifecycle.night.fleet import discover as discovering
from memory_lifecycle.night.fleet.shard import Shard
from memory_lifecycle.orchestration.context import checked_deployment, current_run, deployment


def discover(fleet: str) -> str:
    return f"{len(discovering.discover(deployment(), fleet, current_run()).members)} customers"


def score(fleet: str, shard: int) -> str:
    return _shown(_shard(fleet, shard).score())


def choose(fleet: str) -> str:
    return choosing.choose(deployment(), fleet, current_run(fleet))


def act(fleet: str, shard: int) -> str:
    return _shown(_shard(fleet, shard).act(get_current_context()["params"].get("approve") or {}))


def audit(fleet: str) -> None:
    def publish(night: auditing.FleetNight) -> None:
        ti = get_current_context()["ti"]
        ti.xcom_push("row", msgspec.to_builtins(night.total))
        ti.xcom_push("fleet", msgspec.to_builtins(night.details))

    try:
        publish(night := auditing.audit(deployment(), fleet, current_run()))
    except Exception as error:
        publish(auditing.unaudited(load_config().fleets[fleet], current_run(), error))
        raise
    if night.total.outcome == "failed":
        raise AirflowFailException("; ".join(night.total.problems))


def _shard(fleet: str, number: int) -> Shard:
    return Shard(checked_deployment(), fleet, number, current_run())


def _shown(line: str | None) -> str:
    if line is None:
        raise AirflowSkipException("this shard has no customer with work")
    return line
