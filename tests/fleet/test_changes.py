"""The config, the store or the lake changes underneath a fleet, or a task dies."""

import shutil
from contextlib import suppress
from itertools import count

import pytest

from memory_lifecycle import clock
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.lake.local import DiskFolder
from memory_lifecycle.night.fleet import discover
from memory_lifecycle.sandbox import trail
from memory_lifecycle.usage.tidy import tidy
from tests.fleet.shop import PATTERNS, TASKS, outcomes
from tests.site import ago
from tests.stories import EXPIRED, LIST, Killed


def sites(shop, *names):
    memories = {name: shop.site.sandbox.add_memory(name) for name in names}
    for memory in memories.values():
        memory.add("The user speaks Basque.", created=ago(1))
    shop.site.configure_all(fleets={"sites": {"memory_names": "site_{tenant}"}})
    shop.night("sites")
    return memories


def as_catch_all(shop):
    del shop.site.settings["fleets"]
    shop.site.configure("acme", memory_id=shop.site.memory.id)
    shop.site.night()
    shop.site.drop_tenant("acme")
    shop.configure(memory_id=shop.site.memory.id, namespaces=PATTERNS)


def test_a_memory_whose_name_no_longer_fits_is_left_alone(shop):
    memories = sites(shop, "site_test_a", "site_prod_b")
    shop.site.configure_all(fleets={"sites": {"memory_names": "site_test_{tenant}"}})
    old = memories["site_prod_b"].add("The user lived in Oslo.", created=ago(EXPIRED))
    shop.next_night(fleet="sites")
    assert (old in memories["site_prod_b"].records, shop.statuses()["sites.prod_b"]) == (True, "departed")


def test_a_change_to_a_memory_each_gives_no_customer_all_of_the_shared_one(shop):
    shop.fill("c1", "c2", expired=0)
    shop.night()
    shop.site.settings["fleets"]["shop"] = {"memory_names": "site_{tenant}"}
    shop.site.configure_all()
    assert shop.site.cli("tenant", "move", "shop", "--yes").status == 0
    assert shop.site.cli("tenant", "offboard", "shop.c1", "--yes").status == 0
    assert shop.site.texts() == ["c2 likes tea 0.", "c2 likes tea 1."]


def test_a_new_memory_of_the_old_name_is_refused_until_it_is_accepted(shop):
    site, [memory] = shop.site, sites(shop, "site_a").values()
    del site.sandbox.memories[memory.id]
    memory.id = "site_a-0123456789"
    site.sandbox.memories[memory.id] = memory
    refused = site.cli("erase", "--tenant", "sites.a", "--actor", "ana", "--yes")
    assert (refused.status, "tenant move sites.a" in refused.err) == (2, True)
    assert site.cli("tenant", "move", "sites.a", "--yes").status == 0
    assert outcomes(shop.next_night(fleet="sites")) == {"a": "success"}


def test_after_a_catch_all_is_adopted_new_customers_need_no_command(shop):
    shop.fill("c1")
    shop.fill("only-a-copy", fresh=0)
    as_catch_all(shop)
    assert shop.site.cli("tenant", "move", "shop", "--yes").status == 0
    shop.fill("c3")
    assert outcomes(shop.next_night()) == dict.fromkeys(["c1", "c3", "only-a-copy"], "success")
    assert (len(shop.site.archived("shop.only-a-copy")), shop.site.archived("acme")) == (1, [])


@pytest.mark.parametrize("change", ["fleet", "customer"])
def test_what_leaves_the_config_after_choose_is_not_changed(shop, change):
    shop.fill("c1")
    tasks = shop.tasks(shop.site.run())
    tasks.take("discover", "score", "choose")
    if change == "fleet":
        del shop.site.settings["fleets"]
    shop.site.configure("big", memory_id=shop.site.memory.id, namespace="/prefs/c1/")
    with pytest.raises(LifecycleError, match="has left the config"):
        tasks.act()
    assert shop.site.sandbox.changing_calls() == []


def test_a_discover_that_times_out_is_red(shop, monkeypatch):
    def die(_):
        raise Killed

    tasks = shop.tasks(shop.site.run())
    with monkeypatch.context() as patch, suppress(Killed):
        patch.setattr(discover._Listing, "_sorted", die)
        tasks.discover()
    assert tasks.take(*TASKS[1:]).total.failed_steps == ["discover"]


def test_a_resting_customer_keeps_no_text_and_a_backfill_does_not_wake_it(shop):
    site, only, day = shop.site, shop.add("c1", "Secret.", 3), clock.today()
    shop.night()
    shop.tasks(site.run()).discover()
    site.memory.vanish(only)
    shop.next_night()
    site.tables("shop.c1").private("work").write("left-by-a-kill", b"Secret.")
    shop.next_night()
    assert list(shop.night(date=day, backfill=True).members) == ["shop.c1"]
    assert (shop.statuses(), site.files_holding("Secret.")) == ({"shop.c1": "resting"}, [])


def test_a_customer_that_a_run_has_emptied_still_counts_when_the_run_is_cleared(shop):
    shop.configure(mode="live", kinds={"fact": {"disposal": "delete"}})
    shop.fill("c1", fresh=0, expired=8)
    tasks = shop.tasks(shop.site.run())
    tasks.take(*TASKS)
    shop.site.wait(minutes=5)
    shop.fill("c2", expired=8)
    with pytest.raises(LifecycleError, match="has used 8"):
        tasks.take(*TASKS)


def test_an_approval_does_not_cover_copies_that_nobody_was_told_of(shop):
    shop.fill("c1", "c2", "c3")
    shop.night()
    shop.fill("c1", "c2", "c3", fresh=0, expired=4)
    assert "--approve 12" in shop.next_night(3).total.problems[0]
    shop.configure(archive_days=1)
    shop.night(approve=12)
    assert shop.site.actions("shop.c1", action="lapse") == []


@pytest.mark.parametrize("wait", ["for a move", "for a first discover"])
def test_no_usage_is_dropped_before_a_customer_has_counted_it(shop, wait):
    site, used = shop.site, shop.add("c1", "The user has a bike.", 130, kind="preference")
    reads = [trail.event("GetMemoryRecord", site.memory.id, ago(age), record_id=used) for age in (110, 105, 60)]
    trail.deliver(site.trail, reads, day=clock.today())
    as_catch_all(shop) if wait == "for a move" else site.sandbox.fail(LIST, "AccessDeniedException")
    site.configure_all(retention={"access_days": 90})
    for _ in range(2):
        shop.next_night()
        assert tidy(site.deployment, site.run()).dropped == 0
    site.sandbox.heal()
    assert site.cli("tenant", "move", "shop", "--yes").status == 0
    for _ in range(4):
        site.wait(days=1)
        site.watch(2)
        assert site.cli("run").status == 0
    assert not site.lake.paths(f"access/date={ago(116).date()}")
    assert site.scores(tenant="shop.c1")[used].access_count == 3


def killed_at(number, task):
    """False if the task made fewer writes."""
    writes = count()

    def dying(write):
        def call(*arguments):
            if next(writes) >= number:
                raise Killed
            return write(*arguments)

        return call

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        for name in ("_place", "delete", "clear"):
            patch.setattr(DiskFolder, name, dying(getattr(DiskFolder, name)))
        task()
        return False
    return True


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS[:4])
def test_a_task_that_is_killed_at_any_write_ends_on_a_retry_as_if_undisturbed(shop, task):
    site, lake, saved = shop.site, shop.site.folder / "lake", shop.site.folder / "saved"
    shop.fill("c1", expired=0)
    shop.night()
    site.wait(days=1)
    site.watch(2)
    shop.fill("c1", fresh=0)
    shop.fill("c2", expired=0)
    tasks, rest = shop.tasks(site.run()), TASKS[TASKS.index(task) :]
    for earlier in TASKS[: TASKS.index(task)]:
        tasks.take(earlier)
    shutil.copytree(lake, saved)
    records = dict(site.memory.records)

    def end():
        total, done = tasks.take(*rest).total, site.actions("shop.c1", status="done")
        return total.outcome, total.expired, site.texts(), len(site.archived("shop.c1")), len(done)

    undisturbed = end()
    for number in count():
        shutil.rmtree(lake)
        shutil.copytree(saved, lake)
        site.memory.records.update(records)
        if not killed_at(number, getattr(tasks, task)):
            break
        assert end() == undisturbed, number
    assert (number > 0, undisturbed[:2]) == (True, ("success", 1))
