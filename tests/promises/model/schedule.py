"""Draws a schedule from a seed: work for a night, a job that meets a fault, and what happens meanwhile and after."""

from typing import NamedTuple

from tests.promises.model.scheduler import Fault
from tests.promises.model.statements import SIDES, USERS
from tests.stories import CREATE, DELETE, LIST

WORK = {"sources": 3, "duplicates": 2.5, "expired": 2, "unused": 1.5, "disposable": 1}
ROLES = {
    "expired": ["expired"],
    "disposable": ["disposable"],
    "unused": ["unused"],
    "duplicates": ["keeper", "keeper", "duplicate"],
    "sources": ["source", "other source", "made"],
}
JOURNAL = {"lake intents": 2, "lake archive": 1, "lake actions": 2, "lake catalog": 2}
POINTS = {  # where each job can be stopped, and about how often it gets there
    "night": JOURNAL | {DELETE: 1, LIST: 2, "lake work": 6, "lake scores": 1, "lake runs": 1, "": 35},
    "restore": JOURNAL | {CREATE: 1, DELETE: 1, "GetMemoryRecord": 2, "": 14},
    "forget": JOURNAL | {CREATE: 1, DELETE: 1, "GetMemoryRecord": 6, "": 20},
    "erase": JOURNAL | {DELETE: 1, "DeleteEvent": 1, "lake erasures": 2, "": 25},
    "sweep": {"lake erasures": 1, "": 6},
    "backfill": {"": 8},
    "settle": {"lake registry.json": 1, "lake catalog": 3, "lake archive": 3, "": 20},
}
FAULTS = {"pause": 5, "kill": 3, "pause and kill": 1, "lose reply": 2, "fail": 1}
MEANWHILE = {  # a stalled writer keeps its lease, so other jobs mostly just wait for it
    "pause": {"outside": 5, "hold": 1.5, "job": 7, "race": 0.7, "configure": 0.6, "tenants": 0.8},
    "stall": {"outside": 7, "hold": 3, "job": 3, "race": 0.3, "configure": 0.2, "tenants": 0.3},
}
SETTINGS = [("mode", "shadow"), ("mode", "live"), ("ttl_days", 3), ("ttl_days", 1000), ("archive_days", 1)]


class Move(NamedTuple):
    """A method of the world, and its arguments."""

    name: str
    arguments: tuple

    def __str__(self):
        return f"{self.name} {', '.join(str(argument) for argument in self.arguments if argument is not None)}".strip()


class Draw:
    """Most moves concern one user and the few records that are in play, so that they collide."""

    def __init__(self, chance):
        self._chance, self.moves = chance, []
        self._side, self._user = chance.choice(SIDES), chance.choice(USERS)
        self._work = list(dict.fromkeys(self._pick(WORK) for _ in range(self._pick({1: 3, 2: 1}))))
        self._prologue()
        self._victim = self._pick({"night": 10, "restore": 4, "erase": 3.5, "settle": 1.5, "backfill": 0.3})
        self._episode(self._victim)
        if self._odds(0.35):
            self._anything(MEANWHILE["pause"], may_fail=True)
        self._add("calm", self._pick({21: 2, 49: 1}))

    def _prologue(self):
        if self._odds(0.08):
            self._add("wait", 37 * 60)  # copies are due to lapse
        for what in self._work:
            self._add("say", what, self._side, self._user)
        if "disposable" in self._work and self._odds(0.7):
            self._add("configure", "mode", "live")
        if self._odds(0.4 if "unused" in self._work else 0.02):
            self._add("lose_usage", self._chance.choice(["missing", "empty", "deleted"]))
        if self._odds(0.15):
            self._add("configure", *self._chance.choice(SETTINGS))
        if self._odds(0.15):
            self._hold()

    def _episode(self, job):
        if job == "settle":
            self._add(self._pick({"split": 3, "rename": 1}))
        fault = self._fault(job, FAULTS | {"stall": 6 if job == "night" else 2})
        self._add("start", job, self._user, fault)
        if fault.kind != "stall":
            self._add("wait", self._pick({2: 3, 5: 3, 45: 1, 13 * 60: 1}))
        for _ in range(self._chance.randint(1, 3)):
            self._anything(MEANWHILE.get(fault.kind, MEANWHILE["pause"]), may_fail=fault.kind != "stall")
        if self._odds(0.6):
            self._add("wait", 3)
        self._add("resume")

    def _anything(self, kinds, may_fail):
        match self._pick(kinds):
            case "outside":
                self._outside()
            case "hold":
                self._hold()
            case "job":
                job = self._job()
                is_faulty = may_fail and job in POINTS and self._odds(0.3)
                fault = self._fault(job, {"kill": 3, "lose reply": 1, "pause": 1}) if is_faulty else None
                self._add("start", job, self._someone(), fault)
            case "race":
                self._add("race", self._job(), self._job(), self._user)
            case "configure":
                self._add("configure", *self._chance.choice(SETTINGS))
            case "tenants":
                self._add(self._chance.choice(["split", "rename"]))
                self._add("start", self._pick({"settle": 4, "night": 1}), self._user)

    def _outside(self):
        what = self._pick({"delete": 4, "edit": 2, "reissue": 2, "hold_by_metadata": 1, "say": 1})
        self._add(what, *(["new", self._side, self._user] if what == "say" else [self._role()]))

    def _hold(self):
        self._add("hold", self._user, self._role() if self._odds(0.4) else None)

    def _job(self):
        jobs = {"erase": 5, "restore": 4, "night": 0.7, "sweep": 0.7, "release": 0.7, "backfill": 0.2}
        return self._victim if self._odds(0.2) else self._pick(jobs)

    def _fault(self, job, kinds):
        kind, points = self._pick(kinds), POINTS[job]
        if job == "night" and "sources" in self._work:
            points = points | {CREATE: 1, "Converse": 1}
        changing = [point for point in (CREATE, DELETE) if point in points]
        if changing and self._odds({"pause and kill": 1, "lose reply": 0.7, "stall": 0.1}.get(kind, 0.35)):
            return Fault(kind, self._chance.choice(changing))
        if job == "night" and kind == "stall" and self._odds(0.5):  # between its inventory and its first change
            return Fault(kind, "lake scores")
        point = self._chance.choice([*points, ""])
        return Fault(kind, point, self._chance.randrange(points[point]))

    def _role(self):
        return self._chance.choice(ROLES[self._chance.choice(self._work)]) if self._odds(0.85) else "made"

    def _someone(self):
        return self._user if self._odds(0.65) else self._chance.choice(USERS)

    def _pick(self, weights):
        return self._chance.choices(list(weights), weights.values())[0]

    def _odds(self, share):
        return self._chance.random() < share

    def _add(self, name, *arguments):
        self.moves.append(Move(name, arguments))
