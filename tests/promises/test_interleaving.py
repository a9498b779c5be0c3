"""Random lives of a tenant. Each statement has a marker that names its user, to follow it wherever it goes."""

import json
import random
import re

import pytest

from memory_lifecycle import clock
from memory_lifecycle.errors import UsageError
from memory_lifecycle.governance import holds
from memory_lifecycle.governance.erase import erase
from memory_lifecycle.governance.restore import Selection, restore
from tests.site import ago
from tests.stories import DELETE

USERS = {"user-1": "10", "user-10": "20", "user-1/child": "30"}
MARKER = re.compile(r"\b[123]0\d{3}x\b")


def markers(texts):
    return set(MARKER.findall(" ".join(texts)))


def statement(found):
    return f"The user asks about late deliveries to the old harbour warehouse, such as {', '.join(found)}."


def merge_the_two_newest(prompt):
    pair = json.loads(prompt)["records"][-2:]
    summary = statement(sorted(markers(record["text"] for record in pair)))
    claim = {"outcome": "merge", "records": [record["id"] for record in pair], "summary": summary, "confidence": 1}
    return json.dumps({"changes": [claim]})


class Life:
    def __init__(self, site, seed):
        self.site, self.chance = site, random.Random(seed)
        self.said, self.doomed, self.erased, self.holds = set(), set(), set(), {}

    def write(self):
        user = self.chance.choice(list(USERS))
        for _ in range(self.chance.randint(1, 3)):
            self.said.add(marker := f"{USERS[user]}{len(self.said):03}x")
            self.site.add(
                statement([marker]), self.chance.choice([0, 1, 2, 20, 400]) * (user not in self.erased), actor=user
            )
        self.site.memory.add_event(user, "s1", marker, at=ago(0))

    def night(self):
        row = self.site.next_night(days=self.chance.choice([1, 1, 4]))
        assert row.problems == []

    def failing_night(self):
        self.site.sandbox.fail(DELETE, applied=self.chance.random() < 0.5)
        failures = len(self.site.actions(status="failed"))
        row = self.site.next_night()
        self.site.sandbox.heal()
        assert row.balances
        assert (row.outcome == "failed") == (len(self.site.actions(status="failed")) > failures)

    def dark_night(self):
        pruned = len(self.site.actions(reason="low_score"))
        self.site.wait(days=3)
        self.site.night()
        assert len(self.site.actions(reason="low_score")) == pruned
        self.site.watch(4)

    def backfill(self):
        calls = self.site.sandbox.changing_calls()
        self.site.night(date=clock.today() - 2 * clock.DAY)
        assert self.site.sandbox.changing_calls() == calls

    def toggle_hold(self):
        user = self.chance.choice(list(USERS))
        if user in self.holds:
            holds.release(self.site.tables(), self.site.run(), self.holds.pop(user))
        else:
            self.holds[user] = holds.add(*self.site.opened(), self.site.run(), "case", "legal", actor=user).id

    def restore(self):
        user = self.chance.choice(list(USERS))
        try:
            restore(*self.site.opened(), self.site.run(), Selection(actor=user), confirm=True)
        except UsageError:
            assert not [record for record in self.site.archived() if record.actor == user]
        assert self.of(user) - self.doomed <= markers(self.site.texts())

    def erase(self):
        user = self.chance.choice(list(USERS))
        [receipt] = erase(*self.site.opened(), self.site.run(), [user], confirm=True)
        self.doomed |= self.of(user)
        self.erased.add(user)
        if user not in self.holds:
            assert receipt.status != "held"
            assert not self.of(user) & self.anywhere()
        self.site.wait(hours=1)

    def of(self, user):
        return {marker for marker in self.said if marker.startswith(USERS[user])}

    def anywhere(self):
        in_lake = [
            self.site.readable(path.read_bytes()) for path in (self.site.folder / "lake").rglob("*") if path.is_file()
        ]
        return markers([*self.site.texts(), repr(self.site.memory.events), *in_lake])

    def step(self):
        site, held = self.site, set(self.holds)
        before, gone = dict(site.memory.records), self.doomed - self.anywhere()
        steps = [
            self.night,
            self.failing_night,
            self.dark_night,
            self.backfill,
            self.toggle_hold,
            self.restore,
            self.erase,
        ]
        self.chance.choices([self.write, *steps], [6, 4, 1, 0.5, 0.5, 2, 2, 1.5])[0]()
        site.wait(minutes=1)

        removed = before.keys() - site.memory.records.keys()
        recorded = [row.record_id for row in site.actions(status="done") if row.action in ("archive", "erase")]
        assert all(recorded.count(record) == 1 for record in removed), "a removal has one audit row"
        assert not {before[record].namespace for record in removed} & {f"/facts/{user}/" for user in held}, "holds hold"
        assert self.said - self.doomed <= markers(site.texts() + [r.text for r in site.archived()]), "nothing is lost"
        assert not gone & self.anywhere(), "what is erased stays erased"
        for record in site.memory.records.values():
            assert markers([record.text]) <= self.of(record.namespace[len("/facts/") : -1]), "users never mix"
        for secret in ("harbour", "user-1"):
            assert all(path.startswith("private/") for path in site.files_holding(secret)), (
                "personal data has one place"
            )


@pytest.mark.parametrize("seed", range(3))
def test_the_promises_hold_after_every_step(quick_site, seed):
    quick_site.configure(consolidation={"enabled": True})
    quick_site.sandbox.model = merge_the_two_newest
    life = Life(quick_site, seed)

    for _ in range(30):
        life.step()

    assert {"archive", "create"} <= {row.action for row in quick_site.actions()}
