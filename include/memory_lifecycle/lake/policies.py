"""The settings behind each `policy_version`, so that an old decision can be explained by its own rules."""

from memory_lifecycle.config import Tenant
from memory_lifecycle.lake.layout import Lake


class Policies:
    def __init__(self, lake: Lake, tenant: str) -> None:
        self._folder = lake.private("policies", tenant)

    def keep(self, settings: Tenant) -> None:
        if not self._folder.exists(path := f"{settings.policy_version}.json"):
            self._folder.create(path, settings.model_dump_json().encode())

    def get(self, version: str) -> Tenant:
        return Tenant.model_validate_json(self._folder.read(f"{version}.json"))
