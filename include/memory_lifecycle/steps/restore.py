"""Brings archived records back, and retires the merged records that stood for them."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator

import pyarrow.compute as pc
from msgspec import Struct
from msgspec.structs import asdict, replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import BATCH_SIZE
from memory_lifecycle.errors import UsageError
from memory_lifecycle.lake.catalog import among
from memory_lifecycle.lake.rows import Entry, Record
from memory_lifecycle.namespaces import checked_actor
from memory_lifecycle.parallel import batched, in_parallel
from memory_lifecycle.steps.changes.batches import Sender
from memory_lifecycle.steps.changes.intents import Change
from memory_lifecycle.steps.changes.journal import settle, writing
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.workspace import Workspace
from memory_lifecycle.steps.records.describe import describe_record
from memory_lifecycle.steps.records.lineage import Lineage, Undo
from memory_lifecycle.steps.records.standing import Erased, Holds

log = logging.getLogger(__name__)

UNMERGED = "unmerged"
FRESH = dict.fromkeys(["gone", "gone_reason", "heir", "restored_as", "archive"])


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


def restore(workspace: Workspace, run: Run, selection: Selection, confirm: bool) -> list[Outcome]:
    """Without `confirm`, a preview."""
    if not confirm:
        undo = _plan(workspace, selection)
        outcomes = _outcomes(workspace, undo, _unedited(workspace, undo), "to_restore")
    else:
        run.require_live()
        sender = Sender(workspace, run)
        with writing(workspace) as check_lease:
            undo, frozen = _plan(workspace, selection), set[str]()
            for batch in batched(_copies(workspace, undo, frozen), BATCH_SIZE):
                check_lease()
                erased = Erased(workspace)
                sender.send([_creation(workspace, run, record) for record in batch if not erased.covers(record)])
            settle(workspace)
            merged = _unedited(workspace, undo)
            for changes in batched(_retirements(workspace, run, undo, merged), BATCH_SIZE):
                check_lease()
                held = Holds(workspace, clock.now()).held_ids([change.record for change in changes])
                sender.send([change for change in changes if change.record.record_id not in held])
        outcomes = _outcomes(workspace, undo, merged, "failed", frozen)
    log.info("%s restore: %s", workspace.name, tally(outcomes))
    return outcomes


def tally(outcomes: list[Outcome]) -> str:
    counts = Counter(outcome.status.replace("_", " ") for outcome in outcomes)
    return ", ".join(f"{count} {status}" for status, count in counts.items())


def _plan(workspace: Workspace, selection: Selection) -> Undo:
    catalog = workspace.catalog()
    removed = pc.field("gone").is_valid() & pc.field("erased").is_null() & (pc.field("gone_reason") != UNMERGED)
    entries = catalog.entries(_selected(workspace, selection) & removed)
    if not entries:
        raise UsageError(
            "that record is not one that this tenant has removed; `explain` says what became of it"
            if selection.record
            else "no archived record matches"
        )
    record_ids = [entry.record_id for entry in entries]
    if not (undo := Lineage(catalog, record_ids).undo(record_ids)).originals:
        raise UsageError("that is a merged record, and the records that it was made from are back already")
    return undo


def _selected(workspace: Workspace, selection: Selection) -> pc.Expression:
    if sum(value is not None for value in asdict(selection).values()) != 1:
        raise UsageError("name one of: a record, an actor or a run")
    if selection.actor is not None:
        return (pc.field("actor") == checked_actor(selection.actor)) & pc.field("archive").is_valid()
    if selection.record is not None:
        return pc.field("record_id") == selection.record
    done = (pc.field("run_id") == selection.run) & (pc.field("status") == "done")
    removals = workspace.actions.where(done & pc.field("action").isin(["archive", "delete"]))
    return among("record_id", [action.record_id for action in removals])


def _copies(workspace: Workspace, undo: Undo, frozen: set[str]) -> Iterator[Record]:
    """Reads the copies that are wanted. Asks for those in Glacier, and adds their paths to `frozen`."""
    wanted = {name: e.archive for name, e in undo.originals.items() if e.archive and not e.restored_as}

    def read(path: str) -> list[Record]:
        try:
            records = workspace.archive.read(path, thaw=True)
        except FileNotFoundError:
            log.error("The archive file %s is missing", path)
            return []
        if records is None:
            frozen.add(path)
        return [record for record in records or () if wanted.get(record.record_id) == path]

    return (record for records in in_parallel(read, sorted(set(wanted.values())), 16) for record in records)


def _creation(workspace: Workspace, run: Run, copy: Record) -> Change:
    action = workspace.action(
        run, "restore", "done", "requested", content_hash=copy.content_hash, consolidated_from=[copy.record_id]
    )
    return Change(action, replace(copy, restored=clock.now(), **FRESH))


def _unedited(workspace: Workspace, undo: Undo) -> dict[str, Record]:
    """The merged records that still say what the merge made them say. An edited one holds more than its sources."""
    current = []
    for entry in workspace.catalog().entries(among("record_id", undo.merges)):
        clock.sleep_until(entry.created + workspace.tenant.list_lag)
        if stored := workspace.memory.get(entry.record_id):
            record = describe_record(workspace, stored, entry.first_seen)
            current.append(replace(record, origin=entry.origin, inherits_delete=entry.inherits_delete))
    made = (pc.field("action") == "create") & among("content_hash", [record.content_hash for record in current])
    contents = {action.content_hash for action in workspace.actions.where(made)} if current else set()
    return {record.record_id: record for record in current if record.content_hash in contents}


def _retirements(workspace: Workspace, run: Run, undo: Undo, merged: dict[str, Record]) -> Iterator[Change]:
    """A merged record goes only once every one of its originals is back."""
    back = set(
        workspace.catalog().columns("record_id", "restored_as", where=pc.field("restored_as").is_valid()).record_id
    )
    for name, record in merged.items():
        if undo.merges[name] <= back:
            yield Change(
                workspace.action(run, "archive", "done", UNMERGED, name, content_hash=record.content_hash), record
            )


def _outcomes(
    workspace: Workspace, before: Undo, unedited: Collection[str], otherwise: str, frozen: Collection[str] = ()
) -> list[Outcome]:
    """Read off the catalog. `otherwise` is the status of what could be done and is not."""
    now = {e.record_id: e for e in workspace.catalog().entries(among("record_id", [*before.originals, *before.merges]))}
    erased, held = Erased(workspace), Holds(workspace, clock.now()).held_ids([now[name] for name in before.merges])

    def of_original(was: Entry) -> Outcome:
        entry = now[was.record_id]
        status, note = otherwise, _caveat(entry)
        if entry.restored_as:
            status = "already_restored" if was.restored_as else "restored"
        elif entry.erased or erased.covers(entry):
            status, note = "no_copy", "its user has been erased"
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
        if entry.record_id not in unedited:
            return Outcome(entry.record_id, entry.kind, "stays", note="a merged record that has changed since")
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
