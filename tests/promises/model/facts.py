"""What really happened, as an observer beside the store and the bucket saw it."""

import gzip
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from tests.promises.model.scheduler import now
from tests.promises.model.statements import markers, owner


class Change(NamedTuple):
    """A record that a writer created or removed."""

    record: Any
    at: datetime
    job: str
    grounds: frozenset = frozenset()  # the reasons that an audit row could truthfully give
    is_overtaken: bool = False  # its call was in flight while its writer lost a lease


@dataclass
class Hold:
    namespace: str
    record_ids: set | None  # None for all of the user's
    since: datetime
    id: str | None = None  # None for one in a record's metadata
    until: datetime | None = None

    def covers(self, record):
        return record.namespace == self.namespace and (self.record_ids is None or record.id in self.record_ids)


class Erasure(NamedTuple):
    path: str
    user: str
    at: datetime

    def covers(self, namespace):
        return namespace.startswith(self.path) and owner(namespace) == self.user


@dataclass
class Facts:
    files: dict = field(default_factory=dict)  # the lake
    said: dict = field(default_factory=dict)  # by marker: in which namespace, and when
    in_events: set = field(default_factory=set)  # the markers that no record ever had
    withdrawn: dict = field(default_factory=dict)  # by marker: when the application took it back
    unpacked_by_others: dict = field(default_factory=dict)  # by marker: when it went as its pack was deleted or edited
    mistaken: set = field(default_factory=set)  # markers whose record went by itself while our delete was in doubt
    rewritten: set = field(default_factory=set)  # markers that were in a pack which the application took over
    forgetting: set = field(default_factory=set)  # markers that a person has asked to have forgotten
    forgotten: set = field(default_factory=set)  # and was told are
    ruled_out: set = field(default_factory=set)  # markers whose last record a writer has removed
    read: dict = field(default_factory=dict)  # by record id: when an agent last did
    edits: list = field(default_factory=list)  # when, and the record as it was before
    departures: list = field(default_factory=list)  # when, and the record: whoever deleted or rewrote it
    created: dict = field(default_factory=dict)  # by record id
    removed: dict = field(default_factory=dict)
    deleted_again: Counter = field(default_factory=Counter)  # by record id: deletes that found it gone
    holds: list = field(default_factory=list)
    erasures: list = field(default_factory=list)
    paths: list = field(default_factory=list)  # when, and the path that the first tenant has from then on
    usage_lost: datetime | None = None
    approved: set = field(default_factory=set)  # values of `archive_days`

    def new_marker(self, namespace, at):
        self.said[marker := f"7{len(self.said):03}x"] = namespace, at
        return marker

    def age(self, record):
        return now() - min(self.said[marker][1] for marker in markers(record.text))

    def may_be_held(self, namespace, since):
        """Anything of this user's, at any time since: a hold on a record also covers what is made from it."""
        holds = [hold for hold in self.holds if not hold.until or hold.until > since]
        return any(owner(hold.namespace) == owner(namespace) for hold in holds)

    def is_raced(self, found):
        """A known limit: a create of these was in flight from a paused writer, and landed after another's."""
        return any(change.is_overtaken and found & markers(change.record.text) for change in self.created.values())

    def erased(self, erasures=None):
        """The markers that these erasures cover."""
        return {
            marker
            for erasure in (self.erasures if erasures is None else erasures)
            for marker, (namespace, at) in self.said.items()
            if erasure.covers(namespace) and at <= erasure.at
        }

    def taken_back(self, before):
        """The markers that no merge may repeat. Once a merge has replaced a source, it is a statement of its own."""
        sent = [(at, record) for at, record in self.departures if record.id in {*self.removed, *self.deleted_again}]
        merges = [(change.at, markers(change.record.text)) for change in self.created.values() if change.job == "night"]
        finished = [found for made, found in merges if any(at > made and markers(r.text) < found for at, r in sent)]
        return {marker for marker, at in self.withdrawn.items() if at < before}.difference(*finished, self.mistaken)

    def rows(self, folder):
        found = (data for path, data in self.files.items() if path.startswith(folder) and path.endswith(".parquet"))
        return [row for data in found for row in rows_of(data)]

    def copies(self):
        return {row["record_id"]: row["text"] for row in self.rows("private/archive/")}

    def files_holding(self, wanted):
        private = {path: data for path, data in self.files.items() if path.startswith("private/")}
        return [path for path, data in private.items() if markers(readable(data)) & wanted]


@lru_cache(500)
def rows_of(data):
    return pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False).to_pylist()


@lru_cache(500)
def readable(data):
    if data.startswith(b"PAR1"):
        table = pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False)
        return repr([column.to_pylist() for column in table.columns if "string" in str(column.type)])
    return repr(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)
