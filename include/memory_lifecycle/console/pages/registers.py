"""The lake's registers as lists: holds, erasures with their receipts, and tenants."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from memory_lifecycle import clock
from memory_lifecycle.catalog.overrides import all_holds
from memory_lifecycle.console import blocks
from memory_lifecycle.console.blocks import MAX_ROWS, Block, Cell, Listing, Notes, Offer, Page, Value, link, when
from memory_lifecycle.console.query import Query
from memory_lifecycle.console.results import receipts
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import LifecycleError, UsageError, describe
from memory_lifecycle.governance import tenants as registered
from memory_lifecycle.governance.erase.receipt import issued
from memory_lifecycle.lake.erasures import Erasure
from memory_lifecycle.lake.registers import Hold, Item
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.parallel import in_parallel

T = TypeVar("T", bound=Item)


def holds(deployment: Deployment, query: Query) -> Page:
    found, problems = _gather(deployment, query, "holds", all_holds)
    found.sort(key=lambda pair: not pair[1].is_active(clock.now()))
    return Page(
        title="Holds",
        tenant=query.tenant or None,
        about="A hold keeps a record, a user or a whole tenant from every kind of removal, erasure included.",
        offers=[Offer("Place a hold", "hold", {"tenant": query.tenant})],
        blocks=[*problems, hold_list(found, query)],
    )


def erasures(deployment: Deployment, query: Query) -> Page:
    found, problems = _gather(deployment, query, "erasures", lambda tables: tables.erasures.all())
    jobs = {"Erase users": "erase", "Follow up open ones": "sweep", "Offboard a tenant": "offboard"}
    return Page(
        title="Erasures",
        tenant=query.tenant or None,
        about="Each has a receipt, which names the user by a keyed id alone. A user's page finds theirs.",
        offers=[Offer(label, job, {"tenant": query.tenant}) for label, job in jobs.items()],
        blocks=[*problems, erasure_list(found, query)],
    )


def receipt(tables: Tables, query: Query) -> Page:
    if not (found := issued(tables, [query.receipt])):
        raise UsageError(f"tenant {tables.name} has no receipt {query.receipt!r}")
    return receipts.page(tables.name, found, is_preview=False)


def tenants(deployment: Deployment, query: Query) -> Page:
    found = sorted(registered.listed(deployment.registry), key=lambda tenant: not tenant.problem)
    rows: list[list[Value]] = [
        [
            link(tenant.tenant, "tenant", tenant.tenant),
            blocks.status(tenant.status, {"ok": "ok", "refused": "failed"}),
            tenant.memory_id or "",
            ", ".join(tenant.namespaces),
            tenant.problem or ", ".join(f"formerly {name}" for name in tenant.former_names),
        ]
        for tenant in query.part(found)
    ]
    return Page(
        title="Tenants in the lake",
        about="The lake remembers each tenant's name, memory and paths, and refuses a config that says otherwise.",
        offers=[Offer("Rename a tenant", "rename", {}), Offer("Accept a new memory or path", "move", {})],
        blocks=[Listing("", ["Tenant", "Status", "Memory", "Paths", "Note"], rows, len(found), offset=query.offset)],
    )


def held(tables: Tables, hold: Hold) -> Value:
    if hold.actor:
        return blocks.user(tables.name, tables.lake.keyed(hold.actor))
    return blocks.record(tables.name, hold.record_id) or "the whole tenant"


def hold_list(found: Sequence[tuple[Tables, Hold]], query: Query, is_paged: bool = True) -> Listing:
    def line(tables: Tables, hold: Hold) -> list[Value | Offer]:
        is_active = hold.is_active(clock.now())
        return [
            link(tables.name, "tenant", tables.name),
            Cell("in force", tone="ok") if is_active else "released" if hold.released else "expired",
            held(tables, hold),
            blocks.private("hold", tables.name, hold.id),
            hold.owner,
            Cell(when(hold.at.date()), note=f"{hold.id}, placed by {hold.operator}"),
            when(hold.released or hold.expires, "until released"),
            Offer("Release", "release", {"tenant": tables.name, "release": hold.id}) if is_active else "",
        ]

    shown = query.part(found) if is_paged else found[:MAX_ROWS]
    rows = [line(*pair) for pair in shown]
    columns = ["Tenant", "State", "On", "Why", "Owner", "From", "Until", ""]
    title, offset = ("", query.offset) if is_paged else ("Holds", None)
    return Listing(title, columns, rows, len(found), "No hold has been placed.", offset)


def erasure_list(found: Sequence[tuple[Tables, Erasure]], query: Query, is_paged: bool = True) -> Listing:
    def line(pair: tuple[Tables, Erasure]) -> list[Value]:
        tables, erasure = pair
        filed = next(iter(issued(tables, [erasure.id])), None)
        is_current = filed and filed.issued_at and filed.issued_at >= erasure.at
        return [
            link(erasure.id, "receipt", tables.name, receipt=erasure.id) if filed else erasure.id,
            link(tables.name, "tenant", tables.name),
            receipts.status(filed)
            if filed and is_current
            else Cell("closed" if erasure.swept else "open", tone="check"),
            "the whole tenant" if erasure.is_of_everyone else Cell(erasure.subject[:8], note=erasure.subject),
            erasure.operator,
            when(erasure.first_requested),
            when(erasure.completed if erasure.matched else None),
        ]

    rows = list(in_parallel(line, query.part(found) if is_paged else found[:MAX_ROWS], 8))
    columns = ["Receipt", "Tenant", "Status", "User's key", "Asked by", "Requested", "Completed"]
    title, offset = ("", query.offset) if is_paged else ("Erasures", None)
    return Listing(title, columns, rows, len(found), "No erasure has been requested.", offset)


def _gather(
    deployment: Deployment, query: Query, folder: str, read: Callable[[Tables], list[T]]
) -> tuple[list[tuple[Tables, T]], list[Block]]:
    """Newest first, of one tenant or of all that have any. One that cannot be read is named, and costs no other."""
    filed = {name.removeprefix("tenant=") for name in (deployment.registry.lake.root / f"private/{folder}").names()}
    having = [name for name, known in deployment.registry.tenants.items() if known.id in filed or known.holds]
    problems: list[Value] = []

    def of(name: str) -> list[tuple[Tables, T]]:
        try:
            return [(tables, item) for tables in [deployment.tables(name)] for item in read(tables)]
        except (LifecycleError, OSError) as error:
            if query.tenant:
                raise
            problems.append(f"{name}: {describe(error)}")
            return []

    found = [pair for own in in_parallel(of, [query.tenant] if query.tenant else having, 16) for pair in own]
    found.sort(key=lambda pair: pair[1].at, reverse=True)
    return found, [Notes("This list lacks some tenants", problems, "failed")] if problems else []
