"""A tenant: what its memory holds, its policy, and how its last nights went."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import partial
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.catalog.overrides import all_holds
from memory_lifecycle.catalog.packs import LIVE, stock
from memory_lifecycle.config import Consolidation, Tenant
from memory_lifecycle.governance import review
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import RunRow
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import Bars, Block, Cell, Notes, Offer, Page, Tiles, Value, link, words
from memory_lifecycle.pages.query import Query
from memory_lifecycle.pages.records import AGES, RECORDS, STATES, aged, saving
from memory_lifecycle.rules import applying, plural

NIGHTS, LARGEST = 7, 8
CHANGES = ("expired", "pruned", "consolidated", "created", "packed", "unpacked")
MODES = {
    "shadow": "It is scored each night, and nothing is changed.",
    "soft": "Every record that a night removes keeps an archive copy.",
    "live": "A night removes records, and keeps a copy unless their disposal is delete.",
}


def page(tables: Tables, query: Query) -> Page:
    name, settings, listed = tables.name, tables.settings, tables.catalog().header.last_inventory
    recent = tables.runs.table.days()[-60:]
    nights = ((day, row) for day in reversed(recent) for _, row in reversed(tables.runs.by_day(day, day)))
    last = list(islice(nights, NIGHTS))
    problems = last[0][1].problems if last else []
    columns = ["Night", "Outcome", "Before", *map(str.capitalize, CHANGES), "Left"]
    rows = [_run(name, day, row) for day, row in last]
    return Page(
        title=name,
        tenant=name,
        status=Cell("its last run failed", tone="failed") if problems else None,
        about=f"In {settings.mode} mode. {MODES[settings.mode]}"
        + (f" The store was last listed on {blocks.when(listed)}." if listed else " No night has listed it yet."),
        offers=[
            Offer(label, job, {"tenant": name})
            for label, job in {
                "Try another policy": "whatif",
                "Place a hold": "hold",
                "Restore": "restore",
                "Check the set-up": "doctor",
            }.items()
        ],
        blocks=[
            *blocks.notes("Why", problems, "failed"),
            *_contents(tables),
            blocks.listing("Last runs", columns, rows, "No night has run."),
            _policy(settings),
            _kinds(settings),
            *_safeguards(settings, next((row for _, row in last if row.decisions), None)),
        ],
    )


def _run(name: str, day: date, row: RunRow) -> list[Value]:
    def opens(count: int, **query: str) -> Value:
        return count and link(count, "records", name, run=row.run_id, day=day, **query)

    is_fine = row.outcome == "success"
    is_counted = is_fine or row.decisions
    return [
        link(day, "night", name, run=row.run_id),
        Cell("fine", tone="ok") if is_fine else Cell("failed", tone="failed"),
        opens(row.records_before) if is_counted else "not counted",
        *(opens(getattr(row, done), done=done) for done in CHANGES),
        row.records_after if is_counted else "",
    ]


def _contents(tables: Tables) -> Iterator[Block]:
    name, now = tables.name, clock.now()
    by = {column: Counter[str]() for column in ("kind", "labels", "actor")}
    ages, archived, size = Counter[str](), 0, 0
    for batch in tables.catalog().batches(
        [*by, "origin", "size", "gone", "gone_reason", "archive", "lines", "restored_as"]
    ):
        live = batch.filter(RECORDS & LIVE)
        archived += len(batch.filter(RECORDS & STATES["archived"]))
        size += pc.sum(live["size"]).as_py() or 0
        ages.update({age: len(live.select(["origin"]).filter(aged(age, now))) for age in AGES})
        for column, counts in by.items():
            counts.update(_counts(live[column]))
    labels = Counter[str]()
    for together, count in by["labels"].items():
        labels.update(dict.fromkeys(filter(None, together.split(",")), count))
    packed = stock(tables.catalog())
    holds = sum(hold.is_active(now) for hold in all_holds(tables))
    yield Tiles(
        "In all",
        [
            ("Records", link(by["kind"].total(), "records", name), plural(size, "character")),
            ("Users", len(by["actor"]), f"and {plural(by['kind'].total() - by['actor'].total(), 'shared record')}"),
            ("Packed", link(packed.lines, "records", name, state="packed"), saving(tables, packed)),
            (
                "In the archive",
                link(archived, "records", name, state="archived"),
                f"for {plural(tables.copy_days, 'day')}",
            ),
            ("To review", link(len(review.pending(tables)), "review", name), "questions for a person"),
            ("Holds", link(holds, "holds", name), "in force"),
        ],
    )
    yield Bars("By kind", [(link(kind, "records", name, kind=kind), n) for kind, n in by["kind"].most_common()])
    yield Bars("By age", [(link(age, "records", name, age=age), ages[age]) for age in AGES])
    yield Bars(
        "By label",
        [(link(words(label), "records", name, label=label), count) for label, count in labels.most_common()],
        "What screening found in the text." if labels else "Screening has found nothing sensitive or volatile.",
    )
    largest = by["actor"].most_common(LARGEST)
    yield Bars("Largest users", [(blocks.user(name, tables.lake.keyed(actor)), count) for actor, count in largest])


def _counts(column: pa.ChunkedArray) -> dict[str, int]:
    found = pc.value_counts(column.drop_null())
    return dict(zip(found.field("values").to_pylist(), found.field("counts").to_pylist(), strict=True))


def _policy(settings: Tenant) -> Block:
    limits, days = settings.limits, partial(plural, one="day")
    return blocks.facts(
        "Policy",
        {
            "Memory": f"{settings.memory_id}, under {' and '.join(settings.paths)}",
            "Scorer": f"{settings.scorer}; prunes below {settings.threshold:g}",
            "Usage looked at": days(settings.prune_days),
            "Budget": settings.max_records_per_user and f"{settings.max_records_per_user:,} records a user",
            "Sensitive records": f"go to review after {days(settings.sensitive_days)}",
            "Sensitive ones go after": settings.sensitive_ttl_days and days(settings.sensitive_ttl_days),
            "Short-lived facts go after": settings.volatile_ttl_days and days(settings.volatile_ttl_days),
            "A night's limit": f"{limits.max_share:.0%} of the records, and at most {limits.max_records:,}",
            "Packing": f"{packing.lines} to a pack, once a user is away for {days(packing.after_days)}"
            if (packing := settings.packing)
            else "off",
            "Consolidation": _models(settings.consolidation),
            "Version": settings.policy_version,
        },
    )


def _models(settings: Consolidation) -> str:
    named = [settings.model_id, settings.verify_model_id] if settings.verify else [settings.model_id]
    return ", then ".join(name or "the region's default model" for name in named) if settings.enabled else "off"


def _kinds(settings: Tenant) -> Block:
    def rule(ttl: int | None, prune: bool, disposal: str) -> str:
        ways = applying({f"after {ttl} days": ttl, "at a low score": prune})
        verb = "deleted" if disposal == "delete" and settings.mode != "soft" else "archived"
        return f"{verb} {' or '.join(ways)}" if ways else "kept at any age and score"

    return blocks.facts(
        "Each kind", {kind: rule(k.ttl_days, k.prune, k.disposal) for kind, k in settings.kinds.items()}
    )


def _safeguards(settings: Tenant, row: RunRow | None) -> Iterator[Block]:
    if row and row.holdout:
        yield blocks.facts(
            "Regret",
            {
                "Spared": row.holdout["spared"],
                "Read since": row.holdout["read"],
                "Perhaps read": row.holdout["blind"],
            },
            f"{settings.holdout:.0%} of users are never pruned. Each of their records that would have gone and is read "
            "later shows what pruning costs the rest. A search that logs no results may have read more.",
        )
    else:
        yield Notes("Regret", ["Not measured. A `holdout` spares some users, and counts what they would have missed."])
    if row and row.probes:
        about = "Searches that must go on finding their answer. If a night breaks one, its records come back."
        yield blocks.facts("Probes", {result.capitalize(): count for result, count in row.probes.items()}, about)
    else:
        yield Notes("Probes", ["None has been tried. `probes` names searches that must go on finding their answer."])
