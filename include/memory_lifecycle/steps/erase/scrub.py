"""Takes a user out of every place under the lake's `private/`, old object versions included."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from memory_lifecycle import clock
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.catalog import among, tombstone
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.queries import Queries
from memory_lifecycle.lake.rows import Entry, Planned, Question, Record, Verdict
from memory_lifecycle.namespaces import mentions
from memory_lifecycle.steps.changes.lapse import destroy_copies
from memory_lifecycle.steps.context.work import PLAN, RECORDS, VERDICTS
from memory_lifecycle.steps.context.workspace import Workspace
from memory_lifecycle.steps.erase.survey import Subject
from memory_lifecycle.steps.records.standing import Holds

PURGED = ("work", "previews", "embeddings", "queue", "holds", "intents", "catalog")


def scrub(workspace: Workspace, subjects: Sequence[Subject], confirm: bool) -> None:
    """Adds to each subject's counts. Without `confirm` it only counts; with it, it needs the tenant's lease."""
    places = _Places(workspace, subjects, confirm)
    places.working_copies()
    places.embeddings()
    places.queries()
    places.queue()
    places.holds()
    places.archive_and_catalog()  # last: a second attempt finds everything else through the catalog
    if confirm:
        with workspace.erasing():
            for name in PURGED:
                workspace.private(name).purge()


class _Places:
    def __init__(self, workspace: Workspace, subjects: Sequence[Subject], confirm: bool) -> None:
        self._workspace, self._confirm = workspace, confirm
        self._by_actor = {subject.actor: subject for subject in subjects if subject.actor}
        self._owners = {entry.record_id: s for s in subjects for entry in s.former + ([] if confirm else s.records)}
        self._entries: list[Entry] = [
            entry for entry in workspace.catalog().entries(among("record_id", self._owners)) if not entry.erased
        ]

    def working_copies(self) -> None:
        work, previews = self._workspace.private("work"), self._workspace.private("previews")
        for path in work.paths():
            if path.endswith((RECORDS, PLAN)):
                self._filter(work, path, Planned if path.endswith(PLAN) else Record)
        for folder, path in [
            *((work, path) for path in work.paths() if path.endswith(VERDICTS)),
            *((previews, path) for path in previews.paths()),
        ]:
            self._drop("working_copies", folder, path, Verdict, lambda verdict: verdict.sources)

    def queue(self) -> None:
        folder = self._workspace.private("queue")
        for path in folder.paths():
            self._drop("queue", folder, path, Question, lambda question: [question.record_id])

    def embeddings(self) -> None:
        """Keeps only the vectors of others' live content, since the catalog has forgotten a record's earlier texts."""
        folder = self._workspace.private("embeddings")
        if not self._entries or not (paths := folder.paths()):
            return
        staying = pc.field("gone").is_null() & ~among("record_id", self._owners)
        live = self._workspace.catalog().columns("record_id", "content_hash", "gone", where=staying).content_hash
        wanted, record_of = pa.array(live, pa.string()), {e.content_hash: e.record_id for e in self._entries}
        for path in paths:
            stored = parquet.open_large(folder, path).read(["content_hash"])["content_hash"]
            keep = pc.is_in(stored, wanted)
            self._count("embeddings", map(record_of.get, stored.filter(pc.invert(keep)).to_pylist()))
            if self._confirm and pc.all(keep).as_py() is False:
                folder.write(path, parquet.encode(parquet.read(folder, path).filter(keep)))

    def queries(self) -> None:
        """A query only feeds a score, so one that may be the user's goes too."""
        workspace, strategies = self._workspace, self._workspace.memory.strategies
        holds = Holds(workspace, clock.now())
        actors = {actor for actor in self._by_actor if not holds.cover_user(actor)}

        queries, theirs = Queries(workspace.lake), set()
        for scope, count in queries.scopes(workspace.tenant.memory_id).items():
            proven = strategies.owner(scope, None, "BASE")
            if scope.startswith(workspace.tenant.namespace):
                for actor in actors & ({proven} if proven else mentions(scope)):
                    self._by_actor[actor].counts["queries"] += count
                    theirs.add(scope)
        if self._confirm:
            queries.erase(workspace.tenant.memory_id, theirs.__contains__)

    def holds(self) -> None:
        """A hold that has ended still names its user, and its reason may."""
        register, now = self._workspace.holds, clock.now()
        for hold in register.all():
            subject = self._by_actor.get(hold.actor or "") or self._owners.get(hold.record_id or "")
            if subject and not hold.is_active(now):
                subject.counts["holds"] += 1
                register.discard([hold] * self._confirm)

    def archive_and_catalog(self) -> None:
        workspace, entries = self._workspace, self._entries
        archived = [entry for entry in entries if entry.archive]
        if self._confirm:
            destroyed = {entry.record_id for entry in destroy_copies(workspace, archived)}
            frozen = {entry.record_id for entry in archived} - destroyed
            for record_id in frozen:
                self._owners[record_id].failures.append(
                    f"the copy of {record_id} shares a file in Glacier with records that stay; it is being fetched"
                )
            shelves = {str(entry.archive).partition("/")[0] for entry in archived}
            for shelf in shelves | {f"owner={subject.erasure.subject}" for subject in self._by_actor.values()}:
                workspace.archive.folder.purge(shelf)
            archived, entries = ([e for e in group if e.record_id not in frozen] for group in (archived, entries))
            if entries:
                workspace.catalog().amend({entry.record_id: tombstone() for entry in entries})
        self._count("archive", [entry.record_id for entry in archived])
        self._count("catalog", [entry.record_id for entry in entries])

    def _filter(self, folder: Folder, path: str, row: type[Record]) -> None:
        theirs, file = among("record_id", self._owners), parquet.open_large(folder, path)
        found = file.read(["record_id"]).filter(theirs)["record_id"].to_pylist()
        self._count("working_copies", found)
        if found and self._confirm:
            with parquet.writing(folder, path, row) as append:
                for batch in parquet.batches(file):
                    append(batch.filter(~theirs))

    def _drop(
        self, place: str, folder: Folder, path: str, row: type[parquet.Row], about: Callable[[parquet.Row], list[Any]]
    ) -> None:
        rows = parquet.load(folder, path, row)
        owned = [next((name for name in about(item) if name in self._owners), None) for item in rows]
        self._count(place, owned)
        if any(owned) and self._confirm:
            parquet.save(folder, path, row, [item for item, name in zip(rows, owned, strict=True) if not name])

    def _count(self, place: str, record_ids: Iterable[str | None]) -> None:
        for record_id in filter(None, record_ids):
            self._owners[record_id].counts[place] += 1
