import json
import stat

import pytest

from memory_lifecycle import api
from tests.stories import EXPIRED, add_namesakes, hold, log_query

EXPORT = ("export", "--tenant", "acme", "--actor", "ana")


def texts(rows):
    return [row["text"] for row in rows]


def test_an_export_has_all_of_one_user_and_is_audited(any_site):
    site = any_site
    site.configure(mode="live", kinds={"episode": {"disposal": "delete"}})
    for actor in ("ana", "ana/child"):
        site.add(f"Live {actor}.", 1, actor=actor), site.add(f"Archived {actor}.", EXPIRED, actor=actor)
        site.add(f"Deleted {actor}.", EXPIRED, actor=actor, kind="episode")
        site.memory.add_event(actor, "s1", f"Said {actor}."), log_query(site, f"/facts/{actor}/", f"Asked {actor}.")
    site.night(), hold(site, "--actor", "ana"), site.add("New ana.", kind="reflection")
    calls = site.sandbox.changing_calls()

    done = site.cli(*EXPORT, "--json", "--operator", "kim")

    found = done.json()
    assert [texts(found[part]) for part in ("records", "archive", "removed", "queries")] == [
        ["Live ana.", "New ana."],
        ["Archived ana."],
        [None],
        ["Asked ana."],
    ]
    assert ("Said ana." in json.dumps(found["events"]), "child" in done.out, "Case 7" in done.out) == (
        True,
        False,
        False,
    )
    assert sorted(row["action"] for row in found["actions"]) == ["archive", "delete"]
    assert (done.status, site.sandbox.changing_calls()) == (0, calls)
    assert [(row.reason, row.operator) for row in site.actions(action="export")] == [("exported", "kim")]
    assert [path for path in site.files_holding("ana.") if not path.startswith("private/")] == []


def test_the_page_is_readable_escaped_and_private(site):
    (
        site.add('<script>alert("x")</script>', 1),
        site.add('{"preference": "Tea \\u00e0 la menthe"}', 1, kind="preference"),
    )

    said = [site.cli(*EXPORT, "--out", site.folder / name).out for name in ("ana.html", "ana.JSON")]

    page = (site.folder / "ana.html").read_text()
    assert ("<script>" in page, "&lt;script&gt;" in page, "preference: Tea à la menthe" in page) == (False, True, True)
    assert len(json.loads((site.folder / "ana.JSON").read_text())["records"]) == 2
    assert (stat.S_IMODE((site.folder / "ana.html").stat().st_mode), "Tea" in str(said)) == (0o600, False)


def test_what_may_be_anothers_is_listed_and_shown_only_when_included(site):
    note = site.add("A note.", 1, kind="other")

    withheld, included = (
        api.export("acme", "ana", operator="kim", config=site.config_file, include=i) for i in ([], note)
    )

    assert (note in withheld.to_json(), "A note." in withheld.to_json() + withheld.to_html()) == (True, False)
    assert ([record.text for record in included.records], included.possibly_theirs) == (["A note."], [])
    assert site.cli(*EXPORT, "--include", site.add("Bo's.", 1, actor="bo")).status == 2


def test_events_that_a_namesakes_erasure_had_to_leave_are_not_shown(site):
    add_namesakes(site, "ana")
    site.memory.add_event("ana", "s1", "Said to beta.")
    site.cli("erase", "--tenant", "beta", "--actor", "ana", "--yes")

    found = site.cli(*EXPORT, "--json").json()

    assert (found["events"], [doubt["id"] for doubt in found["possibly_theirs"]]) == ([], ["events"])


@pytest.mark.parametrize("fault", ["missing", "damaged"])
def test_a_copy_that_cannot_be_read_makes_the_export_incomplete(site, fault):
    site.add("Archived.", EXPIRED), site.night()
    [file] = (site.folder / "lake/private/archive").rglob("*.parquet")
    file.unlink() if fault == "missing" else file.write_bytes(b"torn")

    done = site.cli(*EXPORT, "--json")

    assert (done.status, done.json()["status"], fault in done.json()["problems"][0]) == (1, "incomplete", True)


def test_an_id_that_nothing_bears_is_no_success_and_writes_no_file(site):
    done = site.cli(*EXPORT, "--out", site.folder / "ana.html")

    assert (done.status, "no match" in done.out, (site.folder / "ana.html").exists()) == (1, True, False)


def test_records_in_a_memory_that_the_tenant_has_left_make_the_export_incomplete(site):
    site.add("Left behind.", 1), site.night()
    site.configure(memory_id=site.sandbox.add_memory("next").id), site.cli("tenant", "move", "acme", "--yes")

    done = site.cli(*EXPORT, "--json")

    assert (done.status, "no longer has" in done.json()["problems"][0]) == (1, True)
