import codecs
import json
from datetime import timedelta

import pytest

from memory_lifecycle import clock
from memory_lifecycle.errors import ConfigError
from memory_lifecycle.night.audit import audit
from memory_lifecycle.policy.probes import Probe, parse_probes
from tests.consolidation.scripts import claiming
from tests.stories import ALIKE, CREATE, DELETE, EXPIRED, scored, take_steps

SECRET = "The user breeds ferrets."
RETRIEVE = "RetrieveMemoryRecords"


def set_probes(site, *expected, query="which pets ferrets", **more):
    probes = [{"query": query, "namespace": "/facts/ana/", "expect": text, **more} for text in expected]
    (site.folder / "probes.yaml").write_text(json.dumps(probes))
    site.configure(probes="probes.yaml")


@pytest.fixture
def doomed(site):
    """`decay` prunes it tonight, and another record too."""
    site.configure(scorer="decay")
    site.watch(8)
    site.add("The user owns a canoe.", 100)
    set_probes(site, "BREEDS  Ferrets")
    return site.add(SECRET, 100)


@pytest.mark.parametrize("lag", [0, 150])
@pytest.mark.parametrize("disposal", ["archive", "delete"])
def test_a_broken_probe_restores_its_record_and_is_red(site, doomed, lag, disposal, monkeypatch, caplog):
    monkeypatch.setattr(clock, "sleep_until", lambda moment: site.clock.shift(max(moment - clock.now(), timedelta(0))))
    site.sandbox.lag_seconds = lag
    site.configure(mode="live", kinds={"fact": {"disposal": disposal}}, list_lag_seconds=lag)
    caplog.set_level("INFO")

    row = site.night()

    assert (row.outcome, site.texts(), row.probes) == ("failed", [SECRET], {"broken": 1})
    assert row.problems == [f"probe: probe 1 passed before the night's changes and failed after; 1 restored ({doomed})"]
    assert (row.pruned, row.restored, row.records_after, row.balances) == (2, 1, 1, True)
    assert [action.reason for action in site.actions(action="restore")] == ["probe"]
    assert "ferrets" not in caplog.text
    assert [path for path in site.files_holding("ferrets") if not path.startswith("private/archive")] == []
    assert site.files_holding("which pets") == []
    site.sandbox.deliver()
    row = site.next_night()
    assert (row.outcome, row.probes, [score.access_count for score in site.scores().values()]) == (
        "success",
        {"passed": 1},
        [0],
    )


def test_a_probe_that_another_record_still_answers_restores_nothing(site, doomed):
    site.add("She breeds ferrets in Leeds.", 1)
    row = site.night()
    assert (row.outcome, row.probes, row.pruned, row.restored) == ("success", {"passed": 1}, 2, 0)


def test_a_probe_that_a_ttl_breaks_or_that_never_passed_is_only_noted(site, doomed):
    site.add("The user lived in Oslo.", EXPIRED)
    set_probes(site, "Oslo", "Narnia")

    row = site.night()

    assert (row.outcome, row.probes, site.texts()) == ("success", {"failing": 2}, [])
    assert any(note.startswith("probes 1, 2: no answer") for note in row.notes)
    assert "2 of 2 do not get their text" in site.cli("doctor").out


@pytest.mark.parametrize("request_", [("forget", "--record"), ("erase", "--actor")])
def test_what_a_person_removes_meanwhile_stays_out(site, doomed, request_):
    run = scored(site)
    take_steps(site, run, "choose", "archive")
    command, option = request_
    assert site.cli(command, "--tenant", "acme", option, doomed if command == "forget" else "ana", "--yes").status == 0

    take_steps(site, run, "probe")

    assert (site.texts(), audit(*site.opened(), run).problems) == ([], [])


def test_a_merge_that_loses_the_text_is_undone(site):
    site.configure(consolidation={"enabled": True})
    site.sandbox.model = claiming("merge", "The user drinks green tea every morning at home and at work.")
    for text in ALIKE:
        site.add(text, 1)
    set_probes(site, "every morning at work", query="green tea")

    row = site.night()

    assert (row.outcome, row.created, row.restored, site.texts()) == ("failed", 1, 2, sorted(ALIKE))
    assert (row.records_after, row.balances) == (2, True)


def test_the_next_night_checks_one_that_was_killed(site, doomed):
    take_steps(site, scored(site, purpose="scheduled"), "choose", "archive")
    assert site.texts() == []

    assert (site.next_night().probes, site.texts()) == ({"broken": 1}, [SECRET])


@pytest.mark.parametrize("change", ["baseline lost", "probe edited", "shadow mode"])
def test_a_probe_that_fails_with_no_result_from_before_the_changes_is_red(site, doomed, change):
    run = scored(site)
    take_steps(site, run, "choose", "archive")
    {
        "baseline lost": lambda: site.tables().private("measures").delete(["probes.json"]),
        "probe edited": lambda: set_probes(site, "ferrets", top_k=3),
        "shadow mode": lambda: site.configure(mode="shadow"),
    }[change]()

    take_steps(site, run, "probe")

    row = audit(*site.opened(), run)
    assert (row.outcome, row.probes) == ("failed", {"untried": 1})
    assert not any("not through pruning" in note for note in row.notes)


def test_a_restore_that_fails_is_tried_again_and_the_run_stays_red(site, doomed):
    run = scored(site)
    take_steps(site, run, "choose", "archive")
    site.sandbox.fail(CREATE, "AccessDeniedException")
    with pytest.raises(Exception, match="not all of the records responsible are back"):
        take_steps(site, run, "probe")
    site.sandbox.heal()

    take_steps(site, run, "probe", "probe")

    row = audit(*site.opened(), run)
    assert (site.texts(), row.outcome, len(row.problems), row.probes) == ([SECRET], "failed", 1, {"broken": 1})


def test_probes_are_tried_even_if_a_removal_failed(site, doomed):
    site.sandbox.fail_item(site.add("The user plays chess.", 100), DELETE, 403)
    row = site.night()
    assert (row.failed_steps, SECRET in site.texts(), row.restored) == (["archive"], True, 1)


@pytest.mark.parametrize("trouble", ["denied", "missing", "malformed"])
def test_while_probes_cannot_be_tried_only_ttls_act(site, doomed, trouble):
    site.add("The user lived in Oslo.", EXPIRED)
    file = site.folder / "probes.yaml"
    {
        "denied": lambda: site.sandbox.fail(RETRIEVE, "AccessDeniedException"),
        "missing": file.unlink,
        "malformed": lambda: file.write_text("- query: [ferrets\n"),
    }[trouble]()

    row = site.night()

    assert (row.outcome, row.expired, row.pruned, "ferrets" in str(row.problems)) == ("failed", 1, 0, False)


def test_a_shadow_night_only_counts_and_a_backfill_asks_nothing(site, doomed):
    site.configure(mode="shadow")
    assert (site.night().probes, site.night(backfill=True).probes) == ({"passed": 1}, {})
    assert (site.sandbox.count(RETRIEVE), site.sandbox.changing_calls()) == (1, [])


def test_a_file_on_s3(s3_site):
    s3_site.add(SECRET, 1)
    s3_site.lake.write("private/probes.yaml", b"[{query: pets, namespace: /facts/ana/, expect: ferrets}]")
    s3_site.configure(probes=s3_site.lake.url("private/probes.yaml"))
    assert s3_site.night().probes == {"passed": 1}


@pytest.mark.parametrize(
    "encode", [str.encode, lambda text: codecs.BOM_UTF8 + text.encode(), lambda t: t.encode("utf-16")]
)
def test_a_file_as_people_save_it(encode):
    typed = "# ours\r\n- query: año \r\n  namespace: facts/ana\r\n  expect: 007\r\n  top_k: '3'\r\n"
    assert parse_probes(encode(typed), "f", ("/",)) == [Probe("año", "/facts/ana/", "007", 3)]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("", "must be a list"),
        ("- ferrets", "line 1: a probe has one text each"),
        ("\n- {query: q, namespace: /a/x/, ferrets: e}", "line 2: a probe has"),
        ("- {query: q, namespace: /a/x/, expect: [ferrets]}", "a probe has"),
        ("- {query: q, namespace: /a/x/, expect: ' '}", "`expect` must have 1 to"),
        ("- {query: q, namespace: /a/x/, expect: e, top_k: 0}", "`top_k` must be"),
        ("- {query: q, namespace: /b/ferrets/, expect: e}", "under the tenant's, /a/"),
        ("- query: 'ferrets\n", "not YAML, at line"),
        ("[" + "{}," * 1001 + "]", "1 to 1,000 probes"),
    ],
)
def test_a_wrong_file_is_refused_by_line_without_being_quoted(typed, message):
    with pytest.raises(ConfigError, match=message) as error:
        parse_probes(typed.encode(), "f", ("/a/",))
    assert "ferrets" not in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_json_file_is_read_as_json(encoding):
    probe = {"query": "which pet? \U0001f415", "namespace": "/facts/ana/", "expect": "a/b", "top_k": 5}
    text = json.dumps([probe], indent="\t").replace("a/b", "a\\/b")

    assert parse_probes(text.encode(encoding), "probes.JSON", ("/",)) == [Probe(**probe)]


@pytest.mark.parametrize("name", ["probes.json", "probes.yaml"])
@pytest.mark.parametrize("key", ["query", "namespace", "expect", "top_k"])
def test_a_null_is_refused(name, key):
    probe = {"query": "pet", "namespace": "/facts/ana/", "expect": "dog"} | {key: None}

    with pytest.raises(ConfigError, match=r"probe 1.*no null"):
        parse_probes(json.dumps([probe]).encode(), name, ("/",))
