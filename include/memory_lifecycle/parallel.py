"""Threads for work that waits on the network or runs without the GIL, and the clients that they share."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import lru_cache, wraps
from itertools import islice
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

T = TypeVar("T")
R = TypeVar("R")
P = ParamSpec("P")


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


def batched_by(items: Iterable[T], weight: Callable[[T], int], most: int) -> Iterator[list[T]]:
    """A batch ends with the item that brings its weight to `most`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        if (total := total + weight(item)) >= most:
            yield batch
            batch, total = [], 0
    if batch:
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


def shared(make: Callable[P, R]) -> Callable[P, R]:
    """One result for the same arguments, until boto3's usual sources would give other credentials or endpoints."""
    lock, made_for = threading.Lock(), object()
    kept: Any = lru_cache(128)(make)

    @wraps(make)
    def find(*args: P.args, **kwargs: P.kwargs) -> R:
        nonlocal made_for
        with lock:
            if made_for != (made_for := _sources()):
                kept.cache_clear()
            result: R = kept(*args, **kwargs)
            return result

    return find


def _sources() -> object:
    signed_in = 0
    with suppress(OSError, RuntimeError):
        file = Path(os.environ.get("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials")).expanduser()
        signed_in = file.stat().st_mtime_ns if file.is_file() else 0
    # A forked process must not write to its parent's connections.
    return os.getpid(), signed_in, frozenset((name, os.environ[name]) for name in os.environ if name.startswith("AWS_"))
