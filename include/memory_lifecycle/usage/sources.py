"""Where log files lie."""

import re
from collections.abc import Callable, Iterable
from datetime import date
from typing import NamedTuple

from memory_lifecycle.config import trails
from memory_lifecycle.config.tenant import Settings
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.lake.folder import File, Folder
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.usage.agentlog import read_log
from memory_lifecycle.usage.ledger import LOG_PREFIX
from memory_lifecycle.usage.logfile import Parsed

ORGANISATION = re.compile(r"o-[a-z0-9]+")
REGION = re.compile(r"[a-z-]+-\d+")
TRAIL_FILE = re.compile(r"(\.json\.gz|_CloudTrail_[^/]*\.json)$", re.IGNORECASE)
FIRST_MEMORY = date(2025, 7, 1)  # there was no AgentCore before
LOG_FILE = re.compile(r"\.jsonl?(\.gz)?$", re.IGNORECASE)


class Route(NamedTuple):
    """A trail, with the credentials that reach it."""

    trail: trails.Trail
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


class Trail:
    """`[o-id/]AWSLogs/[o-id/]ACCOUNT/CloudTrail/REGION/YYYY/MM/DD/`, below a bucket and prefix."""

    costs_coverage = True

    def __init__(self, wanted: trails.Trail, folder: Folder, parse: Callable[[bytes], Parsed]) -> None:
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


Source = Trail | UsageLog


def log_name(location: str) -> str:
    """A usage log's name in the ledger. It can share its location with a trail, and must not vouch for that."""
    return f"{LOG_PREFIX}{location}"
