"""What each record's text is worth, as the last night measured it. A replay has no text, and so takes it from here."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from memory_lifecycle.catalog.shards import apart_by_owner, owners_of
from memory_lifecycle.config import Tenant
from memory_lifecycle.consolidation.marks import NamedJunk
from memory_lifecycle.lake.table import Table
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.parallel import batched
from memory_lifecycle.policy.scorers import PUBLISHED
from memory_lifecycle.text.content import gist
from memory_lifecycle.text.junk import is_junk
from memory_lifecycle.text.words import words

NAME_WEIGHT = 2  # and that of a number
ENOUGH_WORDS = 16  # more earn nothing, or every long summary would outrank "The user is deaf"
SLICE = 5000  # records at a time
LONGEST_KEPT, MOST_KEPT = 24, 100_000


class Vocabulary(dict[str, tuple[int, ...]]):
    """The hashes of the words in each run of characters. Stemming is slow, so short runs are remembered."""

    def __missing__(self, run: str) -> tuple[int, ...]:
        hashes = tuple(map(hash, words(run)))
        if len(run) <= LONGEST_KEPT and len(self) < MOST_KEPT:
            self[run] = hashes
        return hashes


class _Slice(NamedTuple):
    """A row for each record and distinct word, in nine bytes: one user can have millions."""

    record: Any
    word: Any  # its place in `terms`
    is_name: Any
    terms: Any  # the distinct hashes of a word and its owner


def specificity(texts: Iterable[str], owners: Any, vocabulary: Vocabulary | None = None) -> Any:
    """How much a record says that its user's other records do not. It compares words, so it needs no model."""
    """From 0 to 1. `owners` has a number for each text, and all of an owner's texts must be there, newest first.

    A word counts 1 / the number of the owner's texts that have it. So no record loses by another's removal.
    """
    owners = np.asarray(owners)
    slices = list(_slices(texts, owners, Vocabulary() if vocabulary is None else vocabulary))

    # Texts with the same words count as one, so that a fact does not lose by being said again.
    signature = np.zeros(len(owners), np.int64)
    for own in slices:
        np.add.at(signature, own.record, own.terms[own.word])
    copy_number = pd.Series(signature).groupby([owners, signature], sort=False).cumcount().to_numpy() + 1

    count, rarity = np.zeros((2, len(owners)))
    for own, holders in zip(slices, _holders(slices, copy_number == 1), strict=True):
        count += np.bincount(own.record, minlength=len(owners))
        rarity += np.bincount(own.record, np.where(own.is_name, NAME_WEIGHT, 1) / holders[own.word], len(owners))
    return (1 - np.exp(-rarity / count.clip(1) * np.sqrt(count.clip(max=ENOUGH_WORDS)) / copy_number)).round(6)


def _holders(slices: list[_Slice], counts: Any) -> list[Any]:
    """For each slice's terms, how many records of all slices have it. `counts` marks the records that count."""
    within = [np.bincount(own.word, counts[own.record], len(own.terms)) for own in slices]
    term = pd.factorize(np.concatenate([own.terms for own in slices]))[0]
    holders = np.bincount(term, np.concatenate(within)).clip(1)[term]
    return np.split(holders, np.cumsum([len(own.terms) for own in slices[:-1]], dtype=int))


def _slices(texts: Iterable[str], owners: Any, vocabulary: Vocabulary) -> Iterator[_Slice]:
    """Python reads each distinct run of characters once, not each use."""
    for number, batch in enumerate(batched(texts, SLICE)):
        said = list(map(gist, batch))
        lines = pc.replace_substring(pa.array(said, pa.large_string()), "\n", " . ")
        split = pc.utf8_split_whitespace(lines)
        record, tokens = pc.list_parent_indices(split).to_numpy(), split.flatten().dictionary_encode()
        runs, token = tokens.dictionary, tokens.indices.to_numpy()
        follows_stop = np.roll(_matching(runs, r"[.!?:]\PL?$")[token] | (record != np.roll(record, -1)), 1)
        follows_stop[:1] = True
        is_name = _matching(runs, r"\pN")[token] | (_matching(runs, r"^\PL?\p{Lu}")[token] & ~follows_stop)

        hashes = [vocabulary[run] for run in runs.to_pylist()]
        sizes = np.fromiter(map(len, hashes), np.int64, len(hashes))
        terms, distinct = pd.factorize(np.fromiter(chain.from_iterable(hashes), np.int64))
        use = np.repeat(np.arange(len(token)), sizes[token])
        place = np.arange(len(use)) + (sizes.cumsum()[token] - sizes[token].cumsum())[use]
        # In one integer, a word's use as a name sorts directly after its other uses in the same record.
        found = np.sort(record[use] << 32 | terms[place] << 1 | is_name[use])
        found = found[np.diff(found >> 1, append=-1) != 0]
        record = number * SLICE + (found >> 32)
        word, owned = pd.factorize(distinct[found >> 1 & 0x7FFF_FFFF] + owners[record])
        yield _Slice(record.astype(np.int32), word.astype(np.int32), (found & 1).astype(bool), owned)


def _matching(runs: pa.Array, pattern: str) -> Any:
    return pc.match_substring_regex(runs, pattern).to_numpy(zero_copy_only=False)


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
    """By record key. It is stored, beside what was last measured of the records that have gone or are packed."""
    worth, earlier = pd.concat([UNMEASURED, *_by_shard(listing, NamedJunk(tables))]).sort_index(), stored(tables)
    is_gone = _rows(worth, earlier.index) < 0
    if not (len(worth) and worth.equals(earlier[~is_gone])):
        with _table(tables).writing(FILE) as append:
            append(worth.reset_index())
            append(earlier[is_gone].reset_index())
    return pd.concat([worth, earlier[is_gone]]).sort_index() if tables.catalog().has_packs else worth


def of(worth: pd.DataFrame, keys: pd.Series) -> tuple[Any, Any]:
    """These records' `specificity` and `junk`."""
    rows = _rows(worth, keys)
    specificity = pd.api.extensions.take(worth.specificity.to_numpy(), rows, allow_fill=True)
    return specificity, pd.api.extensions.take(worth.junk.to_numpy(), rows, allow_fill=True, fill_value=False)


def _rows(worth: pd.DataFrame, keys: Any) -> Any:
    """-1 for a key that it lacks. It is sorted, since the hash table of `reindex` would take twice its memory."""
    rows = worth.index.searchsorted(keys)
    rows[rows == worth.index.searchsorted(keys, "right")] = -1
    return rows


def stored(tables: Tables) -> pd.DataFrame:
    worth = _table(tables).derived(FILE).to_pandas()
    keys = pd.Index(worth.pop("key"), name="key")  # `set_index` overflows on two distant keys
    return worth.set_axis(keys).sort_index()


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
