import re
from unittest import mock

import pytest

from memory_lifecycle import clock
from memory_lifecycle.aws.pacing import Pace
from memory_lifecycle.project import ROOT
from memory_lifecycle.sandbox.identity import ACCOUNT
from memory_lifecycle.selftest.bench import ASSUMPTIONS, EITHER_WAY, OUT_OF_REACH, Bench
from tests.stories import ALIKE, CREATE, DELETE, EXPIRED, Killed, templated

LAGS = {"create_lag", "edit_lag", "delete_lag"}
EXTRACTION = {"text_forms", "late_extraction", "pack_kept"}
SWITCHES = sorted(ASSUMPTIONS.keys() - OUT_OF_REACH.keys() - LAGS - EXTRACTION - {"token"})
FORMS = {"fact": "The user keeps bees.", "preference": '{"preference": "PDF"}', "summary": '<topic name="a">b</topic>'}


@pytest.fixture
def site(site, waiting_moves_the_clock, monkeypatch):
    """The trail's files arrive whenever the test waits."""
    site.watch(1)
    monkeypatch.setattr(Pace, "wait", lambda _: None)
    wait = clock.sleep_until
    monkeypatch.setattr(clock, "sleep_until", lambda moment: (wait(moment), site.sandbox.deliver()))
    return site


def selftest(site, *arguments):
    return site.cli("selftest", site.memory.id, *arguments, config=False)


def outcome(site, *arguments, clean=True):
    """The exit status, and the results by name."""
    result = selftest(site, "--yes", "--json", *(arguments or ("--wait", 0)))
    assert result.json()["cleaned_up"] == clean == (not site.memory.records and not site.memory.events)
    return result.status, {found["name"]: found for found in result.json()["results"]}


def having(status, results):
    return {name for name, found in results.items() if found["status"] == status}


def extract(site, forms):
    """A minute after an event, the service makes records of it, whether or not it is still there."""
    due = []

    def before(call):
        if call.operation == "CreateEvent":
            due.append((clock.now().timestamp() + 60, call.params["actorId"]))
        while due and due[0][0] <= clock.now().timestamp():
            actor = due.pop(0)[1]
            for kind, text in forms.items():
                site.memory.add(text, kind, actor, actor)

    site.sandbox.before = before


def test_the_sandbox_confirms_all_that_can_be_reached_in_a_report_that_names_nobody(site):
    extract(site, FORMS)
    status, results = outcome(site, "--trail", site.trail)
    assert (status, having("confirmed", results)) == (0, ASSUMPTIONS.keys() - OUT_OF_REACH.keys())

    report = selftest(site, "--yes", "--trail", site.trail).out
    assert "26 confirmed, 0 different, 4 not reached" in report
    assert "  requestParameters.memoryRecordId: str\n" in report
    assert not re.search(rf"{site.memory.id}|{ACCOUNT}|arn:aws|192\.0|{re.escape(str(site.trail))}", report)


@pytest.mark.parametrize("name", SWITCHES)
def test_each_switch_turns_its_own_assumption_and_no_other(site, name):
    site.sandbox.contrary.add(name)
    site.sandbox.lag_seconds = 10

    with_trail = ("--trail", site.trail) if name.startswith("trail_") else ()
    if with_trail:
        site.memory.strategies.clear()  # so that only the trail is waited for
    status, results = outcome(site, *with_trail)

    assert having("different", results) == {name}
    assert (status, results[name]["change"]) == (ASSUMPTIONS[name].otherwise != EITHER_WAY, ASSUMPTIONS[name].otherwise)


@pytest.mark.parametrize(
    ("switches", "different", "seen"),
    [
        ({"lag_seconds": 60}, set(), [60, 0, 60]),
        ({"lag_seconds": 60, "edits_lag": True}, set(), [60] * 3),
        ({"lag_seconds": 200, "edits_lag": True}, LAGS, [200] * 3),
        ({"token_seconds": 0}, {"token"}, [0] * 3),
    ],
)
def test_lags_are_measured_and_a_forgotten_token_is_noticed(site, switches, different, seen):
    vars(site.sandbox).update(switches)

    status, results = outcome(site)

    assert (status, having("different", results)) == (bool(different), different)
    for name, seconds in zip(("create_lag", "edit_lag", "delete_lag"), seen, strict=True):
        assert abs(int(results[name]["seen"].split()[1]) - seconds) <= 10


def test_extracted_records_in_another_form_are_different_and_cleaned_up(site):
    extract(site, FORMS | {"preference": "<preference>PDF</preference>"})

    _, results = outcome(site, "--wait", 5)

    assert (having("different", results), "preference: other" in results["text_forms"]["seen"]) == (
        {"text_forms"},
        True,
    )


@pytest.mark.parametrize(("how", "fate"), [("in_place", "rewritten"), ("by_replacing", "replaced")])
def test_a_service_that_drops_lines_of_a_pack_is_found_out(site, how, fate):
    site.sandbox.rewrites_packs = how

    status, results = outcome(site)

    assert (status, having("different", results)) == (1, {"pack_kept"})
    assert results["pack_kept"]["seen"] == f"the pack was {fate}, and 1 of its 5 other lines changed or went"
    alone, packed = map(float, re.findall(r"0\.\d+", results["pack_found"]["seen"]))
    assert alone > packed > 0


def test_what_has_not_come_yet_is_not_reached(site):
    site.sandbox.contrary.add("trail_calls")

    status, results = outcome(site, "--trail", site.trail, "--wait", 1)

    assert (status, having("not reached", results)) == (0, OUT_OF_REACH.keys() | EXTRACTION | {"trail_calls"})


def test_without_yes_it_says_what_it_would_write_and_cost(site):
    result = selftest(site)

    assert (result.status, "up to 10 short records" in result.out, "$0.02" in result.out) == (0, True, True)
    assert site.sandbox.changing_calls() == []
    selftest(site, "--yes", "--wait", 0)
    assert (site.sandbox.count(CREATE), site.sandbox.count("CreateEvent")) == (10, 3)


@pytest.mark.parametrize("contrary", [set(), {"root_path"}])
@pytest.mark.parametrize(
    "use",
    [
        lambda site: site.add("The user lives in Porto."),
        lambda site: site.add("Notes.", namespace="/facts/ana/memory-lifecycle-selftest-notes/"),
        lambda site: site.memory.add_event("ana", "s1", "Hello."),
    ],
)
def test_a_memory_that_is_in_use_is_refused(site, contrary, use):
    site.sandbox.contrary = contrary
    use(site)

    result = selftest(site, "--yes")

    assert (result.status, "holds records" in result.err, site.sandbox.changing_calls()) == (1, True, [])


def test_a_wrong_trail_is_refused_before_anything_is_written(site):
    statuses = [selftest(site, "--yes", "--trail", trail).status for trail in (site.folder / "nowhere", "http://x", "")]

    assert (statuses, site.sandbox.changing_calls()) == ([1, 2, 2], [])


def test_what_an_agent_writes_meanwhile_is_left_alone(site):
    def converse(call):
        if call.operation == "BatchUpdateMemoryRecords":
            site.memory.add_event("ana", "s1", "Hello.")
            site.add("Ana rows.")

    site.sandbox.before = converse

    assert selftest(site, "--yes", "--wait", 0).status == 0
    assert (site.texts(), len(site.memory.events)) == (["Ana rows."], 1)


def test_the_next_run_removes_what_a_killed_one_left(site, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Bench, "clean_up", mock.Mock(side_effect=Killed))
        with pytest.raises(Killed):
            selftest(site, "--yes", "--wait", 0)
    assert all([site.memory.records, site.memory.events])

    assert outcome(site)[0] == 0


@pytest.mark.parametrize(
    ("operation", "lost"),
    [
        ("BatchUpdateMemoryRecords", {"edit_lag", "updated_filter"}),
        ("CreateEvent", {"names_outlive"}),
        (CREATE, ASSUMPTIONS.keys() - {"names_outlive"}),
    ],
)
def test_a_denied_call_is_red_and_costs_only_the_trials_that_need_it(site, operation, lost):
    confirmed = having("confirmed", outcome(site)[1])
    site.sandbox.fail(operation, "AccessDeniedException")

    status, results = outcome(site)

    assert (status, having("confirmed", results), having("different", results)) == (1, confirmed - lost, set())


@pytest.mark.parametrize("code", [402, 408, 409, 500])
def test_an_item_that_fails_is_not_taken_for_a_refusal(site, code):
    site.sandbox.before = lambda call: "unknown-0" in str(call.params) and site.sandbox.fail_item(None, CREATE, code, 1)

    status, results = outcome(site)

    assert (status, results["unknown_strategy"]["status"]) == (1, "not reached")


def test_an_earlier_runs_late_events_settle_nothing(site):
    site.sandbox.trail = None
    site.sandbox.before = lambda call: call.operation == "RetrieveMemoryRecords" and site.log(call.operation, 0.01)

    _, results = outcome(site, "--trail", site.trail)

    assert {found["status"] for name, found in results.items() if name.startswith("trail_")} == {"not reached"}


def test_extracted_records_are_cleaned_up_where_only_their_own_path_lists_them(site):
    templated(site, fact="/{actorId}/facts/")
    site.sandbox.contrary.add("root_path")
    extract(site, {"fact": FORMS["fact"]})

    assert outcome(site, "--wait", 5)[1]["text_forms"]["status"] == "confirmed"


def test_after_ctrl_c_a_clean_up_that_fails_is_told(site, monkeypatch, caplog):
    monkeypatch.setattr(Bench, "edit", mock.Mock(side_effect=KeyboardInterrupt))
    site.sandbox.fail(DELETE, "AccessDeniedException")

    result = selftest(site, "--yes", "--wait", 0)

    assert (result.status, "may be left" in result.err + caplog.text) == (130, True)


def test_a_record_whose_creation_was_not_answered_is_cleaned_up_too(site):
    site.sandbox.lag_seconds = 400
    site.sandbox.fail(CREATE, after=2, applied=True)

    assert outcome(site)[0] == 1


@pytest.mark.parametrize(
    "fail", [lambda box: box.fail_item(None), lambda box: box.fail("DeleteEvent"), lambda box: box.fail(DELETE)]
)
def test_a_clean_up_that_fails_is_not_reported_as_done(site, fail):
    fail(site.sandbox)

    assert outcome(site, clean=False)[0] == 1


def test_the_manual_has_every_assumption():
    page = (ROOT / "CONTRIBUTING.md").read_text()

    assert sorted(re.findall(r"`(\w+)`", page.partition("## Assumptions")[2])) == sorted(ASSUMPTIONS)


@pytest.mark.parametrize("name", [name for name in SWITCHES if ASSUMPTIONS[name].otherwise == EITHER_WAY])
def test_where_it_says_that_nothing_need_change_a_night_a_restore_and_an_erasure_work(site, name):
    site.sandbox.contrary.add(name)
    site.configure(extraction_lag_seconds=0)
    old = site.add("The user lived in Oslo.", EXPIRED, metadata={"topic": "homes"})
    for text in ALIKE:
        site.add(text, 1)
    site.add("Ana's neighbour rows.", 1, actor="anabel")
    site.add("An's neighbour sings.", 1, actor="an")
    site.memory.add_event("ana", "s1", "Hello.")

    row = site.night()
    restored = site.cli("restore", "--tenant", "acme", "--record", old, "--yes")
    assert (row.outcome, row.expired, row.consolidated, restored.status) == ("success", 1, 2, 0)
    assert (site.next_night().outcome, len(site.texts()), "The user lived in Oslo." in site.texts()) == (
        "success",
        4,
        True,
    )

    erased = site.cli("erase", "--tenant", "acme", "--actor", "ana", "--yes", "--json")
    assert (erased.status, site.texts()) == (0, ["An's neighbour sings.", "Ana's neighbour rows."])
