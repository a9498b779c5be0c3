import pytest

from memory_lifecycle.errors import RefusedError
from memory_lifecycle.night.consolidate import consolidate
from tests.stories import (
    ALIKE,
    CREATE,
    EXPIRED,
    UNUSED,
    Killed,
    archived_ids,
    catalog,
    kill_after,
    scored,
    take_steps,
)

LONER = "Parcels go to locker 12."


@pytest.fixture
def site(quick_site):
    quick_site.configure(consolidation={"enabled": True})
    return quick_site


@pytest.fixture
def sources(site):
    """Two related records that would be pruned if they were not merged."""
    return [site.add(ALIKE[0], UNUSED + 1), site.add(ALIKE[1], UNUSED)]


def test_a_merge_creates_one_record_with_its_lineage_and_then_archives_the_sources(site, sources):
    oldest = site.memory.records[sources[0]]

    row = site.night()

    [merged] = site.memory.records.values()
    assert (merged.text, merged.namespace, merged.strategy_id) == (
        " ".join(ALIKE),
        oldest.namespace,
        oldest.strategy_id,
    )
    creation, *removals = site.actions()
    assert (creation.action, creation.record_id, creation.consolidated_from) == ("create", merged.id, sources)
    assert [(r.record_id, r.reason, r.consolidated_into) for r in removals] == [
        (s, "merged", merged.id) for s in sources
    ]
    assert (archived_ids(site), catalog(site)[merged.id]["origin"]) == (sorted(sources), oldest.created)
    assert (row.outcome, row.consolidated, row.created, row.pruned, row.records_after) == ("success", 2, 1, 0, 1)


def test_two_users_records_never_meet_in_a_prompt(site):
    for actor in ("ana", "bo"):
        for text in ALIKE:
            site.add(text.replace("user", f"user {actor.upper()}"), 1, actor=actor)

    site.night()

    prompts = [str(call.params["messages"]) for call in site.sandbox.calls if call.operation == "Converse"]
    assert (
        sorted(("user ANA" in prompt, "user BO" in prompt) for prompt in prompts)
        == [(False, True)] * 2 + [(True, False)] * 2
    )


def test_when_bedrock_fails_ttl_applies_but_the_sources_stay_and_nothing_is_pruned(site, sources):
    site.add("Past its TTL.", EXPIRED)
    site.add(LONER, UNUSED, actor="bo")
    site.sandbox.fail("Converse", "ServiceUnavailableException")

    row = site.night()

    assert (row.failed_steps, row.expired, site.texts()) == (["consolidate"], 1, sorted([*ALIKE, LONER]))
    with pytest.raises(RefusedError, match="consolidation has not succeeded"):
        take_steps(site, site.run(id=row.run_id), "archive")
    site.sandbox.heal()
    assert (site.next_night().outcome, site.texts()) == ("success", [" ".join(ALIKE)])


def test_a_consolidation_that_timed_out_does_not_pass_for_a_success(site, sources):
    run = scored(site)
    with pytest.raises(Killed):
        consolidate(*kill_after(site, CREATE), run)

    with pytest.raises(RefusedError, match="consolidation has not succeeded"):
        take_steps(site, run, "archive")

    take_steps(site, run, "consolidate", "archive")
    assert (site.texts(), site.sandbox.count(CREATE)) == ([" ".join(ALIKE)], 1)


def test_the_sources_stay_when_the_merged_record_cannot_be_created(site, sources):
    site.sandbox.fail_item(None, CREATE, code=400)

    assert site.night().failed_steps == ["consolidate"]
    assert (site.texts(), site.archived()) == (sorted(ALIKE), [])


def test_a_lost_reply_does_not_make_a_second_merged_record(site, sources):
    site.configure(list_lag_seconds=150)
    site.sandbox.lag_seconds = 120
    site.sandbox.fail(CREATE, applied=True, times=1)

    row = site.night()

    assert (row.problems, site.texts(), archived_ids(site)) == ([], [" ".join(ALIKE)], sorted(sources))
