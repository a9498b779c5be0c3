"""The tasks that read logs."""

from dataclasses import asdict
from datetime import date
from typing import Any

from airflow.sdk import get_current_context

from memory_lifecycle import clock
from memory_lifecycle.errors import UsageError
from memory_lifecycle.orchestration.context import current_run, deployment
from memory_lifecycle.usage import ingest


def hourly() -> dict[str, Any]:
    here, run, params = deployment(), current_run(), get_current_context()["params"]
    if params.get("first") or params.get("last") or params.get("retry_set_aside"):
        last = min(date.fromisoformat(params.get("last") or str(run.date)), clock.today())
        if (first := date.fromisoformat(params.get("first") or str(last))) > last:
            raise UsageError(f"the first day, {first}, is after the last, {last}")
        days, again = clock.days_between(first, last), bool(params.get("retry_set_aside"))
        return _counts(ingest.ingest(here, run, days, again))
    if run.is_live:
        return _counts(ingest.catch_up(here, run, recent_days=1))
    return _counts(ingest.ingest(here, run, [run.date]))


def catch_up() -> dict[str, Any]:
    return _counts(ingest.catch_up(deployment(), current_run()))


def _counts(result: ingest.Ingested) -> dict[str, Any]:
    result.raise_failures()
    return {name: len(value) if isinstance(value, list) else value for name, value in asdict(result).items()}
