"""Texts that both models took for junk. Scoring reads this, so they go by the same rules as any other junk."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
from msgspec import Struct
from numpy.typing import NDArray

from memory_lifecycle.consolidation.cache import salt
from memory_lifecycle.lake.keys import Ints, Keys, digests
from memory_lifecycle.lake.table import Table
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Planned

FILE = "junk.parquet"


class Named(Struct):
    stamp: int  # of the text, its namespace and the models: a change of any withdraws the finding


class NamedJunk:
    def __init__(self, tables: Tables) -> None:
        self._table, self._salt = Table(Named, tables.private("marks")), salt(tables.settings)
        named = self._table.rows(FILE) if tables.settings.models_name_junk else []
        self._known = Keys.of(row.stamp for row in named)

    def covers(self, content_hashes: pd.Series) -> NDArray[np.bool_]:
        return self._known.find(self._stamps(content_hashes)) >= 0

    def save(self, plan: Iterable[pa.Table], found: list[Planned]) -> None:
        """Keeps only what the plan still has."""
        if found or len(self._known):
            new = {record.content_hash for record in found}
            with self._table.writing(FILE) as append:
                for hashes in (batch["content_hash"].to_pandas() for batch in plan):
                    is_junk = self.covers(hashes) | hashes.isin(new)
                    append(pa.table({"stamp": self._stamps(hashes[is_junk])}))

    def withdraw(self) -> None:
        self._table.folder.delete([FILE])

    def _stamps(self, content_hashes: pd.Series) -> Ints:
        return digests(content_hashes) ^ self._salt
