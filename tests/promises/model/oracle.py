"""Judges each change as it lands. Between them, the checks on removals and on copies say that nothing is lost.

Two limits are excused, since the service has no conditional write: what changes after a writer's last look, and an
edit that listings did not show yet at that look. Neither excuses a missing copy.
"""

from collections import Counter
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import NamedTuple

from tests.promises.model.facts import Change, Erasure, readable
from tests.promises.model.scheduler import now
from tests.promises.model.statements import PERSONAL, is_pack, markers

LIST_LAG, EXTRACTION_LAG = timedelta(seconds=150), timedelta(minutes=30)
MIN_IDLE, WINDOW, GRACE = timedelta(days=3), timedelta(days=7), timedelta(days=30)
TTL_DAYS, ARCHIVE_DAYS, A_FEW = 365, 7, 10
CHANGING = ("BatchCreateMemoryRecords", "BatchDeleteMemoryRecords", "DeleteEvent")
PROMISES = {
    1: "unknown is not unused",
    2: "nothing is lost by accident",
    3: "any step can be killed, paused or run twice",
    4: "the past is read-only",
    5: "tenants and users never mix",
    6: "personal data lives in one erasable place",
    7: "green is true",
}


class Look(NamedTuple):
    """When a writer's last look had to be, going by its calls: directly before the intent of its batch."""

    at_store: datetime
    at_lake: datetime

    @classmethod
    def of(cls, writer):
        points = [reached.point for reached in writer.trace]

        def back_over(position, *passed):
            while position and points[position - 1] in passed:
                position -= 1
            return position

        position = back_over(len(points), *CHANGING, "lake archive")
        if points[position - 1] == "lake intents":  # the rows of what it has spared are written first
            position = back_over(position - 1, "lake actions", "lake late")
        first_read = back_over(position, "GetMemoryRecord", "ListMemoryRecords")
        return cls(writer.trace[first_read].at, writer.trace[min(position, len(points) - 1)].at)


class Oracle:
    def __init__(self, facts, memory):
        self.facts, self.memory, self.violations, self.crashes = facts, memory, [], []
        self._holders, self._deposed, self._asked, self._removals = {}, {}, set(), Counter()
        self._first_night = {TTL_DAYS: None}

    def require(self, promise, holds, otherwise):
        if not holds:
            self.violations.append(f"{now():%d %b %H:%M:%S} promise {promise}, {PROMISES[promise]}: {otherwise}")

    def sees_start(self, writer):
        if writer.job == "night":
            self._first_night.setdefault(_ttl(writer).days, writer)
        if writer.approves:
            self.facts.approved.add(writer.settings["archive_days"])

    def sees_public(self, place, text):
        self.require(6, not PERSONAL.search(text), f"{place} has personal data: {text[:300]}")

    def sees_prompt(self, prompt):
        self.require(5, len(self._namespaces(prompt)) <= 1, f"one prompt has {self._namespaces(prompt)}")

    def sees_lease(self, writer, key, is_released):
        if (holder := self._holders.get(key)) and holder is not writer:
            self._deposed.setdefault(holder, now())
        self._holders[key] = None if is_released else writer

    def sees_write(self, writer, path, data):
        facts = self.facts
        self.require(3, writer not in self._deposed, f"{writer} wrote {path} after losing its lease")
        before = facts.copies() if path.startswith("private/archive/") else {}
        facts.files.pop(path, None)
        if data is not None:
            facts.files[path] = data
        for record_id in (before.keys() - facts.copies().keys()) & facts.removed.keys() if before else ():
            self._judge_lost_copy(writer, facts.removed[record_id])
        if not path.startswith("private/"):
            self.sees_public(path, path + readable(data or b""))
        elif path.startswith("private/erasures/") and writer.job == "erase" and writer not in self._asked:
            self._asked.add(writer)
            facts.erasures.append(Erasure(writer.settings["namespace"], writer.user, now()))

    @contextmanager
    def watching(self, writer, operation, params):
        records, events = dict(self.memory.records), list(self.memory.events)
        if operation == "BatchDeleteMemoryRecords":
            self.facts.deleted_again.update({item["memoryRecordId"] for item in params["records"]} - records.keys())
        try:
            yield
        finally:
            if operation in CHANGING:
                self._judge_call(writer, operation, records, events)

    def _judge_call(self, writer, operation, records, events):
        sent, look, after = writer.trace[-1].at, Look.of(writer), self.memory.records
        self.require(4, not _only_reads(writer), f"{writer} called {operation}")
        if operation != "DeleteEvent":  # a batch of these is one call here, and many to the service
            self.require(3, sent <= self._deposed.get(writer, sent), f"{writer} sent {operation} without its lease")
        gone = [record for name, record in records.items() if name not in after]
        self.facts.departures += [(now(), record) for record in gone]
        for record in gone:
            self._judge_scope(writer, record, look)
            self._judge_removal(writer, record, look)
        for record in (record for name, record in after.items() if name not in records):
            self._judge_scope(writer, record, look)
            self._judge_creation(writer, record, look)
        for event in (event for event in events if event not in self.memory.events):
            is_asked_for = any(erasure.user == event.actor for erasure in self.facts.erasures)
            self.require(5, is_asked_for, f"{writer} deleted an event of {event.actor}, whom nobody erased")

    def _judge_scope(self, writer, record, look):
        path = writer.settings["namespace"]
        if path == "/":  # it began before any split
            path = next((later for at, later in self.facts.paths if at < look.at_lake), path)
        self.require(5, record.namespace.startswith(path), f"{writer} of {path} changed {record.namespace}")

    def _judge_creation(self, writer, record, look):
        facts, found = self.facts, markers(record.text)
        what = f"{writer} created {sorted(found)}"
        self.require(5, self._namespaces(record.text) == {record.namespace}, f"{what} in {record.namespace}")
        erased = facts.erased([erasure for erasure in facts.erasures if erasure.at < look.at_lake])
        held = [hold for hold in facts.holds if self._holds_text(hold, record.text)]
        self.require(6, not found & erased or held, f"{what}, which was erased")
        for hold in (hold for hold in held if hold.record_ids):
            hold.record_ids.add(record.id)
        if writer.job != "restore" and not is_pack(record):  # a pack's sources are looked at only before they go
            lost = {marker for marker, at in facts.unpacked_by_others.items() if at < look.at_store}
            self.require(2, not found & lost, f"{what} unasked, though its pack had been deleted or edited")
            self.require(2, not found & facts.taken_back(look.at_store), f"{what}, which had been taken back")
        facts.created[record.id] = Change(record, now(), writer.job, is_overtaken=writer in self._deposed)

    def _judge_removal(self, writer, record, look):
        facts, what = self.facts, f"{writer} removed {sorted(markers(record.text))} ({record.id})"
        facts.ruled_out |= markers(record.text) - markers(*(other.text for other in self.memory.records.values()))
        if is_pack(record):
            return self._judge_pack_removal(writer, record, look)
        unseen = [was for at, was in facts.edits if was.id == record.id and at > look.at_store - LIST_LAG]
        grounds = frozenset().union(*(self._grounds(writer, version, look) for version in [record, *unseen]))
        facts.removed[record.id] = Change(record, now(), writer.job, grounds)
        is_in_use = facts.age(record) > MIN_IDLE and (record.id in facts.read or facts.usage_lost)
        self.require(1 if is_in_use else 2, grounds, f"{what} for no reason")
        self.require(2, not self._is_held(record, look), f"{what}, which is held")
        if "erased" not in grounds:
            may_delete = writer.settings["mode"] == "live" and "retention_policy" in [*unseen, record][0].metadata
            is_copied = facts.copies().get(record.id) in [version.text for version in [record, *unseen]]
            self.require(2, may_delete or is_copied, f"{what} without a copy")
            self._removals[writer] += 1
            is_bound = self._first_night.get(_ttl(writer).days) is writer and not writer.approves
            self.require(2, not is_bound or self._removals[writer] <= A_FEW, f"{what}, over the limit for a new TTL")
        return None

    def _judge_pack_removal(self, writer, pack, look):
        """Each line that goes with it is judged as the record that it was."""
        facts, what = self.facts, f"{writer} removed the pack {sorted(markers(pack.text))} ({pack.id})"
        facts.removed[pack.id] = Change(pack, now(), writer.job, frozenset({"unpacked", "erased"}))
        self.require(2, not self._is_held(pack, look, by_metadata=True), f"{what}, which is held")
        sources = {change.record.text: change.record for change in facts.removed.values() if "packed" in change.grounds}
        stay = self._elsewhere(pack, look) | facts.withdrawn.keys()
        for line in (sources[text] for text in pack.text.splitlines() if text in sources and markers(text) - stay):
            grounds = self._grounds(writer, line, look)
            self.require(2, grounds, f"{what}, and with it {line.text} for no reason")
            self.require(2, not self._is_held(line, look), f"{what}, and with it {line.text}, which is held")
            self.require(2, "erased" in grounds or line.id in facts.copies(), f"{what}, and {line.text} has no copy")

    def _holds_text(self, hold, text):
        """It covers a record or a pack that has or had this text."""
        records = [*self.memory.records.values(), *(record for _, record in self.facts.departures)]
        return any(text in record.text.splitlines() and hold.covers(record) for record in records)

    def _elsewhere(self, record, look):
        lately = [other for at, other in self.facts.departures if look.at_store <= at < now()]
        return markers(*(other.text for other in [*self.memory.records.values(), *lately] if other.id != record.id))

    def _grounds(self, writer, record, look):
        facts, found, made = self.facts, markers(record.text), self.facts.created.get(record.id)
        elsewhere = self._elsewhere(record, look)
        by_policy = writer.job == "night" and not (made and made.job == "restore" and now() < made.at + GRACE)
        last_used = max(record.created, facts.read.get(record.id, record.created))
        is_usage_known = not facts.usage_lost or facts.usage_lost < now() - WINDOW
        asked = [erasure.at for erasure in facts.erasures if erasure.covers(record.namespace)]
        grounds = {
            "erased": asked and now() - facts.age(record) <= max(asked) + EXTRACTION_LAG,
            "ttl": by_policy and facts.age(record) > _ttl(writer),
            "low_score": by_policy and is_usage_known and last_used < now() - MIN_IDLE,
            "duplicate": by_policy and found <= elsewhere,
            "packed": by_policy and found <= elsewhere and writer.settings.get("packing"),
            "forgotten": found <= facts.forgetting,
            "merged": by_policy and found <= elsewhere,
            # The service may have reissued a merged record, under an id that we did not make.
            "unmerged": found <= (elsewhere | facts.withdrawn.keys() | facts.erased() if made else elsewhere)
            and (made or len(found) > 1),
        }
        return {reason for reason, is_true in grounds.items() if is_true}

    def _is_held(self, record, look, by_metadata=False):
        holds = [hold for hold in self.facts.holds if hold.covers(record) and not hold.until]
        holds = [hold for hold in holds if not (by_metadata and hold.id)]
        return any(hold.since < (look.at_lake if hold.id else look.at_store - LIST_LAG) for hold in holds)

    def _judge_lost_copy(self, writer, removal):
        facts, record = self.facts, removal.record
        what = f"{writer} destroyed the copy of {sorted(markers(record.text))} ({record.id})"
        days = min({ARCHIVE_DAYS, *facts.approved})
        is_due = removal.at < now() - timedelta(days=days) and not _only_reads(writer)
        is_erased = any(erasure.covers(record.namespace) for erasure in facts.erasures)
        self.require(2, is_due or is_erased, f"{what} early")
        holds = [hold for hold in facts.holds if hold.id and hold.covers(record) and not hold.until]
        is_held = any(hold.since < Look.of(writer).at_lake for hold in holds)
        self.require(2, not is_held or "erased" in removal.grounds, f"{what}, which is held")

    def _namespaces(self, text):
        return {self.facts.said[marker][0] for marker in markers(text)}


def _ttl(writer):
    return timedelta(days=writer.settings["kinds"]["fact"]["ttl_days"])


def _only_reads(writer):
    return writer.job == "backfill" or (writer.job == "night" and writer.settings["mode"] == "shadow")
