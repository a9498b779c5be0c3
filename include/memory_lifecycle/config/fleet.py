"""Customers that share their settings, and are found each night by their paths or their memories' names."""

import re
from functools import cached_property
from itertools import combinations
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from memory_lifecycle.config.fields import Count, Share, overlay
from memory_lifecycle.config.tenant import Limits, MemoryId, Settings, Tenant, plain_path

CUSTOMER = "{tenant}"
NAME = r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}"
PLACE = ("memory_id", "memory_names", "namespace", "namespaces")


def member_name(fleet: str, customer: str) -> str:
    """A customer's name as a tenant. No other name has a dot."""
    return f"{fleet}.{customer}"


def fleet_name(tenant: str) -> str:
    """Empty for a tenant that the config names."""
    return tenant.rpartition(".")[0]


def customer_name(tenant: str) -> str:
    """A tenant's name without its fleet's."""
    return tenant.rpartition(".")[2]


def _pattern(given: str) -> str:
    if given.count(CUSTOMER) != 1:
        raise ValueError("must have {tenant} once, as in /facts/{tenant}/")
    before, after = given.split(CUSTOMER)
    plain_path(f"{before}x{after}")
    return re.sub("/+", "/", f"/{given}/")


def _regex(pattern: str) -> str:
    return f"({NAME})".join(map(re.escape, pattern.split(CUSTOMER)))


def can_overlap(one: str, other: str) -> bool:
    """Could a namespace lie under both? Each is a path or a pattern."""

    def can_be_equal(a: str, b: str) -> bool:
        if CUSTOMER not in a or CUSTOMER not in b:
            return bool(re.fullmatch(_regex(a), b) or re.fullmatch(_regex(b), a))
        (starts, ends) = (sorted(pair, key=len) for pair in zip(a.split(CUSTOMER), b.split(CUSTOMER), strict=True))
        return starts[1].startswith(starts[0]) and ends[1].endswith(ends[0])

    return all(map(can_be_equal, one.split("/")[1:-1], other.split("/")[1:-1]))


class FleetLimits(Limits):
    max_share: Share = 0.05
    max_calls: Count = 10_000
    max_tokens: Count = 10_000_000
    max_embeddings: Count = 100_000


class Fleet(Settings):
    memory_id: MemoryId | None = None
    namespaces: tuple[Annotated[str, AfterValidator(_pattern)], ...] = ()
    memory_names: str | None = None
    fleet_limits: FleetLimits = FleetLimits()
    overrides: dict[Annotated[str, Field(pattern=f"^{NAME}$")], Settings] = Field(default={})

    def member(self, customer: str, memory_id: str) -> Tenant:
        own = self.overrides.get(customer, self)
        first, *more = paths = self.paths_of(customer)
        place = {"memory_id": memory_id, "namespace": "/" if more else first, "namespaces": paths if more else ()}
        values: dict[str, Any] = {key: getattr(own, key) for key in Settings.model_fields} | place
        values["namespace_templates"] = tuple(text.replace(CUSTOMER, customer) for text in own.namespace_templates)
        given = {*(own.model_fields_set & Settings.model_fields.keys()), "memory_id"}
        return Tenant.model_construct(given | {"namespaces" if more else "namespace"}, **values)

    def whole(self, memory_id: str) -> Tenant:
        """To read a memory as one. In its templates, the customer is one more variable."""
        return self.member(CUSTOMER, memory_id).model_copy(update={"namespace": "/", "namespaces": ()})

    def paths_of(self, customer: str) -> tuple[str, ...]:
        return tuple(sorted(pattern.replace(CUSTOMER, customer) for pattern in self.namespaces)) or ("/",)

    def customer_at(self, path: str) -> str | None:
        return next((found[1] for pattern in self._patterns if (found := pattern.match(path))), None)

    def customer_with(self, memory_id: str) -> str | None:
        """A memory's id is its name, a dash and ten characters."""
        found = re.fullmatch(_regex(self.memory_names), memory_id[:-11]) if self.memory_names else None
        return found[1] if found else None

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        return [re.compile(_regex(pattern)) for pattern in self.namespaces]

    @model_validator(mode="before")
    @classmethod
    def _under_each_override(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(overrides := given.get("overrides") or {}, dict):
            return given
        for name, own in overrides.items():
            for key in (key for key in PLACE if isinstance(own, dict) and key in own):
                raise ValueError(f"overrides.{name}.{key}: a customer with a place of its own belongs under `tenants`")
        shared = {key: value for key, value in given.items() if key in Settings.model_fields}
        return given | {"overrides": {name: overlay(shared, own) for name, own in overrides.items()}}

    @field_validator("memory_names")
    @classmethod
    def _name_pattern(cls, given: str | None) -> str | None:
        if given is not None and not re.fullmatch(r"\w*\{tenant\}\w*", given, re.ASCII):
            raise ValueError("must be a memory's name with {tenant} in it once, such as support_{tenant}")
        return given

    @model_validator(mode="after")
    def _one_way_to_tell_customers(self) -> Self:
        if not (bool(self.memory_id) == bool(self.namespaces) != bool(self.memory_names)):
            raise ValueError("give `memory_id` and `namespaces`, or else `memory_names`")
        for one, other in combinations(self.namespaces, 2):
            if can_overlap(one, other):
                raise ValueError(f"a record could lie under both {one} and {other}; give each its own beginning")
        return self
