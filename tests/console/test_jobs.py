import json
from functools import partial

import pytest

from memory_lifecycle import sealing
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.governance import export as exporting
from memory_lifecycle.jobs.erase import Erase, follow_up
from memory_lifecycle.night.sweep import look_after_lake
from memory_lifecycle.sealing import seal
from tests.site import ago
from tests.stories import CREATE, EXPIRED, hold, templated


def sealed(site, value):
    """As the web server does, with the key that a night publishes."""
    return seal(sealing.public(site.tables().lake.sealing_key), value)


def outbox(site):
    return site.tables().outbox.folder.paths()


def correction(console, record, *fields):
    """The preview of what a person types into a record's fields, and its parameters."""
    params = {"correct": True, "records": [record]}
    params |= console.run("forget", **params).data["confirmation"]["params"]
    params["sealed_fields"] = seal(params["key"], json.dumps(fields))
    return console.run("forget", **params), params


def test_ids_are_taken_as_people_type_them(site, console):
    (
        site.add("Ana's.", 1),
        site.add("Bo's.", 1, actor="bo"),
        site.add("Cy's.", 1, actor="cy"),
        site.watch(),
        site.night(),
    )

    done = console.do("erase", tenant=" acme ", actors=["  ana ", "", sealed(site, "bo"), "ana", " "])

    assert (done.error, site.texts()) == (None, ["Cy's."])
    assert "2 erased" in done.words


@pytest.mark.parametrize(
    ("job", "params", "why"),
    [
        ("erase", {"tenant": " ", "actors": ["ana"]}, "`tenant`: this is needed"),
        ("erase", {"actors": ["", " "]}, "at least one id"),
        ("erase", {"actors": ["ana", "bo, cy"]}, "`actors`: id 2"),
        ("erase", {"actors": ["ana"], "offboard": True}, "`actors` does not go with"),
        ("erase", {"actors": [seal("11" * 32, "ana")]}, "sealed for another lake"),
        ("hold", {"actor": "ana", "owner": "legal"}, "`reason`: this is needed"),
        ("hold", {"reason": "7", "owner": "legal", "until": "31.12.2030"}, "YYYY-MM-DD"),
        ("hold", {"reason": "7", "owner": "legal", "record": "mem-12"}, "a record id is"),
        ("forget", {"correct": True, "records": ["mem-12345678", "mem-12345679"]}, "one record"),
        ("inspect", {"what": "whatif", "policies": "strict: {treshold: 1}"}, "treshold: unknown key"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(site, console, job, params, why):
    site.add("Ana's.", 1)

    refused = console.run(job, **params, **{} if job == "inspect" else {"confirm": True})

    assert isinstance(refused.error, RefusedError)
    assert why in str(refused.error)
    assert (site.texts(), site.actions()) == (["Ana's."], [])


def test_a_preview_changes_nothing(site, console):
    live, archived = site.add("Live.", 1), site.add("Old.", EXPIRED)
    site.watch(), site.night()
    before = site.actions()

    previews = [
        console.run("restore", record=archived),
        console.run("forget", records=[live]),
        console.run("export", actor="ana"),
        console.run("erase", actors=["ana"]),
        console.run("erase", offboard=True),
        console.run("hold", actor="ana", reason="7", owner="legal"),
    ]

    assert all(preview.data["confirmation"] and not preview.error for preview in previews)
    assert (previews[0].texts, previews[1].texts) == (["Old."], ["Live."])
    assert "Covers 2 records" in previews[-1].words
    assert (site.texts(), site.actions(), outbox(site), site.tables().holds.all()) == (["Live."], before, [], [])


@pytest.mark.parametrize("change", ["the config", "the text"])
def test_a_preview_cannot_be_confirmed_once_it_no_longer_holds(site, console, change):
    record = site.add("The user likes tea.", 1)
    preview = console.run("forget", records=[record])
    assert "stays until 2028-03-09" in preview.words
    if change == "the config":
        site.configure(mode="live", kinds={"fact": {"disposal": "delete"}})
    else:
        site.memory.edit(record, "The user is allergic to nuts.")

    refused = console.confirm("forget", preview, records=[record])

    assert "changed since the preview" in str(refused.error)
    assert len(site.texts()) == 1


@pytest.mark.parametrize("change", ["a hold ends", "another lake", "a strategy's template"])
@pytest.mark.parametrize("job", ["forget", "offboard"])
def test_a_confirmation_never_takes_what_its_preview_showed_as_safe(site, console, job, change):
    held = site.add("Held.", 1)
    site.add("Free.", 1, actor="bo"), site.watch(), site.night()
    name = hold(site, "--record", held)
    job, params = (
        ("erase", {"offboard": True}) if job == "offboard" else ("forget", {"records": [*site.memory.records]})
    )
    preview = console.run(job, **params)
    if change == "a hold ends":
        console.do("hold", release=name)
    elif change == "another lake":
        site.configure_all(lake="elsewhere")
    else:
        templated(site, fact="/facts/{actorId}/", preference="/teams/{actorId}/")

    done = console.confirm(job, preview, **params)

    assert "Held." in site.texts()
    assert ("changed since the preview" in str(done.error)) == (job == "erase" or change != "a strategy's template")


def test_a_cleared_run_that_had_succeeded_does_not_undo_what_came_after(site, console):
    record = site.add("Old.", EXPIRED)
    site.add("Bo's.", 1, actor="bo"), site.watch(), site.night()
    jobs = [
        ("restore", {"record": record}),
        ("forget", {"records": [record]}),
        ("export", {"actor": "bo"}),
        ("erase", {"actors": ["bo"]}),
    ]
    runs = [partial(console.run, job, site.run(), **params, confirm=True) for job, params in jobs]
    assert [run().error for run in runs] == [None] * 4
    site.wait(hours=10), site.add("Bo is back.", actor="bo"), site.configure(prune_days=30)
    before = site.actions()

    assert [run().data["title"] for run in runs] == ["Done already"] * 4
    assert (site.texts(), site.actions(), outbox(site)) == (["Bo is back."], before, [])


def test_a_runs_sweep_follows_up_no_erasure_but_its_own(site, console):
    site.configure(mode="shadow")
    site.add("Ana's.", 1), site.add("Bo's.", 1, actor="bo"), site.watch(), site.night()
    name = hold(site, "--actor", "ana")
    console.do("erase", actors=["ana"]), console.do("hold", release=name), console.do("erase", actors=["bo"])

    follow_up(Erase(tenant="acme", confirm=True), console.call(), [site.tables().erasures.all()[-1].id])

    assert site.texts() == ["Ana's."]


def test_a_repeated_erasure_is_confirmed_before_its_leftovers_are_decided(site, console):
    site.add("Ana's.", 1), site.add("A note.", 1, kind="other"), site.watch(), site.night()
    assert "Preview with these decisions" in console.run("erase", actors=["ana"]).words
    console.do("erase", actors=["ana"]), site.wait(days=5), site.add("Ana is back.")

    preview = console.run("erase", actors=["ana"])

    assert "Preview with these decisions" not in preview.words
    assert "Preview with these decisions" in console.confirm("erase", preview, actors=["ana"]).words
    assert site.texts() == ["A note."]


def test_remove_is_refused_once_it_would_do_more_than_the_page_said(site, console):
    record = site.add("The user has asthma.", 40, metadata={"risk": "high"})
    site.watch(), site.night()
    shown = console.page("review").data["blocks"][0]["offer"]["params"]
    site.configure(mode="live", kinds={"fact": {"disposal": "delete"}})

    assert "mode or disposal has changed" in console.run("review", **shown, remove=[record]).words
    site.next_night()
    assert site.texts() == ["The user has asthma."]


def test_a_refused_correction_destroys_its_key_too(site, console):
    record = site.add("The user lives in Oslo.", 1)
    preview, params = correction(console, record, "The user lives in Bern.")
    site.memory.edit(record, "The user lives in Bergen.")

    refused = console.confirm("forget", preview, **params)

    assert (isinstance(refused.error, RefusedError), site.texts(), outbox(site)) == (
        True,
        ["The user lives in Bergen."],
        [],
    )


def test_what_is_held_is_not_forgotten_and_the_run_is_red(site, console):
    free, held = site.add("Free.", 1), site.add("Held.", 1)
    hold(site, "--record", held)

    done = console.do("forget", records=[f"{free}, {held}"])

    assert str(done.error) == "1 forgotten, 1 held"
    assert done.data["status"] == {"text": "1 forgotten, 1 kept by a hold", "tone": "check"}
    assert site.texts() == ["Held."]


def test_a_corrections_text_cannot_be_read_from_its_parameters_once_it_is_done(site, console):
    record = site.add("The user lives in Oslo.", 1)
    preview, params = correction(console, record, "The user lives in Zürich.")
    assert preview.texts == ["The user lives in Oslo.", "The user lives in Zürich."]
    site.sandbox.fail(CREATE, "AccessDeniedException")
    assert not isinstance(console.confirm("forget", preview, **params).error, RefusedError | None)
    site.sandbox.heal()

    done = console.confirm("forget", preview, **params)

    assert (done.error, site.texts(), outbox(site)) == (None, ["The user lives in Zürich."], [])
    assert "rich" not in json.dumps([params, preview.data, done.data], ensure_ascii=False)
    with pytest.raises(RefusedError):
        sealing.unseal(site.tables().lake.sealing_key, params["sealed_fields"])
    assert "Zürich" not in preview.texts[-1]
    assert "has been used" in str(console.confirm("forget", preview, **params).error)


def test_a_hold_whose_run_is_cleared_is_placed_once_and_stays_released(site, console):
    params = {"run": site.run(), "reason": "Case 7", "owner": "legal", "confirm": True}
    console.run("hold", **params), console.run("hold", **params)
    [placed] = site.tables().holds.all()

    console.do("hold", release=placed.id)
    again = console.run("hold", **params)

    assert again.data["status"]["text"] == "released"
    assert [row.action for row in site.actions()] == ["hold", "release"]
    assert site.tables().registration.holds == []


def test_releasing_a_hold_warns_of_the_erasure_that_waits_for_it(site, console):
    site.add("Ana's.", 1), site.watch(), site.night()
    name = hold(site, "--actor", "ana")
    early = console.run("hold", release=name)
    assert "legal hold keeps" in console.do("erase", actors=["ana"]).words

    assert "changed since the preview" in str(console.confirm("hold", early, release=name).error)
    assert "An erasure is waiting" in console.run("hold", release=name).words


def test_many_answers_go_in_one_run_and_a_refused_one_costs_no_other(site, console):
    for illness in ("asthma", "gout", "mumps"):
        site.add(f"The user has {illness}.", 40, metadata={"risk": "high"})
    site.watch(), site.night()
    asked = [choice["id"] for choice in console.page("review").data["blocks"][0]["choices"]]

    done = console.run("review", keep=asked[:1], remove=["mistyped", *asked[1:]])

    assert str(done.error) == "3 recorded, 1 refused"
    site.next_night()
    assert len(site.texts()) == 1
    assert {row.operator for row in site.actions(action="review")} == {"sam"}


def test_a_cleared_run_does_not_undo_a_later_answer(site, console):
    record = site.add("The user has asthma.", 40, metadata={"risk": "high"})
    site.watch(), site.night()
    console.run("review", first := site.run(), remove=[record])
    site.wait(minutes=1), console.run("review", keep=[record])

    assert "has answered keep meanwhile" in console.run("review", first, remove=[record]).words
    site.next_night()
    assert site.texts() == ["The user has asthma."]


@pytest.mark.parametrize("end", ["an erasure", "a deletion", "three days", "a move"])
def test_text_in_the_outbox_ends_with(any_site, console, end):
    site = any_site
    site.configure(mode="live", kinds={"fact": {"disposal": "delete"}})
    record = site.add("The user lived in Zanzibar.", 1)
    site.add("Bo's.", 1, actor="bo"), site.watch(), site.night()
    files = console.do("export", actor="ana").data["files"] | console.do("export", actor="bo").data["files"]
    files |= console.run("inspect", what="records", write_text=True).data["files"]
    assert len(site.files_holding("Zanzibar")) == 3
    assert sorted(files) == outbox(site)

    if end == "an erasure":
        console.do("erase", actors=["ana"])
    elif end == "a deletion":
        console.do("forget", records=[record])
    elif end == "a move":
        site.configure(namespace="/facts/"), console.do("tenant")
    else:
        for left in (5, 5, 0):
            site.wait(days=1)
            assert (look_after_lake(site.deployment, site.run()), len(outbox(site))) == ([], left)

    assert site.files_holding("Zanzibar") == []
    assert len(outbox(site)) == 2 * (end in ("an erasure", "a deletion"))


def test_an_export_is_not_written_after_an_erasure_that_overtook_it(site, console, monkeypatch):
    site.add("The user lived in Zanzibar.", 1), site.watch(), site.night()
    export = exporting.export
    monkeypatch.setattr(exporting, "export", lambda *given: [export(*given), console.do("erase", actors=["ana"])][0])

    late = console.run("export", actor="ana", confirm=True)

    assert "an erasure ran" in str(late.error)
    assert site.files_holding("Zanzibar") == []


def test_an_id_that_nothing_bears_is_no_success(site, console):
    site.add("Ana's.", 1)

    assert console.run("export", actor="Ana").data["confirmation"] is None
    for done in (console.run("export", actor="Ana", confirm=True), console.do("erase", actors=["Ana"])):
        assert (bool(done.error), done.data["status"]["text"], done.data["files"]) == (True, "no match", {})


def test_leftovers_are_decided_on_the_receipt(site, console):
    site.configure(extraction_lag_seconds=0)
    site.add("Ana's.", 1), (note := site.add("A note.", 1, kind="other")), site.watch(), site.night()
    first = console.do("erase", actors=["ana"])
    assert (str(first.error), first.texts) == ("1 incomplete", ["ana", "A note."])

    again = first.data["blocks"][-1]["offer"]["params"]
    done = console.do("erase", **again | {"include": [note]})

    assert "ana" not in again["actors"]
    assert (done.error, site.texts()) == (None, [])
    [[receipt, *_]] = console.page("erasures").data["blocks"][0]["rows"]
    assert f"Included {note}" in console.page(**receipt["to"]).words


def test_a_tenant_is_renamed_without_a_shell(site, console):
    site.add("Old.", EXPIRED), site.watch(), site.night()
    site.configure("apex", **site.drop_tenant("acme"))

    done = console.do("tenant", tenant="apex", renamed_from="acme")

    assert "acme is now apex" in done.words
    assert console.page("records", tenant="apex", state="archived").texts[0] == "Old."


def test_an_attestation_with_exceptions_is_red(site, console):
    site.add("New.", 1), site.watch(), site.night()
    assert console.run("inspect", what="attest").error is None

    site.next_night(days=3)
    missed = console.run("inspect", what="attest")

    assert "1 exception" in str(missed.error)
    assert "Missed 2027-03-11 to 2027-03-12" in missed.words


def test_policies_are_tried_as_typed(site, console):
    site.add("The user owns a canoe.", 100), site.watch(100), site.night()

    tried = console.run("inspect", what="whatif", policies="lax:\r\n  threshold: 0.01\r\n", last=str(ago(9).date()))

    assert [row[0] for row in tried.data["blocks"][1]["rows"]] == ["current", "lax"]
    assert "<polyline" in tried.html
