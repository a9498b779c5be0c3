"""The policies to try, and how to show their settings."""

from collections.abc import Iterator
from typing import Any

from memory_lifecycle.config import Tenant
from memory_lifecycle.config.file import candidate
from memory_lifecycle.policy.scorers import BUILT_IN

ALWAYS_SHOWN = ("scorer", "threshold", "prune_days", "min_idle_days")
NOT_REPLAYED = {
    *(
        "memory_id",
        "namespace",
        "namespaces",
        "role_arn",
        "trails",
        "aws_conn_id",
        "region_name",
        "mode",
        "list_lag_seconds",
        "extraction_lag_seconds",
    ),
    *("strategy_kinds", "namespace_templates", "probes", "archive", "archive_days", "consolidation", "screening"),
}


def other_scorers(tenant: Tenant) -> dict[str, Tenant]:
    """The candidates for someone who names none."""
    return {name: candidate(name, {"scorer": name}, tenant) for name in BUILT_IN if name != tenant.scorer}


def settings(policy: Tenant) -> dict[str, Any]:
    """By dotted key: the main ones, and all that differ from the defaults."""
    usual = dict(_flat(Tenant(memory_id=policy.memory_id, scorer=policy.scorer).model_dump()))
    own = dict(_flat(policy.model_dump(exclude=NOT_REPLAYED)))
    if policy.ignore_principals:  # an ARN can name a person
        own["ignore_principals"] = f"{len(policy.ignore_principals)} named"
    return {key: value for key, value in own.items() if key in ALWAYS_SHOWN or value != usual.get(key, "not named")}


def _flat(values: dict[str, Any], path: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        yield from _flat(value, f"{path}{key}.") if isinstance(value, dict) else [(f"{path}{key}", value)]
