"""The lake's registers as lists: holds, erasures with their receipts, and tenants."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from memory_lifecycle import clock
from memory_lifecycle.catalog.overrides import all_holds
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import LifecycleError, UsageError, describe
from memory_lifecycle.governance import tenants as registered
from memory_lifecycle.governance.erase.receipt import issued
from memory_lifecycle.lake.erasures import Erasure
from memory_lifecycle.lake.registers import Hold
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.pages import blocks, receipts
from memory_lifecycle.pages.blocks import Block, Cell, Listing, Offer, Page, Value, link, when
from memory_lifecycle.pages.query import Query
from memory_lifecycle.pages.records import STATES
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.rules import plural

T = TypeVar("T")
FLEETS = " What a fleet's customer holds in its records' metadata is on its own page of holds."


def holds(deployment: Deployment, query: Query) -> Page:
    found, problems = gather(deployment, query, "holds", all_holds)
    found.sort(key=lambda pair: (pair[1].is_active(clock.now()), pair[1].at), reverse=True)
    names = [query.tenant] if query.tenant else list(deployment.config.tenants)
    return Page(
        title="Holds",
        tenant=query.tenant or None,
        about="A hold keeps a record, a user or a whole tenant from every kind of removal, erasure included."
        + (FLEETS if deployment.config.fleets and not query.tenant else ""),
        offers=[Offer("Place a hold", "hold", {"tenant": query.tenant})],
        blocks=[*problems, hold_list(found, query), *by_metadata(deployment, names)],
    )


def erasures(deployment: Deployment, query: Query) -> Page:
    found, problems = gather(deployment, query, "erasures", lambda tables: tables.erasures.all())
    found.sort(key=lambda pair: pair[1].at, reverse=True)
    jobs = {"Erase users": "erase", "Follow up open ones": "sweep", "Offboard a tenant": "offboard"}
    return Page(
        title="Erasures",
        tenant=query.tenant or None,
        about="A receipt names its user only by a key. To find a user's, type their id into Find on a tenant's page.",
        offers=[Offer(label, job, {"tenant": query.tenant}) for label, job in jobs.items()],
        blocks=[*problems, erasure_list(found, query)],
    )


def receipt(tables: Tables, query: Query) -> Page:
    if not (found := issued(tables, [query.receipt])):
        raise UsageError(f"tenant {tables.name} has no receipt {query.receipt!r}")
    page, erasure = receipts.page(tables.name, found, is_preview=False), tables.erasures.get(query.receipt)
    runs = erasure.dag_runs if erasure else []
    page.links = [link("The request, with the user's id", "request", tables.name, run=run) for run in runs[-3:]]
    return page


def tenants(deployment: Deployment, query: Query) -> Page:
    return tenant_list(registered.listed(deployment.registry), query)


def tenant_list(found: Sequence[registered.Listed], query: Query | None = None) -> Page:
    def line(tenant: registered.Listed) -> list[Value]:
        return [
            link(tenant.tenant, "tenant", tenant.tenant),
            blocks.status(tenant.status, {"ok": "ok", "refused": "failed"}),
            tenant.memory_id or "",
            ", ".join(tenant.namespaces),
            tenant.problem or ", ".join(f"formerly {name}" for name in tenant.former_names),
        ]

    found = sorted(found, key=lambda tenant: not tenant.problem)
    return Page(
        title="Tenants in the lake",
        about="The lake remembers each tenant's name, memory and paths, and refuses a config that says otherwise.",
        offers=[Offer("Rename a tenant", "rename", {}), Offer("Accept a new memory or path", "move", {})],
        blocks=[_paged("", ["Tenant", "Status", "Memory", "Paths", "Note"], found, line, query, "None.")],
    )


def by_metadata(deployment: Deployment, names: Sequence[str]) -> list[Block]:
    """The records that the application holds itself, as the last night listed them."""

    def count(name: str) -> int:
        with suppress(LifecycleError, OSError):  # the list of holds names a tenant that cannot be read
            batches = deployment.tables(name).catalog().batches(["gone", "legal_hold"])
            return sum(len(batch.filter(STATES["held"])) for batch in batches)
        return 0

    counts = zip(names, in_parallel(count, names, 16), strict=True)
    lines = [link(f"{name}: {plural(n, 'record')}", "records", name, state="held") for name, n in counts if n]
    return blocks.notes("Held by their own metadata, which only the application can change", lines)


def held(tables: Tables, hold: Hold) -> Value:
    if hold.actor:
        return blocks.user(tables.name, tables.lake.keyed(hold.actor))
    return blocks.record(tables.name, hold.record_id) or "the whole tenant"


def hold_list(found: Sequence[tuple[Tables, Hold]], query: Query | None = None) -> Listing:
    def line(pair: tuple[Tables, Hold]) -> list[Value | Offer]:
        tables, hold = pair
        is_active = hold.is_active(clock.now())
        return [
            hold.id,
            link(tables.name, "tenant", tables.name),
            Cell("in force", tone="ok") if is_active else "released" if hold.released else "expired",
            held(tables, hold),
            blocks.private("hold", tables.name, hold.id),
            hold.owner,
            f"{hold.at.date()}, by {hold.operator}",
            when(hold.released or hold.expires, "until released"),
            Offer("Release", "release", {"tenant": tables.name, "release": hold.id}) if is_active else "",
        ]

    columns = ["Hold", "Tenant", "State", "On", "Why", "Owner", "Placed", "Until", ""]
    return _paged("Holds", columns, found, line, query, "No hold has been placed.")


def erasure_list(found: Sequence[tuple[Tables, Erasure]], query: Query | None = None) -> Listing:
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
            ", ".join(erasure.references),
            erasure.operator,
            when(erasure.first_requested),
            when(erasure.completed if erasure.matched else None),
        ]

    columns = ["Receipt", "Tenant", "Status", "User's key", "Reference", "Asked by", "Requested", "Completed"]
    return _paged("Erasures", columns, found, line, query, "No erasure has been requested.")


def _paged(
    title: str,
    columns: list[str],
    found: Sequence[T],
    line: Callable[[T], Sequence[Value | Offer]],
    query: Query | None,
    empty: str,
) -> Listing:
    """With a query it is the page itself, in parts. Without, it is whole and under its title."""
    rows = list(in_parallel(line, query.part(found) if query else found, 8))
    return Listing("" if query else title, columns, rows, len(found), empty, query.offset if query else None)


def gather(
    deployment: Deployment, query: Query, folder: str, read: Callable[[Tables], list[T]]
) -> tuple[list[tuple[Tables, T]], list[Block]]:
    """Of one tenant, or of all that have any. One that cannot be read is named, and costs no other."""
    filed = set(deployment.lake.tenants_in(folder))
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
    return found, blocks.notes("This list lacks some tenants", problems, "failed")
