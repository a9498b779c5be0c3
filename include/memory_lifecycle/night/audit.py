"""Writes the tenant's row in `runs`, however its steps ended."""

import logging
from collections import ChainMap, Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from datetime import date, datetime
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.packs import IS_PACK, stock
from memory_lifecycle.changes.journal import Journal
from memory_lifecycle.changes.preconditions import GONE
from memory_lifecycle.config import Tenant
from memory_lifecycle.decoding import convert
from memory_lifecycle.errors import DamagedError, LifecycleError, code_of, describe
from memory_lifecycle.governance import review
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.audit import OF_PACKING, REMOVED
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import (
    CORRECTED,
    ERASED,
    FORGOTTEN,
    NOT_BY_US,
    PRUNED,
    REMOVALS,
    REVIEWED,
    UNCHECKED,
    UNMERGED,
    UNPACKED,
    UNSCREENED,
    Action,
    RunRow,
)
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.proposals import REASONS
from memory_lifecycle.night.run_folder import PLAN, PlanCounts, RunFolder, Snapshot, Summary
from memory_lifecycle.policy.decisions import TTLS
from memory_lifecycle.rules import first_applying

log = logging.getLogger(__name__)

ON_REQUEST = "on_request"
ADDITIONS = ("create", "restore")
STOPPING = {
    "expire": {"choose", "expire"},
    "prune": {"choose", "expire", "unpack", "consolidate", "archive", "delete"},
}


Causes = Mapping[str, Exception | str]  # by step. Of another task's error, there are only its words, or none.


def audit(tables: Tables, memory: Memory, run: Run, failed_steps: Causes | None = None) -> RunRow | None:
    """`failed_steps` has what the caller saw fail, and why if it knows: a step that was killed left no summary."""
    folder, failed_steps = RunFolder(tables, run), failed_steps or {}
    snapshot = folder.get(Snapshot)
    source = snapshot.source if snapshot else run.source
    name = run.slug if source == "live" else "run"
    summaries = folder.summaries()
    row = _from_summaries(tables.settings, run, summaries, failed_steps)
    if not snapshot and "inventory" not in row.failed_steps:  # audited already, and its working copy is gone
        return tables.runs.read(run.date, "live", run.slug) or tables.runs.read(run.date, source, name)
    written = tables.runs.read(run.date, source, name) if source == "live" and not run.is_live else None
    if written and written.seconds == row.seconds:
        row = written  # cleared too late for any step to run again, so what it did that night stands
    else:
        if source == "live":
            _add_changes(tables, memory, run, row, folder.get(PlanCounts), snapshot)
        row.outcome = "failed" if row.problems else "success"
        tables.runs.write(run.date, source, name, row)
    if not row.failed_steps or not run.is_live:  # no retry can need the working copy
        with tables.leases.tenant() if source == "live" else nullcontext():
            folder.clear()
    log.info("%s audit: %s, %d -> %d records", tables.name, row.outcome, row.records_before, row.records_after)
    return row


def failure(settings: Tenant, run: Run, error: BaseException) -> RunRow:
    """The row of a tenant that could not be audited. It is reported, but cannot be stored."""
    row = replace(_from_summaries(settings, run, {}, {}), outcome="failed")
    row.fail(code_of(error), describe(error))
    return row


def _from_summaries(tenant: Tenant, run: Run, summaries: dict[str, Summary], failed_steps: Causes) -> RunRow:
    errors = {step: _coded(cause) for step, cause in failed_steps.items()}
    errors |= {step: (summary.error_code, summary.error) for step, summary in summaries.items() if summary.error}
    stops = {f"{step}: {why}": f"{step}/{code}" for step, (code, why) in errors.items()}
    values: dict[str, Any] = dict(sum((Counter(summary.spent) for summary in summaries.values()), Counter[str]()))
    for summary in summaries.values():
        values |= summary.figures
    values |= {
        "run_id": run.id,
        "outcome": "",
        "accepted": dict(sum((Counter(s.figures.get("accepted", {})) for s in summaries.values()), Counter[str]())),
        "waiting": sum(summary.figures.get("waiting", 0) for summary in summaries.values()),
        "records_after": values.get("records_before", 0),
        "mode": tenant.mode,
        "scorer": tenant.scorer,
        "policy_version": tenant.policy_version,
        "threshold": tenant.threshold,
        "consolidate_below": tenant.consolidate_below,
        "started_at": min((summary.started_at for summary in summaries.values()), default=clock.now()),
        "finished_at": clock.now(),
        "failed_steps": list(errors),
        "problems": [*stops, *(problem for summary in summaries.values() for problem in summary.problems)],
        "codes": dict(ChainMap(stops, *(summary.codes for summary in summaries.values()))),
        "notes": [note for summary in summaries.values() for note in summary.notes],
        "seconds": {step: round(summary.seconds, 3) for step, summary in summaries.items()},
    }
    return convert(values, RunRow)


def _coded(cause: Exception | str) -> tuple[str, str]:
    if isinstance(cause, Exception):
        return code_of(cause), describe(cause)
    return "stopped", cause or "stopped before it could report"


def _add_changes(
    tables: Tables, memory: Memory, run: Run, row: RunRow, counts: PlanCounts | None, snapshot: Snapshot | None
) -> None:
    with tables.leases.tenant(), tables.leases.erasing():
        with _noting(row, "in_doubt", "the outcome of a batch is still unknown"):
            Journal(tables, memory).recover()
        with _noting(row, "uncounted", "the run's changes could not be counted"):
            _count_changes(tables, run, row, counts, snapshot.as_of if snapshot else clock.now())
        with _noting(row, "unchecked", UNCHECKED):
            _reconcile(tables, row)
            if counts and snapshot and tables.catalog().header.last_inventory == snapshot.as_of:
                row.records_after -= _removed_by_others(tables, run, snapshot.as_of)
        if not row.problems and (row.removed or run.date.weekday() == 0):
            try:
                tables.actions.extend_digest()
            except DamagedError as error:
                row.fail(error.code, str(error))
    with _noting(row, "chain", "the audit chain could not be brought up to date"):
        tables.chain.catch_up(partial(_audit_files, tables))
    with _noting(row, "queue", "the review queue could not be read"):
        row.pending_reviews = len(review.pending(tables))


def _audit_files(tables: Tables, since: date) -> Iterator[str]:
    actions, runs = tables.actions.table, tables.runs.table
    yield from (tables.chain.name(actions.holding(p), p) for p in tables.actions.paths(since))
    yield from (tables.chain.name(runs.holding(path), path) for path in tables.runs.live_paths(since))


@contextmanager
def _noting(row: RunRow, code: str, what: str) -> Iterator[None]:
    try:
        yield
    except (LifecycleError, OSError) as error:
        row.fail(code, f"{what}: {describe(error)}")


def _count_changes(tables: Tables, run: Run, row: RunRow, counts: PlanCounts | None, listed_at: datetime) -> None:
    of_packing = OF_PACKING & (pc.field("status") == "done")  # a night can have one for each record
    own = tables.actions.of_run(
        run.id, run.date, ~of_packing, ["record_id", "action", "status", "reason", "at", "detail"]
    )
    if tables.catalog().has_packs:
        _count_packing(tables, row, tables.actions.of_run(run.id, run.date, of_packing, ["action", "at"]), listed_at)
    if not (len(own) or row.planned("expire") or row.planned("prune")):
        return
    actions = own.to_pandas()
    done = actions[actions.status == "done"]
    removed = done[done.action.isin(REMOVALS[:2])].drop_duplicates("record_id")
    row.pruned = int(removed.reason.isin(PRUNED).sum())
    row.consolidated = int(removed.reason.isin([*REASONS.values(), UNMERGED]).sum())
    row.expired = len(removed) - row.pruned - row.consolidated
    row.archived, row.deleted = (int((removed.action == action).sum()) for action in REMOVALS[:2])
    row.created, row.restored = (int((done.action == action).sum()) for action in ADDITIONS)
    if failed := set(actions.record_id[actions.status == "failed"].dropna()):
        retried = (pc.field("status") == "done") & among("record_id", failed)
        row.failed_records = len(
            failed.difference(tables.actions.of_run(run.id, run.date, retried)["record_id"].to_pylist())
        )
    row.refused |= actions.reason[actions.action == "consolidate"].value_counts().to_dict()
    if tables.catalog().has_packs:  # the store had no record of its own for one that went from a pack
        were_packed = pc.field("packed").is_valid() & among("record_id", removed.record_id)
        removed = removed[
            ~removed.record_id.isin(tables.catalog().columns("record_id", "packed", where=were_packed).record_id)
        ]
    _count_store(row, done["at"][done.action.isin(ADDITIONS)], removed["at"], listed_at)
    if counts:
        tried = actions[actions.action.isin(REMOVALS[:2]) & (actions["at"] > listed_at)]
        left = tried[(tried.status == "done") | (tried.detail == GONE)].drop_duplicates("record_id")
        row.shortfall = shortfall(tables, run, row, tried)
        went_otherwise = sum(row.shortfall.get(f"expire/{why}", 0) for why in (ERASED, ON_REQUEST))
        row.overdue = sum(counts.expire.values()) - int(left.reason.isin(counts.expire).sum()) - went_otherwise


def _count_packing(tables: Tables, row: RunRow, done: pa.Table, listed_at: datetime) -> None:
    actions = done.to_pandas()
    row.packed, row.unpacked = (int((actions.action == action).sum()) for action in ("archive", "restore"))
    row.packs, row.in_packs = stock(tables.catalog())
    is_addition = actions.action.isin(ADDITIONS)
    _count_store(row, actions["at"][is_addition], actions["at"][~is_addition], listed_at)


def _count_store(row: RunRow, added: pd.Series, removed: pd.Series, listed_at: datetime) -> None:
    """Given when each record came or went. A cleared run has scored what its first attempt left, but tells of both."""
    row.records_before += int((removed <= listed_at).sum() - (added <= listed_at).sum())
    row.records_after += int((added > listed_at).sum() - (removed > listed_at).sum())


def _removed_by_others(tables: Tables, run: Run, listed_at: datetime) -> int:
    """Of the records that the run has scored, less what requests have added since."""
    rows = tables.actions.during(listed_at.date(), where=(pc.field("at") > listed_at) & (pc.field("run_id") != run.id))
    if not (names := rows.filter(pc.field("status") == "done")["record_id"].drop_null().to_pylist()):
        return 0
    ours = {*tables.actions.of_run(run.id, run.date, pc.field("status") == "done", ["record_id"])[0].to_pylist()}
    entries = [entry for entry in tables.catalog().by_id(set(names) - ours).values() if not entry.packed]
    were_there = sum(e.first_seen <= listed_at and not (e.gone and e.gone <= listed_at) for e in entries)
    return were_there - sum(not entry.gone for entry in entries)


def _reconcile(tables: Tables, row: RunRow) -> None:
    """Holds three sources against each other: the last row of `runs`, `actions` and the catalog."""
    try:
        others = (other for other in tables.runs.backwards() if other.run_id != row.run_id)
        previous = next((other for other in others if other.has_books), None)
    except DamagedError as error:
        previous = None  # the books then start from the first day
        row.fail(error.code, str(error))
    since = previous.finished_at if previous else clock.EPOCH + clock.DAY
    catalog = tables.catalog()
    in_books = ~pc.field("handed_over") & ~IS_PACK
    ours = catalog.columns("first_seen", "gone", "gone_reason", "handed_over", "lines", where=in_books)
    since_then = tables.actions.during(since.date(), where=(pc.field("at") > since) & ~OF_PACKING)
    removed = set(since_then.filter(REMOVED)["record_id"].to_pylist())
    if removed:  # a second delete of a record that earlier books have seen go removes nothing
        again = among("record_id", removed) & ((pc.field("gone") <= since) | IS_PACK)
        removed -= {entry.record_id for entry in catalog.entries(again)}
    # The next books begin here, so nothing that these count may bear a later time from a faster clock.
    counted = [ours.first_seen.max(), ours.gone.max()] if len(ours) else []
    row.finished_at = max([clock.now(), *(moment.to_pydatetime() for moment in counted if pd.notna(moment))])
    row.opening = previous.closing if previous else 0
    went = ours.gone_reason[ours.gone > since]
    row.added = int((ours.first_seen > since).sum() - (went == UNPACKED).sum())  # a new id is no new record
    row.removed = len(removed)
    row.vanished = int(went.isin(NOT_BY_US).sum())
    row.closing = int(ours.gone.isna().sum())
    if repairs := parquet.to_rows(Action, since_then.filter(pc.field("action") == "repair")):
        row.opening = row.closing - row.added + row.removed + row.vanished
        row.note("repaired", "the lake was repaired since the last night, so the books begin anew")
        if repairs[-1].status == "failed":
            row.fail("partly_repaired", f"the lake's list of records is not whole: {repairs[-1].detail}")
    if not row.balances:
        row.fail(
            "books",
            f"the books do not balance: {row.opening} + {row.added} added - {row.removed} removed "
            f"- {row.vanished} vanished is not {row.closing}",
        )


def shortfall(tables: Tables, run: Run, row: RunRow, actions: pd.DataFrame) -> dict[str, int]:
    """The plan's records that did not go by its rule, as `decision/why`. `actions` are the run's removals."""
    folder, planned = RunFolder(tables, run), sum(map(row.planned, STOPPING))
    done = actions[actions.status == "done"]
    is_whole = planned == row.expired + row.pruned <= len(done)
    if row.mode == "shadow" or is_whole or not folder.folder.exists(PLAN):
        return {}
    went = dict(zip(done.record_id, done.reason, strict=True))
    undone = actions[actions.status != "done"].sort_values("at")
    why_not = dict(zip(undone.record_id, undone.detail.where(undone.status == "skipped", "failed"), strict=True))

    put_off = {step for step, summary in folder.summaries().items() if summary.figures.get("waiting")}

    otherwise = among("gone_reason", [FORGOTTEN, CORRECTED, UNPACKED])
    fates = dict(tables.catalog().columns("record_id", "gone_reason", where=otherwise).to_numpy())

    def why(record_id: str, decision: str, labels: str) -> str | None:
        is_pruned = decision == "prune"
        reasons = {
            "consolidated": record_id in went,
            str(why_not.get(record_id)): record_id in why_not,
            UNPACKED: fates.get(record_id) == UNPACKED,
            ON_REQUEST: record_id in fates,
            "stopped": STOPPING[decision].intersection(row.failed_steps),
            UNSCREENED: is_pruned and UNSCREENED in labels,
            "no_time": put_off & ({"archive", "delete"} if is_pruned else {"expire"}),
            "consolidation": is_pruned and tables.settings.consolidation.enabled,
            "not_reached": True,
        }
        return first_applying(reasons)

    counts = Counter[str]()
    for batch in folder.plan.open(PLAN).batches(["record_id", "decision", "labels", "reason"]):
        due = batch.filter(pc.field("decision").isin(list(STOPPING))).to_pydict().values()
        counts.update(
            f"{decision}/{why(name, decision, labels)}"
            for name, decision, labels, reason in zip(*due, strict=True)
            if went.get(name) != reason
        )
    return dict(counts + _erased_from_plan(row, counts, went))


def _erased_from_plan(row: RunRow, explained: Counter[str], went: Mapping[str, str]) -> Counter[str]:
    """An erasure takes its records out of the plan too, so they are what nothing else explains."""
    rules = {"expire": [*TTLS, REVIEWED], "prune": list(PRUNED)}
    missing = Counter({f"{decision}/{ERASED}": row.planned(decision) for decision in rules})
    for decision, reasons in rules.items():
        missing[f"{decision}/{ERASED}"] -= sum(reason in reasons for reason in went.values())
    for key, count in explained.items():
        missing[f"{key.partition('/')[0]}/{ERASED}"] -= count
    return +missing
