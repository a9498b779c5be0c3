"""Joins a fresh listing to the catalog, so that each record keeps its history.

Both are read a batch at a time. What stays in memory is a few integers a record, and the whole rows of the few records
that have more to pass on.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from memory_lifecycle.catalog.describe import FROM_METADATA, content_at
from memory_lifecycle.catalog.ownership import Owner, Ownership, outlasts_edit
from memory_lifecycle.clock import SKEW
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.keys import Ints, Keys, digests
from memory_lifecycle.lake.table import ParquetFile, to_frame
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import MOVED, NOT_BY_US, UNSCREENED, VANISHED, Record, record_key

TIMES = ["created", "origin", "stated", "first_seen"]
RARE = [
    "restored",
    "restored_in_bulk",
    "inherits_delete",
    "heir",
    "labels",
    "record_type",
    "corrected",
    "moved",
    "former_owner",
    "lines",
]
# A listing that still shows a record packed this lately is behind. To believe it would cost the record its copy.
PACKED_LATELY = timedelta(hours=12)
CODED = ["actor", "kind"]  # kept as a number for each distinct value


class CatalogDiff:
    """Without `same_screen`, every record's labels are outdated."""

    def __init__(
        self,
        tables: Tables,
        listing: ParquetFile[Record],
        as_of: datetime,
        ownership: Ownership,
        same_screen: bool,
    ) -> None:
        catalog, tenant = tables.catalog(), tables.settings
        self._lake, self._ownership = tables.lake, ownership
        self._catalog, self._listing, self._as_of, self._same_screen = catalog, listing, as_of, same_screen
        # While listings lag, our own deletes and creates outrank them.
        lagging, last_inventory = as_of - tenant.list_lag, catalog.header.last_inventory or as_of
        gone = pc.field("gone")
        # Our delete of a pack counts as done if the service has just given it a new id.
        may_be_reissued = (pc.field("gone_reason") == VANISHED) | (pc.field("lines") > 0)
        removed = (gone > lagging - SKEW) & ~pc.field("gone_reason").isin(NOT_BY_US)
        flags = {
            "alive": gone.is_null(),
            "just_removed": removed | (pc.field("packed") > as_of - PACKED_LATELY),
            "should_show": gone.is_null() & pc.field("packed").is_null() & (pc.field("created") <= lagging),
            # An inventory that is tried again at once is not the next one.
            "just_vanished": may_be_reissued & (gone >= last_inventory - tenant.list_lag),
            "inherits_metadata": pc.field("inherits_metadata"),
            "just_moved": (pc.field("gone_reason") == MOVED) & (gone > last_inventory),
            "heirless": pc.field("heir").is_null(),
        }
        self._known = known = _arrays(catalog, flags)
        self._coded = {name: _coded(catalog, name) for name in CODED}
        self._keys = Keys(known_keys := known.pop("key"))
        has_more = pc.field("restored").is_valid() | pc.field("inherits_delete") | pc.field("heir").is_valid()
        has_more |= pc.field("corrected").is_valid() | pc.field("moved").is_valid() | (pc.field("labels") != "")
        has_more |= pc.field("lines") > 0
        rare = catalog.columns("key", *RARE, where=has_more)
        self._rare = self._by_row(rare)

        keys = listing.read(["key"])["key"].to_numpy()
        rows = self._keys.find(keys)
        self._counts = Keys(keys).are_first() & ~np.isin(rows, np.flatnonzero(known["just_removed"]))
        self._is_listed = np.zeros(len(self._keys), bool)
        self._is_listed[rows[self._counts & (rows >= 0)]] = True
        self._is_vanishing = ~self._is_listed & known["should_show"]

        self._orphans: dict[int, list[int]] = {}  # by content; the last to vanish comes last
        for lost in (known["just_vanished"] & ~self._is_listed, self._is_vanishing):
            for row in np.flatnonzero(lost & known["heirless"]).tolist():
                self._orphans.setdefault(int(known["content"][row]), []).append(row)
        self._twins: dict[int, str] = {}
        passing_on = [*np.flatnonzero(known["inherits_metadata"]), *chain.from_iterable(self._orphans.values())]
        wanted = pc.field("key").isin(pa.array(known_keys[passing_on], pa.int64()))
        protections = catalog.columns("key", *FROM_METADATA, where=wanted) if passing_on else None
        self._protections = protections if protections is None else self._by_row(protections)
        self._former_places = self._places_of_changed()
        self.same_hashes = self.other_hashes = 0  # among the records that the service says have not changed

        self.present, self.vanished = int(self._counts.sum()), int(self._is_vanishing.sum())
        self.new = int((rows[self._counts] < 0).sum())

    def listed(self) -> Iterator[pd.DataFrame]:
        start = 0
        for batch in self._listing.batches():
            counts, start = self._counts[start : start + len(batch)], start + len(batch)
            yield self._with_history(to_frame(batch.filter(counts)))

    def unlisted(self) -> Iterator[pd.DataFrame]:
        """The rest of the catalog. Call it after `listed`, which finds the heirs of vanished records."""
        start = 0
        for batch in self._catalog.batches():
            rows, start = np.arange(start, start + len(batch)), start + len(batch)
            if not (unlisted := ~self._is_listed[rows]).any():
                continue
            entries, rows = to_frame(batch.filter(unlisted)), rows[unlisted]
            if (copies := entries.archive.notna() & entries.memory_id.isna()).any():  # a hold must find these too
                owned = self._owned(entries[copies], entries.actor[copies])
                entries = entries.assign(**{name: entries[name].mask(copies, owned[name]) for name in Owner._fields})
            yield entries.assign(
                gone=entries.gone.mask(self._is_vanishing[rows], self._as_of),
                gone_reason=entries.gone_reason.mask(self._is_vanishing[rows], VANISHED),
                heir=entries.heir.fillna(pd.Series([self._twins.get(row) for row in rows.tolist()], dtype="str")),
            )

    def _with_history(self, records: pd.DataFrame) -> pd.DataFrame:
        if not len(self._keys) or records.empty:
            return self._owned(records, records.actor)
        own, contents = self._keys.find(records.key), digests(records.content_hash)
        rows = self._with_twins(records, own, contents)
        known = {name: values[rows] for name, values in self._known.items()}
        times = {name: pd.Series(known[name]).dt.tz_localize("UTC") for name in TIMES}
        rare = self._rare.reindex(rows).reset_index(drop=True)

        has_history, is_same_id = rows >= 0, (own >= 0) & (known["alive"] | known["just_moved"])
        same_content = has_history & (known["content"] == contents)
        is_moved = self._are_only_moved(records, own, ~same_content)
        same_text = same_content | is_moved

        # A reflection that we wrote comes back from the service as a BASE record, which its template does not fit.
        record_type = records.record_type.mask(rare.restored.notna() | rare.corrected.notna(), rare.record_type)
        was = {name: pd.Series(values[codes[rows]], dtype="str") for name, (codes, values) in self._coded.items()}
        has_strategy = records.strategy_id.isin([strategy.id for strategy in self._ownership.strategies])
        kind = records.kind.mask(has_history & ~has_strategy & (records.kind == "other"), was["kind"])
        is_named = list(map(outlasts_edit, was["actor"].tolist(), records.namespace.tolist()))
        proved = was["actor"].where(same_content | (has_history & is_named))
        former = rare.former_owner.mask(is_moved & was["actor"].notna(), was["actor"])
        records = self._owned(records.assign(record_type=record_type, former_owner=former), proved)
        heir = rare.heir.where(is_same_id & same_text)
        lines = rare.lines.fillna(0).astype(int)
        is_new_record = ~is_same_id | ((lines > 0) & ~same_text)  # a pack that someone has rewritten is one
        is_updated = records.stated > times["stated"]
        self.same_hashes += int((is_same_id & same_text).sum())
        self.other_hashes += int((is_same_id & ~same_text & ~is_updated).sum())
        # A twin that someone has edited has the metadata that they meant it to have.
        inherits = has_history & np.where(own < 0, records.stated <= records.created, known["inherits_metadata"])
        return self._with_protections(records, rows, inherits).assign(
            # New text is new content, whatever its id.
            origin=records.origin.mask(has_history & ~is_updated, self._as_of).mask(same_text, times["origin"]),
            stated=records.stated.mask(same_text, times["stated"]),
            first_seen=records.first_seen.where(is_new_record, times["first_seen"]),
            lines=lines.where(same_text, 0),
            # The service may date a record that we wrote by its content's `timestamp`.
            created=records.created.mask(is_same_id & (times["created"] > records.created), times["created"]),
            restored=rare.restored,
            restored_in_bulk=rare.restored_in_bulk.eq(True),
            inherits_delete=rare.inherits_delete.eq(True),
            corrected=rare.corrected.where(same_text),
            moved=rare.moved.mask(is_moved, self._as_of),
            former_owner=former.where(records.actor.isna()),
            kind=kind.mask(record_type == "REFLECTION", "reflection"),
            labels=rare.labels.fillna("").where(same_text & self._same_screen, UNSCREENED),
            heir=heir.where(heir.isin([name for name in heir.dropna() if self._is_alive(name)])),
        )

    def _places_of_changed(self) -> pd.Series:
        """By row, the catalog's namespace for each record that now has another text or place."""
        if not len(self._keys):
            return pd.Series([], dtype="str")
        changed = [np.empty(0, np.int64)]
        for batch in self._listing.batches(["key", "content_hash"]):
            rows = self._keys.find(keys := batch["key"].to_numpy())
            differs = self._known["content"][rows] != digests(batch["content_hash"].to_pandas())
            changed.append(keys[(rows >= 0) & differs])
        if not len(keys := np.concatenate(changed)):
            return pd.Series([], dtype="str")
        return self._by_row(self._catalog.columns("key", "namespace", where=pc.field("key").isin(keys))).namespace

    def _are_only_moved(self, records: pd.DataFrame, own: Ints, is_changed: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """A content hash covers the namespace, so the text is hashed again as if it lay where it did."""
        is_moved = (own >= 0) & is_changed
        if is_moved.any():
            pairs = zip(self._former_places.loc[own[is_moved]], records.text[is_moved], strict=True)
            hashes = pd.Series([content_at(self._lake, place, text) for place, text in pairs], dtype="str")
            is_moved[is_moved] = digests(hashes) == self._known["content"][own[is_moved]]
        return is_moved

    def _owned(self, records: pd.DataFrame, proved: pd.Series) -> pd.DataFrame:
        columns = records.namespace, records.strategy_id, records.record_type, proved, records.former_owner
        owners = map(self._ownership.of, *(column.to_numpy(object, na_value=None) for column in columns))
        return records.assign(**pd.DataFrame(owners, records.index, Owner._fields, "str"))

    def _with_protections(self, records: pd.DataFrame, rows: Ints, inherits: NDArray[np.bool_]) -> pd.DataFrame:
        """The service can drop metadata when it reissues a record. A key that the record has itself outranks ours."""
        if self._protections is None or not inherits.any():
            return records
        was = self._protections.reindex(rows).reset_index(drop=True)
        for column, key in FROM_METADATA.items():
            silent = inherits & ~records.metadata.str.contains(f'"{key}":', case=False, regex=False)
            records[column] = records[column].astype(object).mask(silent, was[column]).astype(records[column].dtype)
        return records.assign(inherits_metadata=inherits & was.astype(object).fillna(False).astype(bool).any(axis=1))

    def _by_row(self, entries: pd.DataFrame) -> pd.DataFrame:
        return entries.set_axis(pd.Index(self._keys.find(entries.pop("key"))))

    def _with_twins(self, records: pd.DataFrame, own: Ints, contents: Ints) -> Ints:
        """A new id with the namespace and content of a record that has just vanished is that record, issued again."""
        if not self._orphans:
            return own
        rows = own.copy()
        for position in np.flatnonzero(own < 0):
            if orphans := self._orphans.get(int(contents[position])):
                rows[position] = orphan = orphans.pop()
                self._twins[orphan] = records.record_id.iat[position]
        return rows

    def _is_alive(self, record_id: str) -> bool:
        [row] = self._keys.find([record_key(record_id)])
        return bool(row >= 0 and self._known["alive"][row] and not self._is_vanishing[row])


def _arrays(catalog: Catalog, flags: dict[str, pc.Expression]) -> dict[str, NDArray[Any]]:
    """In the catalog's order."""
    size = len(catalog)
    arrays: dict[str, NDArray[Any]] = {name: np.zeros(size, bool) for name in flags}
    arrays |= {name: np.empty(size, "M8[us]") for name in TIMES}
    arrays |= {name: np.empty(size, np.int64) for name in ("key", "content")}
    start = 0
    columns = ["key", "content_hash", "gone", "gone_reason", "heir", "inherits_metadata", "packed", "lines", *TIMES]
    for batch in catalog.batches(columns):
        rows, start = np.arange(start, start + len(batch)), start + len(batch)
        for name in ("key", *TIMES):
            arrays[name][rows] = batch[name].to_numpy()
        arrays["content"][rows] = digests(batch["content_hash"].to_pandas())
        numbered = batch.append_column("row", pa.array(rows))
        for name, condition in flags.items():
            arrays[name][numbered.filter(condition)["row"].to_numpy()] = True
    return arrays


def _coded(catalog: Catalog, column: str) -> tuple[NDArray[np.int32], NDArray[Any]]:
    """A code for each row, and the value of each code."""
    codes, values = [np.empty(0, np.int32)], dict[str | None, int]()
    for batch in catalog.batches([column]):
        coded = batch[column].combine_chunks().dictionary_encode("encode")
        own = [values.setdefault(value, len(values)) for value in coded.dictionary.to_pylist()]
        codes.append(np.array(own, np.int32)[coded.indices.to_numpy()])
    return np.concatenate(codes), np.array(list(values), object)
