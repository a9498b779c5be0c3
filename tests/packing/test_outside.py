"""What the service's search makes of packs, and what others do to them."""

import pytest

from memory_lifecycle import clock
from tests.packing.shop import FACTS, away, calls, lines, night, pack_of, packs
from tests.stories import CREATE, DELETE, catalog, hold


def talk(site, text, actor="ana"):
    said = [{"conversational": {"role": "USER", "content": {"text": text}}}]
    event = {"actorId": actor, "sessionId": "s2", "eventTimestamp": clock.now(), "payload": said}
    site.sandbox.client("bedrock-agentcore").create_event(memoryId=site.memory.id, **event)


def restore(site, *arguments):
    done = site.cli("restore", "--tenant", "acme", "--yes", *arguments)
    assert done.status == 0, done.out + done.err


def test_the_check_is_bounded_and_gives_both_scores(site):
    for user in range(5):
        away(site, f"user{user}")

    check = night(site).pack_check

    assert (calls(site)["RetrieveMemoryRecords"], check["records_found"], check["packs_found"]) == (30, 30, 30)
    assert check["record_score"] > check["pack_score"] > 0


def test_packs_are_ranked_as_if_all_that_is_to_be_packed_had_gone(site):
    away(site, texts=[f"Parcel number {number} was late." for number in range(54)])
    site.configure(limits={"max_records": 18})

    assert [night(site).packs for _ in range(3)] == [3, 6, 9]


def test_packs_that_other_records_outrank_are_not_found(site):
    away(site, texts=[f"Parcel number {number} was late." for number in range(6)])
    away(site, texts=[f"Parcel number {number} was lost." for number in range(6, 18)], metadata={"risk": "high"})

    assert "6 searches found 6 records but only 0 of their packs" in site.night().problems[0]


@pytest.mark.parametrize("flaw", ["threshold", "hidden"])
def test_packs_that_are_not_found_are_taken_back_and_packing_stops(site, flaw):
    ids = away(site)
    site.configure(min_read_score=0.3 * (flaw == "threshold"))
    site.sandbox.contrary = {"pack_found"} if flaw == "hidden" else set()

    row = site.night()

    assert (row.outcome, row.packed, sorted(site.memory.records), site.archived()) == ("failed", 0, sorted(ids), [])
    assert "12 searches found 12 records but only 0 of their packs" in row.problems[0]
    site.sandbox.calls.clear()
    assert "packing is stopped" in night(site).notes[-1]
    assert not site.sandbox.changing_calls()

    site.sandbox.contrary.clear()
    site.configure(min_read_score=0.01)
    assert night(site).packed == 12


def test_packing_stops_if_the_service_does_not_keep_packs_as_they_are_written(site):
    def drop_metadata(call):
        for item in call.params["records"] if call.operation == CREATE else ():
            del item["metadata"]

    ids = [name for user in ("ana", "bo") for name in away(site, user, metadata={"topic": "pets"})]
    site.sandbox.before = drop_metadata

    assert "no new pack was in the store as it had been written" in site.night().problems[0]
    assert sorted(site.memory.records) == sorted(ids)


def test_the_records_of_a_deleted_pack_come_back_only_when_asked_for(site, ids):
    site.memory.vanish(pack_of(site, ids[0]))
    site.add("Hello again.", 0)

    row = night(site)

    assert (row.lost_from_packs, row.vanished, site.texts()) == (6, 6, sorted([*FACTS[6:], "Hello again."]))
    restore(site, "--actor", "ana")
    assert site.texts() == sorted([*FACTS, "Hello again."])
    night(site)


def test_their_copies_then_lapse_like_any_other(site, ids):
    for name in packs(site):
        site.memory.vanish(name)
    night(site)

    night(site, days=366)

    assert not site.archived()


def test_a_pack_that_is_deleted_after_the_inventory_gives_nothing_back(site, ids):
    site.add("Hello again.", 0)
    deleted = pack_of(site, ids[0])
    site.sandbox.before = lambda call: call.operation == "GetMemoryRecord" and site.memory.records.pop(deleted, None)

    site.night(), night(site)

    assert site.texts() == sorted([*FACTS[6:], "Hello again."])


def test_a_held_record_that_goes_with_its_pack_is_red(site, ids):
    hold(site, "--record", ids[0])
    site.memory.vanish(pack_of(site, ids[0]))

    assert site.night().problems == [f"1 held record has vanished from the store: {ids[0]}"]


@pytest.mark.parametrize("how", ["in_place", "by_replacing"])
def test_a_rewritten_pack_stays_as_it_is_and_its_dropped_lines_can_be_restored(site, ids, how):
    site.sandbox.rewrites_packs = how
    talk(site, "The greyhound Pilot eats fish.")
    [rewritten] = [text for text in site.texts() if "fish" in text]

    row = night(site)

    assert (row.lost_from_packs, site.texts()) == (2, sorted([rewritten, *FACTS[6:]]))
    assert sorted(catalog(site)[name]["gone_reason"] for name in ids[:6]) == ["absorbed"] * 4 + ["dropped"] * 2
    restore(site, "--actor", "ana")
    night(site)
    assert lines(site) == sorted([*FACTS, "The greyhound Pilot eats fish."])


def test_many_rewritten_packs_stop_packing_and_the_rest_are_undone(site):
    for user in "abcd":
        away(site, user)
    night(site)
    site.sandbox.rewrites_packs = "by_replacing"
    for user in "abc":
        talk(site, "The greyhound Pilot eats fish.", user)

    row = site.night()

    assert "3 packs were rewritten by someone else, and lost 6 records" in row.problems[0]
    assert (row.packs, night(site, days=40).packed) == (0, 0)


def test_only_a_newer_record_with_a_lines_whole_sentence_stands_for_it(site, ids):
    site.memory.edit(pack_of(site, ids[0]), f"{FACTS[0][:-1]} no longer. {FACTS[1]}")

    assert night(site).lost_from_packs == 5


def test_a_pack_that_is_reissued_while_its_delete_is_in_doubt_still_goes(site, ids):
    site.add("Hello again.", 0)
    site.sandbox.fail(DELETE)
    site.night()
    site.sandbox.heal()
    site.memory.reissue(packs(site)[0])

    night(site)

    assert site.texts() == sorted([*FACTS, "Hello again."])


def test_delete_takes_the_copies_of_the_lines_that_a_rewritten_pack_had(site, ids):
    site.memory.edit(pack_of(site, ids[0]), " ".join(FACTS[:6]))
    night(site)
    site.configure(mode="live", kinds={"fact": {"ttl_days": 40, "disposal": "delete"}})

    night(site, days=41)

    assert site.files_holding("Pilot") == []


def test_a_reissued_pack_is_the_same_pack(site, ids):
    site.memory.reissue(pack_of(site, ids[0]))
    assert (night(site).lost_from_packs, night(site).in_packs) == (0, 12)

    site.add("Hello again.", 0)
    night(site)
    assert site.texts() == sorted([*FACTS, "Hello again."])


@pytest.mark.parametrize("seems_replaced", [False, True])
def test_a_pack_that_one_listing_misses_gets_its_records_again(site, ids, seems_replaced):
    repeated = FACTS[:1] * seems_replaced
    away(site, texts=repeated, age=0)
    missed = site.memory.records.pop(pack_of(site, ids[0]))
    night(site)
    site.memory.records[missed.id] = missed

    assert (night(site).closing, lines(site)) == (12 + seems_replaced, sorted(FACTS + repeated))
    site.add("Hello again.", 0)
    night(site)
    assert site.texts() == sorted([*FACTS, *repeated, "Hello again."])


def test_records_come_back_where_their_pack_was_moved_to_and_with_its_metadata(site, ids):
    site.memory.edit(pack_of(site, ids[0]), namespace="/facts/bo/", metadata={"topic": "pets"})

    night(site)

    back = [record for record in site.memory.records.values() if record.text in FACTS[:6]]
    assert [(record.namespace, list(record.metadata)) for record in back] == [("/facts/bo/", ["topic"])] * 6


def test_a_hold_in_a_packs_metadata_keeps_it_and_its_lines_as_they_are(site, ids):
    site.memory.edit(held := pack_of(site, ids[0]), metadata={"legal_hold": True})

    night(site, days=400)

    assert (list(site.memory.records), lines(site)) == ([held], sorted(FACTS[:6]))
