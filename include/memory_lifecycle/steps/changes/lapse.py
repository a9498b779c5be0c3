"""Ends the recovery window: archive copies are destroyed `archive_days` after their record was removed."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.lake.catalog import among
from memory_lifecycle.lake.rows import Entry
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.workspace import Workspace
from memory_lifecycle.steps.records.standing import Holds


def lapsed_copies(workspace: Workspace) -> list[Entry]:
    now = clock.now()
    old = pc.field("archive").is_valid() & (pc.field("gone") < now - timedelta(days=workspace.tenant.archive_days))
    entries = workspace.catalog().entries(old)
    held = Holds(workspace, now).held_ids(entries)
    return [entry for entry in entries if entry.record_id not in held]


def destroy_lapsed_copies(workspace: Workspace, run: Run) -> int:
    """Needs the lease. The catalog changes last, so a retry finds the same copies and writes the same audit file."""
    destroyed = destroy_copies(workspace, lapsed_copies(workspace))
    if destroyed:
        workspace.archive.folder.purge()
        rows = [
            workspace.action(run, "lapse", "done", "archive_days", e.record_id, content_hash=e.content_hash)
            for e in destroyed
        ]
        workspace.actions.append(run.date, f"lapse-{run.slug}", rows)
        workspace.catalog().amend({entry.record_id: {"archive": None} for entry in destroyed})
    return len(destroyed)


def destroy_copies(workspace: Workspace, entries: Sequence[Entry]) -> list[Entry]:
    """Returns the entries whose copy is gone. A frozen file that must keep other records is thawed for a later try."""
    doomed = defaultdict(list)
    for entry in entries:
        if entry.archive:
            doomed[entry.archive].append(entry)
    sharers = workspace.catalog().columns("archive", where=among("archive", doomed)).archive.value_counts()
    whole = {path for path, members in doomed.items() if len(members) >= sharers.get(path, 0)}
    workspace.archive.folder.delete(whole)
    for path in doomed.keys() - whole:
        if (records := workspace.archive.read(path, thaw=True)) is None:
            del doomed[path]
        else:
            unwanted = {entry.record_id for entry in doomed[path]}
            workspace.archive.store(path, [record for record in records if record.record_id not in unwanted])
    return [entry for members in doomed.values() for entry in members]
