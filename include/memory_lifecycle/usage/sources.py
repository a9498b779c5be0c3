"""Where log files lie, and how many are read at once in bounded memory."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import groupby
from typing import NamedTuple

from memory_lifecycle.config import fields
from memory_lifecycle.config.tenant import Settings
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.lake.folder import File, Folder
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.usage.agentlog import read_log
from memory_lifecycle.usage.ledger import LOG_PREFIX
from memory_lifecycle.usage.logfile import Helper, Parsed, check_size, parse_file

ORGANISATION = re.compile(r"o-[a-z0-9]+")
REGION = re.compile(r"[a-z-]+-\d+")
TRAIL_FILE = re.compile(r"(\.json\.gz|_CloudTrail_[^/]*\.json)$", re.IGNORECASE)
FIRST_MEMORY = date(2025, 7, 1)  # there was no AgentCore before
LOG_FILE = re.compile(r"\.jsonl?(\.gz)?$", re.IGNORECASE)
MAX_FETCHES, MANY = 64, 200
BYTES_IN_FLIGHT = 2 << 20
# As stored. A smaller file is parsed sooner than it is handed over, and less work is done before a helper has started.
HELPED_FILE, HELPED_WORK = 16 << 10, 4 << 20
BACKLOG = 16  # enough to keep the helper busy while this process writes


class Route(NamedTuple):
    """A trail, with the credentials that reach it."""

    trail: fields.Trail
    folder: Folder


def routes(deployment: Deployment, tenants: Iterable[Settings | None]) -> list[Route]:
    """A tenant's own trails are read as the tenant. The shared ones, which None stands for, are read as the lake is."""
    found: dict[tuple[str, object], Route] = {}
    for settings in tenants:
        owner = settings if settings and settings.trails else None
        for trail in (owner or deployment.config).trails:
            who = (owner.aws_conn_id, owner.role_arn) if owner and trail.location.startswith("s3://") else None
            if (trail.name, who) not in found:
                found[trail.name, who] = Route(trail, deployment.folder(trail.location, owner))
    return list(found.values())


class TrailFiles:
    """`[o-id/]AWSLogs/[o-id/]ACCOUNT/CloudTrail/REGION/YYYY/MM/DD/`, below a bucket and prefix."""

    costs_coverage = True

    def __init__(self, wanted: fields.Trail, folder: Folder, parse: Callable[[bytes], Parsed]) -> None:
        self.name, self.folder, self.parse, self._wanted = wanted.name, folder, parse, wanted
        accounts = self._accounts("", inside=folder.root.endswith("/AWSLogs"))
        self._regions = [region for regions in in_parallel(self._regions_of, accounts) for region in regions]
        held = {part for region in self._regions for part in region.split("/")}
        if lacking := sorted({*wanted.accounts, *wanted.regions} - held):
            raise LifecycleError(f"{folder.url()} has no AWSLogs/ACCOUNT/CloudTrail/REGION/ for {', '.join(lacking)}")
        if not self._regions:
            raise LifecycleError(f"{folder.url()} has no AWSLogs/ACCOUNT/CloudTrail/REGION/ below it")

    def first_day(self) -> date:
        return max(FIRST_MEMORY, min(in_parallel(self._first_day_in, self._regions)))

    def _first_day_in(self, region: str) -> date:
        """No later than its first file. The earliest folder may have been emptied."""
        numbers = list[str]()
        for _ in ("year", "month", "day"):
            if not (names := list(filter(str.isdecimal, self.folder.names("/".join([region, *numbers]))))):
                break
            numbers.append(names[0])
        try:
            return date(*map(int, [*numbers, "1", "1"][:3])) if numbers else date.max
        except ValueError:  # a stray folder
            return FIRST_MEMORY

    def files(self, day: date) -> list[File]:
        listings = in_parallel(self.folder.files, [f"{region}/{day:%Y/%m/%d}" for region in self._regions])
        return [file for listing in listings for file in listing if TRAIL_FILE.search(file.path)]

    def _accounts(self, path: str, inside: bool) -> list[str]:
        accounts = []
        for name in self.folder.names(path):
            if name == "AWSLogs" or ORGANISATION.fullmatch(name):
                accounts += self._accounts(f"{path}{name}/", inside or name == "AWSLogs")
            elif inside and name.isdigit() and name in (self._wanted.accounts or [name]):
                accounts.append(f"{path}{name}/")
        return accounts

    def _regions_of(self, account: str) -> list[str]:
        names = filter(REGION.fullmatch, self.folder.names(f"{account}CloudTrail"))
        return [f"{account}CloudTrail/{name}" for name in names if name in (self._wanted.regions or [name])]


class UsageLog:
    """`YYYY/MM/DD/`, below where an agent's `track` writes. Without its line a search is blind, so no loss is a gap."""

    costs_coverage = False

    def __init__(self, location: str, folder: Folder) -> None:
        self.name, self.folder, self.parse = log_name(location), folder, read_log

    def files(self, day: date) -> list[File]:
        return [file for file in self.folder.files(f"{day:%Y/%m/%d}") if LOG_FILE.search(file.path)]


Source = TrailFiles | UsageLog


def log_name(location: str) -> str:
    """A usage log's name in the ledger. It can share its location with a trail, and must not vouch for that."""
    return f"{LOG_PREFIX}{location}"


class Download(NamedTuple):
    source: Source
    file: File
    others: tuple["Download", ...] = ()  # the same file in trails that overlap, whose credentials can differ

    @property
    def url(self) -> str:
        return self.source.folder.url(self.file.path)

    def fetch(self) -> bytes | Exception:
        try:
            check_size(self.file.size)
            return self.source.folder.read(self.file.path)
        except (OSError, LifecycleError) as error:
            failure = error.with_traceback(None)
        return next((data for data in map(Download.fetch, self.others) if isinstance(data, bytes)), failure)


class Reader:
    """Many threads wait on the network. The caller's parses, and so does a helper where trails bring enough work."""

    def __init__(self, parse_trail: Callable[[bytes], Parsed]) -> None:
        self._parse_trail = parse_trail
        self._helper: Helper[Download] | None = None

    def read(self, jobs: Sequence[Download]) -> Iterator[tuple[Download, Parsed | Exception]]:
        """In any order. A file's failure takes its result's place, so that the other files go on."""
        if not self._helper and sum(job.file.size for job in jobs if _suits_helper(job)) >= HELPED_WORK:
            self._helper = Helper(self._parse_trail) if _cores() > 1 else None
        helper = self._helper
        for left, (job, data) in zip(range(len(jobs), 0, -1), _fetched(jobs), strict=True):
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


def _fetched(jobs: Sequence[Download]) -> Iterator[tuple[Download, bytes | Exception]]:
    """By size, so that a large file does not slow the small ones."""
    for (at_once, folder), alike in groupby(sorted(jobs, key=_at_once), lambda job: (_at_once(job), job.source.folder)):
        left = dict(enumerate(alike))
        if at_once == MAX_FETCHES and len(left) >= MANY:
            for number, data in enumerate(folder.skim([job.file.path for job in left.values()])):
                if data is not None:
                    yield left.pop(number), data
        yield from zip(left.values(), in_parallel(Download.fetch, left.values(), at_once), strict=True)


def _at_once(job: Download) -> int:
    return max(1, min(MAX_FETCHES, BYTES_IN_FLIGHT >> job.file.size.bit_length()))


def _suits_helper(job: Download) -> bool:
    return job.source.costs_coverage and job.file.size >= HELPED_FILE


def _cores() -> int:
    with suppress(AttributeError):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
