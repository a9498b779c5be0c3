"""Checks of a tenant's memory: its strategies, their own TTL, and its namespaces."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from memory_lifecycle.analysis.doctor.finding import Result
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.config import Config
from memory_lifecycle.model.namespaces import normal
from memory_lifecycle.rules import plural

SAMPLE = 20_000


def status(memory: Memory) -> Result:
    state = memory.description["status"]
    if state != "ACTIVE":
        return Result("failed", f"{memory.settings.memory_id} is {state}", "Wait until it is ACTIVE, or name another.")
    return Result("ok", f"{memory.settings.memory_id} is ACTIVE")


def strategies(memory: Memory) -> Result:
    ids = [strategy.id for strategy in memory.strategies]
    if unknown := sorted(memory.settings.strategy_kinds.keys() - ids):
        fix = f"Use the memory's strategy ids: {', '.join(ids)}."
        return Result("failed", f"`strategy_kinds` names no strategy with {', '.join(unknown)}", fix)
    described = memory.description.get("strategies", [])
    if idle := [s["strategyId"] for s in described if s.get("status", "ACTIVE") != "ACTIVE"]:
        return Result("warning", f"not active: {', '.join(idle)}", "Look at the strategy in the AgentCore console.")
    if unmapped := [i for i in ids if memory.strategies.kind(i) == "other" and i not in memory.settings.strategy_kinds]:
        detail = f"records of {', '.join(unmapped)} are of kind `other`, which by default is never removed"
        return Result("warning", detail, "Give each a kind in `strategy_kinds`.")
    return Result("ok", ", ".join(map(memory.strategies.kind, ids)) or "none, so every record is of kind `other`")


def native_ttl(memory: Memory) -> Result:
    if memory.native_ttl:
        return Result(
            "failed",
            memory.native_ttl,
            "Call UpdateMemory with `recordExpirySpecification: {action: REMOVE}` on each, and set `ttl_days` instead. "
            "Records that exist keep their expiry.",
        )
    return Result("ok", "no strategy has a TTL of its own")


def templates(memory: Memory) -> Result:
    records = list(islice(memory.records(), SAMPLE))
    unread = [r.namespace for r in records if not memory.strategies.readings(r.namespace, r.strategy_id, r.record_type)]
    if unread:
        return Result(
            "warning",
            f"{len(unread):,} of {_counted(len(records))} fit no template: {_shapes(unread, memory, [])}",
            "If they belong to users, add their form to `namespace_templates`, so that erasure finds them.",
        )
    if not records:
        return Result("warning", "the tenant has no records", "Check its `namespace` and `memory_id`.")
    return Result("ok", f"each of {_counted(len(records))} fits a template")


def ownership(memory: Memory, config: Config) -> Result:
    memory_id = memory.settings.memory_id
    paths = tuple(path for t in config.tenants.values() if t.memory_id == memory_id for path in t.paths)
    fleets = [fleet for fleet in config.fleets.values() if fleet.memory_id == memory_id]
    if memory.settings.paths == ("/",):
        return Result("ok", "one tenant has the whole memory")
    whole = Memory(memory.aws, memory.settings.model_copy(update={"namespace": "/", "namespaces": ()}))
    namespaces = [normal(record.namespace) for record in islice(whole.records(), SAMPLE)]
    if stray := [n for n in namespaces if not (n.startswith(paths) or any(f.customer_at(n) for f in fleets))]:
        paths += tuple(pattern for fleet in fleets for pattern in fleet.namespaces)
        return Result(
            "warning",
            f"{len(stray):,} of {_counted(len(namespaces))} belong to no tenant: {_shapes(stray, memory, paths)}",
            "Add a tenant for their path, or they are never scored, expired or erased.",
        )
    if not namespaces:
        return Result("warning", "listing the whole memory gave no records", "Check `memory_id` and the region.")
    return Result("ok", f"each of {_counted(len(namespaces))} belongs to a tenant")


def _counted(records: int) -> str:
    return f"the first {records:,} records" if records == SAMPLE else plural(records, "record")


def _shapes(namespaces: Iterable[str], memory: Memory, paths: Iterable[str]) -> str:
    shapes = Counter(memory.shape(namespace, *paths) for namespace in namespaces)
    return ", ".join(f"{shape} ({count:,})" for shape, count in shapes.most_common(5))
