"""Runs that overlap, are cleared, or are killed for real."""

import os
import signal
import subprocess
import sys
import threading

import pytest

from memory_lifecycle import clock
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.governance import review
from tests.stories import ALIKE, DELETE, EXPIRED, add_many, scored, take_steps


def test_as_of_today_is_a_replay(quick_site):
    record = quick_site.add("Old.", EXPIRED)

    report = quick_site.cli("run", "--as-of", clock.today(), "--json").json()

    assert (report["source"], quick_site.texts(), quick_site.runs()) == ("replay", ["Old."], [])
    assert quick_site.scores("replay")[record].decision == "expire"


def test_a_second_run_waits_for_the_one_that_is_alive(quick_site, caplog):
    site = quick_site
    caplog.set_level("INFO", "memory_lifecycle")
    add_many(site, 3, EXPIRED)
    second = threading.Thread(target=site.night)

    def start_another(call):
        if call.operation == DELETE:
            second.start()
            while second.is_alive() and "Waiting for another run" not in caplog.text:
                second.join(0.02)

    site.sandbox.before = start_another
    first = site.night()
    second.join()

    assert [(row.run_id == first.run_id, row.expired, row.problems) for row in site.runs()] == [
        (True, 3, []),
        (False, 0, []),
    ]


def test_the_figures_of_a_run_that_is_cleared_and_runs_again_add_up(quick_site):
    site = quick_site
    site.configure(consolidation={"enabled": True})
    add_many(site, 4, EXPIRED), site.add(ALIKE[0], 2, actor="bo"), site.add(ALIKE[1], 1, actor="bo")
    first = site.night()
    add_many(site, 2, EXPIRED)

    row = site.night(id=first.run_id)

    assert (row.records_before, row.expired, row.consolidated, row.created, row.records_after) == (8, 6, 2, 1, 1)
    assert (row.accepted, row.model_calls, row.problems, site.runs()) == ({"merge": 1}, 2, [], [row])


def test_clearing_a_run_does_not_give_it_its_limit_again(quick_site):
    quick_site.configure(limits={"max_records": 4})
    add_many(quick_site, 3, EXPIRED)
    first = quick_site.night()
    add_many(quick_site, 3, EXPIRED)

    assert "of which this run has used 3" in quick_site.night(id=first.run_id).problems[0]


@pytest.mark.parametrize("step", ["choose", "expire"])
def test_a_plan_that_a_later_run_has_overtaken_says_that_it_is_stale(quick_site, step):
    site = quick_site
    site.configure(limits={"max_records": 1})
    add_many(site, 3, EXPIRED)
    stopped = scored(site, purpose="airflow")
    site.night(approve=3)

    with pytest.raises(RefusedError, match="this plan is stale"):
        take_steps(site, stopped, step)
    assert review.pending(site.tables()) == []


def test_sigkill_during_consolidation_leaves_no_file_in_the_temporary_folder(present_site):
    site, temporary = present_site, present_site.folder / "tmp"
    temporary.mkdir()
    for actor in range(200):  # so that the first call is made while later shards still wait on disk
        site.add(ALIKE[0], 2, actor=f"user-{actor}"), site.add(ALIKE[1], 1, actor=f"user-{actor}")
    command = [sys.executable, "-m", "memory_lifecycle.cli", "run", "--config", site.config_file]
    named = []

    def kill_at_the_first_question(call):
        named.extend(temporary.iterdir())
        if call.operation == "Converse":
            process.kill()

    site.sandbox.before = kill_at_the_first_question
    process = subprocess.Popen(command, env=os.environ | {"TMPDIR": str(temporary)}, stderr=subprocess.DEVNULL)

    assert (process.wait(), named, list(temporary.iterdir())) == (-signal.SIGKILL, [], [])
