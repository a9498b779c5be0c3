"""What ingest has read: each delivery day's files, and a summary of all days from which coverage is judged."""

import re
from collections import Counter
from collections.abc import Collection
from datetime import date, datetime
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from msgspec import Struct, field

from memory_lifecycle import clock
from memory_lifecycle.decoding import convert
from memory_lifecycle.lake import upgrade
from memory_lifecycle.lake.damage import dispensable
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.upgrade import EVERY_TRAIL

T = TypeVar("T")
SET_ASIDE_AFTER = 3
REDELIVERY_DAYS = 30
LOG_PREFIX = "usage log "
NARROWED = re.compile(r"(.+) \(((?:(?:\d{12}|[a-z-]+-\d+)(?:, )?)+)\)")
BELOW = re.compile(r"(?:(?:o-[a-z0-9]+|AWSLogs)/)*(\d+)/CloudTrail/([a-z-]+-\d+)")
IN_ORIGIN = re.compile(r"(.*/\d+/CloudTrail/[a-z-]+-\d+)/\d{4}/\d\d/\d\d/")


class Flaw(Struct):
    """A file that could not be read, or that held a malformed memory event or line."""

    version: str
    failed_in: list[str] = field(default_factory=list)  # run ids
    costs_coverage: bool = True

    @property
    def is_settled(self) -> bool:
        """Reading the same bytes again would not help."""
        return not 0 < len(self.failed_in) < SET_ASIDE_AFTER


class DayFiles(Struct):
    read: set[str] = field(default_factory=set)
    flawed: dict[str, Flaw] = field(default_factory=dict)
    owed: set[str] = field(default_factory=set)  # known to have been there, and not yet tried

    def unread_in(self, trails: Collection[str]) -> Counter[str]:
        flawed = [url for url, flaw in self.flawed.items() if flaw.costs_coverage]
        origins = Counter(map(origin_of, [*flawed, *(self.owed - self.flawed.keys())]))
        return Counter({trail: sum(origins[own] for own in origins if holds(trail, own)) for trail in trails})

    def unread_of(self, log: str) -> int:
        """The files of a usage log, by its name, that have not been read whole."""
        return sum(
            url.startswith(f"{log.removeprefix(LOG_PREFIX)}/") and not origin_of(url)
            for url in {*self.owed, *self.flawed}
        )


class Unmatched(Struct):
    """Searches that a usage log shows and the trail does not."""

    searches: int
    found: datetime


class Day(Struct, omit_defaults=True):
    listed: dict[str, datetime] = field(default_factory=dict)  # by trail or usage log
    unread_in: dict[str, int] = field(default_factory=dict)  # by the same: files seen but not read whole
    searched_in: dict[str, set[str]] = field(default_factory=dict)  # by origin: memories with a List or Retrieve event
    only_ours_in: dict[str, set[str]] = field(default_factory=dict)  # those of them with no other caller's Retrieve
    is_stale: bool = False  # the next ingest takes its files for unread
    is_unsized: bool = False  # it does so if `access` lacks the day, whose loss would not show otherwise
    stored_bytes: int = 0  # of its partition of `access`, which only ever grows
    unmatched: dict[str, Unmatched] = field(default_factory=dict)  # by memory
    matched_bytes: int = -1  # how much was stored when the two were last compared

    def has_unread(self, trails: Collection[str]) -> bool:
        return EVERY_TRAIL in self.unread_in or any(map(self.unread_in.get, trails))

    def is_due(self, sources: Collection[str]) -> bool:
        return self.is_stale or self.is_unsized or self.has_unread(sources)

    def note_search(self, memory_id: str, origin: str, by_others: bool) -> None:
        searched = self.searched_in.setdefault(origin, set())
        if by_others:
            self.only_ours_in.get(origin, set()).discard(memory_id)
        elif memory_id not in searched:
            self.only_ours_in.setdefault(origin, set()).add(memory_id)
        searched.add(memory_id)

    def shows_search(self, memory_id: str, trails: Collection[str], by_others: bool = False) -> bool:
        """What another trail shows does not prove that these log the memory."""
        origins = [origin for origin, memories in self.searched_in.items() if memory_id in memories]
        if by_others:
            origins = [origin for origin in origins if memory_id not in self.only_ours_in.get(origin, ())]
        return any(origin == trail or holds(trail, origin) for origin in origins for trail in trails)


class Ledger:
    def __init__(self, lake: Lake) -> None:
        self._folder = lake.root / "ingest"
        stored = self._load("days.json", dict[date, dict[str, Any]]) or {}
        self.days = convert({day: upgrade.ledger_day(own) for day, own in stored.items()}, dict[date, Day])

    @cached_property
    def beginnings(self) -> dict[str, date]:
        """By trail, the first day for which it has files."""
        return self._load("trails.json", dict[str, date]) or {}

    def note_beginnings(self, found: dict[str, date]) -> None:
        if found.items() - self.beginnings.items():
            self.beginnings.update(found)
            self._folder.save("trails.json", self.beginnings)

    def day(self, day: date) -> Day:
        return self.days.setdefault(day, Day())

    def files(self, day: date) -> DayFiles:
        return self._load(f"files/{day}.json", DayFiles) or DayFiles()

    def save_days(self) -> None:
        self._folder.save("days.json", self.days)

    def save_files(self, day: date, files: DayFiles) -> None:
        self._folder.save(f"files/{day}.json", files)

    def read_again(self, days: Collection[date], delivered_within: int, are_lost: bool = False) -> None:
        """Takes the files that could hold these days' events for unread. A lost day's own are owed till then."""
        for delivered in {day + later * clock.DAY for day in days for later in range(delivered_within + 1)}:
            if delivered in self.days:
                files = self.files(delivered)
                failed = {url: flaw for url, flaw in files.flawed.items() if flaw.failed_in}
                owed = {*files.owed, *files.flawed, *(files.read if are_lost and delivered in days else ())}
                self.save_files(delivered, DayFiles(flawed=failed, owed=owed))
                self.days[delivered].listed = {}

    def mend(self, stored: Collection[date]) -> None:
        """Before an ingest. `stored` are the days that `access` has."""
        if not self.days:  # then what was learnt from the files that have been read is lost
            for path in self._folder.paths("files"):
                self._folder.save(path, DayFiles())
        stale = [day for day, known in self.days.items() if known.is_stale]
        unsized = [day for day, known in self.days.items() if known.is_unsized and day not in stored]
        self.read_again(stale, delivered_within=0)
        self.read_again(unsized, delivered_within=1)
        for known in self.days.values():
            known.is_stale = known.is_unsized = False
        if stale or unsized:
            self.save_days()

    def _load(self, path: str, kind: type[T]) -> T | None:
        """All of these files can be made anew from the logs."""
        with dispensable():
            return self._folder.load(path, kind)
        return None

    def forget(self, days: Collection[date]) -> None:
        """All but their sizes, so that they count as damaged until a rebuild has come to its end."""
        self.read_again(days, REDELIVERY_DAYS, are_lost=True)
        self.days |= {day: Day(unread_in={EVERY_TRAIL: 1}, stored_bytes=self.day(day).stored_bytes) for day in days}
        self.save_days()


def origin_of(url: str) -> str:
    return found[1] if (found := IN_ORIGIN.match(url)) else ""


@lru_cache(100_000)
def holds(trail: str, origin: str) -> bool:
    """`trail` is its name in the ledger: the location, then any accounts and regions that it is narrowed to."""
    location, narrowed = (found[1], found[2].split(", ")) if (found := NARROWED.fullmatch(trail)) else (trail, [])
    if not (origin.startswith(f"{location}/") and (below := BELOW.fullmatch(origin, len(location) + 1))):
        return False
    accounts = set(filter(str.isdigit, narrowed))
    regions = set(narrowed) - accounts
    return below[1] in (accounts or {below[1]}) and below[2] in (regions or {below[2]})
