"""The last look before each batch. The service has no conditional write, so this is as close as we can get."""

from collections.abc import Sequence

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.describe import describe_record
from memory_lifecycle.catalog.overrides import Answers, Erased, Holds
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.changes import Authority, Change, Create, DestroyCopy, Remove
from memory_lifecycle.model.rows import REVIEWED, Entry
from memory_lifecycle.parallel import in_parallel

GONE, PARTNER_GONE, PARTNER_CHANGED = "already_gone", "partner_gone", "partner_changed"


def objections(tables: Tables, memory: Memory, authority: Authority, batch: Sequence[Change]) -> list[str | None]:
    """For each change, why it must now be left undone."""
    look = _Look(tables, memory, authority, batch)
    return [look.at_copy(change.record) if isinstance(change, DestroyCopy) else look.at(change) for change in batch]


class _Look:
    """A listing trails an edit, a move or a delete by minutes, so each record is asked for by its id."""

    def __init__(self, tables: Tables, memory: Memory, authority: Authority, batch: Sequence[Change]) -> None:
        self._tables, self._memory, self._authority = tables, memory, authority
        partners = [partner for change in batch for partner in change.partners]
        going = [change.record for change in batch if isinstance(change, Remove) and not authority.trusts_listing]
        asked = {entry.record_id: entry for entry in [*partners, *going]}
        self._now = dict(zip(asked, in_parallel(self._get, asked.values(), 8), strict=True))
        # People's decisions come last, since the calls above can take minutes.
        self._erased, self._answers = Erased(tables), Answers(tables, clock.now() + clock.SKEW).by_content
        self._held = Holds(tables, clock.now()).held_ids([*partners, *(change.record for change in batch)])

    def at_copy(self, record: Entry) -> str | None:
        asker, recoverable_since = self._authority.asker, clock.now() - self._tables.copy_days * clock.DAY
        if asker == "lapse" and not (record.gone and record.gone < recoverable_since):
            return "too_early"
        return "legal_hold" if record.record_id in self._held and asker != "move" else None  # a move keeps a copy

    def at(self, change: Remove | Create) -> str | None:
        if not self._is_ours(change.record):
            return "out_of_scope"
        if self._authority.asker == "erasure":
            return self._at_erasure(change.record)
        if self._erased.covers(change.record):
            return "erased"
        return self._at_creation(change) if isinstance(change, Create) else self._at_removal(change)

    def _at_erasure(self, record: Entry) -> str | None:
        """New text is as much the user's as the old. A record that has been moved may be another's."""
        now = self._now.get(record.record_id) or record
        if now.legal_hold or record.record_id in self._held:
            return "legal_hold"
        return "moved" if now.namespace != record.namespace else None

    def _at_creation(self, change: Create) -> str | None:
        if any(source.record_id in self._held for source in change.partners):
            return "legal_hold"
        return self._at_partners(change, "fingerprint")

    def _at_removal(self, change: Remove) -> str | None:
        record, now = change.record, self._now[change.record.record_id]
        if record.record_id in self._held or (now and now.legal_hold):
            return "legal_hold"
        if self._is_kept(change):
            return "kept"
        # The service drops some metadata of a record that we have just written, so that is held to its text alone.
        was_there = change.action.reason in ("duplicate", "superseded")
        if objection := self._at_partners(change, "fingerprint" if was_there else "content_hash"):
            return objection
        if not now:
            return GONE
        return "changed" if now.fingerprint != record.fingerprint else None

    def _at_partners(self, change: Remove | Create, by: str) -> str | None:
        for was in change.partners:
            if not (now := self._now[was.record_id]):
                return PARTNER_GONE
            if getattr(now, by) != getattr(was, by):
                return PARTNER_CHANGED
        return None

    def _is_kept(self, change: Remove) -> bool:
        answer = self._answers.get(change.record.content_hash)
        if self._authority.asker != "night" or not answer or answer.choice != "keep":
            return False
        return change.action.reason == REVIEWED or answer.at > self._authority.read_at

    def _is_ours(self, record: Entry) -> bool:
        return bool(self._tables.scope and self._tables.scope.holds(record))

    def _get(self, entry: Entry) -> Entry | None:
        stored = self._memory.find(entry)
        return describe_record(self._tables.lake, self._memory.strategies, stored, clock.now()) if stored else None
