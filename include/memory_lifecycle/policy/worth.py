"""What each record's text is worth, as the last night measured it. A replay has no text, and so takes it from here."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import pandas as pd
import pyarrow as pa
from msgspec import Struct

from memory_lifecycle.catalog.shards import apart_by_owner, owners_of
from memory_lifecycle.config import Tenant
from memory_lifecycle.consolidation.named_junk import NamedJunk
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake.table import Table
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.policy.scorers import PUBLISHED
from memory_lifecycle.policy.specificity import SLICE, Vocabulary, specificity
from memory_lifecycle.text.junk import is_junk

FILE = "worth.parquet"
UNMEASURED = pd.DataFrame({"specificity": 0.0, "junk": False}, pd.Index([], "int64", name="key"))
VOCABULARY = Vocabulary()  # bounded, and shared by the tenants that one process scores


class Worth(Struct):
    key: int
    specificity: float
    junk: bool


def is_wanted(tenant: Tenant) -> bool:
    """By its scorer; or, in shadow mode, by a candidate that `whatif` may be given."""
    return tenant.scorer not in PUBLISHED or tenant.mode == "shadow"


def measure(tables: Tables, listing: Iterable[pa.Table]) -> pd.DataFrame:
    """By record key. It is stored, beside what was last measured of the records that have gone."""
    worth, earlier = pd.concat([UNMEASURED, *_by_shard(listing, NamedJunk(tables))]), UNMEASURED
    with suppress(DamagedError):  # only replays need what is lost with it
        earlier = stored(tables)
    if len(worth) and worth.equals(earlier.head(len(worth))):
        return worth
    with _table(tables).writing(FILE) as append:
        append(worth.reset_index())
        append(earlier[~earlier.index.isin(worth.index)].reset_index())
    return worth


def stored(tables: Tables) -> pd.DataFrame:
    try:
        worth = _table(tables).read(FILE).to_pandas()
    except FileNotFoundError:
        return UNMEASURED
    return worth.set_axis(pd.Index(worth.pop("key")))  # `set_index` overflows on two distant keys


def _by_shard(listing: Iterable[pa.Table], named: NamedJunk) -> Iterator[pd.DataFrame]:
    def marked(batch: pa.Table) -> pa.Table:
        is_named = pa.array(named.covers(batch["content_hash"].to_pandas()))
        return batch.select(["key", "actor", "namespace", "stated", "text"]).append_column("named", is_named)

    for parts in apart_by_owner(map(marked, listing)):
        records = pa.concat_tables(parts).sort_by([("stated", "descending"), ("key", "ascending")])
        keys = pd.Index(records["key"].to_numpy(), name="key")
        junk = pd.Series(map(is_junk, _texts(records)), keys, bool) | records["named"].to_numpy()
        specific = specificity(_texts(records), pd.factorize(owners_of(records).to_pandas())[0], VOCABULARY)
        yield pd.DataFrame({"specificity": specific * ~junk, "junk": junk})


def _texts(records: pa.Table) -> Iterator[str]:
    """A few at a time, since one user can have most of a memory."""
    return (text for batch in records.to_batches(SLICE) for text in batch["text"].to_pylist())


def _table(tables: Tables) -> Table[Worth]:
    return Table(Worth, tables.private("measures"))
