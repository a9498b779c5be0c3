"""The config and its connections. Every command, task and Python call starts from one."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from memory_lifecycle.aws.clients import Aws, Connect, acting_as, from_environment
from memory_lifecycle.aws.memory import Memory, list_memories, path_of
from memory_lifecycle.config import Config, Tenant, load_config
from memory_lifecycle.config.fleet import customer_name, fleet_name, member_name
from memory_lifecycle.config.tenant import Settings
from memory_lifecycle.errors import AwsError, ConfigError, LifecycleError
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.registry import Registry
from memory_lifecycle.lake.s3 import S3, folder_at, s3_through
from memory_lifecycle.lake.tables import Tables

T = TypeVar("T")
Connections = Callable[[str, str | None], Connect]  # from an `aws_conn_id` and a region


def by_environment(_: str, region_name: str | None) -> Connect:
    """Outside Airflow there are no connections, only boto3's usual sources."""
    return from_environment(region_name)


@dataclass(frozen=True)
class Deployment:
    config: Config
    connections: Connections = by_environment
    sharers: int = 1  # the processes that may be drawing on the same share of the quotas

    @classmethod
    def load(cls, file: str | Path | None = None) -> "Deployment":
        return cls(load_config(file))

    def reopened(self) -> "Deployment":
        """With the lake read afresh. One that has lost a lease refuses every write."""
        return replace(self)

    @cached_property
    def lake(self) -> Lake:
        return Lake.open(self.folder(self.config.lake), self.folder)

    @cached_property
    def registry(self) -> Registry:
        return Registry(self.lake, self.config)

    def tables(self, name: str) -> Tables:
        """Refuses a config that disagrees with the lake. It asks nothing of the store, and writes nothing."""
        self.registry.require_agreement(name)
        return Tables(self.registry, name)

    def covered_by(self, name: str | None) -> list[str]:
        """One tenant, a fleet's, or all that there are."""
        names = [*self.registry.configured, *self.registry.departed]
        return names if name is None else [own for own in names if fleet_name(own) == name] or [name]

    def each(self, tenant: str | None, read: Callable[[Tables], T]) -> tuple[dict[str, T], list[str]]:
        """Reads those, and says which are left out. One that fails costs no other."""
        found, left_out = {}, []
        for name in self.covered_by(tenant):
            try:
                found[name] = read(self.tables(name))
            except (LifecycleError, OSError) as error:
                if name == tenant:
                    raise
                left_out.append(f"{name} is left out: {error}")
        return found, left_out

    def tenant(self, name: str) -> tuple[Tables, Memory]:
        """Also a member of a fleet that no night has found yet."""
        fleet = self.config.fleet_of(name)
        if name not in self.registry.tenants:
            self.look_for(name)
        elif fleet and fleet.memory_names:  # it may have a new memory of that name
            with suppress(AwsError):  # what needs the store will fail by itself
                self.look_for(name)
        self._require_new_memory(name)
        tables = self.tables(name)
        return tables, self.memory(tables.settings)

    def memory(self, settings: Tenant) -> Memory:
        return Memory(Aws(self._connect(settings), self.config.rates, self.sharers), settings)

    def aws(self) -> Aws:
        """The deployment's own account, where alerts go."""
        return Aws(self._connect(), self.config.rates)

    def folder(self, location: str, owner: Settings | None = None) -> Folder:
        """Reached as a tenant that has it for its own, or else as the deployment."""
        return folder_at(location, lambda: self.s3(owner))

    def s3(self, owner: Settings | None = None) -> S3:
        return s3_through(self._connect(owner))

    def customers(self, name: str) -> dict[str, str]:
        """Those that the store shows now: each one's memory, by its name as a tenant."""
        fleet = self.config.fleets[name]
        memory = self.memory(fleet.whole(fleet.memory_id or ""))
        if fleet.memory_id:
            found = {fleet.customer_at(path_of(summary)): fleet.memory_id for summary in memory.summaries()}
        else:
            usable = [own["id"] for own in list_memories(memory.aws) if own["status"] in ("ACTIVE", "UPDATING")]
            found = {fleet.customer_with(memory_id): memory_id for memory_id in usable}
        return {member_name(name, customer): memory_id for customer, memory_id in found.items() if customer}

    def look_for(self, name: str) -> None:
        """Makes a member known that no night has found yet. A mistyped name must not become a tenant."""
        if not (fleet := self.config.fleet_of(name)):
            return
        customer = customer_name(name)
        if not fleet.memory_id:
            memory_id = self.customers(fleet_name(name)).get(name)
        elif customer in fleet.overrides or any(self.memory(fleet.member(customer, fleet.memory_id)).summaries()):
            memory_id = fleet.memory_id
        else:
            memory_id = None
        self.registry.take_note({name: memory_id} if memory_id else {})

    def _require_new_memory(self, name: str) -> None:
        """Else a mistyped `memory_id` would pass for a move."""
        known, settings = self.registry.tenants.get(name), self.config.tenants.get(name)
        if known and known.scope and settings and known.scope.memory_id != settings.memory_id:
            with suppress(AwsError):
                if not self.memory(settings).or_empty().exists:
                    raise ConfigError(
                        f"there is no memory {settings.memory_id} in this account and region. Correct {name}'s "
                        f"`memory_id` in the config, which was {known.scope.memory_id}"
                    )

    def _connect(self, settings: Settings | None = None) -> Connect:
        if not settings:
            return acting_as(self.connections(self.config.aws_conn_id, None), None)
        return acting_as(self.connections(settings.aws_conn_id, settings.region_name), settings.role_arn)
