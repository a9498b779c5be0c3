import json

import pytest

from memory_lifecycle import api, clock
from tests.consolidation.scripts import NEW_JOB, OLD_JOB, claiming
from tests.stories import ALIKE, CREATE, DELETE, EXPIRED, hold

KINDS = ["fact", "preference", "summary", "episode", "reflection", "other"]


def forget(site, *records, confirm=True):
    return [r.status for r in api.forget("acme", records, operator="kim", confirm=confirm, config=site.config_file)]


def correct(site, record, text, confirm=True):
    return api.correct("acme", record, text, operator="kim", confirm=confirm, config=site.config_file)


def restore(site, *arguments):
    return [
        row["status"]
        for row in site.cli("restore", "--tenant", "acme", "--yes", "--json", *arguments).json()["records"]
    ]


def test_any_kind_is_forgotten_in_any_mode_and_returns_only_by_id(site):
    site.configure(mode="shadow")
    records = [site.add(f"A {kind}.", 1, kind=kind) for kind in KINDS[:3]]
    site.night()
    records += [site.add(f"A {kind}.", 1, kind=kind) for kind in KINDS[3:]]

    assert (forget(site, *records, confirm=False), site.sandbox.changing_calls()) == (["preview"] * 6, [])
    assert (forget(site, *records), site.texts()) == (["forgotten"] * 6, [])

    assert [(row.action, row.operator) for row in site.actions(reason="forgotten")] == [("archive", "kim")] * 6
    assert (forget(site, records[0]), site.next_night().problems) == (["already_gone"], [])
    assert "asked for it to be forgotten" in site.cli("explain", "--tenant", "acme", records[0]).out
    assert (restore(site, "--since", "2027-03-01"), restore(site, "--record", records[0])) == (
        ["withheld"] * 6,
        ["restored"],
    )


@pytest.mark.parametrize(
    "act", [forget, lambda site, record: correct(site, record, "Right.")], ids=["forget", "correct"]
)
@pytest.mark.parametrize(("mode", "copies"), [("live", 0), ("soft", 2)])
def test_the_original_is_kept_only_as_the_disposal_says(site, act, mode, copies):
    old = site.add("Zanzibar.", EXPIRED)
    site.night(), restore(site, "--record", old)
    site.configure(mode=mode, kinds={"fact": {"disposal": "delete"}})

    act(site, *site.memory.records)

    assert ("Zanzibar." in site.texts(), len(site.files_holding("Zanzibar"))) == (False, copies)
    assert (set(restore(site, "--actor", "ana")), site.next_night().problems) == ({"withheld"}, [])


@pytest.mark.parametrize("by", ["user", "metadata", "an id that the service has since replaced"])
def test_a_hold_binds_both(site, by):
    record = site.add("Held.", 1, metadata={"legal_hold": "true"} if by == "metadata" else None)
    site.night()
    if by != "metadata":
        hold(site, *(("--actor", "ana") if by == "user" else ("--record", record)))
        record = site.memory.reissue(record)

    done = site.cli("forget", "--tenant", "acme", "--record", record, "--yes")

    assert (done.status, correct(site, record, "Changed.").status, site.texts()) == (1, "held", ["Held."])
    assert [row.action for row in site.actions(detail="legal_hold")] == ["forget", "correct"]


def test_one_unknown_id_refuses_them_all(site):
    record = site.add("Stays.", 1)

    for unknown in ("mem-" + "0" * 36, "typo"):
        assert site.cli("forget", "--tenant", "acme", "--record", record, "--record", unknown, "--yes").status == 2
    assert site.texts() == ["Stays."]


def test_a_reissued_record_is_forgotten_under_its_new_id(site):
    record = site.add("Wrong.", 1)
    site.night(), site.memory.reissue(record)

    assert (forget(site, record), site.texts(), site.next_night().problems) == (["forgotten"], [], [])


def test_a_source_lives_on_in_its_merge_and_stays_out_once_that_is_forgotten(site, merged):
    sources, result = merged

    assert (forget(site, sources[0]), forget(site, result)) == (["lives_on"], ["forgotten"])
    assert (restore(site, "--actor", "ana"), site.texts()) == (["withheld"] * 3, [])


def test_a_record_that_is_archived_already_is_kept_out_of_a_restore(site):
    record = site.add("Old.", EXPIRED)
    site.night()

    assert (forget(site, record), restore(site, "--actor", "ana")) == (["already_gone"], ["withheld"])


@pytest.mark.parametrize("kind", KINDS)
def test_a_correction_takes_the_place_of_any_kind(site, kind):
    record = site.add("Wrong.", 1, kind=kind, metadata={"topic": "travel"})
    was = site.memory.records[record]

    assert (correct(site, record, "Zanzibar.", confirm=False).status, site.texts()) == ("preview", ["Wrong."])
    result = correct(site, record, "Zanzibar.")

    [now] = site.memory.records.values()
    assert (result.status, result.new_id, now.text) == ("corrected", now.id, "Zanzibar.")
    assert (now.namespace, now.strategy_id, now.metadata) == (was.namespace, was.strategy_id, was.metadata)
    assert (correct(site, record, "Zanzibar.").status, site.next_night().problems) == ("already_corrected", [])
    assert (site.scores()[now.id].kind, site.files_holding("Zanzibar")) == (kind, [])


def test_a_correction_is_not_consolidated_away(site):
    site.configure(consolidation={"enabled": True})
    correct(site, site.add("Wrong.", 1), OLD_JOB), correct(site, site.add("Off.", 1, actor="bo"), ALIKE[0])
    site.wait(hours=1), site.add(NEW_JOB), site.add(ALIKE[0], actor="bo")
    site.sandbox.model = claiming("supersede")

    assert [site.next_night().consolidated for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    ("original", "stored"),
    [
        (
            json.dumps({"context": "Said so.", "preference": "Coffee", "categories": ["drinks"]}),
            json.dumps({"context": "", "preference": "Tea & <3", "categories": ["drinks"]}),
        ),
        ('<topic name="Drinks">Coffee</topic>', '<topic name="Correction">Tea &amp; &lt;3</topic>'),
    ],
)
def test_plain_words_are_put_into_the_records_form(site, original, stored):
    correct(site, site.add(original, 1), "Tea & <3")

    assert site.texts() == [stored]


@pytest.mark.parametrize("text", [" ", "x" * 16_001, '{"other": "keys"}', '{"preference": "Tea"}'], ids=range(4))
def test_a_text_that_cannot_be_a_correction_is_refused(site, text):
    record = site.add('{"preference": "Tea"}', 1)

    done = site.cli("correct", "--tenant", "acme", "--record", record, "--text", text, "--yes")

    assert (done.status, site.sandbox.changing_calls()) == (2, [])


@pytest.mark.parametrize(("operation", "left"), [(CREATE, ["Wrong."]), (DELETE, ["Right.", "Wrong."])])
def test_a_correction_that_fails_loses_nothing_and_is_finished_by_the_next(site, operation, left):
    site.configure(consolidation={"enabled": True})
    record = site.add("Wrong.", 1)
    site.sandbox.fail_item(None, operation, code=403)

    assert (correct(site, record, "Right.").status, site.texts()) == ("failed", left)
    site.sandbox.heal()
    assert site.next_night().problems == []
    assert (correct(site, record, "Right.").status, site.texts()) == ("corrected", ["Right."])


@pytest.mark.parametrize("since", ["reissued", "restored"])
def test_a_correction_is_written_once_whatever_becomes_of_the_original(site, since):
    record = site.add("Wrong.", 1)
    if since == "reissued":
        site.sandbox.fail_item(None, DELETE, code=403), correct(site, record, "Right."), site.sandbox.heal()
        site.memory.reissue(record)
    else:
        correct(site, record, "Right."), restore(site, "--record", record)

    assert (correct(site, record, "Right.").status, site.texts()) == ("corrected", ["Right."])
    assert site.next_night().problems == []


def test_a_corrected_record_lives_on_in_its_correction(site):
    made = correct(site, record := site.add("Wrong.", 1), "Right.")

    [result] = api.forget("acme", record, operator="kim", confirm=True, config=site.config_file)

    assert (result.status, result.new_id) == ("lives_on", made.new_id)


def test_a_twin_that_no_inventory_has_seen_is_named(site):
    record = site.add("Twice.", 1)
    site.night()
    twin = site.add("Twice.")

    assert twin in site.cli("forget", "--tenant", "acme", "--record", record, "--yes").out
    assert (forget(site, record), forget(site, record, twin)) == (["lives_on"], ["already_gone", "forgotten"])


def test_listings_are_waited_for_before_a_record_counts_as_gone(site):
    record = site.add("Wrong.", 1)
    site.night(), site.configure(list_lag_seconds=180)
    site.sandbox.lag_seconds = 170
    site.memory.vanish(record)
    again = {"requestIdentifier": "1", "namespaces": ["/facts/ana/"], "content": {"text": "Wrong."}}
    site.opened()[1].call("batch_create_memory_records", "records", records=[again | {"timestamp": clock.now()}])

    assert (forget(site, record), site.texts()) == (["forgotten"], [])


@pytest.mark.parametrize(("disposal", "copies"), [("archive", 3), ("delete", 1)])
def test_a_forgotten_source_does_not_come_back_in_its_archived_merge(site, merged, disposal, copies):
    site.configure(archive_days=1000), site.next_night(days=EXPIRED)
    site.configure(mode="live", kinds={"fact": {"disposal": disposal}})

    assert (forget(site, merged[0][0]), len(site.archived())) == (["already_gone"], copies)
    restore(site, "--since", clock.today())
    assert site.texts() == []


def test_a_catalog_from_a_backup_revives_nothing_that_was_forgotten(site):
    record = site.add("Old.", EXPIRED)
    site.night()
    backup = (folder := site.tables().private("catalog")).read("catalog.parquet")
    forget(site, record), folder.write("catalog.parquet", backup)

    assert restore(site, "--actor", "ana") == ["withheld"]


def test_forget_says_until_when_a_copy_stays_and_destroy_leaves_none(any_site):
    site, forget = any_site, ("forget", "--tenant", "acme", "--yes", "--record")
    first, second = site.add("The user lived in Zanzibar.", 1), site.add("The user left Timbuktu.", 1)

    assert "stays until 2028-03-09" in site.cli(*forget, first).out
    assert site.files_holding("Zanzibar")
    results = site.cli(*forget, first, "--record", second, "--destroy", "--json").json()["records"]

    assert [(own["status"], own["copy_until"]) for own in results] == [("already_gone", None), ("forgotten", None)]
    assert site.files_holding("Zanzibar") + site.files_holding("Timbuktu") + site.texts() == []


def test_destroy_takes_the_copy_of_a_duplicate_and_says_that_its_twin_lives_on(site):
    site.configure(consolidation={"enabled": True})
    older, newer = site.add("The user owns a canoe.", 3), site.add("The user owns a canoe.", 2)
    site.watch(), site.night()

    done = site.cli("forget", "--tenant", "acme", "--yes", "--destroy", "--record", older, "--json")

    assert (done.status, done.json()["records"][0]["new_id"], site.archived()) == (1, newer, [])


def test_forget_names_the_users_other_records_that_quote_the_text(site):
    record = site.add("The user has asthma.", 1)
    summary = '<topic name="Health">Said that the user has asthma, and coughs.</topic>'
    quoting = [site.add(summary, age, kind="summary", session=f"s{age}") for age in (1, 100)]
    site.add("The user has asthmatic cats.", 1), site.add("I hear the user has asthma.", 1, actor="bo")
    site.watch(), site.night()

    [result] = site.cli("forget", "--tenant", "acme", "--record", record, "--yes", "--json").json()["records"]

    assert (result["status"], result["quoted_in"]) == ("forgotten", sorted(quoting))
