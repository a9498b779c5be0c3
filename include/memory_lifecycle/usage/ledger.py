"""What ingest has read: each delivery day's files, and a summary of all days from which coverage is judged."""

from collections import Counter
from collections.abc import Collection
from datetime import date, datetime
from functools import cached_property

from msgspec import Struct, field

from memory_lifecycle import clock
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.usage.origins import holds, location_of, origin_of

SET_ASIDE_AFTER = 3
REDELIVERY_DAYS = 30
LOG_PREFIX = "usage log "


class Flaw(Struct):
    """A file that could not be read, or that held a malformed memory event or line."""

    version: str
    failed_in: list[str] = field(default_factory=list)  # run ids
    costs_coverage: bool = True
    is_traced: bool = False  # an earlier release held a flaw against every trail

    @property
    def is_settled(self) -> bool:
        """Reading the same bytes again would not help."""
        return not 0 < len(self.failed_in) < SET_ASIDE_AFTER


class DayFiles(Struct):
    read: set[str] = field(default_factory=set)
    flawed: dict[str, Flaw] = field(default_factory=dict)
    is_traced: bool = False  # the searches in every file read are noted by origin
    owed: set[str] = field(default_factory=set)  # known to have been there, and not yet tried

    def unread_in(self, trails: Collection[str]) -> Counter[str]:
        owed = Counter(map(origin_of, self.owed - self.flawed.keys()))
        return Counter({t: self._flawed_in(t, trails) + sum(owed[o] for o in owed if holds(t, o)) for t in trails})

    def unread_of(self, log: str) -> int:
        """The files of a usage log, by its name, that have not been read whole."""
        return sum(
            url.startswith(f"{log.removeprefix(LOG_PREFIX)}/") and not origin_of(url)
            for url in {*self.owed, *self.flawed}
        )

    def _flawed_in(self, trail: str, trails: Collection[str]) -> int:
        """An earlier release's flaw counts against all `trails` if none of their locations has the file."""
        return sum(
            holds(trail, origin_of(url))
            or not (flaw.is_traced or any(holds(location_of(other), origin_of(url)) for other in trails))
            for url, flaw in self.flawed.items()
            if flaw.costs_coverage
        )


class Unmatched(Struct):
    """Searches that a usage log shows and the trail does not."""

    searches: int
    found: datetime


class Day(Struct):
    listed: dict[str, datetime] = field(default_factory=dict)  # by trail or usage log
    unread: int = 0  # files seen but not read whole
    unread_in: dict[str, int] | None = None  # the same by trail or log, which an earlier release did not note
    searched_in: dict[str, set[str]] = field(default_factory=dict)  # by origin: memories with a List or Retrieve event
    only_ours_in: dict[str, set[str]] = field(default_factory=dict)  # those of them with no other caller's Retrieve
    searched: set[str] = field(default_factory=set)  # those that an earlier release saw,
    searched_trails: set[str] = field(default_factory=set)  # in one or other of these
    is_retraced: bool = False  # the files that it had read were read again
    stored_bytes: int = -1  # of its partition of `access`, which only ever grows; the first release did not note it
    unmatched: dict[str, Unmatched] = field(default_factory=dict)  # by memory
    matched_bytes: int = -1  # how much was stored when the two were last compared

    def __post_init__(self) -> None:
        if self.searched and not self.searched_trails:
            self.searched_trails = {name for name in self.listed if not name.startswith(LOG_PREFIX)} or {"unknown"}

    def has_unread(self, trails: Collection[str]) -> bool:
        return bool(self.unread if self.unread_in is None else any(map(self.unread_in.get, trails)))

    def note_unread(self, counts: dict[str, int]) -> None:
        self.unread_in = {trail: count for trail, count in counts.items() if count}
        self.unread = sum(self.unread_in.values())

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
        return (memory_id in self.searched and self.searched_trails.issubset(trails)) or any(
            holds(trail, origin) for origin in origins for trail in trails
        )

    def needs_tracing(self, groups: Collection[Collection[str]]) -> bool:
        """What an earlier release saw proves nothing to a tenant that rests on only some of its trails."""
        return not (self.is_retraced or all(map(self.searched_trails.issubset, groups)))


class Ledger:
    def __init__(self, lake: Lake) -> None:
        self._folder = lake.root / "ingest"
        self.days = self._folder.load("days.json", dict[date, Day]) or {}

    @cached_property
    def beginnings(self) -> dict[str, date]:
        """By trail, the first day for which it has files."""
        return self._folder.load("trails.json", dict[str, date]) or {}

    def note_beginnings(self, found: dict[str, date]) -> None:
        if found.items() - self.beginnings.items():
            self.beginnings.update(found)
            self._folder.save("trails.json", self.beginnings)

    def day(self, day: date) -> Day:
        return self.days.setdefault(day, Day(stored_bytes=0))

    def files(self, day: date) -> DayFiles:
        return self._folder.load(f"files/{day}.json", DayFiles) or DayFiles(is_traced=True)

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
                self.save_files(delivered, DayFiles(flawed=failed, is_traced=True, owed=owed))
                self.days[delivered].listed = {}

    def forget(self, days: Collection[date]) -> None:
        """All but their sizes, so that they count as damaged until a rebuild has come to its end."""
        self.read_again(days, REDELIVERY_DAYS, are_lost=True)
        self.days |= {day: Day(unread=1, stored_bytes=self.day(day).stored_bytes) for day in days}
        self.save_days()
