"""To a person's request, a packed record is in the store."""

import pytest

from memory_lifecycle.night.pack import pack
from tests.packing.shop import FACTS, away, lines, night, pack_of, packs
from tests.stories import ALIKE, CREATE, DELETE, Killed, catalog, hold, kill_after, scored


def ask(site, command, *arguments, status=0):
    done = site.cli(command, "--tenant", "acme", *arguments)
    assert done.status == status, done.out + done.err
    return done


def test_forgetting_a_line_leaves_it_in_no_pack(site, ids):
    ask(site, "forget", "--record", ids[0])
    assert len(packs(site)) == 2

    ask(site, "forget", "--record", ids[0], "--yes")

    assert lines(site) == sorted(FACTS[1:])
    assert [copy.text for copy in site.archived() if FACTS[0] in copy.text] == [FACTS[0]]
    assert night(site).packed == 5
    site.add("Hello again.", 0)
    night(site)
    assert site.texts() == sorted([*FACTS[1:], "Hello again."])


def test_forgetting_under_delete_leaves_it_nowhere(site, ids):
    site.configure(mode="live", kinds={"fact": {"disposal": "delete"}})

    ask(site, "forget", "--record", ids[0], "--yes")

    assert (site.files_holding("fears thunder"), lines(site)) == ([], sorted(FACTS[1:]))


def test_forgetting_takes_back_a_pack_that_a_killed_night_left(site):
    ids = away(site)
    with pytest.raises(Killed):
        pack(*kill_after(site, CREATE), scored(site))

    ask(site, "forget", "--record", ids[0], "--yes")

    assert site.texts() == sorted(FACTS[1:])


def test_a_pack_is_not_forgotten_whole_by_its_id(site, ids):
    assert ids[0] in ask(site, "forget", "--record", pack_of(site, ids[0]), "--yes", status=2).err
    assert lines(site) == sorted(FACTS)


def test_a_line_is_not_called_forgotten_while_its_pack_is_elsewhere(site, ids):
    site.memory.reissue(pack_of(site, ids[0]))

    assert "run a night" in ask(site, "forget", "--record", ids[0], "--yes", status=1).err
    night(site)
    ask(site, "forget", "--record", ids[0], "--yes")
    assert lines(site) == sorted(FACTS[1:])


def test_a_correction_replaces_one_line_and_is_no_return(site, ids):
    ask(site, "correct", "--record", ids[0], "--text", "Pilot is fearless.", "--yes")

    assert (night(site).packs, lines(site)) == (2, sorted([*FACTS[1:], "Pilot is fearless."]))


def test_explain_and_export_show_the_records_and_not_their_packs(site, ids):
    told = ask(site, "explain", ids[0]).out
    export = ask(site, "export", "--actor", "ana", "--json").json()

    assert "It is in the store" in told
    assert pack_of(site, ids[0]) in told
    assert ids[0] in ask(site, "explain", pack_of(site, ids[0])).out
    assert sorted(record["text"] for record in export["records"]) == sorted(FACTS)
    assert (export["archive"], export["removed"]) == ([], [])


def test_an_erasure_takes_packs_and_counts_their_records(site, ids):
    away(site, "bo", ["Bo rows.", "Bo sings."])
    night(site)
    [preview] = ask(site, "erase", "--actor", "ana", "--json").json()["receipts"]

    [receipt] = ask(site, "erase", "--actor", "ana", "--yes", "--json").json()["receipts"]

    assert (receipt["status"], receipt["counts"]["records"], preview["counts"]["records"]) == ("erased", 12, 12)
    assert (lines(site), site.files_holding("Pilot"), site.files_holding("/ana/")) == (
        ["Bo rows.", "Bo sings."],
        [],
        [],
    )
    assert (night(site).removed, site.runs()[-1].closing) == (12, 2)


def test_an_erasure_leaves_only_the_held_line_of_a_pack(site, ids):
    held = hold(site, "--record", ids[0])

    receipt = erase(site)

    assert (receipt["status"], site.texts(), site.files_holding("lamb")) == ("held", FACTS[:1], [])
    night(site)
    assert site.cli("hold", "release", "--tenant", "acme", held).status == 0
    night(site)
    assert (site.texts(), site.files_holding("Pilot")) == ([], [])


def erase(site, actor="ana"):
    return site.cli("erase", "--tenant", "acme", "--actor", actor, "--yes", "--json").json()["receipts"][0]


def test_a_pack_that_was_just_moved_is_erased_with_its_new_owner(site, ids):
    site.memory.edit(pack_of(site, ids[0]), namespace="/facts/bo/")

    assert erase(site, "bo")["counts"]["records"] == 6
    assert (night(site).in_packs, lines(site), site.files_holding("Pilot")) == (6, sorted(FACTS[6:]), [])


def test_and_is_left_to_a_person_if_its_former_owner_is_erased(site, ids):
    site.memory.edit(pack_of(site, ids[0]), namespace="/facts/bo/")

    assert erase(site)["status"] == "incomplete"
    night(site)
    assert lines(site) == sorted(FACTS[:6])


@pytest.mark.parametrize("is_held", [False, True])
def test_an_erasure_sees_through_a_pack_that_was_just_reissued(site, ids, is_held):
    if is_held:
        hold(site, "--record", ids[0])
    site.memory.reissue(pack_of(site, ids[0]))

    assert erase(site)["counts"]["records"] == 12 - is_held
    night(site)
    assert (site.texts(), site.files_holding("lamb")) == (FACTS[:is_held], [])


def test_a_held_line_keeps_a_pack_that_was_just_rewritten(site, ids):
    hold(site, "--record", ids[0])
    site.memory.edit(pack_of(site, ids[0]), f"{FACTS[0]} Pilot eats fish.")

    assert (erase(site)["status"], site.texts()) == ("held", [f"{FACTS[0]} Pilot eats fish."])


def test_an_erasure_goes_on_as_soon_as_a_packs_own_hold_is_cleared(site, ids):
    site.memory.edit(held := pack_of(site, ids[0]), metadata={"legal_hold": True})
    erase(site), night(site)
    site.memory.edit(held, metadata={})

    assert night(site).records_after == 0


def test_an_erasure_that_empties_the_plan_does_not_fail_the_night(site):
    away(site)
    run = scored(site)
    erase(site)

    assert pack(*site.opened(), run).line == "0 records packed, 0 wait"


def test_an_export_has_every_word_while_a_night_is_packing(site):
    away(site)
    with pytest.raises(Killed):
        pack(*kill_after(site, DELETE), scored(site))

    records = ask(site, "export", "--actor", "ana", "--json").json()["records"]

    assert sorted(line for record in records for line in record["text"].splitlines()) == sorted(FACTS)


def test_a_line_is_not_called_gone_while_a_pack_that_a_listing_missed_has_it(site, ids):
    missed = site.memory.records.pop(pack_of(site, ids[0]))
    night(site)
    site.memory.records[missed.id] = missed

    assert missed.id in ask(site, "forget", "--record", ids[0], "--yes", status=1).out


def test_a_restore_makes_no_second_record_of_what_is_packed(site):
    site.configure(consolidation={"enabled": True})
    site.sandbox.model = lambda _: '{"changes": []}'
    duplicate, _ = site.add(FACTS[0], 100), away(site)
    night(site)

    assert "in_store" in ask(site, "restore", "--record", duplicate, "--yes", "--json").out
    assert lines(site) == sorted(FACTS)


def test_a_merge_is_undone_also_when_its_record_is_packed(site):
    site.configure(consolidation={"enabled": True})
    sources = [site.add(text, age) for text, age in zip(ALIKE, (61, 60), strict=True)]
    night(site)
    away(site, texts=FACTS[:1])
    night(site)
    assert len(site.memory.records) == 1

    ask(site, "restore", "--record", sources[0], "--yes")

    assert site.texts() == sorted([*ALIKE, FACTS[0]])


def test_packing_is_no_removal_to_an_auditor_or_a_restore(site, ids):
    site.add("Hello again.", 0)
    night(site)

    attested = site.cli("audit", "attest", "--tenant", "acme", "--json")
    assert attested.status == 0, attested.out + attested.err
    assert '"removals": {}' in attested.out
    assert "no archived record matches" in ask(site, "restore", "--actor", "ana", "--yes", status=2).err


def test_a_probes_record_is_not_packed(site):
    ids = away(site)
    (site.folder / "probes.yaml").write_text("- {query: thunder, namespace: /facts/ana/, expect: fears thunder}")
    site.configure(probes="probes.yaml")

    assert (night(site).packed, ids[0] in site.memory.records) == (11, True)


@pytest.mark.parametrize("has_returned", [False, True])
def test_a_lost_catalog_is_made_again_with_its_packs(site, ids, has_returned):
    if has_returned:
        site.add("Hello again.", 0)
        night(site)
    site.tables().private("catalog").clear()

    ask(site, "repair", "--yes")

    assert night(site).in_packs == 12 * (not has_returned)
    site.add("And again.", 0)
    night(site)
    assert site.texts() == sorted([*FACTS, "And again.", *["Hello again."] * has_returned])
    assert not any(row["packed"] and not row["gone"] for row in catalog(site).values())


def test_packs_pass_to_the_tenant_that_takes_their_path(site, ids):
    site.configure(namespace="/preferences/")
    site.configure("beta", memory_id=site.memory.id, namespace="/facts/")
    assert site.cli("tenant", "move", "acme", "--yes").status == 0
    site.add("Hello again.", 0)

    assert site.night("beta").unpacked == 12
    assert site.texts() == sorted([*FACTS, "Hello again."])
