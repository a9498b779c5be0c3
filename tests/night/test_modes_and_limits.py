import pytest

from memory_lifecycle import clock
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.governance import holds, review
from memory_lifecycle.night.choose import choose
from tests.stories import ALIKE, EXPIRED, UNUSED, add_many, archived_ids, scored, take_steps


@pytest.fixture
def site(quick_site):
    return quick_site


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("shadow", []), ("soft", ["archive"] * 6), ("live", ["archive", "archive", "archive", *["delete"] * 3])],
)
def test_only_live_mode_honours_delete_and_shadow_changes_nothing(site, mode, expected):
    site.configure(mode=mode, kinds={"episode": {"disposal": "delete"}})
    ids = [
        site.add("An expired fact.", EXPIRED),
        site.add("An unused fact.", UNUSED),
        site.add("An episode to keep a copy of.", EXPIRED, kind="episode", metadata={"retention_policy": "archive"}),
        site.add("An expired episode.", EXPIRED, kind="episode"),
        site.add("An unused episode.", UNUSED, kind="episode"),
        site.add("A fact to destroy.", EXPIRED, metadata={"retention_policy": "delete"}),
    ]

    row = site.night()

    done = {action.record_id: action.action for action in site.actions(status="done")}
    assert [done[record_id] for record_id in ids if record_id not in site.memory.records] == expected
    assert archived_ids(site) == sorted(record_id for record_id in done if done[record_id] == "archive")
    assert (row.outcome, row.records_after) == ("success", 6 - len(expected))
    assert {score.decision for score in site.scores().values()} == {"expire", "prune"}


def test_in_shadow_mode_no_step_acts_even_if_it_is_run_by_hand(site):
    site.configure(mode="shadow", consolidation={"enabled": True})
    for text, age in [("Old.", EXPIRED), (ALIKE[0], UNUSED), (ALIKE[1], UNUSED)]:
        site.add(text, age)

    take_steps(site, scored(site), "expire", "consolidate", "archive", "delete")

    assert (site.sandbox.changing_calls(), site.sandbox.count("Converse")) == ([], 0)


@pytest.mark.parametrize(
    ("settings", "age", "first"),
    [
        ({}, EXPIRED, "expire"),
        ({"consolidation": {"enabled": True}}, UNUSED, "consolidate"),
        ({}, UNUSED, "archive"),
        ({"mode": "live", "kinds": {"fact": {"disposal": "delete"}}}, UNUSED, "delete"),
        ({}, 1, "audit"),
        ({"mode": "shadow"}, EXPIRED, "audit"),
    ],
)
def test_the_branch_enters_at_the_first_step_with_work(site, settings, age, first):
    site.configure(**settings)
    site.add("A fact.", age)

    assert choose(*site.opened(), scored(site)) == first


def test_settings_that_change_after_scoring_void_the_plan(site):
    site.configure(mode="shadow")
    site.add("Old.", EXPIRED)
    run = scored(site)
    site.configure(mode="live")

    with pytest.raises(RefusedError, match="settings changed after scoring"):
        take_steps(site, run, "expire")
    assert site.texts() == ["Old."]


@pytest.fixture
def over_limit(site):
    site.configure(limits={"max_records": 4})
    add_many(site, 3, EXPIRED)
    add_many(site, 2, UNUSED)
    return site


def test_a_plan_over_its_limit_stops_before_any_change_and_says_how_to_approve(over_limit):
    row = over_limit.night()

    assert (row.outcome, row.failed_steps, row.overdue) == ("failed", ["choose"], 3)
    assert "removes 5 of 5 records (3 ttl, 2 low_score), over the limit of 4" in row.problems[0]
    assert "memory-lifecycle run --tenant acme --approve 5" in row.problems[0]
    assert [question.ceiling for question in review.pending(over_limit.tables())] == [5]
    assert over_limit.sandbox.changing_calls() == []


@pytest.mark.parametrize("step", ["expire", "archive"])
def test_a_step_checks_the_limit_itself_and_does_not_trust_the_branch(over_limit, step):
    with pytest.raises(RefusedError, match="over the limit"):
        take_steps(over_limit, scored(over_limit), step)
    assert over_limit.sandbox.changing_calls() == []


def test_an_approval_is_a_ceiling_on_top_of_the_limit_and_is_used_once(over_limit):
    add_many(over_limit, 2, EXPIRED)
    assert over_limit.night(approve=2).failed_steps == ["choose"]

    assert over_limit.night(approve=3, operator="kim").outcome == "success"
    assert [action.detail for action in over_limit.actions(action="archive")] == ["approved by kim"] * 7

    add_many(over_limit, 7, EXPIRED)
    assert over_limit.night().failed_steps == ["choose"]


@pytest.mark.parametrize(
    ("days", "settings", "left"), [(6, {}, 0), (8, {}, 5), (1, {"grace_days": 5}, 5)], ids=["good", "old", "new policy"]
)
def test_an_approval_lasts_seven_days_under_one_policy(over_limit, days, settings, left):
    review.approve(over_limit.tables(), over_limit.run(), 5, "ahead")
    over_limit.configure(**settings)

    assert over_limit.next_night(days).records_after == left


def test_shadow_mode_only_reports_the_limit(over_limit):
    over_limit.configure(mode="shadow")

    row = over_limit.night()

    assert (row.outcome, row.pending_reviews) == ("success", 0)
    assert "this night would stop: the plan removes 5 of 5" in row.notes[0]


@pytest.mark.parametrize(("expired", "outcome"), [(22, "success"), (23, "failed")])
def test_a_larger_tenant_may_lose_a_fifth(site, expired, outcome):
    add_many(site, expired, EXPIRED)
    add_many(site, 110 - expired, 1)

    assert site.night().outcome == outcome


@pytest.mark.parametrize("limit", ["max_records", "max_share"])
def test_a_limit_of_zero_lets_nothing_go(site, limit):
    site.configure(limits={limit: 0}, consolidation={"enabled": True})
    for text in ALIKE:
        site.add(text, 1)

    waiting = site.night()
    site.add("Old.", EXPIRED)
    stopped = site.night()

    assert (waiting.outcome, waiting.waiting > 0, stopped.failed_steps) == ("success", True, ["choose"])
    assert site.sandbox.changing_calls() == []


@pytest.mark.parametrize(("due", "left"), [(16, 64), (17, 80)])
def test_under_changed_settings_the_share_binds_a_small_tenant_until_a_plan_has_passed(site, due, left):
    site.configure(kinds={"fact": {"prune": False}})
    add_many(site, due, 20), add_many(site, 80 - due, 0)
    site.night()
    site.configure(kinds={"fact": {"ttl_days": 3}})

    assert [site.next_night().records_after for _ in range(2)] == [left, left]


def test_it_spares_ten_records_and_ends_with_that_night(site):
    site.night(), site.configure(grace_days=5), add_many(site, 10, EXPIRED)
    assert site.next_night().expired == 10

    add_many(site, 50, EXPIRED)
    assert site.next_night().expired == 50


def test_a_shorter_recovery_window_destroys_no_copy_until_it_is_approved(site):
    add_many(site, 3, EXPIRED), site.night()
    site.configure(archive_days=3)
    assert site.next_night().outcome == "success"

    for row in (site.next_night(days=3), site.next_night()):
        assert "destroys 3 archive copies early (`archive_days` is 3, down from 365)" in row.problems[0]
    assert (site.night(approve=2).outcome, len(site.archived())) == ("failed", 3)
    assert (site.night(approve=3).problems, site.archived()) == ([], [])

    site.add("Old.", EXPIRED), site.next_night()
    assert (site.next_night(days=4).problems, site.archived()) == ([], [])


def test_an_approval_covers_the_backlog_although_more_has_come_due_since(site):
    site.configure(limits={"max_records": 20})
    add_many(site, 60, EXPIRED), site.night()
    [question] = review.pending(site.tables())
    for _ in range(2):
        site.add("One more.", EXPIRED), site.next_night()
    assert review.pending(site.tables()) == [question]

    review.answer(*site.opened(), site.run(), question, "approve")
    site.add("One more.", EXPIRED)

    assert site.next_night().expired == 63


def test_a_plan_that_no_longer_needs_approval_leaves_the_queue(over_limit):
    over_limit.night(), over_limit.configure(limits={"max_records": 5})

    assert over_limit.next_night().pending_reviews == 0


def test_an_approval_of_removals_does_not_cover_copies_that_nobody_was_shown(site):
    site.add("Old.", EXPIRED), site.night()
    site.configure(archive_days=3, limits={"max_records": 4}), add_many(site, 6, EXPIRED), site.next_night()
    review.answer(*site.opened(), site.run(), *review.pending(site.tables()), "approve")

    assert (site.next_night(days=3).failed_steps, len(site.archived())) == (["choose"], 1)

    review.answer(*site.opened(), site.run(), *review.pending(site.tables()), "approve")
    assert (site.night().problems, len(site.archived())) == ([], 6)


def test_an_approval_that_its_run_did_not_need_is_no_use_to_a_later_one(site):
    site.configure(limits={"max_records": 4}), site.night(approve=500)
    add_many(site, 5, EXPIRED)

    assert site.next_night().failed_steps == ["choose"]


def test_a_night_under_a_hold_on_everything_does_not_count_as_the_first_under_new_settings(site):
    add_many(site, 20, 2), site.night(), site.configure(kinds={"fact": {"ttl_days": 1}})
    holds.add(*site.opened(), site.run(), "case 7", "legal", expires=clock.now() + 1.5 * clock.DAY)

    assert [site.next_night().failed_steps for _ in range(2)] == [[], ["choose"]]
