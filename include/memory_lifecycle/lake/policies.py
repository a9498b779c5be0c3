"""The settings behind each `policy_version`, so that an old decision can be explained by its own rules."""

from memory_lifecycle.config import Tenant
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake.folder import Folder


class Policies:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def keep(self, settings: Tenant) -> None:
        self._folder.create(f"{settings.policy_version}.json", settings.model_dump_json().encode())

    def get(self, version: str) -> Tenant:
        try:
            return Tenant.model_validate_json(self._folder.read(f"{version}.json"), extra="ignore")
        except (ValueError, FileNotFoundError):
            raise DamagedError(self._folder.url(f"{version}.json")) from None

    def all(self) -> dict[str, Tenant]:
        versions = [path.removesuffix(".json") for path in self._folder.paths() if path.endswith(".json")]
        return {version: self.get(version) for version in versions}
