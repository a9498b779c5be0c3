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

PARTNER_GONE, PARTNER_CHANGED = "partner_gone", "partner_changed"


class Preconditions:
    def __init__(self, tables: Tables, memory: Memory, authority: Authority) -> None:
        self._tables, self._memory, self._asker = tables, memory, authority.asker
        self._read_at = self._since = authority.read_at
        self._edits: dict[str, tuple[str, bool]] = {}  # by record id: its fingerprint, and whether metadata holds it

    def objections(self, batch: Sequence[Change]) -> list[str | None]:
        """For each change, why it must now be left undone."""
        tables = self._tables
        wanted = {partner.record_id: partner for change in batch for partner in change.partners}
        fresh = dict(zip(wanted, in_parallel(self._get, wanted.values(), 8), strict=True))
        if isinstance(batch[0], Remove):
            self._list_edits()
        # People's decisions come last, since the calls above can take minutes.
        erased, answers = Erased(tables), Answers(tables, clock.now() + clock.SKEW).by_content
        held = Holds(tables, clock.now()).held_ids([*wanted.values(), *(change.record for change in batch)])

        def to_copy(record: Entry) -> str | None:
            if self._asker == "lapse" and not (
                record.gone and record.gone < clock.now() - tables.copy_days * clock.DAY
            ):
                return "too_early"
            return "legal_hold" if record.record_id in held and self._asker != "move" else None  # a move keeps a copy

        def to_record(change: Remove | Create) -> str | None:
            record, creates = change.record, isinstance(change, Create)
            fingerprint, newly_held = self._edits.get(record.record_id, (record.fingerprint, False))
            if not (tables.scope and tables.scope.holds(record)):
                return "out_of_scope"
            if self._asker == "erasure":
                return "legal_hold" if newly_held or record.record_id in held else None
            if erased.covers(record):
                return "erased"
            if any(entry.record_id in held for entry in (change.partners if creates else [record])):
                return "legal_hold"
            answer = answers.get(record.content_hash) if self._asker == "night" and not creates else None
            if answer and answer.choice == "keep" and (change.action.reason == REVIEWED or answer.at > self._read_at):
                return "kept"
            for was in change.partners:
                if not (now := fresh[was.record_id]):
                    return PARTNER_GONE
                # The service drops some metadata of a record that we wrote, so only a source is held to all of it.
                if now.content_hash != was.content_hash or (creates and now.fingerprint != was.fingerprint):
                    return PARTNER_CHANGED
            if now := fresh.get(record.record_id):
                fingerprint = now.fingerprint
            return "changed" if fingerprint != record.fingerprint and not creates else None

        return [to_copy(change.record) if isinstance(change, DestroyCopy) else to_record(change) for change in batch]

    def _get(self, entry: Entry) -> Entry | None:
        """Listings go on showing a deleted record for minutes, and never show that it was deleted. Get does."""
        stored = self._memory.get_settled(entry.record_id, entry.created)
        return describe_record(self._tables.lake, self._memory.strategies, stored, clock.now()) if stored else None

    def _list_edits(self) -> None:
        now = clock.now()
        for stored in self._memory.changed_since(self._since):
            record = describe_record(self._tables.lake, self._memory.strategies, stored, now)
            self._edits[record.record_id] = record.fingerprint, record.legal_hold
        self._since = now
