"""Joins a fresh listing to the catalog, so that each record keeps its history. Both are read a batch at a time."""

from collections.abc import Iterator
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from memory_lifecycle.config import Tenant
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.catalog import VANISHED, Catalog
from memory_lifecycle.lake.rows import record_key

INHERITED = ["origin", "stated", "restored", "inherits_delete"]


class Continuity:
    def __init__(self, catalog: Catalog, listing: pq.ParquetFile, as_of: datetime, tenant: Tenant) -> None:
        self._catalog, self._listing, self._as_of = catalog, listing, as_of
        names = ["key", "content_hash", "record_type", "first_seen", "created", "gone", "gone_reason", "heir", "actor"]
        known = catalog.columns(*names, *INHERITED)
        self._known = known = known.set_axis(pd.Index(known.pop("key")))  # `set_index` overflows on two distant keys

        keys = listing.read(["key"])["key"].to_numpy()
        # While listings lag, our own deletes and creates outrank them.
        lagging = as_of - tenant.list_lag
        just_removed = known.index[(known.gone > lagging) & (known.gone_reason != VANISHED)]
        self._counts = ~pd.Index(keys).duplicated() & ~np.isin(keys, just_removed)
        self._listed = pd.Index(keys[self._counts])
        unlisted = ~known.index.isin(self._listed)
        self._vanishing = known.index[unlisted & known.gone.isna() & (known.created <= lagging)]

        orphans = known[
            unlisted & (known.index.isin(self._vanishing) | (known.gone_reason == VANISHED)) & known.heir.isna()
        ]
        self._orphans_by_content: dict[str, list[int]] = {}
        for key, content in orphans.sort_values("gone").content_hash.items():  # the last to vanish comes last
            self._orphans_by_content.setdefault(content, []).append(key)
        self._twins: dict[int, str] = {}

        self.present, self.vanished = len(self._listed), len(self._vanishing)
        self.new = int((~self._listed.isin(known.index)).sum())

    def listed(self) -> Iterator[pd.DataFrame]:
        start = 0
        for batch in parquet.batches(self._listing):
            counts, start = self._counts[start : start + len(batch)], start + len(batch)
            yield self._with_history(batch.filter(counts).to_pandas())

    def unlisted(self) -> Iterator[pd.DataFrame]:
        """The rest of the catalog. Call it after `listed`, which finds the heirs of vanished records."""
        for batch in self._catalog.batches():
            entries = batch.filter(self._listed.get_indexer(batch["key"].to_numpy()) < 0).to_pandas()
            vanishing = entries.key.isin(self._vanishing)
            yield entries.assign(
                gone=entries.gone.mask(vanishing, self._as_of),
                gone_reason=entries.gone_reason.mask(vanishing, VANISHED),
                heir=entries.heir.fillna(entries.key.map(self._twins).astype("str")),
            )

    def _with_history(self, records: pd.DataFrame) -> pd.DataFrame:
        if self._known.empty or records.empty:
            return records
        own = self._known.index.get_indexer(records.key)
        rows = own.copy()
        # A new id with the namespace and content of a vanished record is that record, issued again.
        for position in np.flatnonzero(own < 0) if self._orphans_by_content else ():
            if orphans := self._orphans_by_content.get(records.content_hash.iat[position]):
                orphan = orphans.pop()
                rows[position] = self._known.index.get_loc(orphan)
                self._twins[orphan] = records.record_id.iat[position]
        before = self._known.iloc[rows].reset_index(drop=True)
        is_known, has_history = own >= 0, rows >= 0
        same_text = has_history & (before.content_hash == records.content_hash)
        # A restored reflection comes back from the service as a BASE record.
        was_restored = has_history & before.restored.notna()
        record_type = records.record_type.mask(was_restored, before.record_type)
        heir = before.heir.where(is_known & same_text & before.gone.isna())
        return records.assign(
            origin=records.origin.mask(has_history, before.origin),
            stated=records.stated.mask(same_text, before.stated),
            first_seen=records.first_seen.mask(is_known & before.gone.isna(), before.first_seen),
            restored=records.restored.mask(has_history, before.restored),
            inherits_delete=has_history & before.inherits_delete,
            record_type=record_type,
            actor=records.actor.mask(was_restored & same_text, before.actor),
            kind=records.kind.mask(record_type == "REFLECTION", "reflection"),
            heir=heir.where(heir.isin([name for name in heir.dropna() if self._is_alive(name)])),
        )

    def _is_alive(self, record_id: str) -> bool:
        key = record_key(record_id)
        return key in self._known.index and key not in self._vanishing and pd.isna(self._known.gone.at[key])
