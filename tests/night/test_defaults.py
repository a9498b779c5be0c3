"""What a night does with no option set."""

import json
import stat

import pytest
import yaml

from memory_lifecycle.clock import DAY
from memory_lifecycle.config import load_config
from memory_lifecycle.project import CONFIG
from tests.consolidation.scripts import answering, claiming, episode
from tests.stories import EXPIRED, add_many, scored, take_steps, vague

PENICILLIN = "The user is allergic to penicillin"


@pytest.fixture
def site(site, waiting_moves_the_clock):
    site.settings["defaults"] = {"mode": "live", "list_lag_seconds": 0}
    site.configure_all()
    site.watch(50)
    return site


def restore(site, *selection):
    done = site.cli("restore", "--tenant", "acme", *selection, "--yes", "--json")
    assert done.status == 0, done.out + done.err


def test_neither_age_nor_absence_takes_a_fact_or_a_preference(site):
    site.add(PENICILLIN, 3000), site.add(json.dumps({"preference": "Aisle seats"}), 3000, kind="preference")
    site.add("An old talk about Oslo.", 61, kind="summary")

    row = site.night()

    assert (row.scorer, row.coverage, row.notes, row.expired, len(site.texts())) == ("value", 1, [], 1, 2)


def test_the_shipped_config_names_no_ttl_no_delete_and_no_model():
    [tenant] = load_config(CONFIG).tenants.values()

    assert {(kind.named_ttl_days, kind.disposal) for kind in tenant.kinds.values()} == {(None, "archive")}
    assert (tenant.consolidation.model_id, tenant.consolidation.verify_model_id) == (None, None)
    assert "global." not in str(yaml.safe_load(CONFIG.read_text()))


@pytest.mark.parametrize("named", ["never", "before", "afterwards"])
def test_a_named_ttl_binds_what_is_distilled(site, named):
    fact = "The user's router drops wifi upstairs."
    site.configure(
        scorer="decay", kinds={"fact": {"prune": False}, "episode": {"ttl_days": 90} if named == "before" else {}}
    )
    site.add(episode("The user's router drops wifi."), 50, kind="episode")
    site.add(episode("The user's router drops wifi upstairs."), 49, kind="episode")
    site.sandbox.model, site.sandbox.second_model = claiming("distil", fact), answering("same")
    site.night()
    assert site.texts() == [fact]
    site.memory.reissue(*site.memory.records)
    site.configure(kinds={"episode": {} if named == "never" else {"ttl_days": 90}})

    assert (site.next_night(days=39).expired, site.next_night(days=2).expired) == (0, int(named != "never"))


def test_a_fact_does_not_give_way_to_a_record_that_will_expire(site):
    site.configure(volatile_ttl_days=7)
    site.add("The user is diabetic.", 5), site.add("The user is diabetic, and the parcel arrives tomorrow.", 1)
    site.sandbox.model, site.sandbox.second_model = claiming("duplicate"), answering("b_says_more")

    assert site.night().refused == {"ttl_cost": 1}
    site.next_night(days=8)
    assert site.texts() == ["The user is diabetic."]


@pytest.mark.parametrize(("text", "kind"), [("The user said hello.", "fact"), ("A talk about Oslo.", "summary")])
def test_a_record_that_was_restored_by_id_goes_only_by_a_named_ttl(site, text, kind):
    record_id = site.add(text, 100, kind=kind)
    site.night()
    restore(site, "--record", record_id)
    site.next_night()
    site.memory.reissue(*site.memory.records)

    site.next_night(days=40)

    assert [score.reason for score in site.scores().values()] == ["restored"]
    site.configure(kinds={kind: {"ttl_days": 60}})
    assert site.next_night().expired == 1


@pytest.mark.parametrize(("then_by_id", "pruned"), [(False, 1), (True, 0)])
def test_a_record_that_came_back_with_its_night_has_only_grace(site, then_by_id, pruned):
    record_id = site.add("The user said hello.", 100)
    restore(site, "--run", site.night().run_id)
    if then_by_id:
        restore(site, "--record", record_id)

    assert (site.next_night(days=29).pruned, site.next_night(days=2).pruned) == (0, pruned)


@pytest.mark.parametrize("by_id", [True, False])
def test_restored_records_push_no_others_over_a_budget(site, by_id):
    site.configure(max_records_per_user=3, consolidation={"enabled": False})
    vague(site, 5)
    row, kept = site.night(), set(site.memory.records)
    named = [word for copy in site.archived() for word in ("--record", copy.record_id)]
    restore(site, *named if by_id else ("--run", row.run_id))

    assert (row.pruned, site.next_night().pruned, site.next_night(days=31).pruned) == (2, 0, 0 if by_id else 2)
    assert kept <= site.memory.records.keys()


@pytest.mark.parametrize("is_created_at", [False, True])
def test_a_restored_record_has_its_own_date(site, is_created_at):
    site.sandbox.contrary |= {"timestamp"} if is_created_at else set()
    record_id = site.add("The user said hello.", 100)
    said = site.memory.records[record_id].created
    site.night()
    site.next_night(days=2)

    restore(site, "--record", record_id)

    assert site.sandbox.changing_calls()[-1].params["records"][0]["timestamp"] == pytest.approx(said.timestamp(), abs=1)
    assert site.next_night().problems == []
    assert site.night(date=(said + 101 * DAY).date(), backfill=True).records_before == 0


@pytest.mark.parametrize("shadow_first", [False, True])
def test_a_first_night_is_held_to_the_limit_of_changed_settings(site, shadow_first):
    for number in range(100):
        site.add(f"Talk {number}.", EXPIRED, kind="summary")
    if shadow_first:
        site.configure(mode="shadow")
        assert "this night would stop" in site.night().notes[-1]
        site.configure(mode="live")

    assert (site.next_night().failed_steps, len(site.texts())) == (["choose"], 100)
    assert site.night(approve=100).expired == 100


@pytest.mark.parametrize("exists", [False, True])
def test_only_its_owner_can_enter_a_folder_lakes_private(site, exists):
    private = site.folder / "lake/private"
    if exists:
        site.night()
        private.chmod(0o755)
    add_many(site, 1, 1)

    site.next_night()

    assert stat.S_IMODE(private.stat().st_mode) == 0o700


def test_the_services_boilerplate_earns_no_score(site):
    stamp = "At timestamp 1771800917206 (2026-02-22T22:55:02), "
    greeting, fact = site.add(f"{stamp}user said Hi", 1), site.add("The user is diabetic", 1)
    stamped = site.add(f"{stamp}the user is diabetic", 1, actor="bo")
    context = "The user explicitly stated during onboarding that they like it"
    taste = site.add(json.dumps({"context": context, "preference": "Tea"}), 1, kind="preference", actor="cy")

    site.night()

    scores = {name: score.specificity for name, score in site.scores().items()}
    assert scores[greeting] == 0 < scores[fact] == scores[stamped] == scores[taste]


def test_a_night_that_is_under_way_spares_a_text_that_is_then_restored_by_id(site):
    first = site.add("The user said hello.", 100)
    site.night()
    site.add("The user said hello.", 50)
    site.wait(hours=1)
    run = scored(site)
    restore(site, "--record", first)

    take_steps(site, run, "consolidate", "archive")

    assert site.texts() == ["The user said hello."]
