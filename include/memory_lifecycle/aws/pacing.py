"""How fast, and how many at once: the two brakes on a process's calls."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Pace:
    """Spaces calls evenly, across threads."""

    def __init__(self, per_second: float) -> None:
        self._gap, self._next, self._lock = 1 / per_second, 0.0, threading.Lock()

    def wait(self) -> None:
        with self._lock:
            turn = max(self._next, time.monotonic())
            self._next = turn + self._gap
        time.sleep(max(0.0, turn - time.monotonic()))


class Gate:
    """A throttle halves the calls that may be under way at once, and each round of successes allows one more."""

    def __init__(self) -> None:
        self._allowed, self._under_way, self._changed = math.inf, 0, threading.Condition()

    @contextmanager
    def place(self) -> Iterator[None]:
        """A call keeps it while it waits to try again, so that newer calls cannot starve it."""
        with self._changed:
            self._changed.wait_for(lambda: self._under_way + 1 <= self._allowed)
            self._under_way += 1
        try:
            yield
        finally:
            with self._changed:
                self._under_way -= 1
                self._changed.notify_all()

    def hear(self, status: int) -> None:
        with self._changed:
            if status == 429:
                self._allowed = max(1, min(self._allowed, self._under_way) / 2)
            elif status == 200:
                self._allowed += 1 / self._allowed
