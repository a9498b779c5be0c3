"""Erasure, offboarding and adoption, where customers share a memory."""

import threading

import pytest

from memory_lifecycle.lake.enrolment import listing_lease
from tests.fleet.shop import PATTERNS, outcomes
from tests.stories import EXPIRED, log_query, templated


def erase(site, tenant, actor, *more):
    return site.cli("erase", "--tenant", tenant, "--actor", actor, "--yes", "--json", *more).json()["receipts"][0]


def offboard(site, *more, tenant="shop.c1"):
    done = site.cli("tenant", "offboard", tenant, "--json", *more)
    return done.status, done.json()["receipt"]


def hold(site, tenant, *more):
    done = site.cli("hold", "add", "--tenant", tenant, "--reason", "Case 7", "--owner", "legal", "--json", *more)
    return done.json()["hold"]["id"]


@pytest.mark.parametrize("known", ["catalogued", "only in the store", "of a customer that is new", "archived"])
def test_erasing_admin_takes_one_customers_admin(shop, known):
    site = shop.site
    shop.add("c1", "Of c1.", actor="admin")
    shop.add("c2", "Of somebody.")
    site.memory.add_event("admin", "s1", "Hello.")
    if known in ("catalogued", "archived"):
        shop.add("c2", "Of another.", EXPIRED if known == "archived" else 1, actor="admin")
    shop.night()
    if known not in ("catalogued", "archived"):
        shop.add("c2" if known == "only in the store" else "c9", "Of another.", 0, actor="admin")
    receipt = erase(site, "shop.c1", "admin")
    assert (receipt["status"], [left["id"] for left in receipt["leftovers"]]) == ("incomplete", ["events"])
    assert (len(site.memory.events), site.files_holding("Of c1.")) == (1, [])
    assert "Of another." in site.texts() + [record.text for record in site.archived("shop.c2")]


@pytest.mark.parametrize(("held", "status"), [([], "erased"), (["--actor", "bo"], "incomplete")])
def test_another_customers_hold_keeps_events_only_if_it_can_be_about_the_user(shop, held, status):
    shop.add("c1", "Of c1.", actor="bo")
    shop.add("c2", "Of c2.")
    shop.site.memory.add_event("bo", "s1", "Hello.")
    shop.night()
    hold(shop.site, "shop.c2", *held)
    assert erase(shop.site, "shop.c1", "bo")["status"] == status


def test_an_erasure_after_the_listing_reaches_it_and_the_night_brings_nothing_back(shop):
    shop.add("c1", "Secret.", actor="bo")
    shop.add("c1", "Other.")
    tasks = shop.tasks(shop.site.run())
    tasks.discover()
    assert shop.site.files_holding("Secret.")
    assert erase(shop.site, "shop.c1", "bo")["status"] == "erased"
    assert shop.site.files_holding("Secret.") == []
    night = tasks.take("score", "choose", "act", "audit")
    assert (night.total.outcome, night.total.records_after, shop.site.files_holding("/bo/")) == ("success", 1, [])


def test_an_erasure_waits_for_a_listing_that_is_under_way(shop):
    shop.add("c1", "Secret.", actor="bo")
    shop.tasks(shop.site.run()).discover()
    work = shop.site.tables("shop.c1").private("work")
    [path] = work.paths()
    listed, deleted = work.read(path), threading.Event()
    shop.site.sandbox.before = lambda call: call.operation == "BatchDeleteMemoryRecords" and deleted.set()
    eraser = threading.Thread(target=erase, args=(shop.site, "shop.c1", "bo"))
    with listing_lease(shop.site.tables("shop.c1").lake, "shop"):
        eraser.start()
        assert deleted.wait(60)
        eraser.join(1)
        work.write(path, listed)
    eraser.join()
    assert shop.site.files_holding("Secret.") == []


@pytest.fixture
def leaving(shop):
    """c1 has records, a copy, a record without an owner, events and a query. c2 has the like."""
    site = shop.site
    for customer in ("c1", "c2"):
        shop.add(customer, f"{customer} old.", EXPIRED, actor=f"{customer}-old")
        shop.add(customer, f"{customer} fact.", actor=f"{customer}-ana")
        shop.add(customer, f"{customer} pref.", actor=f"{customer}-ana", kind="preference")
        site.add(f"{customer} shared.", 1, kind="other", namespace=f"/facts/{customer}/")
        for actor in ("ana", "old"):
            site.memory.add_event(f"{customer}-{actor}", "s1", "Hello.")
        log_query(site, f"/facts/{customer}/{customer}-ana/", f"{customer} asks.")
    shop.night()
    site.wait(minutes=1)
    shop.add("c1", "c1 new.", 0, actor="c1-new")
    return site


def traces(site):
    texts = ("c1 old.", "c1 fact.", "c1 pref.", "c1 shared.", "c1 new.", "c1 asks.", "c1-ana", "c1-old")
    return [text for text in texts if site.files_holding(text) or text in site.texts()]


def test_offboarding_previews_and_then_erases_all_of_one_customer(shop, leaving):
    site, changes = leaving, len(leaving.sandbox.changing_calls())
    wanted = {"records": 4, "events": 2, "archive": 1, "queries": 1}
    status, receipt = offboard(site)
    assert (status, receipt["status"], len(site.sandbox.changing_calls())) == (0, "preview", changes)
    assert wanted.items() <= receipt["counts"].items()

    status, receipt = offboard(site, "--yes")
    assert (status, receipt["status"], receipt["subject"]) == (0, "erased", "everyone")
    assert wanted.items() <= receipt["counts"].items()
    assert traces(site) == []
    assert site.texts() == ["c2 fact.", "c2 pref.", "c2 shared."]
    assert ({event.actor for event in site.memory.events}, len(site.archived("shop.c2"))) == ({"c2-ana", "c2-old"}, 1)
    assert site.files_holding("c2 asks.")
    assert offboard(site, "--yes")[1]["status"] == "already_erased"

    site.wait(minutes=5)
    shop.add("c1", "c1 extracted late.", 0, actor="c1-ana")
    assert outcomes(shop.next_night()) == {"c1": "success", "c2": "success"}
    assert (traces(site), site.files_holding("extracted late")) == ([], [])
    assert list(shop.next_night().members) == ["shop.c2"]
    [filed] = site.cli("erase", "--tenant", "shop.c1", "--receipts", "--json").json()["receipts"]
    assert (filed["counts"]["records"], filed["sweep_after"]) == (5, None)
    assert site.cli("audit", "attest").status == 0


@pytest.mark.parametrize(
    ("held", "kept"),
    [([], ["c1 fact.", "c1 new.", "c1 pref.", "c1 shared."]), (["--actor", "c1-ana"], ["c1 fact.", "c1 pref."])],
)
def test_offboarding_spares_what_is_held_until_the_hold_ends(shop, leaving, held, kept):
    site, name = leaving, hold(leaving, "shop.c1", *held)
    status, receipt = offboard(site, "--yes")
    assert (status, receipt["status"]) == (1, "held")
    assert [text for text in site.texts() if text.startswith("c1")] == kept
    assert "c1-ana" in {event.actor for event in site.memory.events}
    shop.next_night()
    assert "An erasure is waiting" in site.cli("hold", "release", name, "--tenant", "shop.c1").out
    shop.next_night()
    assert (traces(site), {event.actor[:2] for event in site.memory.events}) == ([], {"c2"})


def test_offboarding_leaves_a_namesakes_events_for_a_person(shop):
    for customer in ("c1", "c2"):
        shop.add(customer, f"Of {customer}.", actor="admin")
    shop.site.memory.add_event("admin", "s1", "Hello.")
    status, receipt = offboard(shop.site, "--yes")
    assert (status, receipt["status"], shop.site.texts()) == (1, "incomplete", ["Of c2."])
    shop.next_night()
    assert offboard(shop.site)[1]["leftovers"][0]["id"] == "events"
    assert offboard(shop.site, "--yes", "--dismiss", "events")[1]["status"] == "erased"
    assert len(shop.site.memory.events) == 1


def test_a_customer_that_comes_back_keeps_what_is_new(shop, leaving):
    offboard(leaving, "--yes")
    leaving.wait(hours=5)
    shop.add("c1", "Back again.", 0)
    assert shop.next_night().members["shop.c1"].records_after == 1


def test_a_named_tenant_with_a_whole_memory_loses_all_its_events(quick_site):
    quick_site.add("A fact.", 1)
    quick_site.memory.add_event("silent", "s1", "Hello.")
    assert offboard(quick_site, "--yes", tenant="acme")[1]["status"] == "erased"
    assert (quick_site.texts(), quick_site.memory.events) == ([], [])


@pytest.mark.parametrize(
    ("path", "command"),
    [("/", ["move", "shop"]), ("/facts/c1/", ["move", "shop.c1"]), ("/facts/c1/", ["rename", "acme", "shop.c1"])],
)
def test_a_fleet_adopts_a_named_tenants_history(shop, path, command):
    site = shop.site
    del site.settings["fleets"]
    site.configure("acme", memory_id=site.memory.id, namespace=path)
    shop.fill("c1", "c2")
    site.night()
    kept = shop.add("c1", "Held.", EXPIRED)
    hold(site, "acme", "--record", kept)
    site.drop_tenant("acme")
    shop.configure(memory_id=site.memory.id, namespaces=PATTERNS)
    refused = shop.next_night()
    assert outcomes(refused)["c1"] == "failed"
    assert "tenant move shop.c1" in refused.total.problems[0]

    assert site.cli("tenant", *command, "--yes").status == 0
    if command[0] == "rename":  # it has gained a path as well
        assert site.cli("tenant", "move", "shop.c1", "--yes").status == 0
    assert outcomes(shop.next_night()) == {"c1": "success", "c2": "success"}
    assert kept in site.memory.records
    for customer in ("c1", "c2"):
        assert [record.text for record in site.archived(f"shop.{customer}")] == [f"{customer} lived in Oslo 0."]
    assert site.cli("restore", "--tenant", "shop.c1", "--actor", "ana", "--yes").status == 0
    assert "c1 lived in Oslo 0." in site.texts()


def test_new_patterns_or_a_new_name_are_refused_until_the_lake_is_told(shop):
    site = shop.site
    shop.fill("c1", "c2")
    shop.night()
    shop.configure(namespaces=PATTERNS[:1])
    assert set(outcomes(shop.next_night()).values()) == {"failed"}
    assert site.cli("tenant", "move", "shop", "--yes").status == 0
    night = shop.next_night()
    assert (night.total.outcome, night.total.records_after, night.unfit) == ("success", 2, 2)

    site.configure_all(fleets={"store": site.settings["fleets"].pop("shop")})
    assert set(outcomes(shop.next_night(fleet="store")).values()) == {"failed"}
    assert site.cli("tenant", "rename", "shop", "store", "--yes").status == 0
    assert shop.next_night(fleet="store").total.outcome == "success"
    assert (shop.statuses(), len(site.archived("store.c1"))) == ({"store.c1": "ok", "store.c2": "ok"}, 1)


def test_a_customer_can_leave_its_fleet_for_a_name_of_its_own(shop):
    shop.fill("c1", "c2")
    shop.night()
    shop.site.configure("big", memory_id=shop.site.memory.id, namespaces=["/facts/c1/", "/prefs/c1/"])
    assert shop.site.cli("tenant", "rename", "shop.c1", "big", "--yes").status == 0
    assert list(shop.next_night().members) == ["shop.c2"]
    assert (shop.site.night("big").records_after, len(shop.site.archived("big"))) == (2, 1)


def speakers(site):
    return sorted({event.actor for event in site.memory.events})


@pytest.mark.parametrize("declared", [[], ["/facts/{tenant}/{actorId}/"]])
def test_offboarding_takes_no_events_of_users_that_any_template_would_fit(shop, declared):
    shop.configure(namespace_templates=declared)
    shop.add("c1", "Of c1.", actor="ann")
    shop.add("c2", "Of c2.", actor="bob")
    for actor in ("ann", "bob", "newcomer"):
        shop.site.memory.add_event(actor, "s1", "Hello.")
    assert (offboard(shop.site, "--yes")[1]["status"], speakers(shop.site)) == ("erased", ["bob", "newcomer"])


def test_an_id_that_names_its_customer_places_the_events_of_a_user_without_records(shop):
    site = shop.site
    templated(site, fact="/facts/{actorId}/")
    for customer in ("c1", "c10"):
        site.add("A fact.", 1, actor=f"{customer}/ana")
        site.memory.add_event(f"{customer}/new", "s1", "Hello.")
    assert erase(site, "shop.c1", "c10/new")["status"] == "incomplete"
    assert (offboard(site, "--yes")[1]["status"], speakers(site)) == ("erased", ["c10/new"])


@pytest.mark.parametrize("other", ["_unfit", "c2"])
def test_a_namesake_counts_although_it_is_no_tenants(shop, other):
    shop.add("c1", "Of c1.", actor="admin")
    shop.night()
    shop.add(other, "Of another.", 0, actor="admin")
    shop.site.memory.add_event("admin", "s1", "Hello.")
    if other == "c2":
        del shop.site.settings["fleets"]
        shop.site.add_tenant("unrelated")
    assert (erase(shop.site, "shop.c1", "admin")["status"], speakers(shop.site)) == ("incomplete", ["admin"])


def test_another_customers_damage_keeps_back_only_the_events_until_it_is_mended(shop):
    site = shop.site
    shop.add("c1", "Secret.", actor="bo")
    shop.fill("c2")
    site.memory.add_event("bo", "s1", "Hello.")
    shop.night()
    folder = site.tables("shop.c2").private("catalog")
    whole = folder.read("catalog.parquet")
    folder.write("catalog.parquet", b"junk")
    receipt = erase(site, "shop.c1", "bo")
    assert (receipt["status"], "shop.c2 could not be asked" in receipt["not_erased"][0]) == ("failed", True)
    assert ("Secret." in site.texts(), speakers(site)) == (False, ["bo"])
    folder.write("catalog.parquet", whole)
    assert (shop.next_night().total.outcome, speakers(site)) == ("success", [])


def test_what_bears_a_customers_name_outside_the_fleets_patterns_is_a_leftover(shop):
    site = shop.site
    shop.fill("c44", "c4", expired=0)
    ours = [site.add("A talk.", 1, namespace=path) for path in ("/summaries/c44/ana/s1/", "/notes/org_c44/")]
    site.add("Another's talk.", 1, namespace="/summaries/c4/ana/s1/")
    shop.night()

    status, receipt = offboard(site, "--yes", tenant="shop.c44")

    assert (status, receipt["status"]) == (1, "incomplete")
    assert {(left["id"], left["place"]) for left in receipt["leftovers"]} == {(name, "elsewhere") for name in ours}
    assert site.cli("tenant", "offboard", "shop.c44", "--include", ours[0], "--yes").status == 2
    _, receipt = offboard(site, "--dismiss", ours[0], "--dismiss", ours[1], "--yes", tenant="shop.c44")
    assert receipt["status"] == "erased"


@pytest.mark.parametrize(
    ("path", "status"),
    [("/notes/c1/ana/", "incomplete"), ("/summaries/ana/s1/", "incomplete"), ("/notes/c2/ana/", "erased")],
)
def test_so_is_a_users_record_that_is_no_tenants(shop, path, status):
    templated(shop.site, fact="/facts/{customer}/{actorId}/", summary="/summaries/{actorId}/{sessionId}/")
    shop.add("c1", "Of c1."), shop.add("c2", "Of c2.", actor="bo")
    shop.site.add("A talk.", 1, namespace=path)
    shop.night()

    assert erase(shop.site, "shop.c1", "ana")["status"] == status


@pytest.mark.parametrize("scope", [["--actor", "ana"], []], ids=["user", "tenant"])
def test_the_hold_of_a_tenant_that_became_a_fleet_reaches_a_later_customer(shop, scope):
    site, fleets = shop.site, shop.site.settings.pop("fleets")
    site.configure(memory_id=site.memory.id)
    shop.add("c1", "Of c1.", actor="bo")
    site.night()
    hold_id = hold(site, "acme", *scope)
    site.settings["fleets"] = fleets
    site.drop_tenant("acme")
    assert site.cli("tenant", "move", "shop", "--yes").status == 0
    shop.add("c9", "Of a later customer.", EXPIRED)

    assert erase(site, "shop.c9", "ana")["status"] == "held"
    assert shop.next_night().total.expired == 0
    another = site.cli("hold", "add", "--tenant", "acme", "--actor", "bo", "--reason", "Case 8", "--owner", "legal")
    assert another.status == 2
    assert "release it there" in site.cli("hold", "release", "--tenant", "shop.c9", hold_id).err

    assert site.cli("hold", "release", "--tenant", "acme", hold_id).status == 0
    shop.next_night()
    assert site.texts() == ["Of c1."]


def test_a_sweep_finds_a_late_record_outside_the_patterns_and_then_lists_the_whole_memory_no_more(shop):
    site = shop.site
    shop.add("c1", "Of c1."), shop.add("c1", "Of another.", actor="bo")
    shop.night()
    assert erase(site, "shop.c1", "ana")["status"] == "erased"
    site.add("Extracted late.", namespace="/summaries/c1/ana/s1/")

    for whole_listings in (2, 1):
        site.sandbox.calls.clear()
        shop.next_night()

        [receipt] = site.cli("erase", "--tenant", "shop.c1", "--receipts", "--json").json()["receipts"]
        assert receipt["status"] == "incomplete"
        assert sum(call.params.get("namespacePath") == "/" for call in site.sandbox.calls) == whole_listings
