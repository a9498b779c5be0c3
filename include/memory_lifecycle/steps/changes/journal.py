"""Record the intent, act, record the outcome.

An intent lies under `private/` from before its batch is sent until the catalog has taken in the outcome. Whoever
holds the tenant's lease next settles what a killed process left, so no change lacks its audit row.
"""

import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import msgspec
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Stored
from memory_lifecycle.lake.catalog import among
from memory_lifecycle.lake.rows import Action, Record
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.steps.changes.intents import Amendments, Change, Intent
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.workspace import Workspace
from memory_lifecycle.steps.records.describe import content_hash

MAX_NAMESPACE_LISTINGS = 200


class Journal:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._folder = workspace, workspace.private("intents")

    def begin(self, run: Run, changes: Sequence[Change]) -> Intent:
        name, archive = uuid.uuid4().hex, self._workspace.archive
        placed = [
            replace(c, archive=archive.path(c.record, run.date, name)) if c.action.action == "archive" else c
            for c in changes
        ]
        return self._write(Intent(name, run.date, clock.now(), placed))

    def leave_open(self, intent: Intent, error: str) -> Intent:
        return self._write(replace(intent, error=error, at=clock.now()))

    def store_copies(self, changes: Iterable[Change], leaving_out: Iterable[Change] = ()) -> None:
        """Writes and verifies the archive files of `changes`."""
        files: dict[str, list[Record]] = defaultdict(list)
        unwanted = {change.record.record_id for change in leaving_out}
        for change in changes:
            if change.archive:
                files[change.archive] += [change.record] * (change.record.record_id not in unwanted)
        list(in_parallel(lambda file: self._workspace.archive.store(*file), files.items(), 16))

    def finish(self, intent: Intent, outcomes: Sequence[Action | None]) -> None:
        """`outcomes` run parallel to the changes; None means that nothing happened. What stays keeps no copy."""
        stayed = [
            c for c, outcome in zip(intent.changes, outcomes, strict=True) if not outcome or outcome.status != "done"
        ]
        touched = {change.archive for change in stayed}
        self.store_copies([change for change in intent.changes if change.archive in touched], stayed)
        self._workspace.actions.append(intent.date, intent.id, [outcome for outcome in outcomes if outcome])

    def settle(self) -> None:
        """Needs both of the tenant's leases: only then is an intent without an outcome known to be abandoned."""
        amendments = Amendments()
        paths, unknown = self._folder.paths(), []
        for path in paths:
            intent = msgspec.json.decode(self._folder.read(path), type=Intent)
            if outcomes := self._workspace.actions.named(intent.date, intent.id):
                amendments.take(intent, outcomes)
            else:
                unknown.append(intent)
        for intent, found in self._investigate(unknown, amendments.removed):
            amendments.take(intent, found)
        if amendments.fields or amendments.entries:
            self._workspace.catalog().amend(amendments.fields, amendments.entries)
        self._folder.delete(paths)

    def _investigate(self, intents: list[Intent], accounted: set[str]) -> Iterator[tuple[Intent, list[Action]]]:
        """Learns from the store, once its listings have caught up, what became of each change."""
        if not intents:
            return
        clock.sleep_until(max(intent.at for intent in intents) + self._workspace.tenant.list_lag)
        present, by_content = self._look([change for intent in intents for change in intent.changes])
        for intent in intents:
            results: list[str | None] = []
            for change in intent.changes:
                if change.removes:
                    gone = change.record.record_id not in present and change.record.record_id not in accounted
                    results.append(change.record.record_id if gone else None)
                else:
                    twins = by_content[change.record.content_hash]
                    results.append(twins.pop() if twins else None)
            accounted.update(filter(None, results))
            outcomes = [
                change.done(result) if result else change.not_done("failed", intent.error) if intent.error else None
                for change, result in zip(intent.changes, results, strict=True)
            ]
            self.store_copies(change for change, result in zip(intent.changes, results, strict=True) if result)
            self.finish(intent, outcomes)
            yield intent, [outcome for outcome in outcomes if outcome]

    def _look(self, changes: list[Change]) -> tuple[set[str], dict[str, list[str]]]:
        """Which of the records to remove are still there, and which uncatalogued ones have a draft's content."""
        workspace = self._workspace
        removals = {change.record.record_id for change in changes if change.removes}
        drafts = {change.record.content_hash for change in changes if not change.removes}
        paths = {change.record.namespace for change in changes}
        # A namespace without its slashes cannot be listed by path.
        narrow = len(paths) <= MAX_NAMESPACE_LISTINGS and all(
            path.startswith("/") and path.endswith("/") for path in paths
        )
        present, matches = set[str](), dict[str, Stored]()
        for path in paths if narrow else ["/"]:
            for stored in workspace.memory.records(path):
                if stored.record_id in removals:
                    present.add(stored.record_id)
                elif content_hash(workspace.lake, stored) in drafts:
                    matches[stored.record_id] = stored
        known = set(workspace.catalog().columns("record_id", where=among("record_id", matches)).record_id)
        by_content = defaultdict(list)
        for record_id in matches.keys() - known:
            by_content[content_hash(workspace.lake, matches[record_id])].append(record_id)
        return present, by_content

    def _write(self, intent: Intent) -> Intent:
        self._folder.write(f"{intent.id}.json", msgspec.json.encode(intent))
        return intent


def settle(workspace: Workspace) -> None:
    """Needs the tenant's lease."""
    with workspace.erasing():
        Journal(workspace).settle()


@contextmanager
def writing(workspace: Workspace) -> Iterator[Callable[[], None]]:
    """The tenant's lease, with the journal settled on the way in and out. Yields the check of the lease."""
    with workspace.lease() as check_lease:
        settle(workspace)
        yield check_lease
        check_lease()
        settle(workspace)
