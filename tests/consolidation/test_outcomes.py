import json

import pytest

from tests.consolidation.scripts import NEW_JOB, OLD_JOB, WHOLE_JOB, answering, claiming, episode
from tests.site import ago


@pytest.fixture(autouse=True)
def working_trail(site):
    site.watch()


def test_an_exact_duplicate_needs_no_model_and_the_newest_keeps_its_own_origin(site):
    older, newer = site.add(OLD_JOB, 10), site.add(OLD_JOB, 2)

    site.night()

    assert list(site.memory.records) == [newer]
    assert site.sandbox.count("Converse") == 0
    [removal] = site.actions(action="archive")
    assert (removal.reason, removal.consolidated_from, removal.consolidated_into) == ("duplicate", [older], newer)
    site.next_night()
    assert site.scores()[newer].origin == site.memory.records[newer].created


def test_exact_repeats_across_one_users_sessions_need_no_model_and_a_scan_counts_them(site):
    def add(text, age, **details):
        return site.add(episode(text), age, kind="episode", session=f"s{age}", **details)

    repeats = [add("The router drops wifi.", age) for age in (9, 6, 3)]
    add("The router drops wifi.", 7, actor="bo"), add("The router drops wifi.", 8, metadata={"site": "office"})
    add("El usuario pagó 40 pesos por un café.", 5), add("El usuario pagó 40 pesos por un café.", 4)
    add("The user took 20 mg of prednisone.", 2), add("The user took 20 mg of prednisone.", 1)
    scan = site.cli("scan", site.memory.id, "--json", config=False).json()

    row = site.night()

    assert (scan["would_remove"], scan["troubles"]["duplicate"]["records"]) == ({"duplicate": 2}, 2)
    assert {(own.record_id, own.consolidated_into) for own in site.actions()} == {
        (own, repeats[2]) for own in repeats[:2]
    }
    assert (row.outcome, row.model_calls) == ("success", 0)


def test_a_newer_record_that_says_it_all_stands_for_the_older(site):
    site.add(OLD_JOB, 10), site.add(WHOLE_JOB, 2)
    site.sandbox.model = claiming("duplicate")

    assert site.night().accepted == {"duplicate": 1}
    assert site.texts() == [WHOLE_JOB]


def test_a_superseded_record_is_archived_and_nothing_is_rewritten(site):
    site.configure(mode="live", kinds={"fact": {"disposal": "delete"}})
    older, newer = site.add("The user drives a Volvo.", 10), site.add("The user sold the Volvo.", 2)
    site.sandbox.model, site.sandbox.second_model = claiming("supersede"), answering("replaced")

    site.night()

    assert list(site.memory.records) == [newer]
    assert [record.record_id for record in site.archived()] == [older]
    assert site.sandbox.count("BatchCreateMemoryRecords") == 0


def test_a_merged_record_takes_the_oldest_origin_all_usage_and_their_disposal(site):
    older = site.add(OLD_JOB, 12, metadata={"retention_policy": "delete"})
    newer = site.add(NEW_JOB, 5, metadata={"retention_policy": "delete"})
    origin = site.memory.records[older].created
    for record in (older, older, newer):
        site.log("GetMemoryRecord", 3, record_id=record)
    site.configure(mode="live")
    site.sandbox.model = claiming("merge", WHOLE_JOB)

    site.night()
    site.next_night()

    [merged] = site.scores().values()
    assert (merged.origin, merged.access_count, merged.disposal) == (origin, 3, "delete")
    assert {record.record_id for record in site.archived()} == {older, newer}


def test_a_merged_preference_is_still_json_with_the_same_keys(site):
    def preference(wish):
        return json.dumps({"context": "Booking flights", "preference": wish, "categories": ["travel"]})

    site.add(preference("Prefers aisle seats on long flights"), 9, kind="preference")
    site.add(preference("Prefers front seats on long flights"), 2, kind="preference")
    merged = "Prefers front aisle seats on long flights"

    site.sandbox.model = claiming("merge", f"Booking flights, travel: {merged}.")
    assert site.night().refused == {"wrong_form": 1}

    site.configure(consolidation={"model_id": "another-model"})
    site.sandbox.model = claiming("merge", json.loads(preference(merged)))
    site.next_night()
    assert site.texts() == [preference(merged)]


def test_no_merge_costs_a_source_over_30_days_of_its_ttl(site):
    site.add(OLD_JOB, 33), site.add(NEW_JOB, 2)
    site.sandbox.model = claiming("merge", WHOLE_JOB)

    assert site.night().refused == {"ttl_cost": 1}
    assert len(site.memory.records) == 2


def test_records_that_are_close_only_through_a_third_are_not_merged(site):
    texts = [
        "The user grows basil and mint.",
        "The user grows basil and mint, thyme and sage.",
        "The user grows thyme and sage.",
    ]
    for age, text in zip((6, 4, 2), texts, strict=True):
        site.add(text, age)
    site.sandbox.model = claiming("merge", texts[1])

    assert site.night().refused == {"not_close": 1}


@pytest.fixture
def weak_episodes(site):
    site.sandbox.model = claiming("distil", "The router drops wifi in the attic and the garage.")
    return [
        site.add(episode("The router drops wifi in the attic."), 70, kind="episode", session="s1"),
        site.add(episode("The router drops wifi in the garage."), 60, kind="episode", session="s2"),
    ]


def test_weak_episodes_become_one_fact_that_outlives_the_episode_ttl(site, weak_episodes):
    origin = ago(70)

    assert site.night().accepted == {"distil": 1}

    [fact] = site.memory.records.values()
    assert (fact.namespace, fact.strategy_id) == ("/facts/ana/", site.memory.strategies["fact"].id)
    assert site.actions(action="create")[0].consolidated_from == weak_episodes
    site.wait(days=25)
    site.log("GetMemoryRecord", 1, record_id=fact.id)
    site.watch()
    site.night()
    scored = site.scores()[fact.id]
    assert (scored.kind, scored.decision, scored.origin.date()) == ("fact", "keep", origin.date())


def test_a_tenant_can_turn_distilling_off(site, weak_episodes):
    site.configure(consolidation={"distil": False})

    assert site.night().pruned == 2
    assert site.sandbox.count("Converse") == 0


def test_a_doubtful_conflict_keeps_both_and_waits_for_review(site):
    site.add("The user drives a Volvo.", 10), site.add("The user may have sold the Volvo.", 2)
    site.sandbox.model = claiming("supersede", confidence=0.4)

    row = site.night()

    assert (row.outcome, row.pending_reviews, len(site.memory.records)) == ("success", 1, 2)


def test_shadow_mode_previews_merges_only_on_request(site):
    site.configure(mode="shadow")
    site.add(OLD_JOB, 10), site.add(NEW_JOB, 2)
    site.sandbox.model = claiming("merge", WHOLE_JOB)

    site.night()
    assert site.sandbox.count("Converse") == 0

    assert WHOLE_JOB in site.cli("run", "--preview-merges").out
    assert site.sandbox.changing_calls() == []
