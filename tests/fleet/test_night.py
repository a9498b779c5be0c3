import pytest

from memory_lifecycle import clock
from memory_lifecycle.errors import LifecycleError, RefusedError
from memory_lifecycle.usage.history import History
from tests.fleet.shop import TASKS, Shop, outcomes
from tests.site import ago
from tests.stories import ALIKE, DELETE, EXPIRED, LIST, UNUSED, Killed


def listings(site):
    """The paths that were listed whole."""
    calls = [call.params for call in site.sandbox.calls if call.operation == LIST]
    return [params["namespacePath"] for params in calls if "metadataFilters" not in params]


@pytest.mark.parametrize("lake", ["site", "s3_site"])
def test_each_customer_is_a_tenant_with_its_own_audit_and_archive(quick_site, request, lake):
    shop = Shop(site := request.getfixturevalue(lake))
    shop.fill("c1", "c2")
    shop.fill("c3", expired=0)
    night = shop.night()

    assert outcomes(night) == dict.fromkeys(["c1", "c2", "c3"], "success")
    assert (night.total.outcome, night.total.records_before, night.total.records_after) == ("success", 8, 6)
    assert listings(site) == ["/"]
    for name, gone in {"c1": ["c1 lived in Oslo 0."], "c2": ["c2 lived in Oslo 0."], "c3": []}.items():
        [row] = site.runs(tenant := f"shop.{name}")
        assert (row.outcome, row.records_after, row.closing, row.expired) == ("success", 2, 2, len(gone))
        assert [record.text for record in site.archived(tenant)] == gone
        assert len(site.scores(tenant=tenant)) == 2 + len(gone)
        assert not site.tables(tenant).private("work").paths()
    assert shop.next_night().total.outcome == "success"
    attested = site.cli("audit", "attest", "--tenant", "shop", "--json")
    assert (attested.status, len(attested.json()["tenants"])) == (0, 3)
    assert all(path.startswith("private/") for path in site.files_holding("Oslo") + site.files_holding("/ana/"))


def test_a_member_gets_the_scores_that_it_would_get_alone(shop, monkeypatch):
    site, reads = shop.site, []
    shop.configure(mode="shadow")
    ids = {(c, a): shop.add(c, f"{c} {a} owns a canoe.", 60, a) for c in ("c1", "c10", "c2") for a in ("ana", "bo")}
    site.watch(45)
    for age in (40, 20, 2):
        site.log("GetMemoryRecord", age, record_id=ids["c1", "ana"])
        site.log("RetrieveMemoryRecords", age, namespace="/facts/c10/bo/")
    site.log("RetrieveMemoryRecords", 9, path="/facts/c1")
    site.log("RetrieveMemoryRecords", 35, path="/")
    site.log("ListMemoryRecords", 8, namespace="/facts/c2/")
    site.cli("ingest", "--from", ago(45).date(), "--to", clock.today())
    tasks, read = shop.tasks(site.run()), History.read
    monkeypatch.setattr(History, "read", lambda self, paths, *more: reads.extend(paths) or read(self, paths, *more))
    tasks.take(*TASKS)
    assert max(map(reads.count, reads)) <= 3  # on either side of a boundary, and to see that it shows a search

    def usage():
        rows = {name: row for c in ("c1", "c10", "c2") for name, row in site.scores(tenant=f"shop.{c}").items()}
        return [
            (rows[name].access_count, rows[name].recent_accesses, rows[name].last_accessed_at) for name in ids.values()
        ]

    together = usage()
    site.lake.clear("private/totals")
    for customer in ("c1", "c10", "c2"):
        site.night(f"shop.{customer}")
    assert together == usage()
    assert [count for count, *_ in together] == [5, 2, 2, 5, 2, 2]


def test_consolidation_and_pruning_stay_within_a_customer(shop):
    shop.configure(consolidation={"enabled": True}, fleet_limits={"max_share": 1})
    for customer in ("c1", "c2"):
        shop.add(customer, ALIKE[0], 2)
        shop.add(customer, f"{customer} owns a canoe.", UNUSED, actor="bo")
    shop.add("c1", ALIKE[0], 1)
    night = shop.night()
    assert [(line.consolidated, line.pruned) for line in night.members.values()] == [(1, 1), (0, 1)]
    assert shop.site.texts() == [ALIKE[0]] * 2


def test_an_override_is_one_customers_alone_and_a_mistyped_one_is_noted(shop):
    shop.fill("c1", "c2")
    shop.configure(overrides={"c1": {"mode": "shadow"}, "c22": {"mode": "shadow"}})
    night = shop.night()
    assert [(line.mode, line.expired) for line in night.members.values()] == [("shadow", 0), ("soft", 1)]
    assert "overrides.c22 names no customer" in night.total.notes


def test_records_that_fit_no_tenant_are_reported_by_shape(shop):
    shop.fill("c1", "big")
    shop.site.configure("big", memory_id=shop.site.memory.id, namespace="/facts/big/")
    shop.site.add("Stray.", EXPIRED, namespace="/notes/secret-user/")
    shop.site.add("Odd name.", EXPIRED, namespace="/facts/a:b/ana/")
    night = shop.night()
    assert (list(night.members), night.unfit, night.total.expired) == (["shop.c1"], 3, 1)
    assert "3 records fit no tenant" in night.total.notes[0]
    assert "secret" not in night.total.notes[0]


def test_a_failure_is_one_customers_and_a_retry_takes_only_that(shop):
    site = shop.site
    shop.fill("c1", "c3")
    site.sandbox.fail_item(shop.add("c2", "Stuck.", EXPIRED), code=400)
    tasks = shop.tasks(site.run())
    tasks.take("discover", "score", "choose")
    with pytest.raises(LifecycleError, match=r"^shop\.c2 failed"):
        tasks.act()
    assert outcomes(night := tasks.audit()) == {"c1": "success", "c2": "failed", "c3": "success"}
    assert night.total.problems == ["expire: 1 record failed: error 400 (1) (shop.c2)"]

    site.sandbox.heal()
    finished = site.runs("shop.c1")
    assert tasks.act() == "1 customers, and 2 that an earlier attempt had finished"
    assert (tasks.audit().total.outcome, tasks.audit().total.expired, site.runs("shop.c1")) == ("success", 3, finished)


def test_a_damaged_file_or_an_unreadable_record_costs_no_other_customer(shop):
    shop.fill("c1", "c2", "c3", expired=0)
    shop.night()
    shop.site.tables("shop.c1").private("catalog").write("catalog.parquet", b"junk")
    odd = shop.add("c2", "Half of a pair: \ud83d")
    shop.fill("c3", fresh=0)
    night = shop.next_night()
    assert outcomes(night) == {"c1": "failed", "c2": "success", "c3": "success"}
    assert (night.total.expired, any(odd in note for note in night.total.notes)) == (1, True)


def test_known_customers_are_served_when_the_listing_fails(shop):
    shop.fill("c1", expired=0)
    shop.night()
    shop.fill("c1", "c2", fresh=0)
    shop.site.sandbox.fail(LIST, "AccessDeniedException", times=1)
    night = shop.next_night()
    assert (night.total.outcome, outcomes(night), night.total.expired) == ("failed", {"c1": "success"}, 1)
    assert night.total.problems == ["discover: ListMemoryRecords failed: AccessDeniedException"]


def test_a_killed_shard_is_red_until_a_retry_has_finished_it(shop):
    shop.fill("c1", "c2", "c3")
    tasks, deletes = shop.tasks(shop.site.run()), []
    tasks.take("discover", "score", "choose")

    def die_at_the_second(**_):
        deletes.append(1)
        if len(deletes) == 2:
            raise Killed

    events = shop.site.opened("shop.c1")[1].aws.client("bedrock-agentcore").meta.events
    events.register(f"after-call.*.{DELETE}", die_at_the_second)
    try:
        with pytest.raises(Killed):
            tasks.act()
    finally:
        events.unregister(f"after-call.*.{DELETE}", die_at_the_second)
    assert sorted(outcomes(tasks.audit()).values()) == ["failed", "failed", "success"]
    night = tasks.take("act", "audit")
    assert (night.total.outcome, night.total.expired) == ("success", 3)
    for name in night.members:
        assert len(shop.site.actions(name, status="done")) == len(shop.site.archived(name)) == 1


def test_any_task_can_be_run_twice_and_the_whole_run_cleared(shop):
    shop.fill("c1")
    shop.fill("c2", expired=0)
    tasks = shop.tasks(shop.site.run())
    once = tasks.take(*(name for name in TASKS for _ in range(2)))
    shop.site.wait(minutes=5)
    again = tasks.take(*TASKS)
    for night in (once, again):
        assert (night.total.outcome, night.total.records_before, night.total.expired) == ("success", 5, 1)
    assert shop.site.cli("audit", "verify").status == 0


def test_a_listing_that_a_later_run_has_overtaken_is_not_used(shop):
    shop.fill("c1", expired=0)
    tasks = shop.tasks(shop.site.run(purpose="scheduled"))
    tasks.discover()
    shop.site.wait(minutes=1)
    shop.add("c1", "Newer.", 0)
    shop.site.wait(minutes=1)
    assert shop.site.cli("run", "--tenant", "shop.c1").status == 0
    night = tasks.take(*TASKS[1:])
    assert (night.total.outcome, night.total.records_after, night.total.vanished) == ("success", 3, 0)


def test_a_hold_placed_between_the_halves_counts(shop):
    shop.fill("c1", "c2")
    tasks = shop.tasks(shop.site.run())
    tasks.take("discover", "score", "choose")
    shop.site.cli("hold", "add", "--tenant", "shop.c1", "--reason", "Case 7", "--owner", "legal")
    assert [line.expired for line in tasks.take("act", "audit").members.values()] == [0, 1]


def test_a_hold_placed_while_a_member_acts_counts(shop):
    shop.fill("c1")
    hold = ("hold", "add", "--tenant", "shop.c1", "--reason", "Case 7", "--owner", "legal")
    shop.site.sandbox.before = lambda call: call.operation == "GetMemoryRecord" and shop.site.cli(*hold)
    assert shop.night().total.expired == 0


def test_a_replay_scores_each_customer_and_changes_nothing(shop):
    shop.fill("c1", "c2")
    day = ago(3).date()
    night = shop.night(date=day, backfill=True)
    assert (night.total.outcome, shop.site.sandbox.changing_calls()) == ("success", [])
    assert [row.decision for row in shop.site.scores("replay", day, "shop.c2").values()] == ["expire"]
    assert shop.site.runs("shop.c1") == []


def test_a_customer_of_which_nothing_is_left_rests_until_it_is_back(shop):
    site = shop.site
    shop.fill("c1", expired=0)
    only = shop.add("c2", "Passing through.")
    shop.night()
    site.memory.vanish(only)
    assert shop.next_night().members["shop.c2"].records_after == 0
    assert list(shop.next_night().members) == list(shop.next_night().members) == ["shop.c1"]
    assert shop.statuses() == {"shop.c1": "ok", "shop.c2": "resting"}
    shop.next_night()
    assert site.cli("audit", "overdue").status == 0

    shop.add("c2", "Back again.")
    assert outcomes(shop.next_night()) == {"c1": "success", "c2": "success"}
    assert site.cli("audit", "reconcile", "--from", ago(9).date(), "--to", clock.today()).status == 0


def test_copies_go_on_lapsing_after_a_customers_last_record(shop):
    shop.configure(archive_days=2)
    shop.fill("c1", fresh=0)
    shop.night()
    assert len(shop.site.archived("shop.c1")) == 1
    assert list(shop.next_night(3).members) == ["shop.c1"]
    assert shop.site.archived("shop.c1") == []


def test_a_shard_without_a_roster_is_refused(shop):
    with pytest.raises(RefusedError, match="clear it"):
        shop.tasks(shop.site.run()).score()


def test_customers_can_have_a_memory_each(shop):
    site = shop.site
    memories = {name: site.sandbox.add_memory(name) for name in ("site_a", "site_b", "site_named", "other")}
    for memory in memories.values():
        memory.add("The user lived in Oslo.", created=ago(EXPIRED))
        memory.add("The user speaks Basque.", created=ago(1))
    site.configure_all(fleets={"sites": {"memory_names": "site_{tenant}"}, "twin": {"memory_names": "{tenant}_a"}})
    site.configure("named", memory_id=memories["site_named"].id)
    night = shop.night("sites")
    assert outcomes(night) == {"a": "success", "b": "success"}
    assert shop.night("twin").members == {}
    assert [len(memory.records) for memory in memories.values()] == [1, 1, 2, 2]

    del site.sandbox.memories[memories["site_b"].id]
    assert outcomes(shop.next_night(fleet="sites")) == {"a": "success", "b": "failed"}
    assert site.cli("tenant", "offboard", "sites.b", "--yes").status == 0
    assert outcomes(shop.next_night(fleet="sites")) == {"a": "success"}
    assert site.archived("sites.b") == []


def test_the_run_command_takes_a_fleet_or_one_customer_and_knows_no_other(shop):
    shop.fill("c1", "c2")
    assert shop.site.cli("run", "--tenant", "shop.c1", "--json").json()["tenants"]["shop.c1"]["expired"] == 1
    done = shop.site.cli("run", "--json")
    assert (done.status, done.json()["tenants"]["shop"]["expired"]) == (0, 1)
    assert list(done.json()["fleets"]["shop"]["members"]) == ["shop.c1", "shop.c2"]
    for command in (["run"], ["hold", "add", "--reason", "Case 7", "--owner", "legal"], ["hold", "list"]):
        for name in ("shop.c3", "shop.../x"):
            refused = shop.site.cli(*command, "--tenant", name)
            assert (refused.status, f"no tenant {name!r}" in refused.err) == (2, True)
    assert list(shop.statuses()) == ["shop.c1", "shop.c2"]
