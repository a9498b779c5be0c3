"""A batch of changes as data, and what its outcomes mean for the catalog."""

from collections import defaultdict
from datetime import date, datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from memory_lifecycle import clock
from memory_lifecycle.lake.audit import REMOVALS
from memory_lifecycle.lake.rows import Action, Entry, Record, record_key


class Change(Struct, frozen=True):
    """The audit row that success will earn, and the record to remove or create."""

    action: Action
    record: Record
    archive: str | None = None
    passes_on_delete: bool = False

    @property
    def removes(self) -> bool:
        return self.action.action in REMOVALS

    def done(self, record_id: str) -> Action:
        return replace(self.action, record_id=record_id, at=clock.now())

    def not_done(self, status: str, detail: str) -> Action:
        return replace(self.action, status=status, detail=detail, at=clock.now())


class Intent(Struct, frozen=True):
    id: str
    date: date
    at: datetime
    changes: list[Change]
    error: str | None = None  # the call failed in a way that leaves its effect unknown


class Amendments:
    """Applying them twice does no harm."""

    def __init__(self) -> None:
        self.fields: dict[str, dict[str, Any]] = defaultdict(dict)
        self.entries: list[Entry] = []
        self.removed: set[str] = set()

    def take(self, intent: Intent, outcomes: list[Action]) -> None:
        done = [outcome for outcome in outcomes if outcome.status == "done"]
        by_id = {change.record.record_id: change for change in intent.changes}
        by_sources = {tuple(change.action.consolidated_from): change for change in intent.changes}
        for outcome in done:
            assert outcome.record_id
            if outcome.action in REMOVALS:
                self._removed(by_id[outcome.record_id], outcome)
            else:
                self._created(by_sources[tuple(outcome.consolidated_from)], outcome.record_id, outcome)

    def _removed(self, change: Change, outcome: Action) -> None:
        record = change.record
        self.removed.add(record.record_id)
        self.fields[record.record_id] |= {"gone": outcome.at, "gone_reason": outcome.reason}
        if change.archive:
            self.fields[record.record_id]["archive"] = change.archive
        if outcome.consolidated_into:
            self.fields[record.record_id]["heir"] = outcome.consolidated_into
            if change.passes_on_delete:
                self.fields[outcome.consolidated_into]["inherits_delete"] = True
        if outcome.action == "erase":  # it may never have been inventoried
            self.entries.append(replace(record, first_seen=outcome.at))

    def _created(self, change: Change, record_id: str, outcome: Action) -> None:
        born = {"record_id": record_id, "key": record_key(record_id), "created": outcome.at, "first_seen": outcome.at}
        self.entries.append(replace(change.record, **born))
        for source in outcome.consolidated_from:
            self.fields[source]["restored_as" if outcome.action == "restore" else "heir"] = record_id
