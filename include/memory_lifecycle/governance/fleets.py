"""`tenant rename` and `tenant move` for all of a fleet, a member at a time. Each is safe to repeat."""

from msgspec.structs import replace

from memory_lifecycle.config import Fleet
from memory_lifecycle.config.fleet import customer_name, fleet_name, member_name
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import UsageError
from memory_lifecycle.governance import tenants
from memory_lifecycle.lake.registry import Registration, Registry
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import normal
from memory_lifecycle.model.run import Run
from memory_lifecycle.model.scopes import Scope


def rename(deployment: Deployment, run: Run, old: str, new: str, confirm: bool) -> bool:
    """A fleet, or one tenant. False if it has been done already."""
    registry = deployment.registry
    if new not in registry.config.fleets:
        deployment.look_for(new)
        return tenants.rename(registry, run, old, new, confirm)
    members = [(name, found.scope) for name, found in registry.tenants.items() if fleet_name(name) == old]
    if not (members or any(fleet_name(name) == old for own in registry.tenants.values() for name in own.names)):
        raise UsageError(f"the lake has no fleet {old!r}; `tenant list` shows the tenants that it has")
    moving = {name: (member_name(new, customer_name(name)), scope.memory_id) for name, scope in members if scope}
    for name, (new_name, memory_id) in moving.items():
        registry.take_note({new_name: memory_id})
        if new_name in registry.configured:
            tenants.rename(registry, run, name, new_name, confirm)
    return bool(moving)


def move(deployment: Deployment, run: Run, name: str, confirm: bool) -> list[tenants.Moved]:
    """A fleet, or one tenant. Afterwards no tenant that had a fleet's paths has a claim on a customer yet to come."""
    registry = deployment.registry
    if name not in registry.config.fleets:
        deployment.look_for(name)
        return tenants.move(deployment, run, name, confirm)
    fleet, moves = registry.config.fleets[name], dict[str, tenants.Moved]()
    found = deployment.customers(name)
    for giver in _catch_alls(registry, fleet):  # of some customers there may be only copies
        known = Tables(registry, giver).catalog().columns("namespace").namespace.unique()
        found |= {
            member_name(name, c): str(fleet.memory_id) for path in known if (c := fleet.customer_at(normal(path)))
        }
    for member in sorted({*found, *registry.members(name)}):
        registry.take_note({member: found[member]} if member in found else {})
        if member in registry.configured:
            for moved in tenants.move(deployment, run, member, confirm):
                moves.setdefault(moved.tenant, moved)  # one that gives to many has left its paths with the first
    if confirm and _catch_alls(registry, fleet):
        registry.update(
            lambda: {giver: _settled(registry.tenants[giver], fleet) for giver in _catch_alls(registry, fleet)}
        )
    return list(moves.values())


def _catch_alls(registry: Registry, fleet: Fleet) -> list[str]:
    return [name for name in registry.tenants if any(_covers(scope, fleet) for scope in registry.had(name))]


def _covers(scope: Scope, fleet: Fleet) -> bool:
    return scope.memory_id == fleet.memory_id and any(map(scope.has_path, fleet.namespaces))


def _settled(giver: Registration, fleet: Fleet) -> Registration:
    former = [
        replace(own, settled=sorted({*own.settled, *fleet.namespaces})) if _covers(own.scope, fleet) else own
        for own in giver.former
    ]
    return replace(giver, former=former)
