"""The last look before each batch. The service has no conditional write, so this is as close as we can get."""

from collections.abc import Sequence

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.describe import describe_record
from memory_lifecycle.catalog.overrides import Answers, Erased, Holds
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import REVIEWED, Entry
from memory_lifecycle.model.run import Authority, Change, Create, DestroyCopy, Remove
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.rules import first_applying

GONE, PARTNER_GONE, PARTNER_CHANGED = "already_gone", "partner_gone", "partner_changed"


def objections(tables: Tables, memory: Memory, authority: Authority, batch: Sequence[Change]) -> list[str | None]:
    """For each change, why it must now be left undone: the first of its rules that applies."""
    look = _Look(tables, memory, authority, batch)
    return [first_applying(look.rules(change)) for change in batch]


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

    def rules(self, change: Change) -> dict[str, object]:
        if isinstance(change, DestroyCopy):
            return self._for_copy(change.record)
        scope = self._tables.scope
        if not (scope and scope.holds(change.record)):
            return {"out_of_scope": True}
        if self._authority.asker == "erasure":
            return self._for_erasure(change.record)
        return self._for_creation(change) if isinstance(change, Create) else self._for_removal(change)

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

    def _for_removal(self, change: Remove) -> dict[str, object]:
        record, now = change.record, self._now[change.record.record_id]
        # The service drops some metadata of a record that we have just written, so that is held to its text alone.
        keeper_was_there = change.action.reason in ("duplicate", "superseded")
        return {
            "erased": self._erased.covers(record),
            "legal_hold": record.record_id in self._held or (now and now.legal_hold),
            "kept": self._is_kept(change),
            **self._for_partners(change.partners, "fingerprint" if keeper_was_there else "content_hash"),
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
