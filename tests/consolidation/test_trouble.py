"""Replies that cannot be used, and records that a model will not take."""

import json

import pytest

from memory_lifecycle.sandbox import model, words
from memory_lifecycle.sandbox.server import ServiceError
from tests.consolidation.scripts import OLD_JOB, WHOLE_JOB, add_pairs, claiming, converse_reply

TITAN, COHERE = "amazon.titan-embed-text-v2:0", "cohere.embed-v4:0"
POISON, LONER = "The user's kayak is unspeakable.", "Parcels go to locker 12."


@pytest.fixture(autouse=True)
def working_trail(site):
    site.watch()


def failing(code):
    def fail(*_):
        raise ServiceError(code, "no")

    return fail


def on_poison(trouble, otherwise=model.first_opinion):
    return lambda given, *more: (trouble if "unspeakable" in str(given) else otherwise)(given, *more)


INVALID, TIMEOUT = failing("ValidationException"), failing("ModelTimeoutException")
DECLINING = {"invalid": INVALID, "filtered": lambda _: converse_reply("content_filtered")}
GARBLING = {"prose": lambda _: "I cannot help.", "cut off": lambda _: converse_reply("max_tokens")}


def each(troubles):
    return pytest.mark.parametrize("trouble", troubles.values(), ids=list(troubles))


@each(GARBLING | {"filtered": DECLINING["filtered"]})
def test_a_night_of_unusable_replies_is_red_and_their_records_wait_while_others_are_pruned(site, trouble):
    add_pairs(site, 2, age=60)
    site.add(LONER, 60)
    site.sandbox.model = trouble

    for row in site.night(), site.next_night():
        assert (row.outcome, row.refused, row.waiting) == ("failed", {"unusable_reply": 2}, 4)
        assert "unusable in 2 of 2 calls for the first opinion" in row.problems[0]
    assert (len(site.texts()), LONER in site.texts()) == (4, False)

    site.sandbox.model = claiming("merge", WHOLE_JOB)
    assert (site.next_night().outcome, site.texts()) == ("success", [WHOLE_JOB] * 2)


def test_a_model_that_garbles_all_is_not_asked_piece_by_piece(site):
    for number in range(30):
        site.add(f"The user's kayak has sticker {number}.", 5)
    site.sandbox.model = GARBLING["prose"]

    assert site.night().model_calls <= 20


@pytest.fixture
def poisoned(site):
    """One user has a record that gives trouble, and beside it a pair to consolidate. Two more have a pair each."""
    site.add("The user's kayak is yellow.", 61), site.add(POISON, 60)
    site.add("The user rents a piano.", 5), site.add("The user no longer rents a piano.", 2)
    add_pairs(site, 2, age=2)


@each(GARBLING | {"timeout": TIMEOUT})
def test_a_record_that_garbles_its_reply_waits_alone(site, poisoned, trouble):
    site.sandbox.model = on_poison(trouble)

    row = site.night()

    assert (row.outcome, row.accepted["supersede"], row.refused) == ("success", 1, {"unusable_reply": 1})
    assert (row.waiting, row.pruned, POISON in site.texts()) == (1, 1, True)


def test_a_record_that_is_everyones_neighbour_is_found_in_a_few_calls(site):
    site.add(POISON, 61)
    for number in range(30):
        site.add(f"The user's kayak has sticker {number}.", 60)
    site.sandbox.model = on_poison(GARBLING["prose"], lambda _: '{"changes": []}')

    row = site.night(approve=31)

    assert (row.pruned, site.texts(), row.model_calls < 25) == (30, [POISON], True)


def test_a_call_whose_reply_is_too_long_is_made_in_parts(site):
    for thing in ("kayak", "piano"):
        site.add(f"Rents a {thing}.", 5), site.add(f"No longer rents a {thing}.", 2)
    site.sandbox.model = lambda p: (GARBLING["cut off"] if p.count("related") > 1 else model.first_opinion)(p)

    row = site.night()

    assert (row.outcome, row.accepted, row.waiting) == ("success", {"supersede": 2}, 0)


def test_one_error_of_the_model_is_tried_again(site):
    add_pairs(site, 1, age=2)
    site.sandbox.model = claiming("merge", WHOLE_JOB)
    site.sandbox.fail("Converse", "ModelErrorException", times=1)

    assert site.night().created == 1


@each(DECLINING)
def test_a_record_that_the_model_declines_is_not_kept_waiting(site, poisoned, trouble):
    site.sandbox.model = on_poison(trouble)

    first, second = site.night(), site.next_night()

    assert (first.outcome, first.accepted["supersede"], first.refused) == ("success", 1, {"declined": 1})
    assert (second.outcome, first.pruned + second.pruned) == ("success", 2)


@each({"invalid": INVALID, "timeout": TIMEOUT})
def test_a_model_that_fails_on_a_harmless_text_too_fails_the_night(site, trouble):
    add_pairs(site, 1, age=60)
    site.sandbox.model = trouble

    assert [site.night().failed_steps, site.next_night().failed_steps] == [["consolidate"]] * 2
    assert site.sandbox.changing_calls() == []


def test_a_model_that_declines_most_records_is_red_and_they_wait(site):
    add_pairs(site, 2, age=2)
    site.sandbox.model = lambda prompt: (INVALID if OLD_JOB in prompt else model.first_opinion)(prompt)

    rows = [site.night(), site.next_night()]

    assert [(row.outcome, row.waiting) for row in rows] == [("failed", 2)] * 2


@pytest.mark.parametrize("model_id", [TITAN, COHERE])
def test_a_text_that_gets_no_embedding_is_compared_by_its_words(site, poisoned, model_id):
    site.configure(consolidation={"embedding_model_id": model_id})
    site.sandbox.embed = on_poison(failing("ValidationException"), words.embed)

    row = site.night()

    assert (row.outcome, row.waiting, row.pruned) == ("success", 0, 2)
    assert "words stood in for the embedding of 1 text" in row.notes


def test_a_text_on_which_the_embedding_model_breaks_down_waits_alone_and_is_red(site, poisoned):
    site.configure(consolidation={"embedding_model_id": COHERE})
    site.sandbox.embed = on_poison(failing("InternalServerException"), words.embed)

    row = site.night()

    assert (row.outcome, row.failed_steps, row.waiting, row.pruned) == ("failed", [], 1, 1)


def test_the_longest_record_is_cut_to_what_the_embedding_model_takes(site):
    site.configure(consolidation={"embedding_model_id": TITAN})
    site.add("茶" * 16_000, 5), site.add("用户喜欢茶。", 2)

    row = site.night()

    assert (row.outcome, row.notes, site.sandbox.count("InvokeModel")) == ("success", [], 2)


def test_a_record_that_the_guardrail_declines_stays_unscreened_and_the_rest_are_pruned(site):
    site.configure(screening={"guardrail_id": "sandbox"}, consolidation={"enabled": False})
    site.add(POISON, 61), site.add(LONER, 60)
    is_poison = on_poison(failing("ValidationException"), lambda _: None)
    site.sandbox.before = lambda call: call.operation == "ApplyGuardrail" and is_poison(json.dumps(call.params))

    row = site.night()

    assert (row.outcome, site.texts()) == ("success", [POISON])
    assert "the guardrail leaves 1 record `unscreened`" in row.notes
