import json
import logging
import traceback

import pytest

from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.night.audit import audit
from memory_lifecycle.night.report import report
from tests.stories import ALIKE, CREATE, DELETE, EXPIRED, LIST, UNUSED, add_many, outcomes, scored, take_steps


@pytest.fixture
def site(quick_site):
    return quick_site


def test_a_whole_night(any_site):
    site = any_site
    site.configure(mode="live", consolidation={"enabled": True}, kinds={"episode": {"disposal": "delete"}})
    expired = site.add("Moved house long ago.", EXPIRED)
    pruned = site.add("Parcels go to locker 12.", UNUSED)
    deleted = site.add("Reset a router.", UNUSED, kind="episode")
    sources = [site.add(text, 1, actor="bo") for text in ALIKE]
    site.add("Evidence.", EXPIRED, metadata={"legal_hold": "case 17"})
    site.log("GetMemoryRecord", 1, record_id=site.add("Allergic to nuts.", UNUSED))

    row = site.night()

    assert site.texts() == ["Allergic to nuts.", "Evidence.", " ".join(ALIKE)]
    [creation] = site.actions(action="create")
    assert outcomes(site) == sorted(
        [
            (expired, "archive", "done", "ttl"),
            (pruned, "archive", "done", "low_score"),
            (deleted, "delete", "done", "low_score"),
            (creation.record_id, "create", "done", "merged"),
            *((source, "archive", "done", "merged") for source in sources),
        ]
    )
    assert {record.record_id for record in site.archived()} == {expired, pruned, *sources}
    assert site.files_holding("Reset a router.") == []
    assert (row.problems, row.records_before, row.records_after, row.coverage) == ([], 7, 3, 1)
    assert (row.expired, row.pruned, row.consolidated, row.created) == (1, 2, 2, 1)
    assert list(row.seconds) == ["inventory", "score", "choose", "expire", "consolidate", "archive", "delete"]
    assert site.runs() == [row]


def test_an_action_says_who_did_what_under_which_policy(site):
    record_id = site.add("Old.", EXPIRED)

    row = site.night(operator="kim")

    [action] = site.actions()
    assert (action.run_id, action.operator) == (row.run_id, "kim")
    assert action.policy_version == site.config.tenant("acme").policy_version
    assert action.content_hash == site.scores()[record_id].content_hash
    assert row.started_at < action.at < row.finished_at


def test_every_step_can_run_twice(site):
    site.configure(consolidation={"enabled": True})
    for text, age in [("Old.", EXPIRED), ("Parcels go to locker 12.", UNUSED), (ALIKE[0], 1), (ALIKE[1], 1)]:
        site.add(text, age)
    run = scored(site)

    for step in ("inventory", "score", "choose", "expire", "consolidate", "archive", "delete"):
        take_steps(site, run, step, step)
    row = audit(*site.opened(), run)

    assert (row.problems, row.expired, row.pruned, row.consolidated, row.created) == ([], 1, 1, 2, 1)
    assert (site.texts(), len(site.actions()), row.model_calls) == ([" ".join(ALIKE)], 5, 2)
    assert audit(*site.opened(), run) == row


def test_the_books_balance_from_night_to_night(site):
    vanishing, _ = add_many(site, 2, age=1)
    site.add("Old.", EXPIRED)
    first = site.night()
    site.memory.vanish(vanishing)
    add_many(site, 3, age=0)
    site.add("Old too.", EXPIRED)
    second = site.next_night()

    books = [(row.opening, row.added, row.removed, row.vanished, row.closing, row.outcome) for row in (first, second)]
    assert books == [(0, 3, 1, 0, 2, "success"), (2, 4, 1, 1, 4, "success")]


def test_a_removal_whose_audit_row_is_missing_is_red(site):
    site.add("Old.", EXPIRED)
    run = scored(site)
    take_steps(site, run, "expire")
    site.tables().actions.table.folder.clear()

    row = audit(*site.opened(), run)

    assert row.outcome == "failed"
    assert row.problems == ["the books do not balance: 0 + 1 added - 0 removed - 0 vanished is not 0"]


def test_a_step_that_died_without_a_word_still_gets_its_row(site):
    row = audit(*site.opened(), site.run(), {"inventory": ""})

    assert (row.outcome, row.problems) == ("failed", ["inventory: stopped before it could report"])
    assert site.runs() == [row]


def test_one_tenants_failure_is_its_own_and_fails_the_report(site):
    site.add_tenant("globex").add("Theirs.")
    site.sandbox.fail(LIST, memory_id=site.memory.id)

    summary = report(site.run(), {name: site.night(name) for name in ("acme", "globex")})

    assert summary["outcome"] == "failed"
    assert [row["outcome"] for row in summary["tenants"].values()] == ["failed", "success"]


def test_coverage_that_is_lost_is_red_and_stops_pruning_but_not_ttl(site):
    site.night()
    site.add("Old.", EXPIRED)
    site.add("Unread, as far as we know.", UNUSED)
    site.wait(days=2)  # and the trail delivers nothing

    row = site.night()

    assert (row.outcome, row.failed_steps, site.texts()) == ("failed", [], ["Unread, as far as we know."])
    assert "usage coverage lost on" in row.problems[0]


def test_a_failed_runs_working_copy_is_kept_for_retries_and_then_dropped(site):
    site.add("A secret.", 1, kind="other")
    audit(*site.opened(), scored(site), {"choose": ""})
    assert site.files_holding("A secret.")

    site.next_night(days=2)

    assert site.files_holding("A secret.") == []


@pytest.mark.parametrize("failing", [None, LIST, "Converse", CREATE, DELETE])
def test_no_text_or_user_id_leaves_private(site, caplog, failing):
    caplog.set_level(logging.DEBUG, "memory_lifecycle")
    site.configure(consolidation={"enabled": True})
    user = "zofia-4711"
    for text, age in [(ALIKE[0], 1), (ALIKE[1], 1), ("Grows green tea.", UNUSED)]:
        site.add(text, age, actor=user)
    site.add("Green tea gives her migraines, so no green tea.", 40, actor=user, metadata={"risk": "high"})
    site.log("RetrieveMemoryRecords", 1, namespace=f"/preferences/{user}/")
    if failing:
        site.sandbox.fail(failing, after=failing == LIST)
    site.sandbox.fail_item(None, code=400)  # the service's message names the namespace

    row = site.night()

    told = caplog.text + json.dumps(report(site.run(), {"acme": row}))
    assert "acme consolidate" in caplog.text
    for secret in (user, "green tea"):
        assert secret not in told
        assert {path.partition("/")[0] for path in site.files_holding(secret)} == {"private"}


def tactless_scorer(signals):
    raise ValueError(f"could not convert {ALIKE[0]!r}")


def test_a_librarys_error_is_located_but_not_quoted(site, caplog):
    site.configure(scorer="tests.night.test_night:tactless_scorer")
    site.add(ALIKE[0])

    with pytest.raises(LifecycleError, match="unexpected ValueError") as failure:
        scored(site, purpose="airflow")
    site.night()

    for log in ("".join(traceback.format_exception(failure.value)), caplog.text):
        assert "in tactless_scorer" in log
        assert "green tea" not in log
