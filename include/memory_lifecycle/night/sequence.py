"""A tenant's night: its steps in order, and what each one's failure means for the rest.

The DAG, the `run` command and a fleet's shards all follow this table. A DAG file imports it, so it loads no step until
that is taken. After the last one, `audit` writes the night's row however they ended.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from memory_lifecycle.errors import LifecycleError, UnexpectedError, describe
from memory_lifecycle.model.run import STEP_TIME, Run

if TYPE_CHECKING:
    from memory_lifecycle.aws.memory import Memory
    from memory_lifecycle.lake.tables import Tables

log = logging.getLogger(__name__)


class Step(NamedTuple):
    name: str  # of its task, and of its function
    file: str
    time: timedelta = STEP_TIME
    is_always_taken: bool = False  # any other is left out once a step before it has failed

    def take(self, tables: "Tables", memory: "Memory", run: Run, **more: Any) -> Any:
        """Returns its `Summary`, or None if it had no work. `choose` returns the first step that has."""
        return getattr(import_module(f"{__package__}.{self.file}"), self.name)(tables, memory, run, **more)


SWEEP = Step("sweep", "sweep", is_always_taken=True)
INVENTORY = Step("inventory", "inventory", timedelta(hours=11), is_always_taken=True)
SCORE = Step("score", "score")
CHOOSE = Step("choose", "choose", timedelta(minutes=30))
PACK = Step("pack", "pack")
CHANGES = (
    Step("expire", "remove"),
    Step("unpack", "pack"),
    Step("consolidate", "consolidate"),
    Step("archive", "remove"),
    Step("delete", "remove"),
    PACK,
)
PROBE = Step("probe", "probe", is_always_taken=True)
STEPS = {step.name: step for step in (SWEEP, INVENTORY, SCORE, CHOOSE, *CHANGES, PROBE)}


class Attempt:
    """Takes steps in one process, under the rules that Airflow applies to their tasks."""

    def __init__(self, tables: "Tables", memory: "Memory", run: Run) -> None:
        self._opened = tables, memory, run
        self.failures: dict[str, Exception] = {}
        self.is_paused = False

    @property
    def is_stopped(self) -> bool:
        """The sweep is apart from the rest, so its failure stops nothing."""
        return bool(self.failures.keys() - {SWEEP.name})

    def take(self, *steps: Step, **more: Any) -> None:
        for step in steps:
            if step.is_always_taken or not self.is_stopped:
                with self.counting_as(step):
                    self.is_paused = getattr(step.take(*self._opened, **more), "is_paused", False)
            if self.is_paused:
                return

    @contextmanager
    def counting_as(self, step: Step) -> Iterator[None]:
        """A failure in the block is that step's."""
        try:
            yield
        except Exception as error:
            is_surprise = isinstance(error, UnexpectedError) or not isinstance(error, LifecycleError)
            log.error("%s %s failed: %s", self._opened[0].name, step.name, describe(error), exc_info=is_surprise)
            self.failures[step.name] = error
