"""Where log files lie."""

import re
from collections.abc import Callable
from datetime import date

from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.lake.folder import File, Folder
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.usage.agentlog import read_log
from memory_lifecycle.usage.logfile import Parsed

ORGANISATION = re.compile(r"o-[a-z0-9]+")
TRAIL_FILE = re.compile(r"(\.json\.gz|_CloudTrail_[^/]*\.json)$", re.IGNORECASE)
LOG_FILE = re.compile(r"\.jsonl?(\.gz)?$", re.IGNORECASE)


class Trail:
    """`[o-id/]AWSLogs/[o-id/]ACCOUNT/CloudTrail/REGION/YYYY/MM/DD/`, below a bucket and prefix."""

    costs_coverage = True

    def __init__(self, folder: Folder, parse: Callable[[bytes], Parsed]) -> None:
        self.folder, self.parse = folder, parse
        accounts = self._accounts("", inside=folder.root.endswith("/AWSLogs"))
        found = in_parallel(
            lambda account: [f"{account}CloudTrail/{name}" for name in folder.names(f"{account}CloudTrail")], accounts
        )
        self._regions = [region for regions in found for region in regions if re.search(r"/[a-z-]+-\d+$", region)]
        if not self._regions:
            raise LifecycleError(f"{folder.url()} has no AWSLogs/ACCOUNT/CloudTrail/REGION/ below it")

    def files(self, day: date) -> list[File]:
        listings = in_parallel(self.folder.files, [f"{region}/{day:%Y/%m/%d}" for region in self._regions])
        return [file for listing in listings for file in listing if TRAIL_FILE.search(file.path)]

    def _accounts(self, path: str, inside: bool) -> list[str]:
        accounts = []
        for name in self.folder.names(path):
            if name == "AWSLogs" or ORGANISATION.fullmatch(name):
                accounts += self._accounts(f"{path}{name}/", inside or name == "AWSLogs")
            elif inside and name.isdigit():
                accounts.append(f"{path}{name}/")
        return accounts


class UsageLog:
    """`YYYY/MM/DD/`, below where an agent's `track` writes. Without its line a search is blind, so no loss is a gap."""

    costs_coverage = False

    def __init__(self, folder: Folder) -> None:
        self.folder, self.parse = folder, read_log

    def files(self, day: date) -> list[File]:
        return [file for file in self.folder.files(f"{day:%Y/%m/%d}") if LOG_FILE.search(file.path)]


Source = Trail | UsageLog


def log_name(location: str) -> str:
    """A usage log's name in the ledger. It can share its location with a trail, and must not vouch for that."""
    return f"usage log {location}"
