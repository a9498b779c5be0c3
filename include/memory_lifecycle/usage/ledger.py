"""What ingest has read: each delivery day's files, and a summary of all days from which coverage is judged."""

from collections.abc import Collection
from datetime import date, datetime

from msgspec import Struct, field

from memory_lifecycle import clock
from memory_lifecycle.lake.layout import Lake

SET_ASIDE_AFTER = 3
REDELIVERY_DAYS = 30


class Flaw(Struct):
    """A file that could not be read, or that held a malformed memory event."""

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


class Unmatched(Struct):
    """Searches that a usage log shows and the trail does not."""

    searches: int
    found: datetime


class Day(Struct):
    listed: dict[str, datetime] = field(default_factory=dict)  # by trail or usage log
    unread: int = 0  # trail files seen but not read whole
    searched: set[str] = field(default_factory=set)  # memories with a List or Retrieve event on this day
    stored_bytes: int = -1  # of its partition of `access`, which only ever grows; the first release did not note it
    unmatched: dict[str, Unmatched] = field(default_factory=dict)  # by memory
    matched_bytes: int = -1  # how much was stored when the two were last compared


class Ledger:
    def __init__(self, lake: Lake) -> None:
        self._folder = lake.root / "ingest"
        self.days = self._folder.load("days.json", dict[date, Day]) or {}

    def day(self, day: date) -> Day:
        return self.days.setdefault(day, Day(stored_bytes=0))

    def files(self, day: date) -> DayFiles:
        return self._folder.load(f"files/{day}.json", DayFiles) or DayFiles()

    def save_days(self) -> None:
        self._folder.save("days.json", self.days)

    def save_files(self, day: date, files: DayFiles) -> None:
        self._folder.save(f"files/{day}.json", files)

    def read_again(self, days: Collection[date], delivered_within: int) -> None:
        """Takes the files that could hold these days' events for unread."""
        for delivered in {day + later * clock.DAY for day in days for later in range(delivered_within + 1)}:
            if delivered in self.days:
                self.save_files(delivered, DayFiles())
                self.days[delivered].listed = {}

    def forget(self, days: Collection[date]) -> None:
        self.read_again(days, REDELIVERY_DAYS)
        self.days |= {day: Day(stored_bytes=0) for day in days}
        self.save_days()
