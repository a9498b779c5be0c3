"""A page is green only if all is well, red only if something failed, and agrees with the others."""

import json
import re

import pytest

from memory_lifecycle.governance import review
from memory_lifecycle.night.report import report
from memory_lifecycle.text.content import in_form_of, readable
from memory_lifecycle_page.render import render_report
from tests.site import ago
from tests.stories import EXPIRED, add_many, hold

PREFERENCE = json.dumps({"context": "Asked for it", "preference": "Likes tea", "categories": ["food", "drink"]})


def attest(console):
    return console.run("inspect", what="attest")


@pytest.mark.parametrize("why", ["shadow mode", "recently restored"])
def test_records_past_retention_are_an_exception(site, console, why):
    site.configure(mode="shadow" if why == "shadow mode" else "soft")
    add_many(site, 2, EXPIRED), site.watch(), site.night()
    if why == "recently restored":
        console.do("restore", actor="ana"), site.night()

    attested = attest(console)

    assert attested.error
    assert f"2 records are past retention, and still there: {why}" in attested.words
    assert "Fact 365 days" in attested.words
    assert f"Restored {2 * (why == 'recently restored')}" in attested.words


def test_a_record_that_a_hold_keeps_or_that_fell_due_since_the_night_is_no_exception(site, console):
    hold(site, "--record", site.add("Held.", EXPIRED)), site.add("Nearly due.", 364.9), site.watch()
    night = site.night()
    site.wait(hours=12)

    attested = attest(console)

    assert attested.error is None
    verdict = (
        f"no exceptions since the first night, on {night.finished_at.date()}; a hold keeps 1 record past retention"
    )
    assert attested.data["status"] == {"text": verdict, "tone": "check"}


def test_an_erasure_that_matched_nobody_is_an_exception(site, console):
    site.add("Ana's.", 1), site.watch(), site.night(), console.do("erase", actors=["Ana"]), site.next_night()

    assert "1 erasure is without effect" in attest(console).words


@pytest.mark.parametrize(("on", "words"), [("--actor", "a hold would keep it"), ("--record", "a hold would keep some")])
def test_a_hold_shows_in_an_erasures_preview_and_leaves_its_run_green(site, console, on, words):
    record, _ = site.add("Ana's.", 1), site.add("Hers too.", 1)
    hold(site, on, "ana" if on == "--actor" else record)

    preview, done = console.run("erase", actors=["ana"]), console.do("erase", actors=["ana"])

    assert preview.data["status"] == {"text": words, "tone": "check"}
    assert (done.error, done.data["status"]) == (None, {"text": "kept by a hold", "tone": "check"})
    assert site.cli("erase", "--tenant", "acme", "--actor", "ana", "--yes").status == 1


def test_a_restore_of_every_copy_is_green_though_some_records_never_had_one(site, console):
    site.configure(mode="live", kinds={"episode": {"disposal": "delete"}})
    site.add("Old.", EXPIRED), (deleted := site.add("They met.", EXPIRED, kind="episode")), site.watch()

    done = console.do("restore", runs=[site.night().run_id])

    assert (done.error, done.data["status"]["tone"]) == (None, "check")
    assert console.run("restore", record=deleted, confirm=True).error
    assert "In the archive 0" in console.page("tenant").words
    assert "In the archive 0" in console.page("user", user=site.tables().lake.keyed("ana")).words


def test_a_page_that_was_opened_before_a_keep_does_not_overturn_it_but_another_can(site, console):
    record = site.add("The user has asthma.", 40, metadata={"risk": "high"})
    site.watch(), site.night()
    stale = console.page("review").data["blocks"][0]["offer"]["params"]
    site.wait(minutes=1), console.run("review", keep=[record]), site.wait(minutes=1)

    assert "sam has answered keep meanwhile" in console.run("review", **stale, remove=[record]).words

    answered = console.page("review", state="answered")
    [block] = answered.data["blocks"]
    assert (list(block["choices"][0]["options"]), answered.texts[0]) == (["remove"], "The user has asthma.")
    assert block["offer"]["params"].pop("changes")  # for the route alone
    assert console.run("review", **block["offer"]["params"], remove=[block["choices"][0]["id"]]).error is None
    site.next_night()
    assert (site.texts(), "There is none" in console.page("review", state="answered").words) == ([], True)


def test_a_failed_tenants_page_opens_with_its_cause(site, console):
    site.add("New.", 1), site.watch(), site.night(), site.sandbox.fail("ListMemoryRecords", "AccessDeniedException")
    site.next_night()

    page = console.page("tenant").data

    assert (page["status"]["tone"], "AccessDeniedException" in page["blocks"][0]["lines"][0]) == ("failed", True)


def test_a_mistyped_memory_is_not_told_to_move(site):
    site.add("New.", 1), site.watch(), site.night()
    site.configure(memory_id="acme-0000000000")

    summary = site.cli("run", "--json").json() | {"prices": site.config.prices.model_dump()}

    html = render_report([summary], {"acme.sweep": "refused", "acme.audit": "refused"})
    assert f"in the config, which was {site.memory.id}" in html
    assert ("jobs/move" in html, "/tasks/acme.sweep" in html, "/tasks/acme.audit" in html) == (False, True, False)


def test_an_earlier_nights_links_outlast_a_rename(site, console):
    site.add("Old.", EXPIRED), site.watch()
    night = site.night()
    site.configure("apex", **site.drop_tenant("acme")), console.do("tenant", tenant="apex", renamed_from="acme")

    page = console.page("records", run=night.run_id, day=ago(0).date(), done="expired")

    assert (page.data["tenant"], page.texts[0]) == ("apex", "Old.")


def test_offboarding_leaves_no_question(site, console):
    site.configure(limits={"max_records": 0})
    site.add("Old.", EXPIRED), site.add("The user has gout.", 40, metadata={"risk": "high"}), site.watch(), site.night()
    assert {question.topic for question in review.pending(site.tables())} == {"plan", "sensitive"}

    console.do("erase", offboard=True)

    assert "Nothing waits" in console.page("review", tenant="").words


def test_a_removed_duplicates_story_does_not_say_keep(site, console):
    older, _ = site.add("The user owns a canoe.", 3), site.add("The user owns a canoe.", 2)
    site.watch(), site.night()

    story = console.page("record", record=older).words

    assert ("because a newer record says the same" in story, "Last decision" in story) == (True, False)


def test_a_hold_in_metadata_is_listed(site, console):
    site.add("Held.", 1, metadata={"legal_hold": "true"}), site.add("Free.", 1), site.watch(), site.night()

    [cell] = console.page("holds", tenant="").data["blocks"][-1]["lines"]

    assert (cell["text"], console.page(**cell["to"]).texts[0]) == ("acme: 1 record", "Held.")
    assert "acme: 1 record" in site.cli("hold", "list").out


def test_an_id_is_taken_as_short_as_a_list_shows_it(site, console):
    record = site.add("New.", 1)
    site.watch(), site.night()

    assert "0 known ids begin with" in str(console.run("forget", records=["mem-00000000"]).error)
    assert (console.do("forget", records=[record[:12]]).error, site.texts()) == (None, [])


@pytest.mark.parametrize(
    ("original", "old", "new"),
    [
        (PREFERENCE, "Likes tea", "Likes coffee"),
        (PREFERENCE, "drink", "hot drinks"),
        ('{"goal": "Run", "times_a_week": 3, "is_met": false}', "3", "4"),
        ('<topic name="Diet">Eats fish &amp; eggs</topic>\n<topic name="Home">Oslo</topic>', "Oslo", "Bern"),
    ],
)
def test_a_correction_that_is_typed_as_the_page_shows_it_keeps_each_field(original, old, new):
    assert in_form_of(original, readable(original).replace(old, new)) == original.replace(old, new)


def test_a_correction_offers_its_fields_and_previews_what_will_be_stored(site, console):
    record = site.add(PREFERENCE, 1, kind="preference")

    offered = console.run("forget", correct=True, records=[record]).data["confirmation"]["fields"]

    shown = console.reveal(cell["private"] for field in offered for cell in field)
    assert [shown[text["private"]].text for _, text in offered] == ["Asked for it", "Likes tea", "food; drink"]
    assert [shown[name["private"]].text for name, _ in offered] == ["context", "preference", "categories"]


def test_no_page_has_jargon_or_a_plural_of_one(site, console):
    site.configure(archive_days=1, extraction_lag_seconds=0)
    old, risky = site.add("Old.", EXPIRED), site.add("The user has gout.", 40, metadata={"risk": "high"}, actor="bo")
    unused = site.add("The user owns a canoe.", 60, actor="cy")
    site.watch(), hold(site, "--actor", "dee"), site.add("Dee's.", 1, actor="dee"), site.add("Eve's.", 1, actor="eve")
    night, key = site.night(), site.tables().lake.keyed("ana")
    site.next_night(days=2)

    pages = [
        *(console.page(name) for name in ("tenant", "records", "review", "merges", "audit", "holds", "registry")),
        *(console.page("record", record=record) for record in (old, risky, unused)),
        console.page("user", user=key),
        console.run("restore", actor="ana"),
        console.run("erase", actors=["dee", "eve"]),
        console.do("erase", actors=["dee"]),
        console.do("erase", actors=["eve"]),
        console.do("forget", records=[risky]),
        console.page("erasures"),
        attest(console),
    ]
    summary = report(site.run(id=night.run_id), {"acme": night}) | {"prices": site.config.prices.model_dump()}
    words = re.sub(r"(?s)<head>.*</head>|<[^>]*>", " ", render_report([json.loads(json.dumps(summary))]))

    jargon = r"(?i:\b(?:laps|sweep|catalog|prune band)).*|\s--\w+|(?<![\w,.:-])1 (?:record|night|day|user|pack)s.*"
    assert [found for text in [words, *(page.words for page in pages)] for found in re.findall(jargon, text)] == []


@pytest.mark.parametrize(
    "slip", [{"actors": ["ana"]}, {"actor": ""}, {"actor": " "}, {"records": []}, {"record": ""}], ids=str
)
def test_a_slip_in_a_dags_parameters_does_not_widen_its_request(site, console, slip):
    site.add("Old.", EXPIRED), site.add("Old too.", EXPIRED, actor="bo"), site.watch()
    night = site.night()

    for dag, asked in {"hold": {"reason": "Case 7", "owner": "legal"}, "restore": {"runs": [night.run_id]}}.items():
        assert re.search(
            "there is no parameter|it is blank", str(console.run(dag, **asked, **slip, confirm=True).error)
        )

    assert (site.texts(), site.tables().holds.all()) == ([], [])
    assert site.cli("restore", "--tenant", "acme", "--record", ",", "--run", night.run_id, "--yes").status == 2


@pytest.mark.parametrize(
    ("original", "typed"),
    [(PREFERENCE, "preference:"), ('<topic name="Login">It failed.</topic>', "Login:"), ('["Tea", "Jam"]', "Coffee")],
)
def test_a_correction_neither_empties_a_record_nor_breaks_its_form(site, original, typed):
    done = site.cli("correct", "--tenant", "acme", "--record", site.add(original, 1), "--text", typed)

    assert (done.status, site.texts()) == (2, [original])


def test_a_preference_in_an_array_stays_in_one():
    corrected = in_form_of(f"[{PREFERENCE}]", readable(f"[{PREFERENCE}]").replace("tea", "coffee"))

    assert corrected == f"[{PREFERENCE}]".replace("tea", "coffee")


def test_a_correction_names_the_twin_and_its_original_can_be_destroyed(site):
    wrong, twin = (site.add("The user lives in Oslo.", age) for age in (1, 2))
    acme = ("--tenant", "acme", "--record", wrong, "--yes", "--json")

    [corrected] = site.cli("correct", *acme, "--text", "The user lives in Rome.").json()["records"]
    site.cli("forget", "--tenant", "acme", "--record", twin, "--yes")
    destroyed = site.cli("forget", *acme, "--destroy")

    assert (corrected["quoted_in"], destroyed.status, site.texts()) == ([twin], 0, ["The user lives in Rome."])
    assert f"the copies of {twin} have its words" in destroyed.json()["records"][0]["note"]


def test_remove_is_refused_of_a_record_that_has_changed_since_it_was_asked_about(site, console):
    record = site.add("The user has asthma.", 40, metadata={"risk": "high"})
    site.watch(), site.night()
    site.memory.edit(record, text="The user has no asthma.")

    assert "has changed or gone since it was queued" in console.run("review", remove=[record]).words
