"""An installation that a schedule's moves are played on."""

import copy
import random
from datetime import timedelta

import yaml

from memory_lifecycle.config import load_config
from memory_lifecycle.config.fields import overlay
from memory_lifecycle.config.settings import Quotas
from memory_lifecycle.lake.s3 import folder_at
from memory_lifecycle.sandbox.identity import resource_id
from memory_lifecycle.sandbox.memory import Strategy
from tests.promises.model import claims
from tests.promises.model.application import Application
from tests.promises.model.facts import Facts
from tests.promises.model.jobs import Job
from tests.promises.model.oracle import ARCHIVE_DAYS, LIST_LAG, MIN_IDLE, TTL_DAYS, WINDOW, Oracle
from tests.promises.model.scheduler import TICK, Scheduler, Writer, now
from tests.promises.model.statements import SIDES, USERS, merge_the_two_newest, namespace
from tests.promises.model.wiring import Wiring
from tests.promises.saved import SavedStore

DAY = 24 * 60  # in minutes
POLICY = {
    "mode": "soft",
    "namespace": "/",
    "list_lag_seconds": LIST_LAG.seconds,
    "prune_days": WINDOW.days,
    "min_idle_days": MIN_IDLE.days,
    "archive_days": ARCHIVE_DAYS,
    "kinds": {"fact": {"ttl_days": TTL_DAYS}},
}


class World:
    def __init__(self, folder, sandbox, clock, monkeypatch, s3, bucket="bucket"):
        self.sandbox, self._clock, self._file, self._s3 = sandbox, clock, folder / "config.yaml", s3
        self._url, self.wiring = f"s3://{bucket}", Wiring(self, monkeypatch)
        self._bucket = folder_at(self._url, self.open_s3)
        strategies = {side: Strategy(resource_id(side), "SEMANTIC", namespace(side, "{actorId}")) for side in SIDES}
        self.memory = sandbox.add_memory("shop", strategies=strategies)
        sandbox.lag_seconds, sandbox.edits_lag, sandbox.model = 120, True, self._model
        self.begin("past", Facts())

    def open_s3(self):
        return self._s3

    def begin(self, seed, facts):
        self.facts, self.oracle = facts, Oracle(facts, self.memory)
        self.names, self.scheduler = random.Random(f"names {seed}"), Scheduler(self._clock, random.Random(seed))
        self._application = Application(self.memory, facts, self._bucket)
        self._story, self._jobs, self._is_today_dark = [], [], False
        self._set_tenants({"acme": POLICY | {"memory_id": self.memory.id}})

    def live_a_week(self):
        """Every user has records in use, events, a merged record, and copies of which some lapse in 36 hours."""
        for side in SIDES:
            for user in USERS:
                self._application.say("used", side, user), self._application.say("used", side, user)
        for side, user in zip(["west", "east", "west"], USERS, strict=True):
            self._application.say("expired", side, user)
            self._application.say("event", "east", user)
        for age in range(WINDOW.days + 1, 0, -1):
            self._application.log_day(now() - timedelta(days=age))
        self.start("night")
        self.wait(4.5 * DAY)
        for side, user in zip(["east", "west", "east"], USERS, strict=True):
            self._application.say("sources", side, user)
        self.start("night")
        self.wait(DAY)
        self.start("ingest")
        self.scheduler.close()
        assert not self.oracle.violations, self.story()

    def save(self):
        """Only of a lake in memory."""
        return SavedStore(self.sandbox, self.memory), dict(self._s3.objects), copy.deepcopy(self.facts), now()

    def load(self, saved, seed):
        store, objects, facts, moment = saved
        store.load(self.sandbox, self.memory)
        self._s3.objects = dict(objects)
        self._clock.move_to(moment)
        self.begin(seed, copy.deepcopy(facts))

    def play(self, moves):
        """Returns the violations."""
        try:
            for move in moves:
                known = len(self._jobs)
                self._story.append((now(), move, started := []))
                (getattr(self, move.name, None) or getattr(self._application, move.name))(*move.arguments)
                self.scheduler.wait(TICK)
                started += self._jobs[known:]
        finally:
            self.scheduler.close()
        if self.oracle.crashes:
            raise AssertionError(self.story()) from self.oracle.crashes[0]
        return self.oracle.violations

    def story(self):
        lines = [
            f"{at:%d %b %H:%M:%S} {move}" + "".join(f" -> {_brief(job.result)}" for job in jobs)
            for at, move, jobs in self._story
        ]
        return "\n".join([*lines, *self.oracle.violations])

    # The moves, beside those of the application.

    def start(self, job, user=None, fault=None):
        self._spawn(job, user, fault)
        self.scheduler.settle()

    def race(self, job, other, user):
        self._spawn(job, user)
        self.start(other, user)

    def hold(self, user, role):
        self._spawn("hold", user, record=role and self._application.record_or_line(role))
        self.scheduler.settle()

    def resume(self):
        self.scheduler.resume()
        self.scheduler.settle()

    def wait(self, minutes):
        """A day's log arrives when the day ends."""
        until = now() + timedelta(minutes=minutes)
        while now().date() < until.date():
            self.scheduler.wait(now().replace(hour=23, minute=59, second=0) - now())
            if not self._is_today_dark:
                self._application.log_day(now())
            self._is_today_dark = False
            self.scheduler.wait(timedelta(minutes=1))
        self.scheduler.wait(until - now())

    def lose_usage(self, flaw):
        self._application.read_all_unseen(flaw)
        self._is_today_dark, today = flaw == "missing", now().date()
        self.wait(DAY)
        if flaw == "deleted":
            self.start("ingest")
            self._bucket.clear(f"lake/access/date={today}")

    def configure(self, setting, value):
        change = {"kinds": {"fact": {setting: value}}} if setting == "ttl_days" else {setting: value}
        self._set_tenants({name: overlay(settings, change) for name, settings in self._tenants.items()})

    def rename(self):
        self._set_tenants({"acme-corp" if name == "acme" else name: own for name, own in self._tenants.items()})

    def split(self):
        name, settings = next(iter(self._tenants.items()))
        self._set_tenants({name: settings | {"namespace": "/east/"}, "globex": settings | {"namespace": "/west/"}})

    def calm(self, hours):
        """Nothing fails any more. A person settles and approves what is open, and each tenant has a night."""
        for writer in self.scheduler.unfinished():
            writer.fault = None
        self.resume(), self.scheduler.settle(), self.sandbox.heal()
        self.oracle.require(3, not self.scheduler.unfinished(), "a job never ends")
        self.wait(60 * (hours if len(self._tenants) == 1 else 49))  # a move waits for what is in doubt
        if any(settings["mode"] == "shadow" for settings in self._tenants.values()):
            self.configure("mode", "soft")
        self.start("settle")
        for name, settings in self._tenants.items():
            writer = self._spawn("night", tenant=name, approves=settings != POLICY | {"memory_id": self.memory.id})
            self.scheduler.settle()
            if isinstance(row := self._jobs[-1].result, Exception):
                self.oracle.require(3, False, f"the calm night fails: {row}")
            else:
                claims.judge_calm_night(self.oracle, writer, row)
        claims.judge_end(self.oracle)

    def _spawn(self, job, user=None, fault=None, tenant=None, record=None, approves=False):
        names = list(self._tenants)
        record = self._application.record_or_line("line") if job == "forget" else record
        tenant = tenant or (names[0] if job == "settle" else names[len(self._story) % len(names)])
        writer = Writer(job, tenant, self._tenants[tenant], user, fault, approves)
        self.oracle.sees_start(writer)
        self._jobs.append(Job(self, writer, record))
        self.scheduler.spawn(writer, self._jobs[-1])
        return writer

    def _set_tenants(self, tenants):
        rates = {"quotas": dict.fromkeys(Quotas.model_fields, 100_000)}
        document = {"lake": f"{self._url}/lake", "trails": [f"{self._url}/trail"], "rates": rates, "tenants": tenants}
        self._file.write_text(yaml.safe_dump(document, sort_keys=False))
        self._tenants, self.config = tenants, load_config(self._file)

    def _model(self, prompt):
        self.oracle.sees_prompt(prompt)
        return merge_the_two_newest(prompt)


def _brief(result):
    return (result.problems or result.outcome) if hasattr(result, "outcome") else result
