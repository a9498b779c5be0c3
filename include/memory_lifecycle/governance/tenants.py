"""Brings the lake into line with a config in which a tenant or a fleet has a new name, memory or path."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.changes.journal import DOUBT, Journal
from memory_lifecycle.config import Fleet
from memory_lifecycle.config.fleet import customer_name, fleet_name, member_name
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import TENANTS, RefusedError, UsageError
from memory_lifecycle.governance.handover import Handover, Share, leave
from memory_lifecycle.lake.registry import Registration, Registry
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import normal
from memory_lifecycle.model.run import Run
from memory_lifecycle.model.scopes import Former, Scope


class Listed(Struct, frozen=True):
    tenant: str
    status: str  # ok, new, resting, departed or refused
    memory_id: str | None
    namespace: str | None  # the first of its paths
    former_names: list[str]
    problem: str | None
    namespaces: tuple[str, ...]


class Moved(Struct, frozen=True):
    tenant: str
    before: Scope | None
    after: Scope | None
    records_left: int  # in the store, and no longer this tenant's
    open_erasures: int  # which no longer reach those records, unless another tenant takes them
    receives: list[Share]


def listed(registry: Registry) -> list[Listed]:
    """Each tenant of the config or the lake, as the lake has it."""

    def describe(name: str) -> Listed:
        found, problem = registry.tenants.get(name), registry.disagreement(name)
        scope = found.scope if found else registry.configured.get(name)
        present = "new" if not found else "resting" if found.is_resting else "ok"
        status = "refused" if problem else present if name in registry.configured else "departed"
        memory_id, paths = (scope.memory_id, scope.paths) if scope else (None, ())
        return Listed(
            name, status, memory_id, min(paths, default=None), found.names[:-1] if found else [], problem, paths
        )

    return [describe(name) for name in [*registry.configured, *registry.departed]]


def rename_tenant(registry: Registry, run: Run, old: str, new: str, confirm: bool) -> bool:
    """False if it has been done already. No file moves: the registry says under which names a tenant's files lie."""
    registry.require_configured(new)
    if old in registry.configured:
        raise UsageError(f"the config still has {old}; rename it there first")
    if old not in registry.tenants:
        if new in registry.tenants and old in registry.tenants[new].names:
            return False
        raise UsageError(f"the lake has no tenant {old!r}; see {TENANTS}")

    def renamed() -> dict[str, Registration | None]:
        if any(new in found.names for name, found in registry.tenants.items() if name != old):
            move = f"`memory-lifecycle tenant move {new}`"
            raise UsageError(f"the lake has a history under {new} already; {move} takes over a path")
        return {old: None, new: replace(registry.tenants[old], names=[*registry.tenants[old].names, new])}

    renamed()
    if confirm:
        tables = Tables(registry, old)
        with tables.leases.tenant(), tables.leases.erasing():
            tables.enrol(check=False)
            row = tables.actions.row(run, "rename", "requested", detail=f"{old} to {new}")
            tables.actions.append(run.date, f"rename-{len(tables.registration.names)}", [row])
            registry.update(renamed)
    return True


def move_tenant(deployment: Deployment, run: Run, name: str, confirm: bool) -> list[Moved]:
    """Settles this tenant together with all that give it a path or take one from it. Safe to repeat."""
    registry = deployment.registry
    registry.require_configured(name)
    names, pairs = _concerned(registry, name)
    if not any(map(registry.disagreement, names)):
        return []
    moving = _Move(deployment, names, pairs)
    moving.require_memories()
    if not confirm:
        return moving.outcome(moving.handovers(clock.now()))
    with moving.leased():
        now = clock.now()
        moves = moving.outcome(handovers := moving.handovers(now))
        run.require_live()
        moving.carry_out(run, handovers, moves, now)
    return moves


def _concerned(registry: Registry, name: str) -> tuple[list[str], set[tuple[str, str]]]:
    """The tenants that are linked to this one by a path, however indirectly, and their pairs of giver and taker."""
    names, pairs = [name], set[tuple[str, str]]()
    for other in names:
        if registry.renamed_to(other):
            registry.require_agreement(other)
        pairs.update(registry.handovers(other))
        names += sorted({member for pair in pairs for member in pair} - set(names))
    return sorted(names), pairs


class _Move:
    def __init__(self, deployment: Deployment, names: list[str], pairs: set[tuple[str, str]]) -> None:
        self._deployment, self._registry, self._pairs = deployment, deployment.registry, pairs
        self._tables = {name: Tables(self._registry, name) for name in names}
        self._after = {name: _scope_after(tables, pairs) for name, tables in self._tables.items()}

    def require_memories(self) -> None:
        for tables in self._tables.values():
            memory_id = tables.settings.memory_id
            is_new = tables.scope and tables.scope.memory_id != memory_id
            if is_new and not self._deployment.memory(tables.settings).or_empty().exists:
                raise UsageError(f"there is no memory {memory_id} in this account and region")

    @contextmanager
    def leased(self) -> Iterator[None]:
        with ExitStack() as leases:
            for name, tables in self._tables.items():
                leases.enter_context(tables.leases.tenant())
                leases.enter_context(tables.leases.erasing())
                if name in self._registry.tenants:
                    tables.enrol(check=False)
                    _close_journal(tables, self._deployment, self._after[name])
            yield

    def handovers(self, now: datetime) -> list[Handover]:
        return [Handover(self._tables[giver], self._tables[taker], now) for giver, taker in sorted(self._pairs)]

    def outcome(self, handovers: list[Handover]) -> list[Moved]:
        return [
            Moved(
                name,
                before=tables.scope if name in self._registry.tenants else None,
                after=self._after[name],
                records_left=len(leave(tables, self._after[name])),
                open_erasures=sum(not erasure.swept for erasure in tables.erasures.all()),
                receives=[handover.share for handover in handovers if handover.taker is tables],
            )
            for name, tables in self._tables.items()
        ]

    def carry_out(self, run: Run, handovers: list[Handover], moves: list[Moved], now: datetime) -> None:
        """The registry hears of it last, so a move that was stopped is still due."""
        for name, tables in self._tables.items():
            leave(tables, self._after[name], now)
            tables.outbox.drop()  # an erasure under a user's next tenant would not look here
        for handover in handovers:
            handover.carry_out(self._deployment.memory(handover.giver.settings), run)
        for moved in moves:
            tables = self._tables[moved.tenant]
            tables.enrolment.keep_settings()
            row = tables.actions.row(run, "move", "requested", detail=f"{moved.records_left} records left its scope")
            tables.actions.append(run.date, f"move-{run.slug}", [row])
        self._registry.update(
            lambda: {name: _moved(tables, self._after[name], handovers, now) for name, tables in self._tables.items()}
        )


def _scope_after(tables: Tables, pairs: set[tuple[str, str]]) -> Scope | None:
    """A tenant that has left the config keeps its path until another is given any of it."""
    configured = tables.registry.configured
    if tables.name in configured:
        return configured[tables.name]
    is_taken = any(configured[taker].shared(tables.scope) for _, taker in pairs)
    return None if is_taken else tables.scope


def _close_journal(tables: Tables, deployment: Deployment, after: Scope | None) -> None:
    """Once a record is out of scope, nobody could learn what became of a change to it."""
    if tables.scope:
        before = {"memory_id": tables.scope.memory_id, "namespace": "/", "namespaces": tables.scope.paths}
        journal = Journal(tables, deployment.memory(tables.settings.model_copy(update=before)))
        journal.recover()
        stays = after and after.memory_id == tables.scope.memory_id
        if any(not (stays and after and after.holds(step.record)) for step in journal.in_doubt()):
            raise RefusedError(
                f"a change of {tables.name} went unanswered and may still take effect. Move it when that is known, "
                f"at most {DOUBT.days} days after the change"
            )


def _moved(tables: Tables, after: Scope | None, handovers: list[Handover], now: datetime) -> Registration:
    was = tables.registration
    former = [*was.former, *([Former(was.scope, now)] if was.scope and was.scope != after else [])]
    takers = [handover.scope for handover in handovers if handover.giver is tables]
    former = [
        replace(f, taken=[*f.taken, *(p for scope in takers if f.owes(scope) for p in scope.paths)]) for f in former
    ]
    givers = [h.giver.registration for h in handovers if h.taker is tables]
    days = max(own.archive_days for own in (was, *givers))  # what it receives was promised the giver's window
    return replace(was, scope=after, former=former, policy_version=tables.settings.policy_version, archive_days=days)


def rename(deployment: Deployment, run: Run, old: str, new: str, confirm: bool) -> bool:
    """A fleet, or one tenant. False if it has been done already."""
    registry = deployment.registry
    if new not in registry.config.fleets:
        deployment.look_for(new)
        return rename_tenant(registry, run, old, new, confirm)
    members = [(name, found.scope) for name, found in registry.tenants.items() if fleet_name(name) == old]
    if not (members or any(fleet_name(name) == old for own in registry.tenants.values() for name in own.names)):
        raise UsageError(f"the lake has no fleet {old!r}; see {TENANTS}")
    moving = {name: (member_name(new, customer_name(name)), scope.memory_id) for name, scope in members if scope}
    for name, (new_name, memory_id) in moving.items():
        registry.take_note({new_name: memory_id})
        if new_name in registry.configured:
            rename_tenant(registry, run, name, new_name, confirm)
    return bool(moving)


def move(deployment: Deployment, run: Run, name: str, confirm: bool) -> list[Moved]:
    """A fleet, or one tenant. Afterwards no tenant that had a fleet's paths has a claim on a customer yet to come."""
    registry = deployment.registry
    if name not in registry.config.fleets:
        deployment.look_for(name)
        return move_tenant(deployment, run, name, confirm)
    fleet, moves = registry.config.fleets[name], dict[str, Moved]()
    found = deployment.customers(name)
    for giver in _catch_alls(registry, fleet):  # of some customers there may be only copies
        known = Tables(registry, giver).catalog().columns("namespace").namespace.unique()
        found |= {
            member_name(name, c): str(fleet.memory_id) for path in known if (c := fleet.customer_at(normal(path)))
        }
    for member in sorted({*found, *registry.members(name)}):
        registry.take_note({member: found[member]} if member in found else {})
        if member in registry.configured:
            for moved in move_tenant(deployment, run, member, confirm):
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
