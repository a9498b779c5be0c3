"""The records behind a count: of the catalog, of a run's scores, or of what a run did."""

from collections.abc import Sequence
from datetime import date, datetime
from functools import reduce
from itertools import chain
from operator import and_

import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.analysis.explain import way_back
from memory_lifecycle.catalog.packs import IS_PACK, IS_PACKED, LIVE, Stock
from memory_lifecycle.errors import UsageError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.audit import OF_PACKING, partition
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import PACKED, PRUNED, REASONS, UNMERGED, UNPACKED, Entry
from memory_lifecycle.night import proposals
from memory_lifecycle.night.score import HISTOGRAM_BINS
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import ROWS, Cell, Listing, Offer, Page, Value, words
from memory_lifecycle.pages.query import Query
from memory_lifecycle.pages.reveal import actors_by_key
from memory_lifecycle.rules import dollars, plural

AGES = {
    "under a week": (None, 7),
    "1 to 4 weeks": (7, 30),
    "1 to 3 months": (30, 90),
    "3 to 12 months": (90, 365),
    "over a year": (365, None),
}
# Neither a pack nor the id that a record had in one is a record of its own.
RECORDS = ~IS_PACK & (LIVE | (pc.field("gone_reason") != UNPACKED))
_OUT = ~LIVE & pc.field("restored_as").is_null()
STATES = {
    "live": LIVE,
    "packed": IS_PACKED,
    "archived": _OUT & pc.field("archive").is_valid(),
    "gone": _OUT & pc.field("archive").is_null(),
    "held": LIVE & pc.field("legal_hold"),
    "any": pc.scalar(True),
}
ORDER = {"has_left": "ascending", "origin": "descending", "score": "ascending", "reason": "ascending"}
_REMOVED, _CONSOLIDATED = among("action", ["archive", "delete"]) & ~OF_PACKING, [*proposals.REASONS.values(), UNMERGED]
DONE = {
    "expired": _REMOVED & ~among("reason", [*PRUNED, *_CONSOLIDATED]),
    "pruned": _REMOVED & among("reason", PRUNED),
    "consolidated": _REMOVED & among("reason", _CONSOLIDATED),
    "created": among("action", ["create"]) & ~OF_PACKING,
    "restored": among("action", ["restore"]) & ~OF_PACKING,
    "archived": _REMOVED & among("action", ["archive"]),
    "deleted": _REMOVED & among("action", ["delete"]),
    "packed": among("action", ["archive"]) & among("reason", [PACKED]),
    "unpacked": among("action", ["restore"]) & among("reason", [UNPACKED]),
}


def page(tables: Tables, query: Query) -> Page:
    offers, title = list[Offer](), ""
    if query.run and not query.day:
        raise UsageError("give the run's day too")
    if query.run and query.day and query.done:
        rows, title = _done(tables, query.run, query.day, DONE[query.done]), query.done
        if len(rows) and query.done in ("expired", "pruned", "consolidated", "archived"):
            offers = [Offer("Undo this run", "restore", {"tenant": tables.name, "runs": [query.run], "everyone": True})]
    elif query.run and query.day:
        rows = _scored(tables, query, query.day)
        title = f"to {query.decision}" if query.decision else "scored"
        if query.spared:
            title += " that did not go so"
    else:
        titles = {"packed": "in packs", "archived": "in the archive", "gone": "gone", "held": "held by metadata"}
        rows, title = catalogued(tables, query), titles.get(query.state, "")
    return Page(
        title=f"{plural(len(rows), 'record')} {title}".strip(),
        tenant=tables.name,
        who=blocks.private("user", tables.name, query.user, f"user {query.user[:8]}") if query.user else None,
        about=_narrowed(query),
        offers=offers,
        blocks=[listed(tables, "", rows, query.offset)],
    )


def _narrowed(query: Query) -> str:
    parts = [query.run and f"In the run of {query.day}", query.kind, words(query.label), query.age]
    parts.append(REASONS.get(query.reason, ""))
    if query.band is not None:
        parts.append(f"score {query.band / HISTOGRAM_BINS:g} to {(query.band + 1) / HISTOGRAM_BINS:g}")
    return "; ".join(filter(None, parts))


def aged(age: str, now: datetime) -> pc.Expression:
    if age not in AGES:
        raise UsageError(f"an age is one of: {', '.join(AGES)}")
    least, most = AGES[age]
    bounds = [pc.field("origin") <= now - least * clock.DAY] if least else []
    return reduce(and_, bounds + ([pc.field("origin") > now - most * clock.DAY] if most else []))


def catalogued(tables: Tables, query: Query) -> pa.Table:
    where = STATES.get(query.state, LIVE)
    where &= pc.starts_with(pc.field("record_id"), query.record) if query.record else RECORDS
    if query.kind:
        where &= pc.field("kind") == query.kind
    if query.age:
        where &= aged(query.age, clock.now())
    if query.label:
        where &= pc.match_substring(pc.field("labels"), query.label)
    if query.user:
        where &= among("actor", actors_by_key(tables, [query.user]).values())
    columns = ["record_id", "origin", "gone", "archive", "packed", "restored_as"]
    batches = tables.catalog().batches([*columns, "kind", "labels", "actor", "lines", "gone_reason", "legal_hold"])
    parts = [batch.filter(where).select(columns) for batch in batches]
    rows = pa.concat_tables([parquet.schema(Entry).empty_table().select(columns), *parts])
    return rows.append_column("has_left", rows["gone"].is_valid())


def listed(tables: Tables, title: str, rows: pa.Table, offset: int) -> Listing:
    """`rows` have a `record_id`, and may have a `score` and a `reason`."""
    order = pc.sort_indices(rows, [(column, way) for column, way in ORDER.items() if column in rows.column_names])
    # One by one: a sorted copy of 200,000 ids would cost the web server 20 MB.
    shown = [rows.slice(place, 1).to_pylist()[0] for place in order[offset : offset + ROWS].to_pylist()]
    name = tables.name
    entries = tables.catalog().by_id(row["record_id"] for row in shown)
    more = [column for column in ("score", "reason") if column in rows.column_names]

    def line(row: dict[str, str]) -> Sequence[Value]:
        entry, record_id = entries.get(row["record_id"]), row["record_id"]
        why = [f"{row[c]:.2f}" if c == "score" else Cell(words(row[c]), note=REASONS.get(row[c], "")) for c in more]
        if not entry or entry.erased:
            return [blocks.record(name, record_id), "", entry.kind if entry else "", "", "", *why, state(entry)]
        return [
            blocks.record(name, record_id),
            blocks.private("record", name, record_id) if entry.archive or not entry.gone else "",
            entry.kind,
            blocks.user(name, entry.actor and tables.lake.keyed(entry.actor)),
            blocks.when(entry.origin.date()),
            *why,
            state(entry),
        ]

    columns = ["Record", "Text", "Kind", "User", "Since", *map(str.capitalize, more), "Now"]
    return Listing(title, columns, [line(row) for row in shown], len(rows), "No record matches.", offset)


def state(entry: Entry | None) -> Cell:
    if not entry:
        return Cell("not listed yet", tone="check")
    if entry.erased or entry.restored_as:
        return Cell("erased", tone="failed") if entry.erased else Cell(way_back(entry), tone="ok")
    if entry.lines:
        return Cell("a pack that has gone" if entry.gone else "a pack", tone="ok")
    if not entry.gone:
        return Cell("in a pack" if entry.packed else "in the store", tone="ok")
    return Cell("archived", tone="check") if entry.archive else Cell("gone, no copy", tone="failed")


def saving(tables: Tables, packed: Stock) -> str:
    saved = tables.registry.config.prices.of_records(packed.saved)
    return f"in {plural(packed.packs, 'pack')}, which saves {dollars(saved)} a month"


def _done(tables: Tables, run_id: str, day: date, where: pc.Expression) -> pa.Table:
    rows = tables.actions.of_run(run_id, day, (pc.field("status") == "done") & where, ["record_id", "reason"])
    once = rows.group_by("record_id", use_threads=False).aggregate([("reason", "first")])
    return once.rename_columns(["record_id", "reason"])


def _scored(tables: Tables, query: Query, day: date) -> pa.Table:
    """From the run's last scoring."""
    where = pc.scalar(True)
    for column in ("decision", "reason", "kind"):
        where &= (pc.field(column) == getattr(query, column)) if getattr(query, column) else True
    if query.band is not None:
        where &= (pc.field("score") >= query.band / HISTOGRAM_BINS) if query.band else True
        where &= (pc.field("score") < (query.band + 1) / HISTOGRAM_BINS) if query.band + 1 < HISTOGRAM_BINS else True
    if query.spared and query.decision in ("expire", "prune"):
        where &= ~among("record_id", _done(tables, query.run, day, DONE[f"{query.decision}d"])["record_id"].to_pylist())
    for path in [p for source in ("replay", "live") for p in tables.scores.paths(partition(day, source))][::-1]:
        batches = tables.scores.open(path).batches(["record_id", "score", "reason", "decision", "kind", "run_id"])
        if (first := next(batches, None)) and first["run_id"][0].as_py() == query.run:
            parts = [batch.filter(where).select(["record_id", "score", "reason"]) for batch in chain([first], batches)]
            return pa.concat_tables(parts)
    raise UsageError(
        "the lake has no scores of that run: a later replay replaced them, or they are past their retention"
    )
