"""A tenant's night, from its row in `runs`."""

from collections.abc import Iterator

from memory_lifecycle.config.settings import Prices
from memory_lifecycle.model.rows import RunRow, by_reason
from memory_lifecycle.night.fleet.audit import FleetNight
from memory_lifecycle.pages import blocks
from memory_lifecycle.pages.blocks import Cell, Page, Value, counted
from memory_lifecycle.rules import dollars, plural

RECONSTRUCTED = "this date is before the first inventory, so only records that survived until then are scored"


def night(tenant: str, row: RunRow, prices: Prices, head: str | None = None, fleet: FleetNight | None = None) -> Page:
    decisions: list[list[Value]] = [
        [*key, kinds.total(), counted(dict(kinds.most_common()))] for key, kinds in by_reason(row.decisions).items()
    ]
    details = dict([*_changes(row, prices), *_packing(row, prices), *_usage(row), *_customers(fleet)])
    sizes = f"{plural(row.records_before, 'record')} before, {row.records_after:,} after"
    return Page(
        title=f"{tenant} ({row.mode})",
        status=Cell(f"failed; {sizes}", tone="failed") if row.problems else Cell(sizes),
        blocks=[
            blocks.listing("", ["Decision", "Reason", "Records", "Kinds"], decisions, "No record was scored."),
            blocks.facts("", details | {"Audit head": head}),
            *blocks.notes("Notes", [RECONSTRUCTED, *row.notes] if row.reconstructed else row.notes, "check"),
            *blocks.notes("Why it failed", row.problems, "failed"),
        ],
    )


def _changes(row: RunRow, prices: Prices) -> Iterator[tuple[str, str]]:
    if row.expired + row.pruned + row.consolidated + row.created:
        removed = {"expired": row.expired, "pruned": row.pruned, "consolidated": row.consolidated}
        yield "Removed", f"{counted(removed)}; {row.created:,} created"
    elif not (row.packed or row.unpacked):
        yield "Removed", "nothing: the store was not changed"
    if row.accepted or row.refused:
        yield "Consolidations", f"{counted(row.accepted)}; refused: {counted(row.refused)}"
    left = {"for another night": row.waiting, "for review": row.pending_reviews, "past their TTL": row.overdue}
    if any(left.values()):
        yield "Left", counted({what: count for what, count in left.items() if count})
    if row.model_calls or row.embedding_tokens:
        yield "Models", model_cost(row, prices)


def model_cost(row: RunRow, prices: Prices) -> str:
    cost = dollars(prices.of_tokens(row.input_tokens, row.output_tokens, row.embedding_tokens))
    tokens = f"{row.input_tokens:,} input and {row.output_tokens:,} output tokens"
    return f"{plural(row.model_calls, 'call')}, {tokens}: {cost}"


def _packing(row: RunRow, prices: Prices) -> Iterator[tuple[str, str]]:
    def saving(records: int) -> str:
        return f"{plural(records, 'record')} and {dollars(prices.of_records(records))} a month"

    if row.packed or row.unpacked:
        yield "Packing", f"{row.packed:,} packed, {row.unpacked:,} unpacked"
    if row.packs:
        yield "In packs", f"{row.in_packs:,} in {plural(row.packs, 'pack')}, saving {saving(row.in_packs - row.packs)}"
    if row.to_pack:
        fate = "Would be packed" if row.mode == "shadow" else "To be packed"
        yield fate, f"{plural(row.to_pack, 'record')} of absent users, to save {saving(row.to_save)}"
    if check := row.pack_check:
        records = f"{check['records_found']:g} of the records, at a mean score of {check['record_score']:g}"
        yield "Searches found", f"{records}, and {check['packs_found']:g} of their packs, at {check['pack_score']:g}"


def _usage(row: RunRow) -> Iterator[tuple[str, str]]:
    if row.decisions and not row.told("no_trail"):
        yield "Usage", f"{row.coverage:.0%} of days covered, {row.blind_share:.0%} of searches blind"
    if shielding := list(row.shielding.items())[:3]:
        yield "Shielded", ", ".join(f"{records:,} by {principal}" for principal, records in shielding)
    if row.holdout:
        spared, read, blind = (row.holdout[name] for name in ("spared", "read", "blind"))
        yield "Holdout", f"{plural(spared, 'record')} spared; read since: {read:,}; perhaps read: {blind:,}"
    if row.probes:
        yield "Probes", counted(row.probes) + (f"; {row.restored:,} restored" if row.restored else "")


def _customers(fleet: FleetNight | None) -> Iterator[tuple[str, str]]:
    if fleet:
        failed = sum(line.outcome == "failed" for line in fleet.members.values())
        changed = sum(bool(line.expired + line.pruned + line.consolidated) for line in fleet.members.values())
        yield "Customers", f"{len(fleet.members):,}, of them {changed:,} with removals and {failed:,} failed"
