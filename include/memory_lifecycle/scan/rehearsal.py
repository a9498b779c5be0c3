"""The first steps of a shadow night, on a lake that is gone with the process. So a scan says what a night would."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from memory_lifecycle.aws.memory import Memory, Stored
from memory_lifecycle.config import Config
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake.folder import Scratch
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.registry import Registry
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.inventory import inventory
from memory_lifecycle.night.plan import Plan
from memory_lifecycle.night.score import score

Progress = Callable[[str, int], None]  # what is being done, and the records listed so far


class Rehearsal(NamedTuple):
    plan: Plan
    notes: list[str]


def rehearse(memory: Memory, progress: Progress) -> Rehearsal:
    settings = memory.settings
    watched, run = _Watched(memory.aws, settings, progress=progress), Run.by_hand("scan", "scan")
    tables = Tables(Registry(Lake(Scratch("scan")), Config(lake="scan", tenants={"scan": settings})), "scan")
    taken = inventory(tables, watched, run)
    progress("Scoring", watched.listed)
    score(tables, watched, run)
    if not (plan := Plan.of(tables, run)):
        raise RefusedError("the listing took so long that it is out of date")
    return Rehearsal(plan, taken.notes)


@dataclass
class _Watched(Memory):
    progress: Progress = lambda *_: None
    listed: int = 0

    def records(self, path: str = "/", *filters: dict[str, Any]) -> Iterator[Stored]:
        for self.listed, stored in enumerate(super().records(path, *filters), 1):
            self.progress("Listing", self.listed)
            yield stored
        self.progress("Screening", self.listed)
