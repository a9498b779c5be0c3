"""Runs the writers' threads one at a time, in an order that a seed decides, on a clock that moves only when told."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from tests.stories import Killed

TICK = timedelta(milliseconds=10)
PATIENCE = timedelta(minutes=10)
_local = threading.local()


def now():
    return datetime.now(UTC)


def current():
    """The strand that this thread is, if it is one."""
    return getattr(_local, "strand", None)


class Fault(NamedTuple):
    """What befalls a writer when it reaches a point whose name starts like this, after passing `skip` of them.

    kill: nothing more leaves it, so its leases are neither renewed nor released.
    pause: all its threads stop until it is resumed, so its leases lapse. At a call to the store, that is in flight.
    pause and kill: once resumed, it lives only until that call has landed.
    stall: the call is slow until it is resumed, but its leases are renewed.
    fail, lose reply: the call answers 500, without or with having worked.
    """

    kind: str
    point: str
    skip: int = 0

    def __str__(self):
        return f"{self.kind} at {self.point or 'call'} #{self.skip + 1}"


class Reached(NamedTuple):
    point: str
    at: datetime


@dataclass(eq=False)
class Writer:
    """One process."""

    job: str
    tenant: str
    settings: dict
    user: str | None = None
    fault: Fault | None = None
    approves: bool = False
    began: datetime = field(default_factory=now)
    trace: list[Reached] = field(default_factory=list)
    state: str = "running"  # or paused, stalled, dead

    def __str__(self):
        return f"the {self.job} of {self.began:%d %b %H:%M:%S}"

    def reach(self, point):
        """Notes the point, and returns the kind of fault that is due at it."""
        self.trace.append(Reached(point, now()))
        if self.fault and point.startswith(self.fault.point):
            passed = sum(earlier.point.startswith(self.fault.point) for earlier in self.trace[:-1])
            return self.fault.kind if passed == self.fault.skip else None
        return None


class Strand:
    """One thread of a writer: its job, or the renewer of a lease."""

    def __init__(self, writer, work, is_job):
        self.writer, self.is_job, self.wakes, self.is_over = writer, is_job, now(), False
        self._go, self._stopped = threading.Semaphore(0), threading.Semaphore(0)
        threading.Thread(target=self._live, args=[work], daemon=True).start()

    @property
    def is_stopped(self):
        return self.writer.state == "paused" or (self.writer.state == "stalled" and self.is_job)

    def step(self):
        """The scheduler's side: returns when the strand has given way."""
        self._go.release()
        assert self._stopped.acquire(timeout=60), f"{self.writer} hangs"

    def sleep(self, seconds):
        self.require_alive()
        self.wakes = now() + timedelta(seconds=seconds)
        self._stopped.release()
        self._go.acquire()
        self.require_alive()

    def require_alive(self):
        if self.writer.state == "dead":
            raise Killed

    def _live(self, work):
        _local.strand = self
        self._go.acquire()
        try:
            with suppress(Killed):
                work()
        finally:
            self.is_over = True
            self._stopped.release()


class Scheduler:
    def __init__(self, clock, chance):
        self._clock, self._chance, self._strands = clock, chance, []

    def spawn(self, writer, work, is_job=True):
        self._strands.append(Strand(writer, work, is_job))

    def settle(self):
        """Until each job has ended, is stopped, or has long been waiting for one that is."""
        self._run(now() + PATIENCE, lambda: any(s.is_job and not s.is_stopped for s in self._strands))

    def wait(self, duration):
        self._run(until := now() + duration, lambda: True)
        self._clock.move_to(max(until, now()))

    def resume(self):
        for strand in self._strands:
            if strand.is_stopped:
                strand.writer.state = "running"

    def unfinished(self):
        return [strand.writer for strand in self._strands if strand.is_job]

    def close(self):
        while self._strands:
            strand = self._strands.pop()
            strand.writer.state = "dead"
            strand.step()

    def _run(self, until, is_wanted):
        while is_wanted() and (free := [strand for strand in self._strands if not strand.is_stopped]):
            if (moment := max(now(), min(strand.wakes for strand in free))) > until:
                return
            due = [strand for strand in free if strand.wakes <= moment]
            strand = next((s for s in due if not s.is_job), None) or self._chance.choice(due)
            self._clock.move_to(moment + TICK)
            strand.step()
            if strand.is_over:
                self._strands.remove(strand)
