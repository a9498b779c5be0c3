"""A night's working folder: what its steps hand to each other, and what each has to tell the audit."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Any, TypeVar

from msgspec import Struct, field

from memory_lifecycle import clock
from memory_lifecycle.aws.clients import Aws
from memory_lifecycle.errors import LifecycleError, UnexpectedError, code_of, describe
from memory_lifecycle.lake.table import day_of
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Telling
from memory_lifecycle.model.run import Run
from memory_lifecycle.rules import plural

log = logging.getLogger(__name__)
T = TypeVar("T")

NO_TIME = "each takes a call, and `rates` allow no more in this one"
RECORDS, PLAN, PROPOSALS = "records.parquet", "plan.parquet", "verdicts.parquet"


class Snapshot(Struct, frozen=True):
    """What `inventory` found the run to be."""

    run_id: str
    source: str
    as_of: datetime
    policy_version: str
    previous: datetime | None = None  # the inventory before this one


class PlanCounts(Struct, frozen=True):
    """What `score` left to do."""

    records: int
    expire: dict[str, int]  # by reason
    compare: int
    archive: int
    delete: int
    early_copies: int = 0  # that only a shortened `archive_days` destroys
    new_settings: bool = False
    removed_before: int = 0  # by this run, before it was cleared
    prune: dict[str, int] = field(default_factory=dict)  # `archive` and `delete` together, by reason
    distrusts_models: bool = False
    pack: int = 0  # records
    unpack: int = 0

    @property
    def removals(self) -> int:
        return sum(self.expire.values()) + self.archive + self.delete


class Summary(Telling, Struct):
    """`figures` and `spent` are named as the columns of `runs`; `spent` adds up over a step's attempts."""

    started_at: datetime = field(default_factory=clock.now)
    seconds: float = 0.0
    spent: dict[str, int] = field(default_factory=dict)
    figures: dict[str, Any] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # these do not stop the step
    notes: list[str] = field(default_factory=list)
    codes: dict[str, str] = field(default_factory=dict)
    error: str | None = None
    error_code: str = "failed"
    line: str = "nothing to do"
    is_paused: bool = False  # it is to be taken again, once listings can show what it has created

    def put_off(self, changes: int) -> None:
        """Those that the step had no time for."""
        if changes:
            self.figures["waiting"] = self.figures.get("waiting", 0) + changes
            self.note("no_time", f"{plural(changes, 'change waits', 'changes wait')} for another night: {NO_TIME}")


FILES: dict[type, str] = {Snapshot: "snapshot.json", PlanCounts: "workload.json"}


class RunFolder:
    def __init__(self, tables: Tables, run: Run) -> None:
        self._tables, self._tenant, self._path = tables, tables.name, f"date={run.date}/{run.slug}"
        self.folder = tables.work / self._path
        self.listing, self.plan = (
            replace(tables.listings, folder=self.folder),
            replace(tables.plans, folder=self.folder),
        )
        self.proposals = replace(tables.proposals, folder=self.folder)
        self._summaries = self.folder / "summaries"

    def get(self, kind: type[T]) -> T | None:
        return self.folder.load(FILES[kind], kind)

    def put(self, value: Snapshot | PlanCounts) -> None:
        self.folder.save(FILES[type(value)], value)

    def clear(self, keeping: str = "") -> None:
        """The snapshot goes first: without it, no step takes the rest for whole."""
        if self.folder.exists(FILES[Snapshot]):
            self.folder.delete([FILES[Snapshot]])
        if keeping:
            self.folder.delete([path for path in self.folder.paths() if path != f"summaries/{keeping}"])
        else:
            self.folder.clear()

    def keep(self) -> None:
        """Moves a working copy that only this process has into the lake, the snapshot last."""
        lasting = self._tables.private("work")
        if self._tables.work != lasting:
            is_scored = self.folder.exists(FILES[PlanCounts])
            for path in sorted(self.folder.paths(), key=FILES[Snapshot].__eq__):
                if not (is_scored and path == RECORDS):
                    (lasting / self._path).upload(path, self.folder.open(path)[0])
            self._tables.work = lasting

    def summary(self, step: str) -> Summary | None:
        return self._summaries.load(step, Summary)

    def is_paused(self, step: str) -> bool:
        return bool((summary := self.summary(step)) and summary.is_paused)

    def summaries(self) -> dict[str, Summary]:
        """By step, in the order that they began."""
        found = [(step, summary) for step in self._summaries.paths() if (summary := self.summary(step))]
        return dict(sorted(found, key=lambda pair: pair[1].started_at))

    @contextmanager
    def step(self, name: str, aws: Aws) -> Iterator[Summary]:
        """Keeps the step's summary however it ends, a timeout included."""
        earlier = self.summary(name) or Summary()
        summary = Summary(earlier.started_at, earlier.seconds, earlier.spent)
        counts, began = aws.counts.copy(), time.monotonic()
        try:
            yield summary
        except BaseException as error:
            summary.error, summary.error_code = describe(error), code_of(error)
            if isinstance(error, Exception) and not isinstance(error, LifecycleError | OSError):
                raise UnexpectedError(summary.error).with_traceback(error.__traceback__) from None
            raise
        finally:
            summary.seconds += time.monotonic() - began
            summary.spent = dict(Counter(summary.spent) + (aws.counts - counts))
            self._summaries.save(name, summary)
            log.info("%s %s: %s", self._tenant, name, summary.error or summary.line)


def shared_listing(tables: Tables, as_of: datetime) -> str:
    """Where its fleet leaves a member's part of a listing."""
    return f"{as_of:%Y-%m-%dT%H%M%S%f}-{tables.settings.policy_version}.{RECORDS}"


def drop_old_folders(tables: Tables, run: Run) -> None:
    """Working copies that failed runs left, once those runs can no longer act; and a fleet's listings."""
    folder = tables.private("work")
    paths = folder.paths()
    stale = [p for p in paths if p.endswith(".parquet") and (day_of(p) or run.date) < run.date - clock.DAY]
    for finished in {path.rpartition("/")[0] for path in stale}:
        folder.clear(finished)
    folder.delete([path for path in paths if "/" not in path])
