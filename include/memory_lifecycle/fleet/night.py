"""A fleet's tasks in one process, in the DAG's order and under its rules."""

import logging
from collections.abc import Callable
from dataclasses import replace

from memory_lifecycle.catalog.customers import MemoryOf
from memory_lifecycle.config import Config
from memory_lifecycle.errors import LifecycleError, describe
from memory_lifecycle.fleet.audit import Night, audit, unaudited
from memory_lifecycle.fleet.choose import choose
from memory_lifecycle.fleet.discover import discover
from memory_lifecycle.fleet.shard import Shard
from memory_lifecycle.lake.folder import OpenS3, default_s3
from memory_lifecycle.lake.tables import open_registry
from memory_lifecycle.model.run import Run

log = logging.getLogger(__name__)


def night(config: Config, name: str, memory_of: MemoryOf, run: Run, open_s3: OpenS3 = default_s3) -> Night:
    """Each task leaves its failure where the audit finds it. One process needs only one shard."""
    config = config.model_copy(update={"rates": config.rates.model_copy(update={"max_active_tasks": 1})})

    def shard() -> Shard:
        return Shard(config, name, 0, memory_of, replace(run, approve=None), open_s3)

    tasks: dict[str, Callable[[], object]] = {
        "discover": lambda: discover(open_registry(config, open_s3), name, memory_of, run),
        "score": lambda: shard().score(),
        "choose": lambda: choose(open_registry(config, open_s3), name, run),
        "act": lambda: shard().act(),
    }
    for step, task in tasks.items():
        try:
            task()
        except Exception as error:
            log.error("%s %s: %s", name, step, describe(error), exc_info=not isinstance(error, LifecycleError))
    try:
        return audit(open_registry(config, open_s3), name, run)
    except Exception as error:
        return unaudited(config.fleets[name], run, error)
