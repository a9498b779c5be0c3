"""A batch of changes as the journal stores it, and what its outcomes mean for the catalog."""

from collections import defaultdict
from datetime import date, datetime
from typing import Any

from msgspec import Struct, convert, field
from msgspec.structs import asdict, replace

from memory_lifecycle import clock
from memory_lifecycle.lake.catalog import Catalog, tombstone
from memory_lifecycle.model.changes import Change, DestroyCopy, Remove
from memory_lifecycle.model.rows import REMOVALS, Action, Entry, Record, record_key


class Step(Struct, frozen=True):
    action: Action
    record: Record
    archive: str | None = None  # the file that gets, or loses, the record's copy
    passes_on_delete: bool = False

    @classmethod
    def of(cls, change: Change) -> "Step":
        """An intent is written to the lake, so it must not hold what is being destroyed."""
        record, action = change.record, change.action.action
        if action in ("delete", "erase", "lapse"):
            blank = {"text": "", "metadata": "{}"} | ({} if action == "delete" else tombstone())
            record = convert(asdict(record) | blank, Record)
        assert isinstance(record, Record)
        archive = change.record.archive if isinstance(change, DestroyCopy) else None
        return cls(change.action, record, archive, isinstance(change, Remove) and change.passes_on_delete)

    @property
    def removes(self) -> bool:
        return self.action.action in REMOVALS

    @property
    def creates(self) -> bool:
        return self.action.action in ("create", "restore", "correct")

    def done(self, record_id: str | None = None, at: datetime | None = None) -> Action:
        return replace(self.action, record_id=record_id or self.record.record_id, at=at or clock.now())


def not_done(action: Action, status: str, detail: str) -> Action:
    return replace(action, status=status, detail=detail, at=clock.now())


class Intent(Struct, frozen=True):
    id: str
    date: date
    at: datetime
    steps: list[Step] = field(name="changes")
    error: str | None = None  # the call failed in a way that leaves its effect unknown


class Amendments:
    """Applying them twice does no harm."""

    def __init__(self) -> None:
        self.fields: dict[str, dict[str, Any]] = defaultdict(dict)
        self.entries: list[Entry] = []
        self.record_ids: set[str] = set()  # removed or created

    def take(self, intent: Intent, outcomes: list[Action]) -> None:
        by_id = {step.record.record_id: step for step in intent.steps}
        by_sources = {tuple(step.action.consolidated_from): step for step in intent.steps}
        for outcome in (outcome for outcome in outcomes if outcome.status == "done"):
            assert outcome.record_id
            self.record_ids.add(outcome.record_id)
            if outcome.action == "lapse":
                self.fields[outcome.record_id]["archive"] = None
            elif outcome.action in REMOVALS:
                self._removed(by_id[outcome.record_id], outcome)
            else:
                self._created(by_sources[tuple(outcome.consolidated_from)], outcome.record_id, outcome)

    def apply(self, catalog: Catalog) -> None:
        """Two deletes of one record can cross. It has been gone since the first."""
        catalog.amend(self.fields, self.entries, once=["gone"])

    def _removed(self, step: Step, outcome: Action) -> None:
        fields = self.fields[step.record.record_id]
        fields |= {"gone": outcome.at, "gone_reason": outcome.reason}
        if outcome.content_hash:  # a person can remove a record that was edited since the inventory
            fields["content_hash"] = outcome.content_hash
        if step.archive:
            fields["archive"] = step.archive
        if outcome.consolidated_into:
            fields["heir"] = outcome.consolidated_into
            if step.passes_on_delete:
                self.fields[outcome.consolidated_into]["inherits_delete"] = True
        if outcome.action == "erase":  # it may never have been inventoried
            self.entries.append(replace(step.record, first_seen=outcome.at))

    def _created(self, step: Step, record_id: str, outcome: Action) -> None:
        born = {"record_id": record_id, "key": record_key(record_id), "created": outcome.at, "first_seen": outcome.at}
        self.entries.append(replace(step.record, **born))
        for source in outcome.consolidated_from:
            self.fields[source]["restored_as" if outcome.action == "restore" else "heir"] = record_id
