import json

import pytest

from memory_lifecycle.text.content import as_object, form, headings, prose

PREFERENCE = json.dumps({"context": "Lunch", "preference": "Likes crêpes", "categories": ["food", "France"]})
TOPICS = '<topic name="Q&amp;A">Tom &amp; Ana asked.</topic>\n<topic name="Outcome">Solved.</topic>'


def test_prose_is_what_a_record_says_without_its_keys_and_tags():
    assert prose(PREFERENCE) == "Lunch\nLikes crêpes\nfood\nFrance"
    assert prose(TOPICS).split() == ["Tom", "&", "Ana", "asked.", "Solved."]
    assert headings(TOPICS) == ["Q&A", "Outcome"]


def test_a_sentence_keeps_what_looks_like_a_tag():
    assert prose("The user writes <b> for bold.") == "The user writes <b> for bold."


def test_an_episodes_turns_are_read_in_order():
    episode = json.dumps({"situation": "Late", "turns": [{"action": "Called", "thought": None}, {"action": "Paid"}]})

    assert prose(episode) == "Late\nCalled\nPaid"


def test_the_order_of_keys_is_no_part_of_the_form():
    assert form(json.dumps({"categories": [], "preference": "", "context": ""})) == form(PREFERENCE)


@pytest.mark.parametrize(
    "changed",
    [
        {"context": "", "preference": ""},
        {"context": "", "preference": "", "categories": "food"},
        {"context": "", "preference": "", "categories": [], "note": ""},
    ],
)
def test_other_keys_or_types_are_another_form(changed):
    assert form(json.dumps(changed)) != form(PREFERENCE)


@pytest.mark.parametrize("broken", [PREFERENCE[:-1], TOPICS[:-3], f"```json\n{PREFERENCE}\n```", '{"a":' * 3000])
def test_broken_markup_is_no_known_form(broken):
    assert as_object(broken) is None
    assert form(broken) == "other"


def test_deep_nesting_is_read():
    assert prose('{"a":' * 500 + '"deep"' + "}" * 500) == "deep"
