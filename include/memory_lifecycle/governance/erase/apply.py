"""Takes a user out of the live store, and out of every place under the lake's `private/`, old versions included."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.overrides import Erased
from memory_lifecycle.changes.commit import commit
from memory_lifecycle.changes.journal import Journal
from memory_lifecycle.consolidation.embeddings import Cached
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.governance.erase import register
from memory_lifecycle.governance.erase.register import Subject
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.catalog import tombstone
from memory_lifecycle.lake.table import Table, among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import ERASED, FROZEN, VANISHED, Action
from memory_lifecycle.model.run import Authority, DeleteEvents, DestroyCopy, Remove, Run
from memory_lifecycle.rules import plural
from memory_lifecycle.usage.queries import Queries

MAX_GETS = 1000  # a few minutes of the quota


def clear_store(tables: Tables, memory: Memory, run: Run, subjects: Sequence[Subject]) -> None:
    """Records go first, being few calls and what agents read."""
    takers = {entry.record_id: (subject, entry) for subject in subjects for entry in subject.survey.records}
    authority = Authority("erasure", run, clock.now(), trusts_listing=len(takers) > MAX_GETS)
    removals = (Remove(row(tables, run, subject, "erase", name), entry) for name, (subject, entry) in takers.items())
    for undone in commit(tables, memory, removals, authority).undone:
        if undone.detail == "legal_hold" and undone.record_id in takers:  # newer than the search
            subject, entry = takers[str(undone.record_id)]
            subject.survey.records.remove(entry)
            subject.survey.held["records"] += 1
            subject.survey.kept.add(entry.content_hash)
    for subject in subjects:
        for actor, events in (survey := subject.survey).events.items():
            outcomes = commit(tables, memory, DeleteEvents(actor, events), authority)
            subject.counts["events"] += outcomes.statuses["done"]
            survey.held += Counter(events=outcomes.statuses["skipped"])
            survey.failures += [
                f"{plural(count, 'event is', 'events are')} still there: {why}"
                for why, count in outcomes.errors.items()
            ]
            register.save(tables, subject)


def count_erased(tables: Tables, subjects: Sequence[Subject]) -> None:
    """Needs the lease. A record that has gone from the store is then one more to scrub from the lake.

    The count comes from `actions`, so that it has what a killed attempt erased.
    """
    since = {s.erasure.id: s.erasure.counted_until or s.erasure.first_requested for s in subjects}
    done = (pc.field("action") == "erase") & (pc.field("status") == "done")
    rows = tables.actions.where(done, min(since.values()).date() - clock.DAY)
    erased = {action.record_id for action in rows}
    packs = set(tables.catalog().columns("record_id", "pack", where=among("record_id", erased))["pack"].dropna())
    counted = [row for row in rows if row.record_id not in packs]  # a pack's lines count in its place
    for subject in subjects:
        erasure, survey = subject.erasure, subject.survey
        ours = {row.record_id: row.at for row in reversed(counted) if row.detail == erasure.id}
        fresh = [at for at in ours.values() if not erasure.counted_until or at > erasure.counted_until]
        subject.counts["records"] += len(fresh)
        survey.former += [entry for entry in survey.records if entry.record_id in erased]
        survey.records = [entry for entry in survey.records if entry.record_id not in erased]
        if survey.records:
            left = plural(len(survey.records), "record is", "records are")
            survey.failures.append(f"{left} still there; the audit says why")
        # What is stranded is noted now, since the scrub takes away all that the lake knows of it.
        counted_until = max([*fresh, erasure.counted_until or erasure.first_requested, clock.now() - clock.DAY])
        completed = None if fresh else erasure.completed
        register.save(tables, subject, counted_until=counted_until, stranded=subject.stranded, completed=completed)


def row(tables: Tables, run: Run, subject: Subject, action: str, record_id: str) -> Action:
    erasure = subject.erasure
    who = {"subject": erasure.subject, "operator": erasure.operator, "detail": erasure.id}
    return tables.actions.row(run, action, ERASED, record_id, **who)


def scrub(tables: Tables, memory: Memory, subjects: Sequence[Subject], run: Run | None = None) -> None:
    """Adds to each subject's counts. Without a run it only counts; with one, it needs the tenant's lease."""
    places = _Places(tables, memory, subjects, run)
    if run:
        tables.leases.await_listing()
    places.tables()
    places.embeddings()
    places.queries()
    places.holds()
    places.intents()
    places.archive_and_catalog()  # last: a second attempt finds everything else through the catalog
    if run:
        tables.purge()
        for shelf in sorted(_shelves(tables, subjects)):
            tables.archive.folder.purge(shelf)


def _shelves(tables: Tables, subjects: Sequence[Subject]) -> set[str]:
    """Where old versions of copies may lie. A record that was included had another owner, or none."""
    if any(subject.erasure.is_of_everyone for subject in subjects):
        return {""}
    entries = [entry for subject in subjects for entry in subject.survey.former]
    owners = {tables.archive.shelf(entry.actor or entry.namespace) for entry in entries}
    return owners | {f"owner={subject.erasure.subject}" for subject in subjects}


def forget_embeddings(tables: Tables, record_ids: Collection[str], confirm: bool = True) -> list[str]:
    """Keeps only the vectors of other live records, since the catalog has forgotten a record's earlier texts."""
    table, dropped = Table(Cached, tables.private("embeddings")), list[str]()
    if paths := table.paths():
        staying = pc.field("gone").is_null() & ~among("record_id", record_ids)
        live = tables.catalog().columns("record_id", "content_hash", "gone", where=staying).content_hash
        wanted = pa.array(live, pa.string())
    for path in paths:
        try:
            stored = (file := table.open(path)).read(["content_hash"])["content_hash"]
            keep = pc.is_in(stored, wanted)
            dropped += stored.filter(pc.invert(keep)).to_pylist()
            if confirm and pc.all(keep).as_py() is False:
                table.folder.write(path, parquet.encode(file.read().filter(keep)))
        except DamagedError:  # nobody can tell whose vectors it has
            if confirm:
                table.folder.delete([path])
    return dropped


class _Places:
    def __init__(self, tables: Tables, memory: Memory, subjects: Sequence[Subject], run: Run | None) -> None:
        self._tables, self._memory, self._subjects, self._run = tables, memory, subjects, run
        self._by_actor = {subject.actor: subject for subject in subjects if subject.actor}
        self._everyone = next((subject for subject in subjects if subject.erasure.is_of_everyone), None)
        self._owners = {
            entry.record_id: subject
            for subject in subjects
            for entry in subject.survey.former + subject.survey.strays + ([] if run else subject.survey.records)
        }
        self._entries = [entry for entry in tables.catalog().by_id(self._owners).values() if not entry.erased]
        self._strays = [stray for subject in subjects for stray in subject.survey.strays]

    def tables(self) -> None:
        for table in self._tables.personal():
            place = "queue" if table is self._tables.queue else "working_copies"
            self._count(place, table.scrub(self._owners, confirm=bool(self._run)))

    def embeddings(self) -> None:
        entries = [entry for s in self._subjects for entry in s.survey.former + s.survey.strays] + self._entries
        if record_of := {entry.content_hash: entry.record_id for entry in entries}:
            dropped = forget_embeddings(self._tables, self._owners, bool(self._run))
            self._count("embeddings", map(record_of.get, dropped))

    def queries(self) -> None:
        tables = self._tables
        searches = [searches for subject in self._subjects for searches in subject.survey.searches]
        for subject in self._subjects:
            subject.counts["queries"] += sum(len(searches.times) for searches in subject.survey.searches)
        if not self._run:
            return
        for memory_id in {reach.scope.memory_id for reach in tables.reaches()}:  # what cannot be read goes too
            Queries(tables.lake).erase(memory_id, {s.scope: max(s.times) for s in searches if s.memory_id == memory_id})

    def holds(self) -> None:
        """A hold that has ended still names its user, and its reason may."""
        holds, now = self._tables.holds, clock.now()
        for hold in holds.all():
            subject = self._by_actor.get(hold.actor or "") or self._owners.get(hold.record_id or "") or self._everyone
            if subject and not hold.is_active(now):
                subject.counts["holds"] += 1
                if self._run:
                    self._tables.enrolment.track_holds(ended=[hold.id])
                    holds.discard([hold])

    def intents(self) -> None:
        """A record whose creation is in doubt may yet appear. The erasure remembers it by its hash, and stays open."""
        journal, erased = Journal(self._tables, self._memory), Erased(self._tables)
        drafts = (
            [step for step in journal.in_doubt() if step.creates and erased.covers(step.record)] if self._run else []
        )
        for subject in self._subjects:
            if theirs := [step for step in drafts if step.record.actor == subject.actor or self._everyone]:
                hashes = {*subject.erasure.in_doubt, *(step.record.content_hash for step in theirs)}
                register.save(self._tables, subject, in_doubt=sorted(hashes))
                journal.withdraw(theirs)

    def archive_and_catalog(self) -> None:
        tables, entries, run = self._tables, self._entries, self._run
        archived = sorted((e for e in entries + self._strays if e.archive), key=lambda entry: str(entry.archive))
        if run:
            changes = (  # nobody can clear the metadata of a record that is gone
                DestroyCopy(
                    row(tables, run, self._owners[e.record_id], "lapse", e.record_id), replace(e, legal_hold=False)
                )
                for e in archived
            )
            undone = commit(tables, self._memory, changes, Authority("erasure", run, clock.now())).undone
            for name, why in (left := {str(action.record_id): action.detail for action in undone}).items():
                why = "its file in Glacier holds records that stay, and is being fetched" if why == FROZEN else why
                self._owners[name].survey.failures.append(f"the copy of {name} is still there: {why}")
            archived, entries = ([e for e in group if e.record_id not in left] for group in (archived, entries))
            out_of_reach = {"gone": clock.now(), "gone_reason": VANISHED}
            tables.catalog().amend({e.record_id: tombstone() | ({} if e.gone else out_of_reach) for e in entries})
        self._count("archive", [entry.record_id for entry in archived])
        self._count("catalog", [entry.record_id for entry in entries])

    def _count(self, place: str, record_ids: Iterable[str | None]) -> None:
        for record_id in filter(None, record_ids):
            self._owners[record_id].counts[place] += 1
