import json

import pytest

from memory_lifecycle.errors import ConfigError
from memory_lifecycle.night.pack import pack
from memory_lifecycle.sandbox.memory import Strategy
from tests.packing.shop import FACTS, away, calls, green, lines, night, pack_of, packs
from tests.site import ago
from tests.stories import CREATE, DELETE, Killed, catalog, hold, kill_after, scored, take_steps


def test_an_absent_users_facts_are_joined_by_subject_and_oldest_first(site):
    ids = away(site)
    site.add("Bo is here.", 50, actor="bo"), site.add("Bo has just spoken.", 1, actor="bo")
    ages = {site.memory.records[name].text: site.memory.records[name].created for name in ids}

    row = night(site)

    joined = ["\n".join(sorted(six, key=ages.get)) for six in (FACTS[:6], FACTS[6:])]
    assert site.texts() == sorted([*joined, "Bo is here.", "Bo has just spoken."])
    assert (row.records_before, row.packed, row.packs, row.in_packs, row.to_pack) == (14, 12, 2, 12, 0)
    assert (row.closing, row.removed, row.expired, row.created, row.archived) == (14, 0, 0, 0, 0)
    assert sorted(copy.text for copy in site.archived()) == sorted(FACTS)
    assert {action.record_id for action in site.actions(action="archive", reason="packed")} == set(ids)


def test_packing_takes_one_get_a_record_and_a_quiet_night_takes_none(site):
    away(site)

    night(site)
    first = calls(site)
    row = night(site, days=40)

    assert (first["GetMemoryRecord"], first["ListSessions"], first[CREATE], first[DELETE]) == (14, 1, 1, 1)
    assert calls(site).keys() <= {"GetMemory", "ListMemoryRecords", "ListActors"}
    assert (row.packed, row.unpacked, row.in_packs, row.records_before, row.closing) == (0, 0, 12, 2, 12)


def test_preferences_keep_their_form_and_come_back_byte_for_byte(site):
    texts = [
        json.dumps({"context": f'Said "so", {n}', "preference": f"Likes thé {n}", "categories": ["food", str(n)]})
        for n in range(3)
    ]
    away(site, texts=texts, kind="preference")
    night(site)

    [joined] = map(json.loads, site.texts())
    assert sorted(joined["preference"].splitlines()) == [f"Likes thé {n}" for n in range(3)]
    assert (list(joined), sorted(joined["categories"])) == (["context", "preference", "categories"], [*"012", "food"])

    site.add("Hello again.", 0)
    night(site)
    assert site.texts() == sorted([*texts, "Hello again."])


def test_users_namespaces_metadata_and_forms_never_mix(site):
    places = [{"actor": "ana"}, {"actor": "ana/kid"}, {"metadata": {"topic": "pets"}}, {"kind": "preference"}]
    for number, details in enumerate(places):
        site.add(f"First of {number}.", 60, **details), site.add(f"Second of {number}.", 50, **details)
    odd = ['{"a (string), b": "1"}', '{"a": "2", "b": "3"}', '{"a": 4}', '{"a": 5}']
    away(site, texts=odd)

    night(site)

    assert site.texts() == [*(f"First of {n}.\nSecond of {n}." for n in range(4)), *odd]
    assert [bool(r.metadata) for r in sorted(site.memory.records.values(), key=lambda r: r.text)].index(True) == 2


@pytest.mark.parametrize(
    "details",
    [
        {"metadata": {"legal_hold": True}},
        {"metadata": {"risk": "high"}},
        {"metadata": {"outside_the_schema": "x"}},
        {"age": 340},
        {"kind": "reflection"},
        {"kind": "summary", "age": 31},
        {"namespace": "/shared/"},
        {"texts": ["Long " * 500, "Longer " * 500]},
        {"texts": ["Her card is 4111 1111 1111 1111.", "His card is 5500 0000 0000 0004."]},
    ],
    ids=str,
)
def test_what_is_never_packed(site, details):
    away(site, **{"texts": FACTS[:2]} | details)

    assert (night(site).to_pack, site.sandbox.changing_calls()) == (0, [])


def test_nor_the_holdout_nor_what_the_services_own_ttl_takes(site):
    away(site)
    site.configure(holdout=1)
    night(site)
    site.configure(holdout=0)
    site.memory.strategies["fact"] = Strategy(**vars(site.memory.strategies["fact"]) | {"expiry_days": 90})
    night(site)

    assert not site.sandbox.changing_calls()


def test_records_wait_until_consolidation_has_seen_them_and_no_model_sees_a_pack(site):
    away(site)
    site.add("The greyhound Pilot limps.", 90)
    site.configure(consolidation={"enabled": True})
    site.sandbox.model = lambda _: '{"changes": []}'
    site.sandbox.fail("Converse", "AccessDeniedException")
    assert (site.night().outcome, packs(site)) == ("failed", [])

    site.sandbox.heal()
    night(site)
    assert (lines(site), len(packs(site))) == (sorted(FACTS), 2)
    calls(site)
    night(site)
    assert not calls(site)["Converse"]


def test_a_session_keeps_a_user_from_being_packed(site):
    away(site)
    site.memory.add_event("ana", "s2", "Hello", at=ago(10))

    assert (night(site).to_pack, packs(site)) == (0, [])
    assert night(site, days=20).packed == 12


def test_packing_takes_what_the_limit_leaves_and_begins_with_who_left_first(site):
    away(site, "ana", age=60), away(site, "bo", age=90)
    site.add("Expired.", 400, actor="cy")
    site.configure(limits={"max_records": 14})

    row = night(site)

    assert (row.expired, row.packed, row.to_pack, row.to_save) == (1, 12, 12, 10)
    assert {site.memory.records[name].namespace for name in packs(site)} == {"/facts/bo/"}
    assert night(site).packed == 12


def test_a_shadow_night_says_what_it_would_pack(site):
    away(site)
    site.configure(mode="shadow")

    row = night(site)

    assert (row.to_pack, row.to_save, row.packed, site.sandbox.changing_calls()) == (12, 10, 0, [])


def test_the_agents_threshold_must_be_named(site):
    del site.settings["defaults"]["min_read_score"]
    site.configure(mode="shadow")
    assert site.config.tenant("acme").packing.lines == 6

    site.configure(mode="soft")
    with pytest.raises(ConfigError, match=r"needs `min_read_score`.*relevance_score"):
        site.config  # noqa: B018
    site.configure(packing=None)
    assert not site.config.tenant("acme").packing


def test_a_new_record_brings_each_record_back_once_with_its_history(site, ids):
    before = catalog(site)
    site.add("Hello again.", 0)

    row = night(site)

    assert site.texts() == sorted([*FACTS, "Hello again."])
    assert (row.unpacked, row.restored, row.packs, row.added, row.removed, row.closing) == (12, 0, 0, 1, 0, 13)
    assert night(site).unpacked == 0
    after = catalog(site)
    for name in ids:
        back = after[after[name]["restored_as"]]
        assert (back["origin"], back["restored"], back["gone"]) == (before[name]["origin"], None, None)
    assert night(site, days=30).in_packs == 12


@pytest.mark.parametrize(
    ("details", "is_back"),
    [
        ({"namespace": "/facts/ana/"}, True),
        ({"path": "/facts/ana/"}, True),
        ({"path": "/"}, False),
        ({"path": "/facts/"}, False),
        ({"namespace": "/facts/ana/", "user_agent": "memory-lifecycle/0"}, False),
    ],
)
def test_only_a_search_of_their_own_paths_shows_a_return(site, ids, details, is_back):
    site.configure_all(trails=["trail"])
    site.wait(days=1)
    site.watch(3)
    site.log("RetrieveMemoryRecords", 0.5, **details)

    assert green(site.night()).unpacked == 12 * is_back


def test_a_logged_hit_on_a_pack_is_a_return_however_weak_and_no_read_of_its_lines(site, ids, write_line):
    site.configure_all(usage_logs=["logs"], defaults={"min_read_score": 0.05})
    site.wait(days=1)
    write_line(0.5, "retrieve", packs(site)[:1], scores=[0.01])

    assert green(site.night()).unpacked == 12
    assert {(score.reads, score.missed_days) for score in site.scores().values()} == {(0, 0)}


def test_searches_pass_over_no_packed_record(site, search):
    site.configure_all(trails=["trail"], usage_logs=["logs"])
    ids = away(site)
    site.watch(50)
    night(site, days=0)
    site.wait(days=3)
    site.watch(3)
    search([0.5, 1.5], packs(site)[:1])

    assert site.night().problems == []

    assert {(site.scores()[name].reads, site.scores()[name].missed_days) for name in ids} == {(0, 0)}


def test_a_ttl_takes_one_line_and_the_rest_stay(site, ids):
    site.configure(kinds={"fact": {"ttl_days": 71}})
    oldest = next(text for n, text in enumerate(FACTS) if n * 5 % 12 == 11)

    row = night(site, days=0.5)

    assert lines(site) == sorted(set(FACTS) - {oldest})
    assert (row.expired, row.unpacked, row.overdue, row.removed, row.packs, row.shortfall) == (1, 5, 0, 1, 1, {})
    assert site.cli("restore", "--tenant", "acme", "--run", row.run_id, "--yes").status == 0
    assert lines(site) == sorted(FACTS)


@pytest.mark.parametrize("returns", [False, True])
def test_disposal_by_delete_leaves_no_copy_that_packing_made(site, ids, returns):
    if returns:
        site.add("Hello again.", 0, kind="preference")
        night(site)
    site.configure(mode="live", kinds={"fact": {"ttl_days": 40, "disposal": "delete"}})

    assert night(site).deleted == 12
    assert (site.files_holding("Pilot"), site.texts()) == ([], ["Hello again."] * returns)


def test_a_packed_records_copy_never_lapses(site, ids):
    site.configure(kinds={"fact": {"ttl_days": None}})
    night(site, days=400)
    site.add("Hello again.", 0)

    assert night(site).unpacked == 12


def test_a_copy_that_cannot_be_read_keeps_its_pack_and_is_red(site, ids):
    (folder := site.tables().archive.folder).delete(folder.paths())
    site.add("Hello again.", 0)

    row = site.night()

    assert (row.failed_steps, lines(site)) == (["unpack"], sorted([*FACTS, "Hello again."]))
    assert "its copy is missing" in row.problems[0]


def test_packed_copies_stay_out_of_glacier(site, s3_site):
    site.configure(archive={"storage_class": "deep_archive"})
    away(site)
    night(site)
    site.add("Hello again.", 0)

    assert night(site).unpacked == 12


@pytest.mark.parametrize("held", ["record", "pack", "user"])
def test_a_hold_undoes_the_pack_and_follows_the_record(site, ids, held):
    what = {"record": ("--record", ids[0]), "pack": ("--record", pack_of(site, ids[0])), "user": ("--actor", "ana")}
    hold(site, *what[held])

    assert (night(site).unpacked, FACTS[0] in site.texts()) == (12 if held == "user" else 6, True)
    night(site, days=400)
    assert site.texts() == sorted({"record": FACTS[:1], "pack": FACTS[:6], "user": FACTS}[held])


def test_switching_off_unpacks_everyone_within_the_limit(site, ids):
    site.configure(packing=None, limits={"max_records": 7})

    first = night(site)

    assert (first.unpacked, "1 pack waits to be undone" in first.notes[-1]) == (6, True)
    assert (night(site).unpacked, site.texts()) == (6, sorted(FACTS))


def test_a_backfill_scores_packed_records_and_no_pack(site, ids):
    site.wait(days=3)

    row = site.night(date=ago(1).date())

    assert (site.scores("replay", ago(1).date()).keys(), row.records_before, row.in_packs) == (set(ids), 2, 12)


@pytest.mark.parametrize("operation", [CREATE, DELETE])
def test_a_killed_pack_step_ends_as_an_undisturbed_one(site, operation):
    away(site)
    run = scored(site)
    with pytest.raises(Killed):
        pack(*kill_after(site, operation), run)

    take_steps(site, run, "pack", "pack")

    assert (lines(site), len(packs(site)), len(site.actions(action="create"))) == (sorted(FACTS), 2, 2)


def test_a_source_that_changes_before_it_goes_has_its_pack_taken_back(site):
    ids = away(site)
    run = scored(site)
    site.memory.vanish(ids[0])

    take_steps(site, run, "pack")

    assert (lines(site), len(packs(site))) == (sorted(FACTS[1:]), 1)


def test_packing_and_unpacking_wait_for_a_store_that_lags(site):
    site.sandbox.lag_seconds = 120
    site.configure(list_lag_seconds=150)
    away(site)

    assert night(site).pack_check["packs_found"] == 12
    assert night(site, days=0).in_packs == 12
    site.add("Hello again.", 0)
    night(site, days=0), night(site, days=0)
    assert site.texts() == sorted([*FACTS, "Hello again."])
