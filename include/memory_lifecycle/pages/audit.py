"""The `actions` table: who or what did each thing, and why."""

from collections.abc import Sequence

import pyarrow.compute as pc

from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import REASONS, Action
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import ROWS, Cell, Listing, Offer, Page, Value, link, words
from memory_lifecycle.pages.query import Query, period

TONES = {"done": "ok", "failed": "failed"}


def page(tables: Tables, query: Query) -> Page:
    first, last = period(query.first or query.day, query.last or query.day, days=7)
    where = (pc.field("action") == query.action) if query.action else pc.scalar(True)
    if query.run:
        found = tables.actions.of_run(query.run, first).filter(where).sort_by("at")
    else:
        found = tables.actions.during(first, last, where)
    end = max(0, len(found) - query.offset)
    rows = parquet.to_rows(Action, found.slice(max(0, end - ROWS), min(ROWS, end)))[::-1]
    by_action = pc.value_counts(found["action"]).to_pylist()
    span = {"first": first, "last": last, "run": query.run or None}
    return Page(
        title="Audit",
        tenant=tables.name,
        about=f"What run {query.run} did." if query.run else f"All that was done from {first} to {last}, in UTC.",
        offers=[Offer("Attest this period", "attest", {"tenant": tables.name, "first": str(first), "last": str(last)})],
        links=[
            link(f"{n['counts']:,} {words(n['values'])}", "audit", tables.name, action=n["values"], **span)
            for n in by_action
        ],
        blocks=[action_list(tables, "", rows, len(found), query.offset)],
    )


def action_list(
    tables: Tables, title: str, actions: Sequence[Action], total: int, offset: int | None = None
) -> Listing:
    rows: list[list[Value]] = [
        [
            Cell(blocks.when(row.at), note=f"run {row.run_id}, policy {row.policy_version}"),
            words(row.action),
            Cell(words(row.reason), note=REASONS.get(row.reason, "")),
            blocks.status(row.status, TONES),
            blocks.record(tables.name, row.record_id),
            row.operator,
            row.detail or "",
        ]
        for row in actions
    ]
    columns = ["When", "Action", "Reason", "Status", "Record", "By", "Detail"]
    return Listing(title, columns, rows, total, "Nothing was done.", offset)
