"""The horizon before which `access` is no longer read, and each tenant's totals up to it, which cannot be rebuilt."""

import re
from collections.abc import Iterable, Sequence
from contextlib import nullcontext, suppress
from datetime import date, datetime

import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from memory_lifecycle import clock
from memory_lifecycle.errors import DamagedError, RefusedError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.damage import dispensable
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.table import Table
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Entry

HORIZON_NAME = re.compile(
    r"_horizon-(\d{4}-\d\d-\d\d)\.json"
)  # Athena, Spark and pandas pass over a leading underscore
SPARE = "ingest/horizon.json"
BASE_NAME = re.compile(r"base-(\d{4}-\d\d-\d\d)\.parquet")


class Horizon(Struct):
    """Its file is named by its day, so the table's listing shows it."""

    set_at: datetime
    tenants: set[str]  # by id. One of these that has no base has lost it; any other began later.


def horizon_path(day: date) -> str:
    return f"_horizon-{day}.json"


def horizons_in(paths: Iterable[str]) -> list[date]:
    return sorted(date.fromisoformat(found[1]) for found in map(HORIZON_NAME.fullmatch, paths) if found)


def load_horizon(access: Folder, day: date) -> Horizon:
    if not (found := access.load(horizon_path(day), Horizon)):
        raise DamagedError(access.url(horizon_path(day)))
    return found


def keep_spare(lake: Lake, day: date, found: Horizon) -> None:
    """Before days go. Without its horizon, they would look like a loss, and a rebuild would pass over the bases."""
    lake.root.save(SPARE, (day, found))


def mend_horizon(lake: Lake) -> None:
    """Needs the ingest lease."""
    access, spare, own = lake.root / "access", None, None
    with dispensable():
        spare = lake.root.load(SPARE, tuple[date, Horizon])
    if spare and spare[0] >= max(horizons_in(file.path for file in access.between("_", "a")), default=date.min):
        with dispensable():
            own = access.load(horizon_path(spare[0]), Horizon)
        if not own:
            access.save(horizon_path(spare[0]), spare[1])


class Total(Struct):
    """`Tallies`, as a row for each record."""

    key: int
    reads_count: int
    reads_last: int
    uses_count: int
    uses_last: int
    blind_count: int
    blind_last: int
    missed_count: int
    missed_last: int


class LostBaseError(RefusedError):
    """The tenant's usage before the horizon is unknown."""


def base_path(day: date) -> str:
    return f"base-{day}.parquet"


def since(base: pa.Table) -> date:
    """The first day that it counts."""
    return date.fromisoformat(base.schema.metadata[b"since"].decode())


class Bases:
    def __init__(self, lake: Lake, tenant_id: str) -> None:
        self._access, self._id = lake.root / "access", tenant_id
        self._table = Table(Total, lake.private("totals", tenant_id))
        self.folder = self._table.folder

    def at_horizon(self, day: date, is_needed: bool) -> pa.Table:
        """An empty one if the tenant began later, has no record that it could concern, or has accepted its loss."""
        with suppress(FileNotFoundError, DamagedError):
            return self._table.read(base_path(day))
        waiver = f"accept-loss-{day}"
        if is_needed and self._id in load_horizon(self._access, day).tenants and not self.folder.exists(waiver):
            raise LostBaseError(
                f"{self.folder.url(base_path(day))} is missing or damaged, and `access` has dropped the days that it "
                f"counts, so nothing is pruned by score. Restore it, or count from {day} on by making the empty file "
                f"{self.folder.url(waiver)}"
            )
        return parquet.schema(Total).with_metadata({"since": str(day)}).empty_table()

    def is_ready(self, day: date, fingerprint: str) -> bool:
        """It has counted all that `access` holds before that day."""
        try:
            return bool(self._table.open(base_path(day)).metadata[b"files"].decode() == fingerprint)
        except (FileNotFoundError, DamagedError):
            return False

    def drop_before(self, day: date) -> None:
        found = filter(None, map(BASE_NAME.fullmatch, self.folder.paths()))
        self.folder.delete([name[0] for name in found if name[1] < str(day)])


def hand_over(giver: Tables, taker: Tables, entries: Sequence[Entry]) -> None:
    """Passes these records' rows to the taker. Needs both tenants' leases."""
    lake, access = taker.lake, taker.lake.root / "access"
    giving, taking = Bases(lake, giver.registration.id), Bases(lake, taker.registration.id)
    may_move = taker.registry.config.retention.access_days
    with lake.root.leased("ingest") if may_move else nullcontext():  # the horizon stays where it is
        if not (day := max(horizons_in(access.names()), default=None)):
            taking.drop_before(date.max)
            return
        # Its other totals were counted without these records.
        taking.folder.delete([name for name in taking.folder.paths() if ".parquet" in name and name != base_path(day)])
        if old := [entry.key for entry in entries if entry.created < clock.midnight(day)]:
            given, own = giving.at_horizon(day, is_needed=True), taking.at_horizon(day, is_needed=True)
            taking.folder.write(base_path(day), parquet.encode(_joined(own, given.filter(pc.field("key").isin(old)))))
            found = load_horizon(access, day)
            found.tenants.add(taker.registration.id)
            access.save(horizon_path(day), found)


def _joined(own: pa.Table, given: pa.Table) -> pa.Table:
    first = max(since(own), since(given)) if len(own) else since(given)
    parts = own.filter(pc.invert(pc.is_in(own["key"], given["key"]))), given
    rows = parquet.concat(Total, (parquet.conform(Total, part) for part in parts))
    return rows.replace_schema_metadata({"since": str(first)})
