"""Which customers a fleet has, as the store shows them now."""

from collections.abc import Callable
from contextlib import suppress

from memory_lifecycle.aws.memory import Memory, list_memories, path_of
from memory_lifecycle.config import Fleet, Tenant
from memory_lifecycle.errors import AwsError
from memory_lifecycle.lake.registry import Registry
from memory_lifecycle.lake.tables import Tables

MemoryOf = Callable[[Tenant], Memory]


def customers(name: str, fleet: Fleet, memory_of: MemoryOf) -> dict[str, str]:
    """Each one's memory, by its name as a tenant."""
    memory = memory_of(fleet.whole(fleet.memory_id or ""))
    if fleet.memory_id:
        found = {fleet.customer_at(path_of(summary)): fleet.memory_id for summary in memory.summaries()}
    else:
        listed = list_memories(memory.aws)
        found = {fleet.customer_with(m["id"]): m["id"] for m in listed if m["status"] in ("ACTIVE", "UPDATING")}
    return {f"{name}.{customer}": memory_id for customer, memory_id in found.items() if customer}


def look_for(registry: Registry, name: str, memory_of: MemoryOf) -> None:
    """Makes a member known that no night has found yet. A mistyped name must not become a tenant."""
    if fleet := registry.config.fleet_of(name):
        fleet_name, _, customer = name.partition(".")
        if not fleet.memory_id:
            memory_id = customers(fleet_name, fleet, memory_of).get(name)
        elif customer in fleet.overrides or any(memory_of(fleet.member(customer, fleet.memory_id)).summaries()):
            memory_id = fleet.memory_id
        else:
            memory_id = None
        registry.take_note({name: memory_id} if memory_id else {})


def open_tenant(registry: Registry, name: str, memory_of: MemoryOf) -> tuple[Tables, Memory]:
    if name not in registry.tenants:
        look_for(registry, name, memory_of)
    elif (fleet := registry.config.fleet_of(name)) and fleet.memory_names:  # it may have a new memory of that name
        with suppress(AwsError):  # what needs the store will fail by itself
            look_for(registry, name, memory_of)
    tables = Tables.agreed(registry, name)
    return tables, memory_of(tables.settings)
