"""The whole config: what all tenants share, and the rules that keep them apart."""

import re
from itertools import combinations

from pydantic import Field, PositiveFloat, field_validator

from memory_lifecycle.config.fields import Count, Location, Section
from memory_lifecycle.config.tenant import Tenant
from memory_lifecycle.errors import UsageError

SHARED_TASKS = ("catch_up", "report", "request_review", "verdict")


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
    """US dollars, for the run page's estimates: 1,000 records for a month, or a million tokens."""

    records: float = Field(0.75, ge=0)
    input_tokens: float = Field(1.0, ge=0)
    output_tokens: float = Field(5.0, ge=0)
    embedding_tokens: float = Field(0.02, ge=0)


class Config(Section):
    lake: Location
    trails: tuple[Location, ...] = Field(min_length=1)
    usage_logs: tuple[Location, ...] = ()
    aws_conn_id: str = "aws_default"
    rates: Rates = Rates()
    schedule: Schedule = Schedule()
    alerts: Alerts = Alerts()
    prices: Prices = Prices()
    tenants: dict[str, Tenant] = Field(min_length=1)

    def tenant(self, name: str) -> Tenant:
        if name not in self.tenants:
            raise UsageError(f"there is no tenant {name!r}; the config has: {', '.join(self.tenants)}")
        return self.tenants[name]

    @field_validator("tenants")
    @classmethod
    def _usable_names(cls, tenants: dict[str, Tenant]) -> dict[str, Tenant]:
        for name in tenants:
            if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,63}", name, re.ASCII):
                raise ValueError(f"{name!r} must be up to 64 letters, digits, - and _: it names folders and tasks")
            if name in SHARED_TASKS:
                raise ValueError(f"{name!r} is the name of a task; choose another")
        return tenants

    @field_validator("tenants")
    @classmethod
    def _no_overlap(cls, tenants: dict[str, Tenant]) -> dict[str, Tenant]:
        for (name, one), (other_name, other) in combinations(tenants.items(), 2):
            if name.lower() == other_name.lower():
                raise ValueError(f"tenants.{name} and tenants.{other_name} differ only in letter case")
            nested = one.namespace.startswith(other.namespace) or other.namespace.startswith(one.namespace)
            if one.memory_id == other.memory_id and nested:
                raise ValueError(
                    f"tenants.{name}.namespace ({one.namespace}) and tenants.{other_name}.namespace "
                    f"({other.namespace}) overlap in memory {one.memory_id}; give each its own path"
                )
        return tenants
