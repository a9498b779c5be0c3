"""The tasks that read logs."""

from dataclasses import asdict
from typing import Any

from memory_lifecycle.config import load_config
from memory_lifecycle.orchestration.context import connect_for, current_run, open_s3
from memory_lifecycle.usage import ingest


def hourly() -> dict[str, Any]:
    config, run = load_config(), current_run()
    if run.is_live:
        return _counts(ingest.catch_up(config, run, open_s3(config), recent_days=1, connect_for=connect_for))
    return _counts(ingest.ingest(config, run, [run.date], open_s3(config), connect_for=connect_for))


def catch_up() -> dict[str, Any]:
    config = load_config()
    return _counts(ingest.catch_up(config, current_run(), open_s3(config), connect_for=connect_for))


def _counts(result: ingest.Ingested) -> dict[str, Any]:
    result.raise_failures()
    return {name: len(value) if isinstance(value, list) else value for name, value in asdict(result).items()}
