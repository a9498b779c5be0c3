"""Kills a job at each of its writes, to the lake or to the store, and runs it again.

Only reads lie between two writes, so a kill before one is also a kill after the one before. From the kill on every
write fails, those of `finally` blocks too, as in a process that is dead.
"""

import copy
import shutil
import time
from collections import Counter
from contextlib import suppress
from itertools import count

import pytest

from memory_lifecycle import clock
from memory_lifecycle.aws.clients import Aws
from memory_lifecycle.governance.erase import erase
from memory_lifecycle.governance.restore import Selection, restore
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.nightly.night import night
from memory_lifecycle.usage.ingest import catch_up
from tests.stories import ALIKE, CREATE, DELETE, EXPIRED, UNUSED, Killed

JOBS = {
    "night": lambda site: night(*site.opened(), site.run(), site.config.trails),
    "restore": lambda site: restore(*site.opened(), site.run(), Selection(actor="ana"), confirm=True),
    "erase": lambda site: erase(*site.opened(), site.run(), ["ana"], confirm=True),
}
WRITES = [(Folder, "_place"), (Folder, "delete"), (Folder, "clear"), (Aws, "call")]


class Fuse:
    """Lets `left` more writes through."""

    def __init__(self, monkeypatch):
        self.left = float("inf")
        for owner, name in WRITES:
            monkeypatch.setattr(owner, name, self._guarded(getattr(owner, name), is_call=owner is Aws))

    def _guarded(self, write, is_call):
        def guarded(target, *args, **kwargs):
            is_write = args[1].startswith(("batch_", "delete_")) if is_call else args != ([],)
            self.left -= is_write
            if self.left < 0:
                raise Killed
            return write(target, *args, **kwargs)

        return guarded


class Saved:
    """The whole world, to return to."""

    def __init__(self, site):
        self._site, self._moment = site, clock.now()
        self._memory = copy.deepcopy(
            {name: value for name, value in vars(site.memory).items() if name not in ("lock", "_event_numbers")}
        )
        self._writes = copy.deepcopy(site.sandbox._writes)
        shutil.copytree(site.folder / "lake", site.folder / "saved")

    def load(self):
        site = self._site
        site.clock.move_to(self._moment)
        vars(site.memory).update(copy.deepcopy(self._memory))
        site.sandbox._writes = copy.deepcopy(self._writes)
        shutil.rmtree(site.folder / "lake")
        shutil.copytree(site.folder / "saved", site.folder / "lake")


def state(site):
    return {
        "store": sorted((record.namespace, record.text) for record in site.memory.records.values()),
        "events": [event.id for event in site.memory.events],
        "archive": sorted((record.namespace, record.text) for record in site.archived()),
        "audit": Counter((row.action, row.reason, row.content_hash) for row in site.actions(status="done")),
        "personal": bool(site.files_holding("/ana/")),
        "intents": site.tables().private("intents").paths(),
    }


def roughen(site):
    site.sandbox.heal()
    for operation in (CREATE, DELETE):
        site.sandbox.fail(operation, "ThrottledException", times=1)
        site.sandbox.fail_item(None, operation, times=1)


@pytest.mark.parametrize("rough", [False, True], ids=["calm", "lag, throttling, failed items, expired tokens"])
@pytest.mark.parametrize("job", JOBS)
def test_a_job_that_is_killed_anywhere_ends_as_an_undisturbed_one(quick_site, monkeypatch, job, rough):
    site = quick_site
    monkeypatch.setattr(time, "sleep", lambda _: None)
    site.configure(mode="live", consolidation={"enabled": True}, list_lag_seconds=150 * rough)
    site.sandbox.lag_seconds, site.sandbox.token_seconds = 120 * rough, 0 if rough else 600
    site.add("The user lived in Oslo.", EXPIRED), site.add("Bo owns a canoe.", UNUSED, actor="bo")
    site.add("Cy plays chess.", UNUSED, actor="cy", metadata={"retention_policy": "delete"})
    site.add(ALIKE[0], 2), site.add(ALIKE[1], 1), site.memory.add_event("ana", "s1", "Hello.")
    catch_up(site.config, site.run())
    if job != "night":
        JOBS["night"](site)
    saved, before, fuse = Saved(site), state(site), Fuse(monkeypatch)

    def attempt(writes):
        saved.load()
        if rough:
            roughen(site)
        fuse.left = writes
        with suppress(Killed):
            JOBS[job](site)
        was_killed, fuse.left = fuse.left < 0, float("inf")
        return was_killed

    attempt(float("inf"))
    undisturbed = state(site)
    assert undisturbed != before

    for writes in count():
        if not attempt(writes):
            break
        result = JOBS[job](site)
        assert state(site) == undisturbed, f"killed after {writes} writes"
        assert job != "night" or result.problems == [], f"killed after {writes} writes"
    assert writes > 10
