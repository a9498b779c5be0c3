"""The demo's synthetic data: three tenants, their records, and their agents' CloudTrail files and usage logs."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from random import Random

from memory_lifecycle.sandbox.sandbox import Sandbox
from memory_lifecycle.sandbox.world.businesses import BUSINESSES
from memory_lifecycle.sandbox.world.seeding import seed_memory
from memory_lifecycle.sandbox.world.traffic import agent_calls, true_accesses, write_trail, write_usage_log


@dataclass(frozen=True)
class World:
    tenants: dict[str, str]  # name -> memory id
    accesses: dict[str, list[datetime]]  # record id -> the times that ingest should arrive at


def populate(sandbox: Sandbox, trail: Path, usage_log: Path, now: datetime, seed: int = 0) -> World:
    now, random = now.astimezone(UTC).replace(microsecond=0), Random(seed)
    world, events, lines = World({}, {}), [], []
    for tenant, business in BUSINESSES.items():
        memory = sandbox.add_memory(tenant)
        fetched = seed_memory(memory, business, now, random)
        calls = list(agent_calls(memory, fetched, now, random))
        world.tenants[tenant] = memory.id
        world.accesses.update(true_accesses(memory, calls))
        events += [call.event(memory.id) for call in calls]
        lines += [call.line(memory.id) for call in calls if call.hits is not None]
    write_trail(trail, events)
    write_usage_log(usage_log, lines)
    return world
