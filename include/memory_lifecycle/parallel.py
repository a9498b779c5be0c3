"""Threads for work that waits on the network."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    stream = iter(items)
    while batch := list(islice(stream, size)):
        yield batch


def in_parallel(work: Callable[[T], R], items: Iterable[T], workers: int = 32) -> Iterator[R]:
    """`map`, in order. Unlike an executor's, it reads only a little ahead, so memory stays bounded."""
    pending: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(workers)
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) >= 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def interleaved(streams: Sequence[Iterator[T]]) -> Iterator[T]:
    """The items of all streams as they come, with each stream one item ahead in a thread of its own."""
    with ThreadPoolExecutor(len(streams)) as pool:
        running = {pool.submit(next, stream, None): stream for stream in streams}
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                stream = running.pop(future)
                if (item := future.result()) is not None:
                    running[pool.submit(next, stream, None)] = stream
                    yield item
