"""What the application, its agents and the service do to the store and the trail, without asking the library."""

import gzip
import json
from datetime import timedelta

from memory_lifecycle.sandbox import trail
from tests.promises.model.facts import Hold
from tests.promises.model.scheduler import now
from tests.promises.model.statements import ABSENT, is_pack, markers, mergeable, namespace, owner, plain
from tests.stories import EXPIRED, UNUSED


class Application:
    """A move names a record by its role. If that record has gone, nothing happens."""

    def __init__(self, memory, facts, bucket):
        self._memory, self._facts, self._bucket, self._roles = memory, facts, bucket, {}

    def say(self, what, side, user):
        path = namespace(side, user)
        match what:
            case "expired" | "unused" | "new":
                self._add(what, path, {"expired": EXPIRED, "unused": UNUSED, "new": 0}[what])
            case "disposable":
                self._add(what, path, EXPIRED, metadata={"retention_policy": "delete"})
            case "used":
                self._facts.read[self._add(what, path, UNUSED)] = now()
            case "duplicates":
                self._add("keeper", path, 1, text=self._memory.records[self._add("duplicate", path, 2)].text)
            case "sources":
                self._add("source", path, 2, mergeable), self._add("other source", path, 1, mergeable)
            case "dormant":
                for age in (10, 11, 12, 13):
                    self._add("line", path, age)
                self._add("oldest line", path, 50)
            case "event":
                self._facts.in_events.add(marker := self._facts.new_marker(path, now()))
                self._memory.add_event(user, "s1", marker)

    def record(self, role):
        if role == "pack":
            return next(filter(is_pack, self._memory.records.values()), None)
        made = list(self._facts.created)
        return self._memory.records.get(made[-1] if role == "made" else self._roles.get(role))

    def record_or_line(self, role):
        """A person can also name a record that is packed."""
        removal = self._facts.removed.get(self._roles.get(role))
        return self.record(role) or (removal.record if removal and "packed" in removal.grounds else None)

    def come_back(self, side):
        self.say("new", side, ABSENT)

    def rewrite(self, role):
        """The service drops a pack's first line, and makes a new record of the rest."""
        if (record := self.record(role)) and is_pack(record):
            self._memory.vanish(record.id)
            rest = " ".join(record.text.splitlines()[1:])
            self._memory.store(rest, record.namespace, record.strategy_id, record.metadata)
            self._facts.rewritten |= markers(rest)
            self._take_back(record)

    def delete(self, role):
        if record := self.record(role):
            self._memory.vanish(record.id)
            self._take_back(record)

    def edit(self, role):
        if record := self.record(role):
            self._memory.edit(record.id, plain(self._facts.new_marker(record.namespace, now())))
            self._facts.edits.append((now(), record))
            self._take_back(record)

    def hold_by_metadata(self, role):
        if record := self.record(role):
            self._memory.edit(record.id, metadata=record.metadata | {"legal_hold": True})
            self._facts.edits.append((now(), record))
            self._facts.holds.append(Hold(record.namespace, {record.id}, now()))

    def reissue(self, role):
        """Only of a record that an inventory has seen could anyone know the twin."""
        if record := self.record(role):
            self._roles[role] = twin = self._memory.reissue(record.id)
            self._facts.departures.append((now(), record))
            self._note_doubt(record)
            is_known = record.id in {row["record_id"] for row in self._facts.rows("private/catalog/")}
            for hold in self._facts.holds:
                if hold.record_ids and hold.covers(record) and (is_known or not hold.id):
                    hold.record_ids.add(twin)

    def log_day(self, day):
        """Agents read some records every day, and the trail shows that."""
        self._deliver(day, "day", self._events(day, self._facts.read))

    def read_all_unseen(self, flaw):
        """Agents read every record today. The file that says so is missing, empty or whole."""
        events = self._events(now(), self._memory.records)
        self._facts.usage_lost = now()
        if flaw != "missing":
            self._deliver(now(), "more", None if flaw == "empty" else events)

    def _add(self, role, path, age, form=plain, text=None, metadata=None):
        at, side = now() - timedelta(days=age), path.split("/")[1]
        text = text or form(self._facts.new_marker(path, at))
        self._roles[role] = self._memory.add(text, side, owner(path), created=at, metadata=metadata)
        return self._roles[role]

    def _take_back(self, record):
        """What a merge repeats is not said a second time."""
        facts = self._facts
        made = {name: change.record for name, change in facts.created.items() if change.job == "night"}
        merged = {name for name, own in made.items() if len(markers(own.text)) > 1}
        others = [other for name, other in self._memory.records.items() if name not in merged and not is_pack(other)]
        withdrawn = dict.fromkeys(markers(record.text) - markers(*(other.text for other in others)), now())
        facts.withdrawn |= withdrawn
        self._note_doubt(record)
        facts.unpacked_by_others |= withdrawn if is_pack(record) else {}
        facts.departures.append((now(), record))

    def _note_doubt(self, record):
        """A known limit: if a night is about to delete a record that it has packed, that is taken for the cause."""
        if any(copy["record_id"] == record.id and copy["pack"] for copy in self._facts.rows("private/archive/")):
            self._facts.mistaken |= markers(record.text)

    def _events(self, at, record_ids):
        self._facts.read |= dict.fromkeys(self._facts.read.keys() & record_ids, at)
        ours = trail.event("ListMemoryRecords", self._memory.id, at, path="/", user_agent="memory-lifecycle/0")
        theirs = trail.event("RetrieveMemoryRecords", self._memory.id, at, namespace="/elsewhere/")
        return [
            ours,
            theirs,
            *(trail.event("GetMemoryRecord", self._memory.id, at, record_id=name) for name in record_ids),
        ]

    def _deliver(self, day, name, events):
        data = gzip.compress(json.dumps({"Records": events}).encode(), mtime=0) if events else b""
        self._bucket.write(f"trail/AWSLogs/111122223333/CloudTrail/us-east-1/{day:%Y/%m/%d}/{name}.json.gz", data)
