"""Lists the tenant's records into the run's working copy, and brings the catalog up to date."""

import logging
import tempfile
from collections import Counter
from collections.abc import Callable
from datetime import datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from memory_lifecycle import clock
from memory_lifecycle.errors import AwsError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.audit import day_of
from memory_lifecycle.lake.catalog import Catalog, Header
from memory_lifecycle.lake.rows import Record
from memory_lifecycle.parallel import batched
from memory_lifecycle.steps.changes.journal import writing
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.work import RECORDS, Snapshot, Summary, Work
from memory_lifecycle.steps.context.workspace import Workspace
from memory_lifecycle.steps.erase import sweep
from memory_lifecycle.steps.records.continuity import Continuity
from memory_lifecycle.steps.records.describe import describe_record
from memory_lifecycle.steps.records.listing import listing
from memory_lifecycle.steps.records.screening import Screen
from memory_lifecycle.steps.records.standing import Holds

log = logging.getLogger(__name__)

LOST = "held records have vanished from the store"


def inventory(workspace: Workspace, run: Run) -> Summary:
    work, version = Work(workspace, run), workspace.tenant.policy_version
    earlier = work.summary("inventory")
    work.folder.clear()
    with work.step("inventory") as summary:
        # The catalog notes a vanished record once, so a second attempt would not find it again.
        summary.problems = (
            [problem for problem in earlier.problems if LOST in problem] if earlier and run.is_live else []
        )
        if run.is_live:
            _follow_up_erasures(workspace, run, summary)
            with writing(workspace) as check_lease:
                _drop_old_work(workspace, run)
                previous, as_of = workspace.catalog().header.last_inventory, clock.now()
                with parquet.writing(work.folder, RECORDS, Record) as keep:
                    _take(workspace, run, as_of, keep, check_lease, summary)
                work.put(Snapshot(run.id, "live", as_of, version, previous))
        else:
            summary.line = "a past date: the catalog is read, not the store"
            if not workspace.catalog().header.first_inventory:
                with workspace.lease() as check_lease:
                    if not workspace.catalog().header.first_inventory:
                        _take(workspace, run, clock.now(), lambda _: None, check_lease, summary)
            work.put(Snapshot(run.id, "replay", clock.midnight(run.date), version))
    return summary


def _follow_up_erasures(workspace: Workspace, run: Run, summary: Summary) -> None:
    """Before the listing, so that what came late is not copied. Its failure does not stop the night."""
    try:
        receipts = sweep(workspace, run, confirm=workspace.tenant.mode != "shadow")
    except AwsError as error:
        summary.problems.append(f"open erasures could not be swept: {error}")
        return
    command = f"`memory-lifecycle erase --tenant {workspace.name} --sweep --yes`"
    statuses = Counter(receipt.status for receipt in receipts)
    if statuses["preview"] and any(r.counts[place] for r in receipts for place in ("records", "events", "catalog")):
        summary.problems.append(f"an erased user has data left, and a shadow night deletes nothing: run {command}")
    if statuses["failed"]:
        summary.problems.append(f"{statuses['failed']} erasures are incomplete: {command} says why")
    if statuses["held"]:
        summary.notes.append(f"{statuses['held']} erasures wait for a legal hold to end")


def _take(
    workspace: Workspace,
    run: Run,
    as_of: datetime,
    keep: Callable[[pd.DataFrame], None],
    check_lease: Callable[[], None],
    summary: Summary,
) -> None:
    """The catalog changes only once the listing is whole: half of one must not look like a half-empty store."""
    catalog, screen = workspace.catalog(), Screen(workspace, may_call=run.is_live)
    with tempfile.NamedTemporaryFile() as spool:
        _list_into(spool.name, workspace, catalog, as_of)
        same_screen = catalog.header.screen == screen.version
        continuity = Continuity(catalog, pq.ParquetFile(spool.name), as_of, workspace.tenant, same_screen)
        holds, lost = Holds(workspace, as_of), []
        with catalog.replacing(Header(catalog.header.first_inventory or as_of, as_of, screen.version)) as append:
            for records in map(screen.label, continuity.listed()):
                append(records)
                keep(records)
            for entries in continuity.unlisted():
                append(entries)
                vanished = entries[(entries.gone == as_of) & entries.heir.isna()]
                lost += vanished.record_id[holds.cover(vanished)].tolist()
            check_lease()
    if lost:
        summary.problems.append(f"{len(lost)} {LOST}: {', '.join(lost[:10])}")
    if screen.error:
        summary.problems.append(f"{screen.waiting} records wait for screening: {screen.error}")
    elif screen.waiting and run.is_live:
        summary.notes.append(f"{screen.waiting} records wait for the guardrail: `max_guardrail_calls` is spent")
    summary.line = f"{continuity.present} records, {continuity.new} new, {continuity.vanished} vanished"


def _list_into(path: str, workspace: Workspace, catalog: Catalog, as_of: datetime) -> None:
    workspace.memory.strategies  # noqa: B018 - a memory that cannot be described fails here, even an empty one
    with pq.ParquetWriter(path, parquet.schema(Record), compression="lz4") as writer:
        for number, page in enumerate(batched(listing(workspace.memory, catalog), 5000), 1):
            table: pa.Table = parquet.to_table(Record, [describe_record(workspace, stored, as_of) for stored in page])
            writer.write_table(table)
            if number % 10 == 0:
                log.info("%d records listed", number * 5000)


def _drop_old_work(workspace: Workspace, run: Run) -> None:
    """Working copies that failed runs left, once those runs can no longer act."""
    folder = workspace.private("work")
    stale = [path for path in folder.paths() if day_of(path) < run.date - clock.DAY and path.endswith(".parquet")]
    for finished in {path.rpartition("/")[0] for path in stale}:
        folder.clear(finished)
