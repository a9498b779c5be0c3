"""What ingest has read: each delivery day's files, and a summary of all days from which coverage is judged."""

from datetime import date, datetime
from typing import TypeVar

import msgspec
from msgspec import Struct, field

from memory_lifecycle.lake.layout import Lake

T = TypeVar("T")

SET_ASIDE_AFTER = 3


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


class Day(Struct):
    listed: dict[str, datetime] = field(default_factory=dict)  # by trail or usage log
    unread: int = 0  # trail files seen but not read whole
    searched: set[str] = field(default_factory=set)  # memories with a List or Retrieve event on this day


class Ledger:
    def __init__(self, lake: Lake) -> None:
        self._folder = lake.root / "ingest"
        self.days = self._load("days.json", dict[date, Day])

    def day(self, day: date) -> Day:
        return self.days.setdefault(day, Day())

    def files(self, day: date) -> DayFiles:
        return self._load(f"files/{day}.json", DayFiles)

    def save_days(self) -> None:
        self._folder.write("days.json", msgspec.json.encode(self.days))

    def save_files(self, day: date, files: DayFiles) -> None:
        self._folder.write(f"files/{day}.json", msgspec.json.encode(files))

    def _load(self, path: str, kind: type[T]) -> T:
        try:
            data = self._folder.read(path)
        except FileNotFoundError:
            data = b"{}"
        return msgspec.json.decode(data, type=kind)
