"""Which memory and paths each tenant's data in the lake came from. A config that says otherwise is refused."""

from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime
from functools import cached_property
from io import BytesIO

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from memory_lifecycle.config import Config, Tenant
from memory_lifecycle.config.fleet import customer_name, fleet_name
from memory_lifecycle.decoding import decode
from memory_lifecycle.errors import ConfigError, DamagedError, UsageError
from memory_lifecycle.lake import upgrade
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.registers import Policies
from memory_lifecycle.model.scopes import Former, Scope, ScopeMap

FILE, SPARE = "private/registry.json", "private/registry.spare.json"


def scope_of(settings: Tenant) -> Scope:
    return Scope.of(settings.memory_id, settings.paths)


class Distrust(Struct, frozen=True):
    """Models that a night has caught out."""

    models: list[str]
    why: str
    at: datetime


class Registration(Struct, frozen=True, kw_only=True, omit_defaults=True):
    names: list[str]  # oldest first
    scope: Scope | None  # None once it has left the config and another tenant has taken its place
    former: list[Former] = field(default_factory=list)
    policy_version: str  # its last settings
    accepted_version: str | None = None  # the settings of its last plan that passed the limits
    archive_days: int  # a shorter recovery window takes an approval
    holds: list[str] = field(default_factory=list)  # so that a hold whose file is lost does not just end
    distrust: Distrust | None = None
    is_resting: bool = False  # a fleet's member of which nothing is left has no nights
    rests: list[date] = field(default_factory=list)  # its last night before each such time

    @property
    def id(self) -> str:
        """Its first name, under which `private/` files it for good."""
        return self.names[0]

    @classmethod
    def first(cls, name: str, settings: Tenant) -> "Registration":
        version, days = settings.policy_version, settings.archive_days
        return cls(names=[name], scope=scope_of(settings), policy_version=version, archive_days=days)


class Registry:
    """One file, so that a rename or a move takes effect whole."""

    def __init__(self, lake: Lake, config: Config) -> None:
        self.lake, self.config = lake, config
        self.stored: dict[str, Registration] = {}
        self._derived: dict[str, Registration] = {}
        self._damaged: dict[str, DamagedError] = {}
        self._found: Mapping[str, str] = {}
        self._version = ""
        self._load()
        self.deferred: dict[str, tuple[Scope | None, str | None]] | None = None
        known = {name for registration in self.stored.values() for name in registration.names}
        unknown = set(lake.tenants_in("policies")) - known
        if any(map(fleet_name, unknown)):  # a member's settings are kept a moment before it is enrolled
            unknown -= set(filter(fleet_name, unknown)) - {*lake.tenants_in("catalog"), *lake.tenants_in("holds")}
        for name in sorted(unknown):
            self._derive(name)

    @cached_property
    def tenants(self) -> dict[str, Registration]:
        known = {name for registration in self.stored.values() for name in registration.names}
        return {name: found for name, found in self._derived.items() if name not in known} | self.stored

    @cached_property
    def configured(self) -> dict[str, Scope]:
        """The scope that the config gives each named tenant, and each member of a fleet that is known."""
        scopes = {name: scope_of(settings) for name, settings in self.config.tenants.items()}
        named, taken = ScopeMap(scopes.items()), {fleet.memory_id for fleet in self.config.fleets.values()}
        memories = {name: found.scope.memory_id for name, found in self.tenants.items() if found.scope}
        for name, memory_id in (memories | dict(self._found)).items():
            if fleet := self.config.fleet_of(name):
                scope = Scope.of(fleet.memory_id or memory_id, fleet.paths_of(customer := customer_name(name)))
                is_its_own = fleet.customer_with(memory_id) == customer and memory_id not in taken
                if (fleet.memory_id or is_its_own) and not named.overlapping(scope):
                    scopes[name] = scope
                    taken.add(scope.memory_id)
        return scopes

    @property
    def departed(self) -> list[str]:
        """The tenants that have left the config."""
        return [name for name in self.tenants | self._damaged if name not in self.configured]

    def members(self, fleet: str) -> list[str]:
        return sorted(name for name in self.configured if fleet_name(name) == fleet)

    def neighbours(self, name: str, memory_id: str) -> list[str]:
        """The other tenants of a tenant's memory."""
        scopes = self.configured | {other: found.scope for other, found in self.tenants.items()}
        return [other for other, scope in scopes.items() if scope and scope.memory_id == memory_id and other != name]

    def renamed_to(self, name: str) -> str | None:
        return self._renamed.get(name)

    def present_name(self, name: str) -> str:
        """Earlier nights' pages go on giving the name that it had then."""
        return name if name in self.configured else self._renamed.get(name, name)

    def has_nights(self, name: str) -> bool:
        return name in self.configured and not (name in self.tenants and self.tenants[name].is_resting)

    def take_note(self, found: Mapping[str, str]) -> None:
        """Of the members of fleets that the store shows now, each with its memory's id. It writes nothing."""
        self._found = found
        self._forget()

    def reload(self) -> None:
        if self.lake.root.version(FILE) != self._version:
            self._load()

    def update(self, changes: Callable[[], Mapping[str, Registration | None]]) -> None:
        """`changes` is called once the registry is fresh and ours alone."""
        with self.lake.root.leased("registry"):
            self._load()
            stored = {name: found for name, found in {**self.stored, **changes()}.items() if found}
            self._version = self.lake.root.upload(FILE, BytesIO(data := msgspec.json.encode(stored)))
            self.stored = stored
            self._forget()
            self.lake.root.write(SPARE, data)

    def flush(self) -> None:
        """Writes what is `deferred`: by tenant, its scope and the settings that have just passed its limits."""

        def accepted() -> dict[str, Registration]:
            return {
                name: replace(self.stored[name], accepted_version=version)
                for name, (scope, version) in (self.deferred or {}).items()
                if name in self.stored and self.stored[name].scope == scope
            }

        if self.deferred:
            self.update(accepted)
            self.deferred.clear()

    def settings(self, name: str) -> Tenant:
        """The config's, or the last ones of a tenant that has left it."""
        if name in self._damaged:
            raise self._damaged[name]
        if name in self.configured and (fleet := self.config.fleet_of(name)):
            return fleet.member(customer_name(name), self.configured[name].memory_id)
        if name in self.configured or not (found := self.tenants.get(name)):
            return self.config.tenant(name)
        return Policies(self.lake.private("policies", found.id)).get(found.policy_version)

    def require_agreement(self, name: str) -> None:
        if problem := self.disagreement(name):
            raise ConfigError(f"the config disagrees with the lake: {problem}")

    def require_configured(self, name: str) -> None:
        if name not in self.configured:
            self.settings(name)
            raise UsageError(f"tenant {name} has left the config; put it back first")

    def disagreement(self, name: str) -> str | None:
        """What is wrong, with the command that settles it."""
        tenants, configured = self.tenants, self.configured
        rename, move = "`memory-lifecycle tenant rename {} {}`".format, "`memory-lifecycle tenant move {}`".format
        if other := self.renamed_to(name):
            advice = "choose another name" if other in configured else f"to go back, run {rename(other, name)}"
            return f"{name} was renamed to {other}, whose history still bears that name; {advice}"
        if name in tenants and name in configured and tenants[name].scope != (wanted := configured[name]):
            had = f"{name} has {tenants[name].scope or 'no path'} in the lake, and now {wanted}"
            return f"{had}. If that is a slip, correct the config; if it is meant, run {move(name)}"
        for giver, taker in self.handovers(name):
            problem = f"{taker} has {configured[taker]}, where the lake has data of {giver}. "
            if fleet_name(taker):
                problem += f"For all of its fleet, run {move(fleet_name(taker))}. "
            if giver not in configured and taker not in tenants:
                return f"{problem}If they are one tenant, run {rename(giver, taker)}; if not, {move(taker)}"
            return f"{problem}Run {move(giver if giver in configured else taker)}"
        return None

    def handovers(self, name: str) -> Iterator[tuple[str, str]]:
        """The pairs, with this tenant on either side, of one that had a path and another that the config gives it."""
        takers = {other for scope in self.had(name) for other in self._wanting.overlapping(scope)}
        givers = self._having.overlapping(self.configured[name]) if name in self.configured else set()
        for giver, taker in [
            *((name, other) for other in sorted(takers)),
            *((other, name) for other in sorted(givers)),
        ]:
            wanted, had = self.configured[taker], self.tenants[giver]
            if giver != taker and (wanted.shared(had.scope) or any(former.owes(wanted) for former in had.former)):
                yield giver, taker

    def had(self, name: str) -> list[Scope]:
        """Its scope in the lake, and its former ones."""
        found = self.tenants.get(name)
        return [*filter(None, [found.scope]), *(former.scope for former in found.former)] if found else []

    def ancestors(self, name: str) -> Iterator[tuple[Registration, datetime]]:
        """The tenants that had its place before it came to a fleet, each with when it left. It got no handover."""
        scope = self.tenants[name].scope if name in self.tenants else self.configured.get(name)
        for giver, former in self._settled:
            if scope and name not in giver.names and former.reach.overlaps(scope):
                yield giver, former.until

    @cached_property
    def _settled(self) -> list[tuple[Registration, Former]]:
        return [(found, former) for found in self.tenants.values() for former in found.former if former.settled]

    @cached_property
    def _renamed(self) -> dict[str, str]:
        return {old: name for name, found in self.tenants.items() for old in found.names if old != name}

    @cached_property
    def _wanting(self) -> ScopeMap:
        return ScopeMap(self.configured.items())

    @cached_property
    def _having(self) -> ScopeMap:
        return ScopeMap((name, scope) for name in self.tenants for scope in self.had(name))

    def _forget(self) -> None:
        for derived in ("tenants", "configured", "_settled", "_renamed", "_wanting", "_having"):
            vars(self).pop(derived, None)

    def _load(self) -> None:
        try:
            stream, version = self.lake.root.open(FILE)
            with stream:
                self.stored = decode(stream.read(), dict[str, Registration])
        except FileNotFoundError:
            if self.lake.root.exists(SPARE) and not self.lake.root.exists(FILE):
                raise self.lake.root.damaged(FILE, "missing") from None
            self.stored, version = {}, ""
        except (msgspec.DecodeError, UnicodeError):
            raise DamagedError(self.lake.root.url(FILE)) from None
        self._version = version
        self._forget()

    def _derive(self, name: str) -> None:
        try:
            if fields := upgrade.registration(self.lake, name):
                self._derived[name] = Registration(**fields)
        except DamagedError as error:
            self._damaged[name] = error
