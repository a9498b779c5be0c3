"""Sorts the access history into the two kinds of evidence about one tenant: reads and searches."""

import re
from collections.abc import Collection, Iterable, Iterator
from datetime import date, datetime
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle.clock import DAY, midnight
from memory_lifecycle.config import Tenant
from memory_lifecycle.lake.keys import seconds
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.table import among
from memory_lifecycle.model.rows import USE
from memory_lifecycle.parallel import batched_by
from memory_lifecycle.usage.cloudtrail import masked, principal_of
from memory_lifecycle.usage.history import History

SCOPE = ["scope", "scope_length", "strategy_id", "principal"]
READ = ["at", "record_key", "from_trail", "has_line", "is_use"]
CHUNK_ROWS = 500_000  # each chunk costs a pass over all records
IS_READ = pc.field("record_key").is_valid() & ~(pc.field("from_trail") & pc.field("has_line"))
IS_SEARCH = pc.field("record_key").is_null() & pc.field("from_trail")
ONE_SESSION = re.compile(r":(assumed-role/[^/]+|federated-user)/(?!\*$)")

Tables = tuple[pa.Table, pa.Table]  # reads, and searches


class Chunk(NamedTuple):
    reads: pa.Table
    searches: pd.DataFrame  # from the trail; those that the agent did not log are `blind`


class Evidence:
    """About the tenant's memory, or about all of `memories` by the tenant's rules."""

    def __init__(self, lake: Lake, history: History, tenant: Tenant, memories: Collection[str] = ()) -> None:
        self._history, self._tenant = history, tenant
        self.files = {day: paths for day, paths in history.files.items() if day not in history.damaged}
        self._ours = among("memory_id", memories) if memories else pc.field("memory_id") == tenant.memory_id
        self._ignored_callers = pa.array([lake.keyed(arn) for arn in tenant.ignore_principals], pa.string())
        # A pattern that names one session matches by its hash alone; cut down to a role it would match them all.
        self._ignored_principals = [
            principal_of(pattern) for pattern in tenant.ignore_principals if not ONE_SESSION.search(pattern)
        ]
        self._ignored_principals += [masked(pattern, lake.keyed) for pattern in self._ignored_principals]
        self._logged_on, self._ignored_on = lru_cache(3)(self._read_logged), lru_cache(3)(self._read_ignored)
        self._memories, self.searched = set(memories) or {tenant.memory_id}, cache(self._searched)

    def between(self, start: datetime, end: datetime, as_of: datetime | None = None) -> Iterator[Chunk]:
        """From `start` up to, but not including, `end`. A line from `as_of` on is no read, so its search is blind."""
        return (chunk(*tables) for tables in self.tables_between(start, end, as_of))

    def tables_between(self, start: datetime, end: datetime, as_of: datetime | None) -> Iterator[Tables]:
        days = sorted(day for day in self.files if start.date() <= day and midnight(day) < end)
        tables = (table for day in days for table in self._read(day, start, end, as_of))
        return gathered((table.select(READ).filter(IS_READ), table.filter(IS_SEARCH)) for table in tables)

    def shows_search(self, day: date) -> bool:
        return self._tenant.memory_id in self.searched(day)

    def _read(self, day: date, start: datetime, end: datetime, as_of: datetime | None) -> Iterator[pa.Table]:
        # The agent's clock and CloudTrail's can put one request on either side of midnight.
        near = (day - DAY, day, day + DAY)
        lines = [table.filter(pc.field("at") < as_of) if as_of else table for d in near for table in self._logged_on(d)]
        logged = _request_ids(lines)
        ignores = bool(self._tenant.ignore_principals)
        # A line names no caller; the trail's event for the same request does.
        ignored = _request_ids([table for d in near for table in self._ignored_on(d)] if lines and ignores else [])
        columns = ["at", "memory_id", "evidence", "record_key", *SCOPE]
        if lines:
            columns += ["request_id", "operation", "score", "narrowed"]
        if ignores:
            columns.append("caller")
        wanted = self._ours & (pc.field("at") >= start) & (pc.field("at") < end)
        if lines and (least := self._tenant.min_read_score):  # a weaker hit is no read: the search passed it over
            wanted &= pc.field("score").is_null() | (pc.field("score") >= least)
        for table in self._history.read(self.files[day], columns):
            table = table.filter(wanted)
            if ignores:
                table = table.filter(~self._is_ignored(table))
            if len(ignored):
                table = table.filter(~pc.field("request_id").isin(ignored))
            from_trail = pc.equal(table["evidence"], "trail")
            flags = dict.fromkeys(["has_line", "is_use", "narrowed"], pc.invert(from_trail))  # all false without logs
            if lines:
                flags["has_line"] = pc.is_in(table["request_id"], logged)
                flags["is_use"], flags["narrowed"] = pc.equal(table["operation"], USE), table["narrowed"]
            yield pa.table(
                {name: table[name] for name in ("at", "memory_id", "record_key", *SCOPE)}
                | flags
                | {"from_trail": from_trail}
            )

    def _searched(self, day: date) -> set[str]:
        """The memories with another caller's Retrieve. No List, whoever made it, proves that those are logged."""
        found = set[str]()
        for table in self._history.read(self._paths(day, "trail"), ["memory_id", "operation"]):
            searches = table.filter(self._ours & (pc.field("operation") == "retrieve"))
            if (found := found.union(pc.unique(searches["memory_id"]).to_pylist())) == self._memories:
                break
        return found

    def _read_logged(self, day: date) -> list[pa.Table]:
        tables = self._history.read(self._paths(day, "log"), ["memory_id", "request_id", "at"])
        return [table.filter(self._ours).group_by(["request_id", "at"]).aggregate([]) for table in tables]

    def _read_ignored(self, day: date) -> list[pa.Table]:
        tables = self._history.read(self._paths(day, "trail"), ["memory_id", "request_id", "principal", "caller"])
        return [table.filter(self._ours & self._is_ignored(table)) for table in tables]

    def _paths(self, day: date, evidence: str) -> list[str]:
        return self._history.paths(day, evidence) if day in self.files else []

    def _is_ignored(self, table: pa.Table) -> pc.Expression:
        present = pc.unique(table["principal"]).drop_null().to_pylist()
        names = [name for name in present if any(fnmatchcase(name, pattern) for pattern in self._ignored_principals)]
        return pc.field("principal").isin(pa.array(names, pa.string())) | pc.field("caller").isin(self._ignored_callers)


def _request_ids(tables: list[pa.Table]) -> pa.Array:
    chunks = [chunk for table in tables for chunk in table["request_id"].chunks]
    return pc.unique(pa.chunked_array(chunks, pa.string())).drop_null()


def gathered(parts: Iterable[Tables]) -> Iterator[Tables]:
    """Fewer and larger pairs of reads and searches."""
    return map(_joined, batched_by(parts, lambda part: sum(map(len, part)), CHUNK_ROWS))


def _joined(parts: list[Tables]) -> Tables:
    reads, searches = map(pa.concat_tables, zip(*parts, strict=True))
    return reads, searches


def chunk(reads: pa.Table, searches: pa.Table) -> Chunk:
    frame = searches.select([*SCOPE, "narrowed"]).to_pandas()
    return Chunk(reads, frame.assign(second=seconds(searches["at"]), blind=~searches["has_line"].to_numpy()))
