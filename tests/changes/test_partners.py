"""A record gives way to another only while that one, and the others that go with it, are still there."""

import pytest

from memory_lifecycle.night.consolidate import consolidate
from tests.consolidation.scripts import claiming
from tests.stories import ALIKE, CREATE, Killed, kill_after, scored, take_steps

TWICE = "The user lives in Porto."


@pytest.fixture
def site(quick_site):
    quick_site.configure(consolidation={"enabled": True}, list_lag_seconds=150)
    quick_site.sandbox.lag_seconds, quick_site.sandbox.edits_lag = 120, True
    return quick_site


def delete(site, record_id):
    """As an application does, so that listings go on showing it."""
    items = [{"memoryRecordId": record_id}]
    site.sandbox.client("bedrock-agentcore").batch_delete_memory_records(memoryId=site.memory.id, records=items)


def night_with(site, change, when):
    if when == "just before":
        change()
    run = scored(site)
    if when == "during":
        change()
    take_steps(site, run, "choose", "consolidate", "archive")
    return site.night(id=run.id)


@pytest.mark.parametrize("when", ["just before", "during"])
def test_a_duplicate_stays_when_the_application_deletes_its_keeper(site, when):
    _, keeper = site.add(TWICE, 2), site.add(TWICE, 1)

    row = night_with(site, lambda: delete(site, keeper), when)

    assert (row.problems, site.texts()) == ([], [TWICE])
    assert [action.detail for action in site.actions()] == ["partner_gone"]


def test_a_duplicate_stays_when_its_keeper_is_rewritten_and_listings_do_not_show_it_yet(site):
    _, keeper = site.add(TWICE, 2), site.add(TWICE, 1)

    night_with(site, lambda: site.memory.edit(keeper, "The user likes figs."), "during")

    assert site.texts() == ["The user likes figs.", TWICE]


@pytest.mark.parametrize("when", ["just before", "during"])
def test_a_merge_is_dropped_when_the_application_deletes_a_source(site, when):
    source, _ = site.add(ALIKE[0], 2), site.add(ALIKE[1], 1)

    row = night_with(site, lambda: delete(site, source), when)

    assert (row.problems, site.texts(), site.sandbox.count(CREATE)) == ([], [ALIKE[1]], 0)


def test_a_merge_is_taken_back_when_a_source_is_deleted_while_it_is_being_written(site):
    source, _ = site.add(ALIKE[0], 2), site.add(ALIKE[1], 1)
    site.sandbox.before = lambda call: call.operation == CREATE and site.memory.vanish(source)

    row = site.night()

    assert (row.problems, site.texts(), site.next_night().problems) == ([], [ALIKE[1]], [])
    assert [action.reason for action in site.actions(status="done")] == ["merged", "unmerged"]


@pytest.fixture
def half_merged(site):
    """The merged record exists, and the night was killed before it removed the sources."""
    sources = [site.add(ALIKE[0], 2), site.add(ALIKE[1], 1)]
    with pytest.raises(Killed):
        consolidate(*kill_after(site, CREATE), scored(site))
    return sources


def test_the_next_night_finishes_a_merge(site, half_merged):
    assert (site.next_night().problems, site.texts()) == ([], [" ".join(ALIKE)])


@pytest.mark.parametrize("change", ["deleted", "rewritten"])
def test_the_next_night_takes_back_a_merge_whose_source_has_changed_since(site, half_merged, change):
    site.memory.vanish(half_merged[0]) if change == "deleted" else site.memory.edit(half_merged[0], "Bo likes figs.")

    assert site.next_night().problems == []
    assert site.texts() == ["Bo likes figs."] * (change == "rewritten") + [ALIKE[1]]


def test_the_sources_stay_when_the_application_deletes_the_merged_record(site, half_merged):
    site.wait(hours=1)
    run = scored(site)
    site.memory.vanish(*site.memory.records.keys() - half_merged)

    take_steps(site, run, "consolidate")

    assert site.texts() == sorted(ALIKE)


def test_undoing_a_merge_keeps_it_when_a_source_that_came_back_has_gone_again(site):
    site.add(ALIKE[0], 2), site.add(ALIKE[1], 1), site.night()
    site.sandbox.fail_item("1", CREATE, code=400, times=1)
    restore = ("restore", "--tenant", "acme", "--actor", "ana", "--yes", "--json")
    [back] = [row["new_id"] for row in site.cli(*restore).json()["records"] if row["new_id"]]
    site.memory.vanish(back)

    assert "stays" in [row["status"] for row in site.cli(*restore).json()["records"]]
    assert " ".join(ALIKE) in site.texts()


def test_sources_do_not_give_way_to_a_merged_record_that_has_been_rewritten(site, half_merged):
    site.wait(hours=1), scored(site)
    site.memory.edit(*site.memory.records.keys() - half_merged, "Bo likes figs.")

    assert (site.next_night().problems, site.texts()) == ([], ["Bo likes figs.", " ".join(ALIKE)])


def test_a_source_that_was_rewritten_is_no_part_of_the_merge_that_took_its_sibling(site):
    stuck, other, _ = site.add(ALIKE[0], 3), site.add(ALIKE[1], 2), site.add(ALIKE[0].replace("home", "sea"), 1)
    site.sandbox.model = claiming("merge", summary="The user drinks green tea every morning at home, work and sea.")
    site.sandbox.fail_item(stuck, code=403), site.sandbox.fail_item(other, code=403)
    assert site.night().consolidated == 1
    site.sandbox.heal(), site.memory.edit(stuck, "Bo likes figs.")

    assert site.next_night().consolidated == 1
    assert (stuck in site.memory.records, len(site.texts())) == (True, 2)


def test_a_merge_is_taken_back_although_none_of_its_sources_is_left_to_lead_to_it(site, half_merged):
    site.memory.vanish(half_merged[0]), site.memory.edit(half_merged[1], "Bo likes figs.")

    assert (site.next_night().problems, site.texts()) == ([], ["Bo likes figs."])
