"""The whole config: what all tenants share, and the rules that keep them apart."""

import re
from itertools import combinations, product
from typing import Annotated, Any, Self

from pydantic import Field, PositiveFloat, field_validator, model_validator

from memory_lifecycle.config.fields import Count, Location, OptionalDays, OrNone, Section, Trail
from memory_lifecycle.config.fleet import NAME, Fleet, can_overlap, customer_name, fleet_name
from memory_lifecycle.config.tenant import Settings, Tenant
from memory_lifecycle.errors import TENANTS, UsageError

SHARED_TASKS = ("catch_up", "report", "request_review", "verdict")
MAX_SHARDS = 32


class Quotas(Section):
    """The account's quotas, in calls a second."""

    list: PositiveFloat = 30
    retrieve: PositiveFloat = 30
    records: PositiveFloat = 20
    events: PositiveFloat = 20
    converse: PositiveFloat = 160
    embed: PositiveFloat = 100
    guardrail: PositiveFloat = 25


class Rates(Section):
    share: float = Field(1 / 3, gt=0, le=1)
    max_active_tasks: int = Field(4, ge=1)
    pool: Annotated[str | None, OrNone] = Field(None, min_length=1)
    quotas: Quotas = Quotas()


class Schedule(Section):
    cron: str = "0 2 * * *"
    retries: Count = 3
    retry_delay_seconds: PositiveFloat = 60


class Alerts(Section):
    """Each is off until it is named. FIFO topics and queues would need a message group."""

    metrics_namespace: str | None = Field(None, pattern=r"^[A-Za-z0-9._/#-]{1,255}$")
    topic_arn: str | None = Field(None, pattern=r"^arn:[a-z-]+:sns:[a-z0-9-]+:\d{12}:[\w-]+$")
    queue_url: str | None = Field(None, pattern=r"^https?://[^/\s]+/\d{12}/[\w-]+$")


class Prices(Section):
    """US dollars: 1,000 records for a month, 1,000 searches, or a million tokens."""

    records: float = Field(0.75, ge=0)
    searches: float = Field(0.5, ge=0)
    input_tokens: float = Field(1.0, ge=0)
    output_tokens: float = Field(5.0, ge=0)
    embedding_tokens: float = Field(0.02, ge=0)

    def of_records(self, records: float) -> float:
        return records * self.records / 1000

    def of_searches(self, searches: int) -> float:
        return searches * self.searches / 1000

    def of_tokens(self, read: float, written: float, embedded: int = 0) -> float:
        return (read * self.input_tokens + written * self.output_tokens + embedded * self.embedding_tokens) / 1e6


class Retention(Section):
    """For how many days the two large tables keep their rows. None is for ever."""

    access_days: OptionalDays = None
    scores_days: OptionalDays = None


class Config(Section):
    lake: Location
    trails: tuple[Trail, ...] = ()
    usage_logs: tuple[Location, ...] = ()
    aws_conn_id: str = "aws_default"
    rates: Rates = Rates()
    schedule: Schedule = Schedule()
    alerts: Alerts = Alerts()
    prices: Prices = Prices()
    retention: Retention = Retention()
    tenants: dict[str, Tenant] = Field(default={})
    fleets: dict[str, Fleet] = Field(default={})

    def tenant(self, name: str) -> Tenant:
        """A named one. The lake's registry knows the members of fleets."""
        if self.fleet_of(name):
            raise UsageError(f"there is no tenant {name!r}, or no night has found it yet; see {TENANTS}")
        if name not in self.tenants:
            known = [*self.tenants, *(f"{fleet}.CUSTOMER" for fleet in self.fleets)]
            raise UsageError(f"there is no tenant {name!r}; the config has: {', '.join(known)}")
        return self.tenants[name]

    @property
    def nightly_tasks(self) -> int:
        """How many run at once. In a pool they leave a slot, so that an erasure need not wait for them."""
        return max(1, self.rates.max_active_tasks - bool(self.rates.pool))

    @property
    def sharers(self) -> int:
        """How many tasks may be drawing on the quotas at once."""
        most = self.rates.max_active_tasks
        return most if self.rates.pool or self.fleets else min(most, len(self.tenants))

    @property
    def shards(self) -> int:
        """Of each fleet. More could not run at once, and each reads the access history again."""
        return min(self.nightly_tasks, MAX_SHARDS)

    def fleet_of(self, name: str) -> Fleet | None:
        """That of a member, which is named FLEET.CUSTOMER."""
        return self.fleets.get(fleet_name(name)) if re.fullmatch(NAME, customer_name(name)) else None

    @property
    def all_settings(self) -> dict[str, Settings]:
        """Of each tenant, fleet and override, by its place in the config."""
        found: dict[str, Settings] = {f"tenants.{name}": tenant for name, tenant in self.tenants.items()}
        for name, fleet in self.fleets.items():
            found[f"fleets.{name}"] = fleet
            found |= {f"fleets.{name}.overrides.{customer}": own for customer, own in fleet.overrides.items()}
        return found

    def trails_of(self, settings: Settings) -> list[str]:
        """The names of the trails on which its coverage rests."""
        return [trail.name for trail in settings.trails or self.trails]

    @field_validator("tenants", "fleets")
    @classmethod
    def _usable_names(cls, named: dict[str, Any]) -> dict[str, Any]:
        for name in named:
            if not re.fullmatch(NAME, name):
                raise ValueError(f"{name!r} must be up to 64 letters, digits, - and _: it names folders and tasks")
            if name in SHARED_TASKS:
                raise ValueError(f"{name!r} is the name of a task; choose another")
        return named

    @field_validator("tenants")
    @classmethod
    def _no_overlap(cls, tenants: dict[str, Tenant]) -> dict[str, Tenant]:
        for (name, one), (other_name, other) in combinations(tenants.items(), 2):
            if name.lower() == other_name.lower():
                raise ValueError(f"tenants.{name} and tenants.{other_name} differ only in letter case")
            if one.memory_id != other.memory_id:
                continue
            for path, other_path in product(one.paths, other.paths):
                if path.startswith(other_path) or other_path.startswith(path):
                    raise ValueError(
                        f"tenants.{name}.namespace ({path}) and tenants.{other_name}.namespace "
                        f"({other_path}) overlap in memory {one.memory_id}; give each its own path"
                    )
        return tenants

    @model_validator(mode="after")
    def _fleets_apart(self) -> Self:
        """A named tenant may take one customer's place, and then outranks the fleet."""
        if not (self.tenants or self.fleets):
            raise ValueError("tenants: name at least one, or a fleet under `fleets`")
        for name, other_name in [*combinations(self.fleets, 2), *product(self.fleets, self.tenants)]:
            if name.lower() == other_name.lower():
                raise ValueError(f"fleets.{name}: a tenant or another fleet has that name")
        for (name, fleet), (other_name, tenant) in product(self.fleets.items(), self.tenants.items()):
            if fleet.memory_id == tenant.memory_id and any(p.startswith(tenant.paths) for p in fleet.namespaces):
                raise ValueError(f"fleets.{name} lies within tenants.{other_name}; remove that, or narrow its path")
        for (name, one), (other_name, other) in combinations(self.fleets.items(), 2):
            pairs = product(one.namespaces, other.namespaces) if one.memory_id == other.memory_id else ()
            if any(can_overlap(*pair) for pair in pairs):
                raise ValueError(f"fleets.{name} and fleets.{other_name} overlap in memory {one.memory_id}")
        return self

    @model_validator(mode="after")
    def _usage_is_kept_long_enough(self) -> Self:
        least = max(90, *(settings.prune_days + 2 for settings in self.all_settings.values()))
        if (self.retention.access_days or least) < least:
            raise ValueError(f"retention.access_days: must be at least {least}, to outlast every `prune_days`")
        return self
