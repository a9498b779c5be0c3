"""Brings archived records back, and retires the merged records that stood for them."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator

import pyarrow.compute as pc
from msgspec import Struct
from msgspec.structs import asdict, replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.lineage import Lineage, Undo
from memory_lifecycle.catalog.merges import unedited
from memory_lifecycle.catalog.overrides import Erased, Holds
from memory_lifecycle.changes.commit import commit
from memory_lifecycle.changes.journal import writing
from memory_lifecycle.errors import DamagedError, UsageError
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.changes import Authority, Create, Remove
from memory_lifecycle.model.namespaces import checked_actor
from memory_lifecycle.model.rows import UNMERGED, Entry, Record
from memory_lifecycle.model.run import Run
from memory_lifecycle.parallel import in_parallel

log = logging.getLogger(__name__)

FRESH = dict.fromkeys(["gone", "gone_reason", "heir", "restored_as", "archive", "memory_id"])


class Selection(Struct, frozen=True):
    """One record, all of a user's, or all that one run removed."""

    record: str | None = None
    actor: str | None = None
    run: str | None = None


class Outcome(Struct, frozen=True):
    record_id: str
    kind: str
    status: str  # to_restore, restored, already_restored, pending, no_copy, to_retire, retired, stays or failed
    new_id: str | None = None
    note: str | None = None

    @property
    def is_failure(self) -> bool:
        return self.status in ("failed", "no_copy")


def restore(tables: Tables, memory: Memory, run: Run, selection: Selection, confirm: bool) -> list[Outcome]:
    """Without `confirm`, a preview."""
    tables.registry.require_configured(tables.name)
    if not confirm:
        undo = _plan(tables, selection)
        outcomes = _outcomes(tables, undo, unedited(tables, memory, undo.merges), "to_restore")
    else:
        run.require_live()
        with writing(tables, memory):
            undo, frozen, authority = _plan(tables, selection), set[str](), Authority("restore", run, clock.now())
            commit(tables, memory, (_creation(tables, run, copy) for copy in _copies(tables, undo, frozen)), authority)
            merged = unedited(tables, memory, undo.merges)
            retiring = commit(tables, memory, _retirements(tables, run, undo, merged), authority)
        spared = {row.record_id for row in retiring.undone if row.status == "skipped" and row.detail != "legal_hold"}
        outcomes = _outcomes(tables, undo, merged.keys() - spared, "failed", frozen)
    log.info("%s restore: %s", tables.name, tally(outcomes))
    return outcomes


def tally(outcomes: list[Outcome]) -> str:
    counts = Counter(outcome.status.replace("_", " ") for outcome in outcomes)
    return ", ".join(f"{count} {status}" for status, count in counts.items())


def _plan(tables: Tables, selection: Selection) -> Undo:
    catalog = tables.catalog()
    removed = pc.field("gone").is_valid() & pc.field("erased").is_null() & (pc.field("gone_reason") != UNMERGED)
    entries = catalog.entries(_selected(tables, selection) & removed)
    if not entries:
        raise UsageError(
            "that record is not one that this tenant has removed; `explain` says what became of it"
            if selection.record
            else "no archived record matches"
        )
    if not (undo := Lineage(catalog).undo(entry.record_id for entry in entries)).originals:
        raise UsageError("that is a merged record, and the records that it was made from are back already")
    return undo


def _selected(tables: Tables, selection: Selection) -> pc.Expression:
    if sum(value is not None for value in asdict(selection).values()) != 1:
        raise UsageError("name one of: a record, an actor or a run")
    if selection.actor is not None:
        return (pc.field("actor") == checked_actor(selection.actor)) & pc.field("archive").is_valid()
    if selection.record is not None:
        return pc.field("record_id") == selection.record
    done = (pc.field("run_id") == selection.run) & (pc.field("status") == "done")
    removals = tables.actions.where(done & pc.field("action").isin(["archive", "delete"]))
    return among("record_id", [action.record_id for action in removals])


def _copies(tables: Tables, undo: Undo, frozen: set[str]) -> Iterator[Record]:
    """Reads the copies that are wanted. Asks for those in Glacier, and adds their paths to `frozen`."""
    wanted = {name: e.archive for name, e in undo.originals.items() if e.archive and _is_ours(tables, e)}
    wanted = {name: path for name, path in wanted.items() if not undo.originals[name].restored_as}

    def read(path: str) -> list[Record]:
        try:
            records = tables.archive.read(path, thaw=True)
        except DamagedError as error:
            log.error("%s", error)
            return []
        if records == []:
            log.error("The archive file %s is missing", path)
        if records is None:
            frozen.add(path)
        return [record for record in records or () if wanted.get(record.record_id) == path]

    return (record for records in in_parallel(read, sorted(set(wanted.values())), 16) for record in records)


def _is_ours(tables: Tables, entry: Entry) -> bool:
    return bool(tables.scope and tables.scope.holds(entry))


def _creation(tables: Tables, run: Run, copy: Record) -> Create:
    action = tables.action(
        run, "restore", "requested", content_hash=copy.content_hash, consolidated_from=[copy.record_id]
    )
    return Create(action, replace(copy, restored=clock.now(), **FRESH))


def _retirements(tables: Tables, run: Run, undo: Undo, merged: dict[str, Record]) -> Iterator[Remove]:
    """A merged record goes only once every one of its originals is back, and still there."""
    catalog = tables.catalog()
    latest = Lineage(catalog).latest
    successors = catalog.by_id(latest(source) for sources in undo.merges.values() for source in sources)
    for name, record in merged.items():
        if all(latest(source) != source for source in undo.merges[name]):
            action = tables.action(run, "archive", UNMERGED, name, content_hash=record.content_hash)
            yield Remove(action, record, [successors[latest(source)] for source in undo.merges[name]])


def _outcomes(
    tables: Tables, before: Undo, intact: Collection[str], otherwise: str, frozen: Collection[str] = ()
) -> list[Outcome]:
    """Read off the catalog. `otherwise` is the status of what could be done and is not."""
    now = tables.catalog().by_id([*before.originals, *before.merges])
    erased, held = Erased(tables), Holds(tables, clock.now()).held_ids([now[name] for name in before.merges])

    def of_original(was: Entry) -> Outcome:
        entry = now[was.record_id]
        status, note = otherwise, _caveat(entry)
        if entry.restored_as:
            status = "already_restored" if was.restored_as else "restored"
        elif entry.erased or erased.covers(entry):
            status, note = "no_copy", "its user has been erased"
        elif not _is_ours(tables, entry):
            status, note = "no_copy", "it came from a memory or a path that this tenant no longer has"
        elif not entry.archive:
            status, note = "no_copy", f"it left as `{entry.gone_reason}`, and no copy was made or the copy has lapsed"
        elif entry.archive in frozen:
            status, note = "pending", "its copy is being fetched from Glacier; restore again in some hours"
        elif status == "failed":
            note = "see the log, and the run's rows in `actions`"
        return Outcome(entry.record_id, entry.kind, status, entry.restored_as, note)

    originals = {name: of_original(entry) for name, entry in before.originals.items()}

    def of_merge(entry: Entry) -> Outcome:
        statuses = {originals[source].status for source in before.merges[entry.record_id]}
        if entry.gone:
            return Outcome(entry.record_id, entry.kind, "retired")
        if entry.record_id not in intact:
            return Outcome(
                entry.record_id, entry.kind, "stays", note="a merged record; it or a source has changed since"
            )
        if entry.record_id in held or statuses & {"pending", "no_copy", "failed"}:
            why = "it is under a hold" if entry.record_id in held else "not all of its sources are back"
            return Outcome(entry.record_id, entry.kind, "stays", note=f"a merged record; {why}")
        status = "to_retire" if otherwise == "to_restore" else otherwise
        return Outcome(entry.record_id, entry.kind, status, note="a merged record, whose sources come back")

    return [*originals.values(), *(of_merge(now[name]) for name in before.merges)]


def _caveat(entry: Entry) -> str | None:
    if entry.record_type != "BASE":
        return f"the service stores it as a BASE record, no longer as {entry.record_type}"
    return None
