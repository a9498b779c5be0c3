"""The two signals of the published scorers that need a record's text. Both are lexical, and need no model."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime
from functools import lru_cache

import pandas as pd
import pyarrow as pa

from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.shards import by_owner
from memory_lifecycle.config import Tenant
from memory_lifecycle.consolidation.groups import Lexicon, peers
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake.audit import is_live, partition
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import Strategies, normal
from memory_lifecycle.model.rows import Record, record_key
from memory_lifecycle.text.content import prose
from memory_lifecycle.text.words import overlap, words
from memory_lifecycle.usage.queries import LAST, Queries

SIGNALS = ["density", "redundancy"]
TEXTLESS_SCORERS = ("value", "decay")
NO_SIGNALS = pd.DataFrame(columns=SIGNALS, index=pd.Index([], "int64"), dtype=float)


def are_wanted(tenant: Tenant) -> bool:
    return tenant.scorer not in TEXTLESS_SCORERS


def measured(tables: Tables, memory: Memory, listing: Iterable[pa.Table], as_of: datetime) -> pd.DataFrame:
    """By record key. Only what the tenant's scorer can use is measured."""
    scorer = tables.settings.scorer
    if not are_wanted(tables.settings):
        return NO_SIGNALS
    density = _Density(tables, as_of) if scorer != "retention" else None
    parts = [NO_SIGNALS]
    for _, records in by_owner(Record, listing):
        redundancy = dict(_redundancy(memory.strategies, records)) if scorer != "four_signal" else {}
        signals = [(density.of(record) if density else 0.0, redundancy.get(record.key, 0.0)) for record in records]
        keys = pd.Index([record.key for record in records], "int64")
        parts.append(pd.DataFrame(signals, keys, SIGNALS, dtype=float))
    return pd.concat(parts)


def stored(tables: Tables, day: date) -> pd.DataFrame:
    """What that day's last live run measured, if there was one."""
    paths = tables.scores.paths(partition(day, "live"))
    if not paths:
        if any(row.decisions and row.scorer not in TEXTLESS_SCORERS for _, row in tables.runs.by_day(day, day)):
            raise RefusedError(
                f"the density and redundancy that the night of {day} measured went with its `scores`; only the dates "
                "within `retention.scores_days` can be scored again"
            )
        return NO_SIGNALS
    return _read(tables, paths[-1])


def last(tables: Tables) -> pd.DataFrame:
    """What the last live run measured."""
    path = next(filter(is_live, tables.scores.newest_first()), None)
    return _read(tables, path) if path else NO_SIGNALS


def _read(tables: Tables, path: str) -> pd.DataFrame:
    table = tables.scores.open(path).read(["record_id", *SIGNALS])
    return table.select(SIGNALS).to_pandas().set_axis([record_key(name) for name in table["record_id"].to_pylist()])


class _Density:
    """A record's highest likeness to the last queries that could have returned it."""

    def __init__(self, tables: Tables, as_of: datetime) -> None:
        queries = Queries(tables.lake).recent(tables.settings.memory_id, as_of)
        self._texts, self._positions = queries.text.array, queries.groupby(["scope", "is_path"]).indices
        self._asked = lru_cache(1000)(self._read_asked)

    def of(self, record: Record) -> float:
        if not (asked := self._asked(normal(record.namespace))):
            return 0.0
        said = words(prose(record.text))
        return max(overlap(said, query) for query in asked)

    def _read_asked(self, namespace: str) -> set[frozenset[str]]:
        paths = [namespace[: end + 1] for end, character in enumerate(namespace) if character == "/"]
        scopes = [(namespace, False), *((path, True) for path in paths)]
        positions = sorted(position for scope in scopes for position in self._positions.get(scope, ()))
        return {words(self._texts[position]) for position in positions[-LAST:]}


def _redundancy(strategies: Strategies, records: list[Record]) -> Iterator[tuple[int, float]]:
    for group in peers(records, strategies):  # type: ignore[arg-type]
        lexicon = Lexicon([words(prose(record.text)) for record in group.records], weighted=False)
        for position, record in enumerate(group.records[:-1]):
            yield record.key, min(1.0, float(lexicon.row(position)[position + 1 :].max()))
