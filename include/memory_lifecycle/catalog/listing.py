"""Lists a whole tenant. Pages follow one another, so a large listing is cut into `createdAt` windows that overlap.

Nobody knows that the service's time filters find every record, so the windows are checked against listings without one.
"""

from array import array
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise

import numpy as np
import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import BATCH_SIZE, Memory, Stored, when
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.keys import Keys, seconds
from memory_lifecycle.model.rows import record_key
from memory_lifecycle.parallel import batched, interleaved

LARGE = 20_000
WINDOWS = 16
OVERLAP = timedelta(seconds=1)  # both filters are strict, and the service's precision is unknown
SAMPLE, NAMESPACES = 1000, 20  # that are listed without a filter, to check the windows
LISTED = pc.field("gone").is_null() & pc.field("packed").is_null()


def listing(memory: Memory, catalog: Catalog) -> Iterator[Stored]:
    """A record can come twice."""
    parts = (seconds(batch.filter(LISTED)["created"]) for batch in catalog.batches(["created", "gone", "packed"]))
    created = np.concatenate([np.empty(0, np.int64), *(part[::10] for part in parts)])
    is_large, unfiltered = len(created) * 10 >= LARGE, memory.records()
    sample, oldest = array("q"), clock.now()
    for stored in islice(unfiltered, SAMPLE if is_large else LARGE):
        sample.append(record_key(stored.record_id))
        oldest = min(oldest, stored.created)
        yield stored
    if not (following := next(unfiltered, None)):
        return
    yield following

    if is_large:
        cuts = np.quantile(created, np.arange(1, WINDOWS) / WINDOWS)
    else:  # the catalog cannot say where its records lie
        began = min(oldest, memory.description.get("createdAt", oldest))
        cuts = np.linspace(began.timestamp(), clock.now().timestamp(), WINDOWS + 1)[1:-1]
    edges = [datetime.fromtimestamp(cut, UTC) for cut in np.unique(cuts // 60 * 60)]
    windows, found = (_window(memory, start, end) for start, end in pairwise([None, *edges, None])), array("q")
    for page in interleaved([batched(window, BATCH_SIZE) for window in windows]):
        found.extend(record_key(stored.record_id) for stored in page)
        yield from page
    keys = Keys(np.asarray(found, np.int64))
    if (keys.find(sample) < 0).any() or _misses_known_records(memory, catalog, keys):
        yield from unfiltered


def _window(memory: Memory, start: datetime | None, end: datetime | None) -> Iterator[Stored]:
    after = [when("createdAt", "AFTER", start - OVERLAP)] if start else []
    before = [when("createdAt", "BEFORE", end + OVERLAP)] if end else []
    return memory.records("/", *after, *before)


def _misses_known_records(memory: Memory, catalog: Catalog, found: Keys) -> bool:
    """Of those that seem to have vanished, is one there all the same?"""
    missing: dict[str, set[str]] = {}
    for batch in catalog.batches(["key", "record_id", "namespace", "gone", "packed"]):
        absent = batch.filter(found.find(batch["key"].to_numpy()) < 0).filter(LISTED)
        for entry in absent.slice(0, NAMESPACES).to_pylist():
            missing.setdefault(entry["namespace"], set()).add(entry["record_id"])
    checked = list(missing)[:: 1 + len(missing) // NAMESPACES]
    return any(stored.record_id in missing.get(stored.namespace, ()) for stored in memory.records_in(checked))
