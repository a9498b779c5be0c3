"""Reads many log files at once, in bounded memory."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from typing import NamedTuple

from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.lake.folder import File
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.usage.helper import Helper
from memory_lifecycle.usage.logfile import Parsed, check_size, parse_file
from memory_lifecycle.usage.sources import Source

MAX_FETCHES, MANY = 64, 200
BYTES_IN_FLIGHT = 2 << 20
# As stored. A smaller file is parsed sooner than it is handed over, and less work is done before a helper has started.
HELPED_FILE, HELPED_WORK = 16 << 10, 4 << 20
BACKLOG = 16  # enough to keep the helper busy while this process writes


class Job(NamedTuple):
    source: Source
    file: File
    others: tuple["Job", ...] = ()  # the same file in trails that overlap, whose credentials can differ

    @property
    def url(self) -> str:
        return self.source.folder.url(self.file.path)

    def fetch(self, is_one_of_many: bool = False) -> bytes | Exception:
        try:
            check_size(self.file.size)
            folder = self.source.folder
            return folder.read_one_of_many(self.file.path) if is_one_of_many else folder.read(self.file.path)
        except (OSError, LifecycleError) as error:
            failure = error.with_traceback(None)
        return next((data for data in map(Job.fetch, self.others) if isinstance(data, bytes)), failure)


class Reader:
    """Many threads wait on the network. The caller's parses, and so does a helper where trails bring enough work."""

    def __init__(self, parse_trail: Callable[[bytes], Parsed]) -> None:
        self._parse_trail = parse_trail
        self._helper: Helper[Job] | None = None

    def read(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Parsed | Exception]]:
        """In any order. A file's failure takes its result's place, so that the other files go on."""
        if not self._helper and sum(job.file.size for job in jobs if _suits_helper(job)) >= HELPED_WORK:
            self._helper = Helper(self._parse_trail) if _cores() > 1 else None
        helper, jobs = self._helper, sorted(jobs, key=_at_once)  # so that a large file does not slow the small ones
        fetch = partial(Job.fetch, is_one_of_many=len(jobs) >= MANY)
        fetched = (data for at_once, alike in groupby(jobs, _at_once) for data in in_parallel(fetch, alike, at_once))
        for left, job, data in zip(range(len(jobs), 0, -1), jobs, fetched, strict=True):
            while helper and helper.has_answer():
                yield helper.take()
            if isinstance(data, Exception):
                yield job, data
            elif helper and _suits_helper(job) and len(helper.backlog) < min(BACKLOG, 2 * _at_once(job), left):
                helper.give(job, data)
            else:
                yield job, parse_file(job.source.parse, data)
        while helper and helper.backlog:
            yield helper.take()

    def close(self) -> None:
        if self._helper:
            self._helper.close()


def _at_once(job: Job) -> int:
    return max(1, min(MAX_FETCHES, BYTES_IN_FLIGHT >> job.file.size.bit_length()))


def _suits_helper(job: Job) -> bool:
    return job.source.costs_coverage and job.file.size >= HELPED_FILE


def _cores() -> int:
    with suppress(AttributeError):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
