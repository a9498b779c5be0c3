"""What the tasks of a fleet's night hand to each other. It holds no personal data."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import Literal

from msgspec import Struct, field

from memory_lifecycle import clock
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake.damage import dispensable
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.table import day_of
from memory_lifecycle.lake.tables import REMEDIES
from memory_lifecycle.model.rows import RunRow
from memory_lifecycle.model.run import Run, Spend

Stage = Literal["score", "act"]


class Roster(Struct, frozen=True):
    """What `discover` found."""

    as_of: datetime
    shards: int
    members: list[str]
    found: dict[str, str]  # those that the store showed, each with its memory
    unfit: int = 0  # records that are no tenant's
    notes: list[str] = field(default_factory=list)
    error: str | None = None

    def share(self, shard: int) -> list[str]:
        return self.members[shard :: self.shards] if shard < self.shards else []


class Demand(Struct, frozen=True, kw_only=True):
    """What a member's night asks of the fleet's limit."""

    acts: bool
    records: int
    spent: int  # removed by this run already
    removals: int = 0
    allowed: int = 0  # as many of those as its own limit allows
    early_copies: int = 0
    needed: int = 0  # the least approval that its own limit takes
    compare: int = 0
    packing: int = 0  # records to pack or unpack, as many as its own limit leaves
    distrusts_models: bool = False


class Standing(Struct, frozen=True):
    """With no row, the member waits for `act`; with no demand either, it rests."""

    row: RunRow | None = None
    demand: Demand | None = None
    head: str | None = None  # of its audit chain
    stopped: Literal["failed", "refused"] | None = None

    @property
    def waits(self) -> bool:
        return bool(self.demand and not self.row)


class Progress(Struct):
    as_of: datetime  # the roster's
    attempts: int = 0
    spent: dict[str, int] = field(default_factory=dict)  # the calls and tokens of all its attempts
    outcomes: dict[str, Standing] = field(default_factory=dict)


class Allotment(Struct, frozen=True):
    as_of: datetime
    refusal: str | None = None
    allowances: dict[str, int] = field(default_factory=dict)  # the most that each may remove
    approvals: dict[str, int] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    budgets: list[Spend] = field(default_factory=list)  # by shard


class FleetFolder:
    """What belongs to an earlier roster of the run counts for nothing."""

    def __init__(self, lake: Lake, fleet: str, run: Run) -> None:
        self._runs, self._run = replace(lake.root / f"private/work/fleet={fleet}", remedy=REMEDIES["work"]), run
        self._fleet = fleet
        self._folder = self._runs / f"date={run.date}/{run.slug}"

    def roster(self) -> Roster:
        if not (roster := self._folder.load("roster.json", Roster)):
            raise RefusedError(f"{self._fleet}.discover has left no list of customers; clear it")
        return roster

    def choice(self, roster: Roster) -> Allotment | None:
        found = self._folder.load("choice.json", Allotment)
        return found if found and found.as_of == roster.as_of else None

    def put(self, value: Roster | Allotment) -> None:
        self._folder.save("roster.json" if isinstance(value, Roster) else "choice.json", value)

    def progress(self, roster: Roster, stage: Stage, shard: int) -> Progress:
        found = self._folder.load(f"{stage}-{shard}.json", Progress)
        return found if found and found.as_of == roster.as_of else Progress(roster.as_of)

    def put_progress(self, stage: Stage, shard: int, progress: Progress) -> None:
        self._folder.save(f"{stage}-{shard}.json", progress)

    def outcomes(self, roster: Roster, stage: Stage) -> dict[str, Standing]:
        shards = (self.progress(roster, stage, shard) for shard in range(roster.shards))
        return {name: outcome for progress in shards for name, outcome in progress.outcomes.items()}

    def drop_old(self) -> None:
        """A backfill of an old date may be at work in its folder, so a roster's own time decides."""
        for path in (path for path in self._runs.paths() if path.endswith("/roster.json") and day_of(path)):
            roster = None
            with dispensable():
                roster = self._runs.load(path, Roster)
            if not roster or roster.as_of < clock.now() - 2 * clock.DAY:
                self._runs.clear(path.rpartition("/")[0])


def by_lot(run: Run, members: Iterable[str]) -> list[str]:
    """Budgets, limits and time go to whoever comes first, so that is another customer each night."""
    return sorted(members, key=lambda name: hashlib.sha256(f"{run.date} {name}".encode()).digest())
