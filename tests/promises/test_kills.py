"""Kills a job at each of its writes, to the lake or to the store, and runs it again.

Only reads lie between two writes, so a kill before one is also a kill after the one before. From the kill on every
write fails, those of `finally` blocks too, as in a process that is dead. The store lags, in its edits as well.
"""

import time
from collections import Counter
from contextlib import suppress
from math import inf

import pytest

from memory_lifecycle import clock
from memory_lifecycle.aws.clients import Aws
from memory_lifecycle.changes.journal import DOUBT, Intent, writing
from memory_lifecycle.governance.erase import erase
from memory_lifecycle.governance.restore import Selection, restore
from memory_lifecycle.lake.lease import TERM_SECONDS, S3Lease
from memory_lifecycle.lake.local import DiskFolder
from memory_lifecycle.lake.s3 import S3, S3Folder
from memory_lifecycle.night.in_process import night
from memory_lifecycle.night.pack import UNSOUND
from memory_lifecycle.usage.ingest import catch_up
from tests.promises.model.s3 import MemoryS3
from tests.promises.saved import SavedLake, SavedStore
from tests.stories import ALIKE, CREATE, DELETE, EXPIRED, UNUSED, Killed

JOBS = {
    "night": lambda site: night(*site.opened(), site.run()),
    "probed night": lambda site: night(*site.opened(), site.run()),
    "packing night": lambda site: night(*site.opened(), site.run()),
    "restore": lambda site: restore(*site.opened(), site.run(), Selection(actor="ana"), confirm=True),
    "erase": lambda site: erase(*site.opened(), site.run(), ["ana"], confirm=True),
}
IS_WRITE = {
    (DiskFolder, "_place"): lambda *_: True,
    (DiskFolder, "clear"): lambda *_: True,
    (DiskFolder, "delete"): lambda paths: paths != [],
    (S3Folder, "call"): lambda operation, path: operation.startswith(("put_", "delete_")),
    (Aws, "call"): lambda service, method, quota: method.startswith(("batch_", "delete_")),
}


class Fuse:
    """Lets `left` more writes through."""

    def __init__(self, monkeypatch):
        self.left, self.passed = inf, 0
        for (owner, name), is_write in IS_WRITE.items():
            monkeypatch.setattr(owner, name, self._guarded(getattr(owner, name), is_write))
        # A renewer would outlive the process that is played dead. A holder renews by itself before it writes.
        monkeypatch.setattr(S3Lease, "_keep_renewing", lambda _: None)

    def blows(self, writes, job):
        self.left, self.passed = writes, 0
        with suppress(Killed):
            job()
        is_blown, self.left = self.left < 0, inf
        return is_blown

    def _guarded(self, call, is_write):
        def guarded(target, *arguments, **params):
            self.left -= (counts := is_write(*arguments))
            if self.left < 0:
                raise Killed
            self.passed += counts
            return call(target, *arguments, **params)

        return guarded


class Trial:
    """A site with work for a job, to return to before each attempt.

    In rough weather calls are throttled, items fail and tokens expire.
    """

    def __init__(self, site, monkeypatch, job, is_rough):
        self._site, self._job, self._is_rough = site, JOBS[job], is_rough
        monkeypatch.setattr(time, "sleep", lambda _: None)
        site.configure(mode="live", consolidation={"enabled": True}, list_lag_seconds=150)
        site.sandbox.lag_seconds, site.sandbox.edits_lag = 120, True
        site.sandbox.token_seconds = 0 if is_rough else 600
        site.add("The user lived in Oslo.", EXPIRED), site.add("Bo owns a canoe.", UNUSED, actor="bo")
        site.add("Cy plays chess.", UNUSED, actor="cy", metadata={"retention_policy": "delete"})
        site.add(ALIKE[0], 2), site.add(ALIKE[1], 1), site.memory.add_event("ana", "s1", "Hello.")
        catch_up(site.deployment, site.run())
        if job == "probed night":
            (site.folder / "probes.yaml").write_text("[{query: boats, namespace: /facts/bo/, expect: canoe}]")
            site.configure(probes="probes.yaml")
        elif job == "packing night":
            _leave_and_return(site)
        elif job != "night":
            JOBS["night"](site)
        self._moment, self._store, self._lake = clock.now(), SavedStore(site.sandbox, site.memory), SavedLake(site.lake)
        self.fuse = Fuse(monkeypatch)

    def is_killed_after(self, writes):
        site = self._site
        site.clock.move_to(self._moment)
        self._store.load(site.sandbox, site.memory)
        self._lake.load()
        for operation in (CREATE, DELETE) * self._is_rough:
            site.sandbox.fail(operation, "ThrottledException", times=1)
            site.sandbox.fail_item(None, operation, times=1)
        return self.fuse.blows(writes, lambda: self._job(site))

    def run_again(self):
        self._site.wait(seconds=TERM_SECONDS + 2)
        return self._job(self._site)

    def state(self):
        """A creation that was never answered stays in doubt, so the journal is looked at again once that has passed."""
        site, tables = self._site, self._site.tables()
        intents = tables.private("intents")
        doubtful = [step for path in intents.paths() for step in intents.load(path, Intent).steps]
        done = site.actions(status="done")
        # A rerun takes back a pack that no record has gone into, and makes it anew.
        taken_back = {r.record_id for r in done if r.detail == UNSOUND} - {r.consolidated_into for r in done}
        state = {
            "store": sorted((record.namespace, record.text) for record in site.memory.records.values()),
            "events": [event.id for event in site.memory.events],
            "archive": sorted((record.namespace, record.text) for record in site.archived()),
            "audit": Counter((r.action, r.reason, r.content_hash) for r in done if r.record_id not in taken_back),
            "personal": self._lake.holds("/ana/", site.readable),
            "removals in doubt": [step for step in doubtful if not step.creates],
        }
        if doubtful:
            site.clock.shift(DOUBT)
            with writing(*site.opened()):
                pass
        return state | {"intents": intents.paths()}


def _leave_and_return(site):
    """The next night unpacks one user, takes a line out of another's pack, and packs a third.

    That line leaves only one behind, or a rerun of a night that had all but ended would rightly pack them again.
    """
    site.configure(packing={}, min_read_score=0, consolidation={"enabled": False}, scorer="value")
    for user, age in {"di": 50, "flo": 29.5}.items():
        site.add(f"{user} rows.", age, actor=user), site.add(f"{user} sings.", age, actor=user)
    site.add("ed lived in Oslo.", 300, actor="ed"), site.add("ed rows.", 50, actor="ed")
    JOBS["night"](site)
    site.configure(kinds={"fact": {"ttl_days": 200}})
    site.wait(days=1)
    site.watch(2)
    site.add("di is back.", actor="di")
    catch_up(site.deployment, site.run())


def check(site, monkeypatch, job, is_rough, sample=None):
    trial = Trial(site, monkeypatch, job, is_rough)
    before = trial.state()
    trial.is_killed_after(inf)
    total, undisturbed = trial.fuse.passed, trial.state()
    assert undisturbed != before
    assert total > 10

    for writes in [total * part // (sample + 1) for part in range(1, sample + 1)] if sample else range(total):
        assert trial.is_killed_after(writes)
        result = trial.run_again()
        assert trial.state() == undisturbed, f"killed after {writes} writes"
        assert job not in ("night", "packing night") or result.problems == [], f"killed after {writes} writes"
        assert job != "probed night" or any(row.probes == {"broken": 1} for row in site.runs())


@pytest.fixture
def lake_site(request, quick_site, frugal, monkeypatch):
    if request.param == "s3 in memory":  # moto is too slow for every write
        bucket = MemoryS3()
        monkeypatch.setattr(S3, "call", lambda _, operation, **params: bucket.call(operation, **params))
        quick_site.configure_all(lake="s3://lake/memory")
    return request.getfixturevalue("s3_site") if request.param == "s3" else quick_site


@pytest.mark.parametrize(
    ("lake_site", "job", "sample"), [*(("folder", job, 6) for job in JOBS), ("s3", "night", 2)], indirect=["lake_site"]
)
def test_a_job_that_is_killed_here_and_there_ends_as_an_undisturbed_one(lake_site, monkeypatch, job, sample):
    check(lake_site, monkeypatch, job, is_rough=True, sample=sample)


@pytest.mark.slow
@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize(
    ("lake_site", "weather"),
    [("folder", "calm"), ("folder", "rough"), ("s3 in memory", "rough")],
    indirect=["lake_site"],
)
def test_a_job_that_is_killed_anywhere_ends_as_an_undisturbed_one(lake_site, monkeypatch, job, weather):
    check(lake_site, monkeypatch, job, is_rough=weather == "rough")
