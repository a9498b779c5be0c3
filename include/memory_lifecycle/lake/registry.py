"""Which memory and path each tenant's data in the lake came from. A config that says otherwise is refused."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime

from msgspec import Struct, field

from memory_lifecycle.clock import EPOCH
from memory_lifecycle.config import Config, Tenant
from memory_lifecycle.errors import ConfigError, DamagedError, UsageError
from memory_lifecycle.lake.audit import Runs
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.lease import leased
from memory_lifecycle.lake.policies import Policies
from memory_lifecycle.lake.table import Table
from memory_lifecycle.model.namespaces import normal
from memory_lifecycle.model.rows import Entry, RunRow

FILE = "private/registry.json"


class Scope(Struct, frozen=True):
    memory_id: str
    namespace: str

    @classmethod
    def of(cls, settings: Tenant) -> "Scope":
        return cls(settings.memory_id, settings.namespace)

    def __str__(self) -> str:
        return f"{self.namespace} in {self.memory_id}"

    def overlaps(self, other: "Scope | None") -> bool:
        if not other or other.memory_id != self.memory_id:
            return False
        return self.namespace.startswith(other.namespace) or other.namespace.startswith(self.namespace)

    def holds(self, entry: Entry) -> bool:
        return entry.memory_id in (None, self.memory_id) and self.has_path(entry.namespace)

    def has_path(self, namespace: str) -> bool:
        return normal(namespace).startswith(self.namespace)


class Reach(Struct, frozen=True):
    """A scope, less the paths that other tenants have taken from it."""

    scope: Scope
    taken: tuple[str, ...] = ()

    def overlaps(self, other: Scope | None) -> bool:
        if not (other and self.scope.overlaps(other)):
            return False
        return self.holds(other.memory_id, max(self.scope.namespace, other.namespace, key=len))

    def holds(self, memory_id: str, namespace: str) -> bool:
        is_taken = normal(namespace).startswith(self.taken)
        return memory_id == self.scope.memory_id and self.scope.has_path(namespace) and not is_taken


class Former(Struct, frozen=True):
    scope: Scope
    until: datetime
    taken: list[str] = field(default_factory=list)  # the paths that have been handed to other tenants

    @property
    def reach(self) -> Reach:
        return Reach(self.scope, tuple(self.taken))

    def owes(self, taker: Scope) -> bool:
        return self.reach.overlaps(taker)


class Registration(Struct, frozen=True, kw_only=True):
    names: list[str]  # oldest first
    scope: Scope | None  # None once it has left the config and another tenant has taken its place
    former: list[Former] = field(default_factory=list)
    policy_version: str  # its last settings
    accepted_version: str | None = None  # the settings of its last plan that passed the limits
    archive_days: int  # a shorter recovery window takes an approval
    holds: list[str] = field(default_factory=list)  # so that a hold whose file is lost does not just end

    @property
    def id(self) -> str:
        """Its first name, under which `private/` files it for good."""
        return self.names[0]

    @classmethod
    def first(cls, name: str, settings: Tenant) -> "Registration":
        version, days = settings.policy_version, settings.archive_days
        return cls(names=[name], scope=Scope.of(settings), policy_version=version, archive_days=days)


class Registry:
    """One file, so that a rename or a move takes effect whole."""

    def __init__(self, lake: Lake, config: Config) -> None:
        self.lake, self.config = lake, config
        self._derived: dict[str, Registration] = {}
        self._damaged: dict[str, DamagedError] = {}
        self.stored = self._load()
        known = {name for registration in self.stored.values() for name in registration.names}
        for folder in (lake.root / "private/policies").names():
            if folder.startswith("tenant=") and (name := folder.removeprefix("tenant=")) not in known:
                self._derive(name)

    @property
    def tenants(self) -> dict[str, Registration]:
        known = {name for registration in self.stored.values() for name in registration.names}
        return {name: found for name, found in self._derived.items() if name not in known} | self.stored

    @property
    def departed(self) -> list[str]:
        """The tenants that have left the config."""
        return [name for name in self.tenants | self._damaged if name not in self.config.tenants]

    def reload(self) -> None:
        self.stored = self._load()

    def update(self, changes: Callable[[], dict[str, Registration | None]]) -> None:
        """`changes` is called once the registry is fresh and ours alone."""
        with leased(self.lake.root, "registry"):
            self.reload()
            self.stored = {name: found for name, found in (self.stored | changes()).items() if found}
            self.lake.root.save(FILE, self.stored)

    def settings(self, name: str) -> Tenant:
        """The config's, or the last ones of a tenant that has left it."""
        if name in self._damaged:
            raise self._damaged[name]
        if name in self.config.tenants or not (found := self.tenants.get(name)):
            return self.config.tenant(name)
        return Policies(self.lake.private("policies", found.id)).get(found.policy_version)

    def require_agreement(self, name: str) -> None:
        if problem := self.disagreement(name):
            raise ConfigError(f"the config disagrees with the lake: {problem}")

    def require_configured(self, name: str) -> None:
        if name not in self.config.tenants:
            raise UsageError(f"tenant {name} has left the config; put it back first")

    def disagreement(self, name: str) -> str | None:
        """What is wrong, with the command that settles it."""
        tenants, configured = self.tenants, self.config.tenants
        rename, move = "`memory-lifecycle tenant rename {} {}`".format, "`memory-lifecycle tenant move {}`".format
        for other, found in tenants.items():
            if name != other and name in found.names:
                advice = "choose another name" if other in configured else f"to go back, run {rename(other, name)}"
                return f"{name} was renamed to {other}, whose history still bears that name; {advice}"
        if name in tenants and name in configured and tenants[name].scope != (wanted := Scope.of(configured[name])):
            return f"{name} has {tenants[name].scope or 'no path'} in the lake, and now {wanted}. Run {move(name)}"
        for giver, taker in self.handovers(name):
            problem = f"{taker} has {Scope.of(configured[taker])}, where the lake has data of {giver}. "
            if giver not in configured and taker not in tenants:
                return f"{problem}If they are one tenant, run {rename(giver, taker)}; if not, {move(taker)}"
            return f"{problem}Run {move(giver if giver in configured else taker)}"
        return None

    def handovers(self, name: str) -> Iterator[tuple[str, str]]:
        """The pairs, with this tenant on either side, of one that had a path and another that the config gives it."""
        tenants, configured = self.tenants, self.config.tenants
        for giver, taker in [*((name, other) for other in configured), *((other, name) for other in tenants)]:
            if giver != taker and giver in tenants and taker in configured:
                wanted, had = Scope.of(configured[taker]), tenants[giver]
                if wanted.overlaps(had.scope) or any(former.owes(wanted) for former in had.former):
                    yield giver, taker

    def _load(self) -> dict[str, Registration]:
        return self.lake.root.load(FILE, dict[str, Registration]) or {}

    def _derive(self, name: str) -> None:
        """The first release had no registry, but kept the settings of each run."""
        try:
            if not (policies := Policies(self.lake.private("policies", name)).all()):
                return
        except DamagedError as error:
            self._damaged[name] = error
            return
        last = accepted = ""
        with suppress(DamagedError):  # its night will name the file
            runs = Runs(Table(RunRow, self.lake.root / f"runs/tenant={name}")).backwards() if len(policies) > 1 else ()
            for row in (row for row in runs if row.policy_version in policies):
                last = last or row.policy_version
                if not row.failed_steps:
                    accepted = row.policy_version
                    break
        longest = max(policies, key=lambda version: policies[version].archive_days)
        last, accepted = last or longest, accepted or longest
        scope = Scope.of(policies[last])
        self._derived[name] = Registration(
            names=[name],
            scope=scope,
            former=[Former(earlier, EPOCH) for earlier in set(map(Scope.of, policies.values())) - {scope}],
            policy_version=last,
            accepted_version=accepted,
            archive_days=policies[accepted].archive_days,
        )
