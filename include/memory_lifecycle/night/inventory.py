"""Lists the tenant's records into the run's working copy, and brings the catalog up to date."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import datetime
from operator import attrgetter

import pyarrow as pa
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.bedrock import Bedrock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog import packs
from memory_lifecycle.catalog.describe import describe_record
from memory_lifecycle.catalog.diff import CatalogDiff
from memory_lifecycle.catalog.listing import listing
from memory_lifecycle.catalog.overrides import Holds
from memory_lifecycle.catalog.ownership import Ownership
from memory_lifecycle.catalog.screening import Screen
from memory_lifecycle.changes.journal import writing
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.parquet import BATCH_BYTES
from memory_lifecycle.lake.table import ParquetFile, spooling
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Record
from memory_lifecycle.model.run import Run
from memory_lifecycle.night import pack_check
from memory_lifecycle.night.run_folder import RECORDS, RunFolder, Snapshot, Summary, drop_old_folders, shared_listing
from memory_lifecycle.parallel import batched_by
from memory_lifecycle.rules import plural

log = logging.getLogger(__name__)

SPENT = ("calls", "throttles", "failed_batches", "model_calls", "input_tokens", "output_tokens", "embedding_tokens")


def inventory(tables: Tables, memory: Memory, run: Run, as_of: datetime | None = None) -> Summary:
    """A fleet gives `as_of`: a moment after the tenant's last night, and perhaps that of a listing of its own."""
    folder, version = RunFolder(tables, run), tables.settings.policy_version
    earlier = folder.summary("inventory")
    folder.clear(keeping="sweep")
    with folder.step("inventory", memory.aws) as summary:
        if not run.is_live:
            summary.line = "a past date: the catalog is read, not the store"
            if not tables.catalog().header.first_inventory:
                with tables.leases.tenant():
                    if not tables.catalog().header.first_inventory:
                        _take(tables, memory, run, clock.now(), lambda _: None, summary)
            folder.put(Snapshot(run.id, "replay", clock.midnight(run.date), version))
            return summary
        # The catalog notes a vanished record once, so a second attempt would not find it again.
        summary.fail("held_lost", *(earlier or Summary()).told("held_lost"))
        if audited := tables.runs.read(run.date, "live", run.slug):  # the run was cleared; its row tells of both times
            summary.spent = {name: getattr(audited, name) for name in SPENT}
            summary.figures["accepted"] = audited.accepted
        memory.strategies  # noqa: B018 - a mistyped memory fails here, before the registry holds the tenant to it
        with writing(tables, memory):
            shared = _shared(tables, as_of) if as_of else None
            drop_old_folders(tables, run)
            tables.actions.index()
            tables.enrolment.track_holds(placed=[hold.id for hold in tables.holds.all() if not hold.released])
            previous, as_of = tables.catalog().header.last_inventory, as_of or clock.now()
            with folder.listing.writing(RECORDS) as keep:
                _take(tables, memory, run, as_of, keep, summary, shared)
            folder.put(Snapshot(run.id, "live", as_of, version, previous))
    return summary


def _shared(tables: Tables, as_of: datetime) -> ParquetFile[Record] | None:
    with suppress(FileNotFoundError):
        return tables.listings.open(shared_listing(tables, as_of))
    return None


def _take(
    tables: Tables,
    memory: Memory,
    run: Run,
    as_of: datetime,
    keep: Callable[[pa.Table], None],
    summary: Summary,
    listed: ParquetFile[Record] | None = None,
) -> None:
    """The catalog changes only once the listing is whole: half of one must not look like a half-empty store."""
    settings, catalog = tables.settings, tables.catalog()
    screen = Screen(Bedrock(memory.aws, settings.consolidation), settings.screening, may_call=run.is_live)
    with _listing(tables, memory, as_of, summary) if listed is None else nullcontext(listed) as listed:
        tables.enrol()
        ownership = Ownership(memory, catalog.header)
        diff = CatalogDiff(tables, listed, as_of, ownership, same_screen=catalog.header.screen == screen.version)
        holds, lost = Holds(tables, as_of), []
        first = catalog.header.first_inventory or as_of
        header = replace(
            ownership.header, first_inventory=first, last_inventory=as_of, screen=screen.version, region=memory.region
        )
        with catalog.replacing(header) as append:
            for records in map(screen.label, diff.listed()):
                append(table := parquet.conform(Record, records))
                keep(table.filter(~packs.IS_PACK))
            for entries in diff.unlisted():
                append(entries)
                vanished = entries[(entries.gone == as_of) & entries.heir.isna() & (entries.lines == 0)]
                lost += vanished.record_id[holds.cover(vanished)].tolist()
            _prove_secret(tables, diff)
        dropped = packs.follow(tables, listed, as_of)
    if dropped:
        lost += sorted(holds.held_ids(dropped))
        _tell_of_packs(tables, len(dropped), as_of, summary)
    if lost:
        held = plural(len(lost), "held record has", "held records have")
        summary.fail("held_lost", f"{held} vanished from the store: {', '.join(lost[:10])}")
    if native_ttl := memory.native_ttl:
        summary.note("native_ttl", f"{native_ttl}; `memory-lifecycle doctor` says how to turn it off")
    if denial := ownership.directory.denial:
        summary.note("actors_unlisted", f"{denial}, so a hold on a user also covers longer ids that contain theirs")
    waiting = plural(screen.waiting, "record waits", "records wait")
    if screen.error:
        summary.fail("screening", f"{waiting} for screening: {screen.error}")
    elif screen.waiting and run.is_live:
        summary.note("guardrail_spent", f"{waiting} for the guardrail: `max_guardrail_calls` is spent")
    if screen.declined:
        summary.note("guardrail_declines", f"the guardrail leaves {plural(screen.declined, 'record')} `unscreened`")
    summary.line = f"{diff.present} records, {diff.new} new, {diff.vanished} vanished"


def _tell_of_packs(tables: Tables, dropped: int, as_of: datetime, summary: Summary) -> None:
    summary.figures["lost_from_packs"] = dropped
    summary.note(
        "lost_from_packs",
        f"the store lost {plural(dropped, 'record')} as someone else deleted or rewrote their packs; "
        "`memory-lifecycle restore` brings them back",
    )
    if tables.settings.packing and not pack_check.in_force(tables) and (why := pack_check.rewrites(tables, as_of)):
        summary.fail("packing_stopped", str(pack_check.stop(tables, why)))


@contextmanager
def _listing(tables: Tables, memory: Memory, seen: datetime, summary: Summary) -> Iterator[ParquetFile[Record]]:
    strategies, flawed, listed = memory.strategies, set[str](), 0
    with spooling(Record, compression="lz4") as (spool, writer):
        for number, page in enumerate(
            batched_by(listing(memory, tables.catalog()), attrgetter("weight"), BATCH_BYTES), 1
        ):
            records = [describe_record(tables.lake, strategies, stored, seen) for stored in page]
            writer.write_table(parquet.to_table(Record, records))
            flawed.update(stored.record_id for stored in page if stored.is_flawed)
            listed += len(page)
            if number % 10 == 0:
                log.info("%d records listed", listed)
        writer.close()
        if flawed:
            some = ", ".join(sorted(flawed)[:10])
            count = plural(len(flawed), "record has", "records have")
            summary.note("flawed", f"{count} half of a character, or no text or time: {some}")
        yield ParquetFile(Record, spool, DamagedError("the listing", "try again"))


def _prove_secret(tables: Tables, diff: CatalogDiff) -> None:
    """A lake can lack its seal. The hashes of unchanged records then show whether the secret is theirs."""
    if not tables.lake.is_sealed:
        if diff.same_hashes:
            tables.lake.seal()
        elif diff.other_hashes:
            tables.lake.refuse_secret("is not the one that the lake's list of records was made with")
