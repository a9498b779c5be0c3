"""`tenant rename` and `tenant move` for all of a fleet, a member at a time. Each is safe to repeat."""

from memory_lifecycle.catalog.customers import MemoryOf, customers
from memory_lifecycle.errors import UsageError
from memory_lifecycle.governance import tenants
from memory_lifecycle.lake.registry import Registry
from memory_lifecycle.model.run import Run


def rename(registry: Registry, run: Run, old: str, new: str, confirm: bool) -> bool:
    """False if it has been done already."""
    members = [(name, found.scope) for name, found in registry.tenants.items() if name.startswith(f"{old}.")]
    if not (members or any(name.startswith(f"{old}.") for own in registry.tenants.values() for name in own.names)):
        raise UsageError(f"the lake has no fleet {old!r}; `tenant list` shows the tenants that it has")
    moving = {name: (new + name.removeprefix(old), scope.memory_id) for name, scope in members if scope}
    for name, (new_name, memory_id) in moving.items():
        registry.take_note({new_name: memory_id})
        if new_name in registry.configured:
            tenants.rename(registry, run, name, new_name, confirm)
    return bool(moving)


def move(registry: Registry, memory_of: MemoryOf, run: Run, name: str, confirm: bool) -> list[tenants.Moved]:
    found, moves = customers(name, registry.config.fleets[name], memory_of), dict[str, tenants.Moved]()
    for member in sorted({*found, *registry.members(name)}):
        registry.take_note({member: found[member]} if member in found else {})
        if member in registry.configured:
            for moved in tenants.move(registry, memory_of, run, member, confirm):
                moves.setdefault(moved.tenant, moved)  # one that gives to many has left its paths with the first
    return list(moves.values())
