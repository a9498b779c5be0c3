"""Claims that the second opinion has turned down. Asked often enough, any model says yes, so none is asked again."""

from collections.abc import Iterable

import pyarrow as pa
from msgspec import Struct

from memory_lifecycle.config import Tenant
from memory_lifecycle.consolidation.cache import salt
from memory_lifecycle.consolidation.prompt import Claim
from memory_lifecycle.lake.table import Table
from memory_lifecycle.model.rows import record_key

FILE = "disputes.parquet"


class Dispute(Struct):
    stamp: int
    key: int  # of its oldest record, which it does not outlive


class Disputes:
    def __init__(self, tenant: Tenant, known: Iterable[Dispute] = ()) -> None:
        self._salt, self._known = salt(tenant), {dispute.stamp: dispute for dispute in known}

    def stamp(self, claim: Claim) -> int:
        """Of the outcome, the records' texts and the models. Not of a new text, which differs with every try."""
        return record_key(" ".join([claim.outcome, *(record.content_hash for record in claim.records)])) ^ self._salt

    def find(self, claim: Claim) -> Dispute | None:
        return self._known.get(self.stamp(claim))

    def add(self, claim: Claim) -> None:
        self._known[self.stamp(claim)] = Dispute(self.stamp(claim), claim.records[0].key)

    def save(self, table: Table[Dispute], plan: Iterable[pa.Table]) -> None:
        if self._known:
            keys = {dispute.key for dispute in self._known.values()}
            present = {key for batch in plan for key in keys.intersection(batch["key"].to_pylist())}
            table.save(FILE, [dispute for dispute in self._known.values() if dispute.key in present])
