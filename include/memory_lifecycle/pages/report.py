"""A period's report, and the money that a scan forecasts in the same words."""

from collections.abc import Iterator
from itertools import accumulate

from memory_lifecycle.analysis.report import (
    BACK,
    FOUND,
    NEW,
    PACKS,
    REQUESTS,
    RULES,
    WRITTEN,
    Figures,
    Money,
    Report,
    report,
)
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.model.rows import PACKED, REASONS, UNPACKED
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import Block, Cell, Lines, Page, Tiles, Value
from memory_lifecycle.pages.query import Query, period
from memory_lifecycle.rules import dollars, plural

LEFT_OUT = "Not counted: Airflow, S3, CloudTrail and other memory calls."
CAUSES = {  # in the order in which they are shown
    FOUND: "a tenant's first night found it",
    NEW: "an agent or the service wrote it",
    **{rule: REASONS[rule] for rule in RULES},
    WRITTEN: "consolidation wrote it in place of others",
    PACKED: REASONS[PACKED],
    UNPACKED: "it left its pack, most often because its user returned",
    PACKS: "packs that were made, less those that were undone",
    BACK: "it was restored from its copy",
}
CAUSES |= {reason: words for reason, words in REASONS.items() if reason not in CAUSES}


def money(title: str, amounts: Money, remark: str) -> Tiles:
    figures = {
        "Storage saved": amounts.storage_saved,
        "Models": -amounts.models,
        "Searches": -amounts.searches,
        "Net": amounts.net,
    }
    return Tiles(title, [(name, dollars(amount), remark) for name, amount in figures.items()])


def asked(deployment: Deployment, query: Query) -> Page:
    return page(report(deployment, query.tenant or None, *period(query.first, query.last, 31)), query.tenant)


def page(found: Report, of: str | None) -> Page:
    total, prices = found.total, found.prices
    spared = (
        f"{plural(total.spared_at_end, 'record')} fewer on the bill, or {dollars(total.monthly_saving_usd)} a month"
    )
    requests = {name.capitalize(): total.requests[name] for name in REQUESTS.values() if name in total.requests}
    method = (
        "A removed record counts as saved until it is restored or its user is erased, as if nothing else would have "
        f"taken it. The prices are the config's: ${prices['records']:g} a month for 1,000 records, and "
        f"${prices['input_tokens']:g} and ${prices['output_tokens']:g} for a million tokens in and out. {LEFT_OUT}"
    )
    return Page(
        title=f"Report on {of or 'all tenants'}",
        tenant=of if of in found.tenants else None,
        status=Cell("incomplete", tone="failed") if found.left_out else None,
        about=f"From {found.first} to {found.last}, in UTC. At its end the nights' work comes to {spared}.",
        blocks=[
            *blocks.notes("", found.left_out, "failed"),
            money("Money", total.money, "in this period"),
            *blocks.notes("Notes", found.notes, "check"),
            *_plots(found),
            _records(total),
            *_tenants(found.tenants),
            blocks.facts("Requests served", requests or {"Of any kind": 0}),
            *blocks.notes("How it is counted", [method]),
        ],
        is_document=True,
    )


def _records(total: Figures) -> Block:
    rows: list[list[Value]] = [["At the start", total.records_at_start, ""]]
    rows += [[blocks.words(name), total.changes[name], why] for name, why in CAUSES.items() if name in total.changes]
    rows.append(["At the end", total.records_at_end, "as last listed, with what was changed since"])
    return blocks.listing("Records", ["What", "Records", "Because"], rows)


def _plots(found: Report) -> Iterator[Block]:
    """Each line begins at the start of the first day."""
    days, span, start = found.days, (str(found.first), str(found.last)), found.total.records_at_start
    sizes = {
        "without the nights": [start + found.total.spared_at_start, *(day.records + day.spared for day in days)],
        "billed": [start, *(day.records for day in days)],
    }
    yield Lines("Records on the bill", sizes, *span)
    sums = {
        "cost": list(accumulate((day.money.models + day.money.searches for day in days), initial=0.0)),
        "storage saved": list(accumulate((day.money.storage_saved for day in days), initial=0.0)),
    }
    yield Lines("Saving and cost, added up", sums, *span, is_money=True)


def _tenants(tenants: dict[str, Figures]) -> Iterator[Block]:
    rows: list[list[Value]] = [
        [
            name,
            own.records_at_start,
            own.records_at_end,
            own.spared_at_end,
            dollars(own.monthly_saving_usd),
            dollars(own.money.net),
        ]
        for name, own in sorted(tenants.items(), key=lambda pair: -pair[1].spared_at_end)
    ]
    if len(rows) > 1:
        yield blocks.listing("Tenants", ["Tenant", "At the start", "At the end", "Fewer", "A month", "Net"], rows)
