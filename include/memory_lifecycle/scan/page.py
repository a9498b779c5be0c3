"""What a scan found, as a page."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from memory_lifecycle.model.rows import REASONS
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import Bars, Block, Cell, Notes, Page, Tiles, Value
from memory_lifecycle.pages.report import LEFT_OUT, money
from memory_lifecycle.rules import applying, dollars, plural
from memory_lifecycle.scan.findings import AGES, BUDGET, TROUBLES, Scan

MWAA = 358  # US dollars a month, as reported of an `mw1.small` environment


def page(scan: Scan, config: Path | None) -> Page:
    """`config` is the one that the scan has written."""
    private = (
        "It holds users' ids and text, which no erasure reaches here." if scan.is_revealing else "It names no user."
    )
    figures: list[tuple[str, Value, str]] = [
        ("Records", scan.records, f"of {plural(scan.users, 'user')}"),
        ("New", scan.new_in_30_days, "in 30 days"),
        ("Storage", dollars(scan.monthly_usd), "a month"),
        ("Could go", scan.removals, scan.share(scan.removals)),
        ("Saved by packing", scan.packing.records_saved, scan.share(scan.packing.records_saved)),
    ]
    made = Page(
        title=f"Scan of {scan.memory_id}",
        about=f"In {scan.region}, on {blocks.when(scan.scanned_at)}. Nothing was changed. {private}",
        blocks=[Tiles("", figures), *blocks.notes("Notes", scan.notes, "check")],
    )
    if scan.records:
        made.blocks += [*_forecast(scan), *_savings(scan), *_troubles(scan), *_contents(scan)]
    made.blocks += blocks.notes("Next", _next_steps(scan, config), "text")
    return made


def _forecast(scan: Scan) -> Iterator[Block]:
    native, models = scan.native_ttl, scan.money.models
    repeats = scan.would_remove.get("duplicate", 0) * scan.record_price / 1000
    yield money("Forecast", scan.money, "a month, forecast")
    remarks = {
        f"The models also cost about {dollars(scan.first_night_usd)} once, to compare what is there. What they would "
        "remove is not in the saving.": scan.first_night_usd,
        f"With `consolidation: {{enabled: false}}` the net is {dollars(scan.money.net + models - repeats)} a "
        "month, and outdated facts stay.": models,
        f"The service's own TTL, at the same ages, saves nothing today, since it covers only new records. In time it "
        f"would save about {dollars(native.monthly_saving_usd)} a month ({plural(native.records, 'record')}), with no "
        "copy and no legal hold.": True,
        f"These are list prices, once the backlog is cleared. {LEFT_OUT}": True,
    }
    yield from blocks.notes("", applying(remarks), "text")


def _next_steps(scan: Scan, config: Path | None) -> Iterator[str]:
    if scan.money.net <= 0:
        yield "As set, it would save no money here. It would still remove stale records and serve erasures."
    if scan.money.net <= MWAA:
        yield f"An MWAA of its own, at about ${MWAA} a month, would not pay. Use cron, or one that you have."
    if config:
        yield f"Run a night that changes nothing: `memory-lifecycle run --config {shlex.quote(str(config))}`"
    else:
        again = f"memory-lifecycle scan {scan.memory_id} --region {scan.region} --write-config my.yaml"
        yield f"Write a config to start from: `{again}`"


def _savings(scan: Scan) -> Iterator[Block]:
    away = scan.packing
    yield Bars(
        f"Packing would save {plural(away.records_saved, 'record')}, and {dollars(away.monthly_saving_usd)} a month",
        [("All records", scan.records), ("Of absent users", away.records), ("Saved", away.records_saved)],
        f"{plural(away.users, 'user has', 'users have')} had no new record for {away.days} days, and "
        f"{away.would_pack:,} of their records would be joined word for word. A night also looks at sessions and "
        "logged searches, so it may find fewer users away.",
    )
    rows: list[list[Value]] = [[reason, count, REASONS[reason]] for reason, count in scan.would_remove.items()]
    saving = f"{plural(scan.removals, 'record')}, and save {dollars(scan.monthly_saving_usd)} a month"
    yield blocks.listing(f"The recommended policy would remove {saving}", ["Reason", "Records", "Because"], rows)
    yield Notes(
        "",
        [
            f"Each would be archived first. Sensitive records that would wait for a person: {scan.would_review:,}.",
            "With both a trail and your agent's usage logs, records that nobody reads can go too.",
        ],
        "text",
    )


def _troubles(scan: Scan) -> Iterator[Block]:
    rows: list[list[Value]] = [
        [name, own.records, f"They {TROUBLES[name]}.", ", ".join(f"{part}: {n:,}" for part, n in own.parts.items())]
        for name, own in scan.troubles.items()
    ]
    yield blocks.listing("Worth a look", ["Finding", "Records", "Which", "Of them"], rows)
    for name, own in scan.troubles.items():
        if examples := [[Cell(one.record_id), Cell(one.namespace), Cell(one.text)] for one in own.examples]:
            yield blocks.listing(f"Examples: {name}", ["Record", "Namespace", "Text"], examples)


def _contents(scan: Scan) -> Iterator[Block]:
    kinds: list[list[Value]] = [[kind, sum(own.values()), *own.values()] for kind, own in scan.kinds.items()]
    yield blocks.listing("Records by kind and age", ["Kind", "All", *map(str.capitalize, AGES)], kinds)
    months: list[tuple[Value, float]] = [(own.month, own.total) for own in scan.growth[-12:]]
    yield Bars("Growth", months, "At each month's end, of the records that are still there.")
    over = f"Users with over {BUDGET} records: {scan.users_over_budget:,}. `max_records_per_user` can cap them."
    users: list[tuple[Value, float]] = [(Cell(user.name), user.records) for user in scan.largest_users]
    yield Bars("The largest users", users, over if scan.users_over_budget else "")
