"""Sorts the access history into the two kinds of evidence about one tenant: reads and blind searches."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle.clock import DAY
from memory_lifecycle.config import Tenant
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.usage.cloudtrail import principal_of
from memory_lifecycle.usage.history import History
from memory_lifecycle.usage.tally import seconds

SCOPE = ["scope", "scope_length", "strategy_id", "principal"]
CHUNK_ROWS = 250_000
ONE_SESSION = re.compile(r":(assumed-role/[^/]+|federated-user)/(?!\*$)")


class Chunk(NamedTuple):
    reads: pa.Table
    searches: pd.DataFrame  # from the trail; those that the agent did not log are `blind`


class Evidence:
    def __init__(self, lake: Lake, tenant: Tenant) -> None:
        self._history, self._tenant = History(lake), tenant
        self.files = self._history.files()
        self._ignored_callers = pa.array([lake.keyed(arn) for arn in tenant.ignore_principals], pa.string())
        # A pattern that names one session matches by its hash alone; cut down to a role it would match them all.
        self._ignored_principals = [
            principal_of(pattern) for pattern in tenant.ignore_principals if not ONE_SESSION.search(pattern)
        ]
        self._logged_on = lru_cache(3)(self._read_logged)

    def between(self, start: datetime, end: datetime) -> Iterator[Chunk]:
        """From `start` up to, but not including, `end`."""
        pending: list[pa.Table] = []
        for day in sorted(day for day in self.files if start.date() <= day <= end.date()):
            for table in self._read(day, start, end):
                pending.append(table)
                if sum(map(len, pending)) >= CHUNK_ROWS:
                    yield _sort_out(pending)
                    pending = []
        if pending:
            yield _sort_out(pending)

    def _read(self, day: date, start: datetime, end: datetime) -> Iterator[pa.Table]:
        # The agent's clock and CloudTrail's can put one request on either side of midnight.
        logged = pa.chunked_array(
            [ids for near in (day - DAY, day, day + DAY) for ids in self._logged_on(near)], pa.string()
        )
        columns = ["at", "memory_id", "operation", "evidence", "record_key", *SCOPE]
        columns += ["request_id"] * bool(len(logged)) + ["caller"] * bool(self._tenant.ignore_principals)
        wanted = (pc.field("memory_id") == self._tenant.memory_id) & (pc.field("at") >= start) & (pc.field("at") < end)
        for table in self._history.read(self.files[day], columns):
            table = self._without_ignored(table.filter(wanted))
            from_trail = pc.equal(table["evidence"], "trail")
            has_line = pc.is_in(table["request_id"], logged) if len(logged) else pc.invert(from_trail)
            table = table.select(["at", "record_key", *SCOPE]).append_column("from_trail", from_trail)
            yield table.append_column("has_line", has_line)

    def _read_logged(self, day: date) -> list[pa.Array]:
        ours = pc.field("memory_id") == self._tenant.memory_id
        tables = self._history.read(
            [path for path in self.files.get(day, []) if "/log-" in path], ["memory_id", "request_id"]
        )
        return [pc.unique(table.filter(ours)["request_id"]).drop_null() for table in tables]

    def _without_ignored(self, table: pa.Table) -> pa.Table:
        if not self._tenant.ignore_principals:
            return table
        present = pc.unique(table["principal"]).drop_null().to_pylist()
        ignored = [name for name in present if any(fnmatchcase(name, pattern) for pattern in self._ignored_principals)]
        return table.filter(
            ~pc.field("principal").isin(pa.array(ignored, pa.string()))
            & ~pc.field("caller").isin(self._ignored_callers)
        )


def _sort_out(tables: list[pa.Table]) -> Chunk:
    table = pa.concat_tables(tables)
    names_record, from_trail, has_line = pc.field("record_key").is_valid(), pc.field("from_trail"), pc.field("has_line")
    reads = table.select(["at", "record_key", "from_trail", "has_line"]).filter(names_record & ~(from_trail & has_line))
    searches = table.filter(~names_record & from_trail)
    frame = searches.select(SCOPE).to_pandas()
    return Chunk(reads, frame.assign(second=seconds(searches["at"]), blind=~searches["has_line"].to_numpy()))
