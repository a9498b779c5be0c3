"""A real access trace: how many later reads does each ranking lose?"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.forgetting import data
from benchmarks.forgetting.store import RANKINGS, Store, settings
from benchmarks.performance.measure import at_most
from benchmarks.performance.scene import scene
from memory_lifecycle import clock

DAYS, FIRST_CUT, LAST_CUT = 180, 60, 150
SHARE = 0.5
AS_SEARCHES = "value, each read being a logged search"


def lost_reads(folder: Path) -> Iterator[str]:
    items, lost = data.trace(), {}
    for number, ranking in enumerate((*RANKINGS, AS_SEARCHES)):
        lost[ranking], kept = _replay(folder / str(number), items, ranking)
        yield f"{ranking}: {lost[ranking]:.1%} of reads lost, {kept:.1%} of the records kept"
    for ranking in ("value", AS_SEARCHES):
        yield at_most(f"% of reads lost by {ranking}", 100 * lost[ranking], 14.5)


def _replay(folder: Path, items: Any, ranking: str) -> tuple[float, float]:
    """A record is made by its first request. All are one user's, and their texts differ only in a number."""
    start, days = clock.midnight(clock.today() - DAYS * clock.DAY), np.arange(len(items)) * DAYS / len(items)
    _, first = np.unique(items, return_index=True)
    is_read = np.arange(len(items)) != first[items]
    scorer = "value" if ranking == AS_SEARCHES else ranking
    with scene(folder, **settings(scorer)) as stage:
        for item, request in enumerate(first):
            stage.memory.add(f"The user viewed product {item}.", created=start + days[request] * clock.DAY)
        store, lost = Store(stage, scorer, seed=0), 0
        for day in range(DAYS):
            midnight = start + day * clock.DAY
            if FIRST_CUT <= day <= LAST_CUT:
                store.cut(midnight, SHARE, texts_differ=False)  # redundancy would compare all pairs, and find all alike
                kept = store.present(midnight).sum() / (days[first] <= day).sum()
            wanted = items[is_read & (days // 1 == day)]
            found = wanted[store.present(midnight + clock.DAY)[wanted]]
            store.log(midnight + clock.DAY / 2, found.tolist(), searched=ranking == AS_SEARCHES)
            lost += len(wanted) - len(found)
    return lost / (is_read & (days >= FIRST_CUT)).sum(), kept
