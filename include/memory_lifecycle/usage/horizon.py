"""The day before which `access` is no longer read. Its file is named by it, so the table's listing shows it."""

import re
from collections.abc import Iterable
from datetime import date, datetime

from msgspec import Struct

from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.layout import Lake

NAME = re.compile(r"_horizon-(\d{4}-\d\d-\d\d)\.json")  # Athena, Spark and pandas pass over a leading underscore
SPARE = "ingest/horizon.json"


class Horizon(Struct):
    set_at: datetime
    tenants: set[str]  # by id. One of these that has no base has lost it; any other began later.


def path(day: date) -> str:
    return f"_horizon-{day}.json"


def days_in(paths: Iterable[str]) -> list[date]:
    return sorted(date.fromisoformat(found[1]) for found in map(NAME.fullmatch, paths) if found)


def load(access: Folder, day: date) -> Horizon:
    if not (found := access.load(path(day), Horizon)):
        raise DamagedError(access.url(path(day)))
    return found


def keep_spare(lake: Lake, day: date, found: Horizon) -> None:
    """Before days go. Without its horizon, they would look like a loss, and a rebuild would pass over the bases."""
    lake.root.save(SPARE, (day, found))


def mend(lake: Lake) -> None:
    """Needs the ingest lease."""
    access, spare = lake.root / "access", lake.root.load(SPARE, tuple[date, Horizon])
    if spare and spare[0] > max(days_in(access.names()), default=date.min):
        access.save(path(spare[0]), spare[1])
