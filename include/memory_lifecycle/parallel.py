"""Threads for work that waits on the network, or that Arrow does without the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def share_the_worker() -> None:
    """Call it before Arrow and NumPy are imported, which is when they read these."""
    # Arrow's own allocator keeps what it has freed, which costs a task about 50 of its 400 MB.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Our matrices are small, and idle BLAS threads spin on the cores that other tasks need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    stream = iter(items)
    while batch := list(islice(stream, size)):
        yield batch


def in_parallel(work: Callable[[T], R], items: Iterable[T], workers: int = 32) -> Iterator[R]:
    """`map`, in order. Unlike an executor's, it reads only a little ahead, so memory stays bounded."""
    if isinstance(items, Sized) and len(items) < 2:  # a thread would cost more than it could save
        yield from map(work, items)
        return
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


def ahead(stream: Iterator[T]) -> Iterator[T]:
    """A thread makes the next item while the caller works on this one."""
    return interleaved([stream])


@contextmanager
def behind(work: Callable[[T], object]) -> Iterator[Callable[[T], None]]:
    """Yields a function that gives a thread its next item. A failure surfaces at the next item, or at the end."""
    with ThreadPoolExecutor(1) as pool:
        last: Future[object] = pool.submit(object)

        def hand_over(item: T) -> None:
            nonlocal last
            last.result()
            last = pool.submit(work, item)

        yield hand_over
        last.result()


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
