"""Draws the schedules in which a user is away: nights pack and unpack, while others delete, edit and ask."""

import random

from tests.promises.model.schedule import MEANWHILE, Draw
from tests.promises.model.statements import ABSENT

PACKING = {"after_days": 5, "lines": 3}
SETTINGS = [("packing", None), ("ttl_days", 45), ("ttl_days", 3), ("scorer", "decay"), ("mode", "shadow")]
OUTSIDE = {"delete": 4, "edit": 1, "reissue": 2, "rewrite": 2, "hold_by_metadata": 1, "come_back": 2}


def draw(seed):
    """Two schedules in five are about packing."""
    return (PackingDraw if seed % 5 < 2 else Draw)(random.Random(seed)).moves


class PackingDraw(Draw):
    def __init__(self, chance):
        self._chance, self.moves, self._work = chance, [], ["sources"]
        self._side, self._user = chance.choice(["east", "west"]), ABSENT
        for setting in [("min_read_score", 0), ("scorer", "value"), ("packing", PACKING)]:
            self._add("configure", *setting)
        self._add("say", "dormant", self._side, ABSENT)
        self._victim = "night"
        if self._odds(0.6):
            self._add("start", "night")
            self._add("wait", self._pick({5: 1, 24 * 60: 2}))
            self._victim = self._pick({"night": 6, "erase": 2, "forget": 2, "settle": 0.5})
            self._cause()
        self._episode(self._victim)
        if self._odds(0.35):
            self._anything(MEANWHILE["pause"], may_fail=True)
        self._add("calm", self._pick({21: 2, 49: 1}))

    def _cause(self):
        """Something for which a pack must be undone."""
        match self._pick({"return": 5, "configure": 3, "hold": 2}):
            case "return":
                self._add("come_back", self._side)
            case "configure":
                self._add("configure", *self._chance.choice(SETTINGS))
            case "hold":
                self._hold()

    def _outside(self):
        what = self._pick(OUTSIDE)
        self._add(what, self._side if what == "come_back" else self._role())

    def _role(self):
        return self._pick({"pack": 5, "line": 3, "oldest line": 1, "made": 2})

    def _job(self):
        return "forget" if self._odds(0.2) else "night" if self._odds(0.25) else super()._job()
