"""Lists a whole tenant. Pages follow one another, so a large listing is cut into `createdAt` windows that overlap."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise

import numpy as np

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import BATCH_SIZE, Memory, Stored, when
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.keys import seconds
from memory_lifecycle.parallel import batched, interleaved

LARGE = 20_000
WINDOWS = 16
OVERLAP = timedelta(seconds=1)  # both filters are strict, and the service's precision is unknown


def listing(memory: Memory, catalog: Catalog) -> Iterator[Stored]:
    """A record can come twice."""
    if memory.settings.full_listings:
        yield from memory.records()
        return
    parts = (seconds(b["created"].filter(b["gone"].is_null())) for b in catalog.batches(["created", "gone"]))
    created = np.concatenate([np.empty(0, np.int64), *(part[::10] for part in parts)])
    if len(created) * 10 >= LARGE:
        cuts = np.quantile(created, np.arange(1, WINDOWS) / WINDOWS)
    else:
        records, oldest = memory.records(), clock.now()
        for stored in islice(records, LARGE):
            oldest = min(oldest, stored.created)
            yield stored
        if not next(records, None):
            return
        # It is large after all, and the catalog cannot say where its records lie.
        began = min(oldest, memory.description["createdAt"])
        cuts = np.linspace(began.timestamp(), clock.now().timestamp(), WINDOWS + 1)[1:-1]
    edges = [datetime.fromtimestamp(cut, UTC) for cut in np.unique(cuts // 60 * 60)]
    windows = (_window(memory, start, end) for start, end in pairwise([None, *edges, None]))
    for page in interleaved([batched(window, BATCH_SIZE) for window in windows]):
        yield from page


def _window(memory: Memory, start: datetime | None, end: datetime | None) -> Iterator[Stored]:
    after = [when("createdAt", "AFTER", start - OVERLAP)] if start else []
    before = [when("createdAt", "BEFORE", end + OVERLAP)] if end else []
    return memory.records("/", *after, *before)
