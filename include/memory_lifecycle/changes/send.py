"""Carries out one batch of an intent, and says what became of each step."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Literal

from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws import writes
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.changes import copies
from memory_lifecycle.changes.journal import Operation, not_done
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import FROZEN, Action
from memory_lifecycle.parallel import in_parallel

ITEM_ATTEMPTS = 3


def to_store(tables: Tables, memory: Memory, steps: Sequence[Operation]) -> Iterator[tuple[int, Action]]:
    """All removals or all creations. botocore never retries an item that failed in a call that succeeded."""
    pending, lag, began = dict(enumerate(steps)), memory.settings.list_lag, clock.now()
    call = writes.delete_records if steps[0].removes else writes.create_records
    for attempt in range(1, ITEM_ATTEMPTS + 1):
        sent_at, retries, must_wait = clock.now(), {}, False
        tables.lake.root.check_leases()
        results = call(memory, [replace(step.record, record_id=step.record.stored_id) for step in pending.values()])
        for (position, step), result in zip(pending.items(), results, strict=True):
            fate = _fate(step, result.error, is_young=sent_at < min(step.record.created + clock.SKEW, began) + lag)
            if fate == "done":
                yield position, step.done(result.record_id if step.creates else None)
            elif fate == "failed" or attempt == ITEM_ATTEMPTS:
                yield position, not_done(step.action, "failed", f"error {result.error}")
            else:
                retries[position] = step
                must_wait |= fate == "wait"
        if not (pending := retries):
            return
        time.sleep(0.1 * 2**attempt)
        if must_wait:
            clock.sleep_until(began + lag)


def _fate(step: Operation, error: int | None, is_young: bool) -> Literal["done", "wait", "retry", "failed"]:
    if error is None:
        return "done"
    if error == 404 and step.removes:  # a young record can answer so although it is there
        return "wait" if is_young else "done"
    return "retry" if error == 429 or error >= 500 else "failed"


def to_archive(tables: Tables, steps: Sequence[Operation], sharers: Mapping[str, int]) -> Iterator[tuple[int, Action]]:
    """`sharers` says how many copies each file holds."""
    files: dict[str, dict[str, int]] = defaultdict(dict)
    for position, step in enumerate(steps):
        files[str(step.archive)][step.record.record_id] = position

    def destroy(path: str) -> list[tuple[int, Action]]:
        try:
            objection = None if copies.destroy(tables, path, files[path], sharers.get(path, 0)) else ("skipped", FROZEN)
        except DamagedError as error:
            objection = "failed", str(error)
        return [
            (n, not_done(steps[n].action, *objection) if objection else steps[n].done()) for n in files[path].values()
        ]

    return chain.from_iterable(in_parallel(destroy, files, 16))
