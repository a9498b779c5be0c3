"""Replies that cannot be used, and records that a model will not take."""

import json

import pytest

from memory_lifecycle.sandbox import model, words
from memory_lifecycle.sandbox.wire import ServiceError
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


DECLINING = [
    failing("ValidationException"),
    failing("ModelErrorException"),
    lambda _: converse_reply("content_filtered"),
]
GARBLING = [lambda _: "I cannot help.", lambda _: converse_reply("max_tokens"), failing("ModelTimeoutException")]


@pytest.mark.parametrize("garbled", GARBLING[:2], ids=["prose", "cut off"])
def test_a_night_of_unusable_replies_is_red_and_their_records_wait_while_others_are_pruned(site, garbled):
    add_pairs(site, 2, age=60)
    site.add(LONER, 60)
    site.sandbox.model = garbled

    for row in site.night(), site.next_night():
        assert (row.outcome, row.refused, row.waiting) == ("failed", {"unusable_reply": 2}, 4)
        assert "unusable in 2 of 2 calls for the first opinion" in row.problems[0]
    assert (len(site.texts()), LONER in site.texts()) == (4, False)

    site.sandbox.model = claiming("merge", WHOLE_JOB)
    assert (site.next_night().outcome, site.texts()) == ("success", [WHOLE_JOB] * 2)


def test_a_model_that_garbles_all_is_not_asked_piece_by_piece(site):
    for number in range(30):
        site.add(f"The user's kayak has sticker {number}.", 5)
    site.sandbox.model = GARBLING[0]

    assert site.night().model_calls <= 6


@pytest.fixture
def poisoned(site):
    """One user has a record that gives trouble, and beside it a pair to consolidate. Two more have a pair each."""
    site.add("The user's kayak is yellow.", 61), site.add(POISON, 60)
    site.add("The user rents a piano.", 5), site.add("The user no longer rents a piano.", 2)
    add_pairs(site, 2, age=2)


@pytest.mark.parametrize("trouble", GARBLING, ids=["prose", "cut off", "timeout"])
def test_a_record_that_garbles_its_reply_holds_up_no_other_pair(site, poisoned, trouble):
    site.sandbox.model = on_poison(trouble)

    row = site.night()

    assert (row.outcome, row.accepted["supersede"], row.refused) == ("success", 1, {"unusable_reply": 1})
    assert (row.waiting, site.next_night().pruned) == (2, 0)


@pytest.mark.parametrize("trouble", DECLINING, ids=["invalid", "model error", "filtered"])
def test_a_record_that_the_model_declines_is_not_kept_waiting(site, poisoned, trouble):
    site.sandbox.model = on_poison(trouble)

    first, second = site.night(), site.next_night()

    assert (first.outcome, first.accepted["supersede"], first.refused) == ("success", 1, {"declined": 1})
    assert (second.outcome, second.pruned) == ("success", 2)


@pytest.mark.parametrize("trouble", [*DECLINING, GARBLING[2]])
def test_a_model_that_fails_on_a_harmless_text_too_fails_the_night(site, trouble):
    add_pairs(site, 1, age=60)
    site.sandbox.model = trouble

    assert [site.night().failed_steps, site.next_night().failed_steps] == [["consolidate"]] * 2
    assert site.sandbox.changing_calls() == []


def test_a_model_that_declines_most_records_is_red_and_they_wait(site):
    add_pairs(site, 10, age=60)
    site.sandbox.model = lambda prompt: (DECLINING[0] if OLD_JOB in prompt else model.first_opinion)(prompt)

    rows = [site.night(), site.next_night()]

    assert [(row.outcome, row.waiting, row.pruned) for row in rows] == [("failed", 20, 0)] * 2


@pytest.mark.parametrize("model_id", [TITAN, COHERE])
def test_a_text_that_gets_no_embedding_is_compared_by_its_words(site, poisoned, model_id):
    site.configure(consolidation={"embedding_model_id": model_id})
    site.sandbox.embed = on_poison(failing("ValidationException"), words.embed)

    row = site.night()

    assert (row.outcome, row.waiting, row.pruned) == ("success", 0, 2)
    assert "1 texts got no embedding, and were compared by words" in row.notes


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
    assert "the guardrail declines 1 records, which stay `unscreened`" in row.notes
