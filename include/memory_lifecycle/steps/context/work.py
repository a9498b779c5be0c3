"""A night's working folder: what its steps hand to each other, and what each has to tell the audit."""

import logging
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any, TypeVar

import msgspec
import pyarrow as pa
from msgspec import Struct, field

from memory_lifecycle import clock
from memory_lifecycle.errors import LifecycleError, describe
from memory_lifecycle.lake import parquet
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.workspace import Workspace

log = logging.getLogger(__name__)
T = TypeVar("T")

RECORDS, PLAN, VERDICTS = "records.parquet", "plan.parquet", "verdicts.parquet"


class UnexpectedError(LifecycleError):
    """Has the traceback of a library's error but not its message, which can quote a record."""


class Snapshot(Struct, frozen=True):
    """What `inventory` found the run to be."""

    run_id: str
    source: str
    as_of: datetime
    policy_version: str
    previous: datetime | None = None  # the inventory before this one


class Workload(Struct, frozen=True):
    """What `score` left to do."""

    records: int
    expire: dict[str, int]  # by reason
    compare: int
    archive: int
    delete: int
    lapsed_copies: int

    @property
    def removals(self) -> int:
        return sum(self.expire.values()) + self.archive + self.delete


class Summary(Struct):
    """`figures` and `spent` are named as the columns of `runs`; `spent` adds up over a step's attempts."""

    started_at: datetime = field(default_factory=clock.now)
    seconds: float = 0.0
    spent: dict[str, int] = field(default_factory=dict)
    figures: dict[str, Any] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # these make the run red without stopping it
    notes: list[str] = field(default_factory=list)
    error: str | None = None
    line: str = "nothing to do"


class Work:
    def __init__(self, workspace: Workspace, run: Run) -> None:
        self._workspace = workspace
        self.folder = workspace.private("work") / f"date={run.date}/{run.slug}"
        self._summaries = self.folder / "summaries"

    def get(self, kind: type[T]) -> T | None:
        try:
            return msgspec.json.decode(self.folder.read(f"{kind.__name__.lower()}.json"), type=kind)
        except FileNotFoundError:
            return None

    def put(self, value: Struct) -> None:
        self.folder.write(f"{type(value).__name__.lower()}.json", msgspec.json.encode(value))

    def summary(self, step: str) -> Summary | None:
        try:
            return msgspec.json.decode(self._summaries.read(step), type=Summary)
        except FileNotFoundError:
            return None

    def summaries(self) -> dict[str, Summary]:
        """By step, in the order that they began."""
        found = [(step, summary) for step in self._summaries.paths() if (summary := self.summary(step))]
        return dict(sorted(found, key=lambda pair: pair[1].started_at))

    def batches(self, file: str, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        return parquet.batches(parquet.open_large(self.folder, file), columns)

    @contextmanager
    def step(self, name: str) -> Iterator[Summary]:
        """Keeps the step's summary however it ends, a timeout included."""
        earlier = self.summary(name) or Summary()
        summary = Summary(earlier.started_at, earlier.seconds, earlier.spent)
        counts, began = self._workspace.aws.counts.copy(), time.monotonic()
        try:
            yield summary
        except BaseException as error:
            summary.error = describe(error)
            if isinstance(error, Exception) and not isinstance(error, LifecycleError | OSError):
                raise UnexpectedError(summary.error).with_traceback(error.__traceback__) from None
            raise
        finally:
            summary.seconds += time.monotonic() - began
            summary.spent = dict(Counter(summary.spent) + (self._workspace.aws.counts - counts))
            self._summaries.write(name, msgspec.json.encode(summary))
            log.info("%s %s: %s", self._workspace.name, name, summary.error or summary.line)
