"""The last look before each batch. The service has no conditional write, so this is as close as we can get."""

from collections.abc import Sequence

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.describe import describe_record
from memory_lifecycle.catalog.overrides import Answers, Erased, Holds
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import PACKED, REVIEWED, Entry
from memory_lifecycle.model.run import Authority, Change, Create, DestroyCopy, Remove
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.rules import first_applying

GONE, PARTNER_GONE, PARTNER_CHANGED = "already_gone", "partner_gone", "partner_changed"
NEEDED = "lines_not_back"


def objections(tables: Tables, memory: Memory, authority: Authority, batch: Sequence[Change]) -> list[str | None]:
    """For each change, why it must now be left undone: the first of its rules that applies."""
    look = _Look(tables, memory, authority, batch)
    found = [first_applying(look.rules(change)) for change in batch]
    # A pack and the records in it go by one delete, so what speaks against one speaks against all.
    shared = {change.record.stored_id: why for change, why in zip(batch, found, strict=True) if why}
    return [
        why or (shared.get(change.record.stored_id) if touches_pack(change) else None)
        for change, why in zip(batch, found, strict=True)
    ]


def touches_pack(change: Change) -> bool:
    return isinstance(change, Remove) and bool(change.record.lines or change.record.packed)


class _Look:
    """A listing trails an edit, a move or a delete by minutes, so each record is asked for by its id."""

    def __init__(self, tables: Tables, memory: Memory, authority: Authority, batch: Sequence[Change]) -> None:
        self._tables, self._memory, self._authority = tables, memory, authority
        partners = [partner for change in batch for partner in change.partners]
        going = [change.record for change in batch if isinstance(change, Remove) and not authority.trusts_listing]
        entries = [*partners, *going]
        asked = {entry.stored_id: entry for entry in entries}
        found = dict(zip(asked, in_parallel(self._get, asked.values(), 8), strict=True))
        # A packed record has not changed unless its pack has, which the pack's own rules find.
        self._now = {e.record_id: e if e.packed and found[e.stored_id] else found[e.stored_id] for e in entries}
        # People's decisions come last, since the calls above can take minutes.
        self._erased, self._answers = Erased(tables), Answers(tables, clock.now() + clock.SKEW).by_content
        sources = [change.source for change in batch if isinstance(change, Create) and change.source]
        self._held = Holds(tables, clock.now()).held_ids([*partners, *sources, *(change.record for change in batch)])

    def rules(self, change: Change) -> dict[str, object]:
        if isinstance(change, DestroyCopy):
            return self._for_copy(change.record)
        scope = self._tables.scope
        if not (scope and scope.holds(change.record)):
            return {"out_of_scope": True}
        if isinstance(change, Create):
            return self._for_unpacking(change, change.source) if change.source else self._for_creation(change)
        if change.action.action == "erase":
            return self._for_erasure(change.record) | {NEEDED: change.is_needed}
        return self._for_pack(change) if change.record.lines else self._for_removal(change)

    def _for_copy(self, record: Entry) -> dict[str, object]:
        asker, recoverable_since = self._authority.asker, clock.now() - self._tables.copy_days * clock.DAY
        return {
            "too_early": asker == "lapse" and not (record.gone and record.gone < recoverable_since),
            "legal_hold": asker != "move" and record.record_id in self._held,  # a move keeps a copy
        }

    def _for_erasure(self, record: Entry) -> dict[str, object]:
        """New text is as much the user's as the old. A record that has been moved may be another's."""
        now = self._now.get(record.record_id) or record
        return {
            "legal_hold": now.legal_hold or record.record_id in self._held,
            "moved": now.namespace != record.namespace,
        }

    def _for_creation(self, change: Create) -> dict[str, object]:
        return {
            "erased": self._erased.covers(change.record),
            "legal_hold": any(source.record_id in self._held for source in change.partners),
            **self._for_partners(change.partners, "fingerprint"),
        }

    def _for_unpacking(self, change: Create, line: Entry) -> dict[str, object]:
        """A held record must come out of its pack, also so that the rest can be erased."""
        return {
            "erased": self._erased.covers(line) and line.record_id not in self._held,
            **self._for_partners(change.partners, "fingerprint"),
        }

    def _for_pack(self, change: Remove) -> dict[str, object]:
        """Its lines are back or have rules of their own, so only a hold in its own metadata keeps it."""
        now = self._now[change.record.record_id]
        return {
            GONE: not now,
            "legal_hold": now and now.legal_hold,
            "changed": now and now.content_hash != change.record.content_hash,
            NEEDED: change.is_needed,
            **self._for_partners(change.partners, "content_hash"),
        }

    def _for_removal(self, change: Remove) -> dict[str, object]:
        record, now = change.record, self._now[change.record.record_id]
        # The service can drop some metadata of a merged record, so that is held to its text alone.
        is_exact = change.action.reason in ("duplicate", "superseded", PACKED)
        return {
            "erased": self._erased.covers(record),
            "legal_hold": record.record_id in self._held or (now and now.legal_hold),
            "kept": self._is_kept(change),
            **self._for_partners(change.partners, "fingerprint" if is_exact else "content_hash"),
            GONE: not now,
            "changed": now and now.fingerprint != record.fingerprint,
        }

    def _for_partners(self, partners: Sequence[Entry], by: str) -> dict[str, object]:
        pairs = [(was, self._now[was.record_id]) for was in partners]
        return {
            PARTNER_GONE: any(not now for _, now in pairs),
            PARTNER_CHANGED: any(now and getattr(now, by) != getattr(was, by) for was, now in pairs),
        }

    def _is_kept(self, change: Remove) -> bool:
        answer = self._answers.get(change.record.content_hash)
        if self._authority.asker != "night" or not answer or answer.choice != "keep":
            return False
        return change.action.reason == REVIEWED or answer.at > self._authority.read_at

    def _get(self, entry: Entry) -> Entry | None:
        stored = self._memory.find(entry)
        return describe_record(self._tables.lake, self._memory.strategies, stored, clock.now()) if stored else None
