"""Where log files lie."""

import re
from datetime import date

from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.lake.folder import File, Folder
from memory_lifecycle.parallel import in_parallel

ORGANISATION = re.compile(r"o-[a-z0-9]+")
TRAIL_FILE = re.compile(r"(\.json\.gz|_CloudTrail_[^/]*\.json)$", re.IGNORECASE)


class Trail:
    """`[o-id/]AWSLogs/[o-id/]ACCOUNT/CloudTrail/REGION/YYYY/MM/DD/`, below a bucket and prefix."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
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
