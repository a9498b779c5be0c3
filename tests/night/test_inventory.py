import dataclasses

import pytest

from memory_lifecycle import clock
from memory_lifecycle.catalog import listing
from memory_lifecycle.lake.registers import Hold
from memory_lifecycle.model.rows import record_key
from tests.stories import ALIKE, EXPIRED, LIST, add_many, catalog, scored, take_steps


@pytest.fixture
def site(quick_site):
    return quick_site


def hold(site, record_id):
    site.tables().holds.put(
        Hold(id="case-1", at=clock.now(), operator="sam", reason="litigation", owner="legal", record_id=record_id)
    )


def test_the_catalog_knows_each_records_kind_and_owner(site):
    kinds = ["fact", "preference", "summary", "episode", "reflection", "other"]
    ids = [site.add(f"A {kind}.", kind=kind, actor="bo") for kind in kinds]

    site.night()

    known = catalog(site)
    assert [known[record_id]["kind"] for record_id in ids] == kinds
    assert {known[record_id]["actor"] for record_id in ids[:4]} == {"bo"}


def test_an_empty_memory_is_a_quiet_night(site):
    row = site.night()

    assert (row.outcome, row.records_before, site.scores()) == ("success", 0, {})


def test_a_denied_get_memory_fails_the_tenant_even_when_it_has_no_records(site):
    site.sandbox.fail("GetMemory", "AccessDeniedException")

    row = site.night()

    assert (row.outcome, row.problems) == ("failed", ["inventory: GetMemory failed: AccessDeniedException"])
    assert site.tables().catalog().header.first_inventory is None


@pytest.mark.parametrize(
    "fault",
    [{"operation": "GetMemory", "code": "AccessDeniedException"}, {"operation": LIST, "after": 1}],
    ids=["denied", "halfway"],
)
def test_a_broken_inventory_leaves_the_catalog_and_the_store_alone(site, fault):
    site.add("Due to expire tomorrow.", 364.5, kind="preference")
    add_many(site, 150, age=1)
    site.night()
    before = catalog(site)
    site.sandbox.fail(**fault)

    row = site.next_night()

    assert (row.outcome, row.failed_steps, row.vanished, row.closing) == ("failed", ["inventory"], 0, 151)
    assert catalog(site) == before
    assert site.sandbox.changing_calls() == []


def test_tenants_that_share_a_memory_keep_to_their_own_paths(site):
    site.configure(namespace="/north")
    site.configure("neighbour", memory_id=site.memory.id, namespace="/northwest")
    ours = site.add("Ours.", EXPIRED, namespace="/north/ana/")
    theirs = site.add("Theirs.", EXPIRED, namespace="/northwest/ana/")
    site.add("Nobody's.", EXPIRED, namespace="/south/ana/")

    site.night()
    assert site.texts() == ["Nobody's.", "Theirs."]
    site.night("neighbour")

    assert site.texts() == ["Nobody's."]
    assert (list(catalog(site)), list(catalog(site, "neighbour"))) == ([ours], [theirs])


def test_a_reissued_record_inherits_origin_usage_and_hold(site):
    old = site.add("The user lives in Porto.", 364.5, kind="preference")
    site.log("GetMemoryRecord", 2, record_id=old)
    hold(site, old)
    site.night()
    origin = site.scores()[old].origin
    new = site.memory.reissue(old)

    row = site.next_night()

    score = site.scores()[new]
    assert (score.origin, score.access_count, score.reason) == (origin, 1, "legal_hold")
    assert row.outcome == "success"


def test_reissuing_does_not_restart_a_ttl_even_for_identical_twins(site):
    twins = [site.add("The user lives in Porto.", 364.5, kind="preference") for _ in range(2)]
    site.night()
    for twin in twins:
        site.memory.reissue(twin)

    assert site.next_night().expired == 2


@pytest.mark.parametrize("difference", [{"text": "The user lives in Faro."}, {"actor": "bo"}], ids=["text", "user"])
def test_any_other_new_record_starts_afresh(site, difference):
    old = site.add("The user lives in Porto.", 364.5, kind="preference")
    site.night()
    site.memory.vanish(old)
    new = site.add(**{"text": "The user lives in Porto."} | difference, kind="preference")

    row = site.next_night()

    assert site.scores()[new].origin == site.memory.records[new].created
    assert (row.outcome, row.vanished, row.added) == ("success", 1, 1)


@pytest.mark.parametrize("held_by", ["register", "metadata"])
def test_a_held_record_that_vanishes_is_red_once(site, held_by):
    held = site.add("Evidence.", 1, metadata={"legal_hold": held_by == "metadata"})
    if held_by == "register":
        hold(site, held)
    site.night()
    site.memory.vanish(held)

    row = site.next_night()

    assert (row.outcome, row.problems) == ("failed", [f"1 held record has vanished from the store: {held}"])
    assert site.next_night().outcome == "success"


def test_a_second_attempt_at_the_inventory_still_reports_the_vanished_hold(site):
    held = site.add("Evidence.", 1, metadata={"legal_hold": True})
    site.night()
    site.memory.vanish(held)
    run = site.run()
    take_steps(site, run, "inventory")

    assert held in site.night(id=run.id, purpose="airflow").problems[0]


def test_our_own_writes_outrank_a_listing_that_lags(site):
    site.configure(list_lag_seconds=150, consolidation={"enabled": True})
    site.sandbox.lag_seconds = 120
    for text in ALIKE:
        site.add(text, 1)
    site.night()
    [merged] = site.memory.records
    changes = len(site.sandbox.changing_calls())

    row = site.night()  # the listing still shows the sources, and not yet the merged record

    assert (row.outcome, row.vanished, row.added) == ("success", 0, 0)
    assert [name for name, entry in catalog(site).items() if not entry["gone"]] == [merged]
    assert len(site.sandbox.changing_calls()) == changes


def test_two_records_whose_keys_lie_far_apart_are_no_special_case(site):
    """pandas tries to make a range of any two integers, and overflows if they are over 2**63 apart."""
    site.configure(scorer="retention", consolidation={"enabled": True, "max_calls": 0})
    ids = sorted(add_many(site, 40, age=1), key=record_key)
    assert record_key(ids[-1]) - record_key(ids[0]) > 2**63
    for record_id in ids[1:-1]:
        site.memory.vanish(record_id)

    assert [site.night().problems for _ in range(2)] == [[], []]

    site.add("Fact 41 of age 1.")  # now the two have a redundancy
    scored(site)
    assert all(site.scores()[record_id].redundancy > 0 for record_id in (ids[0], ids[-1]))


def test_a_large_listing_runs_in_windows_and_misses_nothing(site, monkeypatch):
    monkeypatch.setattr(listing, "LARGE", 100)
    monkeypatch.setattr(listing, "SAMPLE", 10)
    site.configure(mode="shadow")
    on_the_minute = clock.now().replace(second=0, microsecond=0)
    for number in range(300):
        site.memory.add(f"Fact {number}.", created=on_the_minute - (number // 3 - 2) * clock.DAY)

    for night in (site.night, site.next_night):
        site.sandbox.calls.clear()
        assert night().records_before == 300
        assert sum("metadataFilters" in call.params for call in site.sandbox.calls) >= listing.WINDOWS

    site.sandbox.contrary.add("created_filter")
    assert site.next_night().records_before == 300


def test_windows_that_miss_a_known_record_give_way_to_a_plain_listing(site, monkeypatch):
    monkeypatch.setattr(listing, "LARGE", 100)
    monkeypatch.setattr(listing, "SAMPLE", 10)
    site.configure(mode="shadow")
    for number in range(300):
        site.add(f"Fact {number}.", 300 - number, actor=f"user-{number % 7}")
    site.night()
    site.memory.times["createdAt"][200] = float("nan")  # the service's index has lost it

    row = site.next_night()

    assert (row.records_before, row.vanished) == (300, 0)


def test_a_night_notices_the_services_own_ttl(site):
    site.watch(50)
    assert site.night().notes == []

    fact = site.memory.strategies["fact"] = dataclasses.replace(site.memory.strategies["fact"], expiry_days=31)

    [note] = site.next_night().notes
    assert f"the service's own TTL expires records of {fact.id} after 31 days" in note


@pytest.mark.parametrize("seen_before", [True, False])
def test_a_fact_that_the_service_rewrites_in_place_starts_its_ttl_again(site, seen_before):
    record = site.add("The user lives in Porto.", 364, kind="preference")
    if seen_before:
        site.night()
    site.wait(days=2), site.watch(3)
    site.memory.edit(record, "The user lives in Faro.")

    assert (site.night().expired, site.next_night(days=364).expired, site.next_night(days=2).expired) == (0, 0, 1)


def test_a_change_of_metadata_alone_does_not(site):
    record = site.add("The user lives in Porto.", 364.5, kind="preference")
    site.night()
    site.memory.edit(record, metadata={"topic": "home"})

    assert site.next_night().expired == 1


@pytest.mark.parametrize(("nights_missing", "expired"), [(0, 1), (1, 1), (2, 0)])
def test_only_a_twin_seen_by_the_same_or_the_next_inventory_is_a_reissue(site, nights_missing, expired):
    old = site.add("The user lives in Porto.", 364.5, kind="preference")
    site.night()
    site.memory.vanish(old)
    for _ in range(nights_missing):
        site.next_night()
    site.add("The user lives in Porto.", kind="preference")

    assert site.next_night().expired == expired


def test_a_twin_keeps_the_protections_that_its_metadata_has_lost_until_it_says_otherwise(site):
    site.configure(mode="live", kinds={"fact": {"disposal": "delete"}})
    old = site.add("Evidence.", EXPIRED, metadata={"legal_hold": "case 7", "retention_policy": "archive"})
    site.night()
    site.memory.vanish(old)
    twin = site.add("Evidence.")

    assert [(site.next_night().problems, site.texts()) for _ in range(2)] == [([], ["Evidence."])] * 2
    site.memory.edit(twin, metadata={"legal_hold": False})
    site.next_night()
    assert (site.texts(), [copy.text for copy in site.archived()]) == ([], ["Evidence."])


def test_a_held_record_that_is_rewritten_is_still_erased_when_its_hold_ends(site):
    record = site.add("Evidence.", 1, metadata={"legal_hold": True})
    site.night(), site.cli("erase", "--tenant", "acme", "--actor", "ana", "--yes"), site.wait(hours=2)
    site.memory.edit(record, "Evidence, and more."), site.next_night()

    site.memory.edit(record, metadata={}), site.next_night()

    assert site.texts() == []
