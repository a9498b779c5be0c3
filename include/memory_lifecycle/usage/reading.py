"""Reads many log files at once, in bounded memory."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.lake.folder import File
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.usage.logfile import Parsed, check_size, unpack
from memory_lifecycle.usage.sources import Source

T = TypeVar("T")
R = TypeVar("R")

MAX_FETCHES = 64
BYTES_IN_FLIGHT = 8 << 20


class Job(NamedTuple):
    source: Source
    file: File

    @property
    def url(self) -> str:
        return self.source.folder.url(self.file.path)

    def fetch(self) -> bytes:
        check_size(self.file.size)
        return self.source.folder.read(self.file.path)


def read_files(jobs: Sequence[Job]) -> Iterator[Parsed | Exception]:
    """In order. Many threads wait on the network, one unpacks on a second core, and the caller's parses."""
    at_once = min(MAX_FETCHES, max(1, BYTES_IN_FLIGHT // max(1, *(job.file.size for job in jobs))))
    fetched = in_parallel(lambda job: _attempt(Job.fetch, job), jobs, at_once)
    unpacked = in_parallel(lambda data: _attempt(unpack, data), fetched, 1)
    return (_attempt(job.source.parse, next(unpacked)) for job in jobs)


def _attempt(stage: Callable[[T], R], given: T | Exception) -> R | Exception:
    """A file's failure passes through the later stages, so that the other files go on."""
    try:
        return given if isinstance(given, Exception) else stage(given)
    except (OSError, LifecycleError) as error:
        return error.with_traceback(None)  # whose frames would keep the file's bytes
