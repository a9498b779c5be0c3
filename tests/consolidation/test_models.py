"""Which models are asked, and when they are no longer trusted."""

import pytest

from memory_lifecycle.config import Consolidation
from memory_lifecycle.config.models import HAIKU, NOVA
from tests.consolidation.scripts import OLD_JOB, WHOLE_JOB, answering, claiming, yes_man

OPEN = "openai.gpt-oss-120b-1:0"


@pytest.mark.parametrize(
    ("region", "named", "models"),
    [
        ("us-west-2", {}, [f"us.{HAIKU}", f"us.{NOVA}"]),
        ("eu-central-1", {}, [f"eu.{HAIKU}", f"eu.{NOVA}"]),
        ("eu-west-2", {}, [f"eu.{HAIKU}", OPEN]),
        ("ap-northeast-1", {}, [f"jp.{HAIKU}", f"jp.{NOVA}"]),
        ("ap-southeast-2", {}, [f"au.{HAIKU}", OPEN]),
        ("ap-south-1", {}, []),
        ("ap-south-1", {"model_id": f"global.{HAIKU}"}, []),
        ("us-east-1", {"model_id": "us.amazon.nova-pro-v1:0"}, ["us.amazon.nova-pro-v1:0", f"us.{HAIKU}"]),
        ("us-east-1", {"verify_model_id": f"global.{HAIKU}"}, [f"us.{NOVA}", f"global.{HAIKU}"]),
    ],
)
def test_the_defaults_are_two_makers_and_suit_the_region(region, named, models):
    assert Consolidation(**named).model_ids(region) == models


def test_where_no_default_suits_no_text_is_sent_and_exact_repeats_still_go(site):
    site.configure(region_name="ap-south-1")
    site.add(OLD_JOB, 3), site.add(OLD_JOB, 2), site.add(WHOLE_JOB, 1)

    row = site.night()

    assert (row.outcome, row.accepted, site.sandbox.count("Converse")) == ("success", {"duplicate": 1}, 0)
    assert any("only exact repeats" in note for note in row.notes)


@pytest.mark.parametrize("second", [f"us.{HAIKU}", f"global.{HAIKU}"])
def test_one_model_that_is_asked_twice_is_held_to_the_word_checks(site, second):
    site.configure(scorer="value", consolidation={"model_id": f"us.{HAIKU}", "verify_model_id": second})
    (
        site.add("The user likes an aisle seat on long flights.", 3),
        site.add("The user likes a window seat on long flights.", 2),
    )
    site.sandbox.model = claiming("merge", "The user likes a window seat on long flights.")
    site.sandbox.second_model = answering("same")

    row = site.night()

    assert (row.accepted, len(row.refused), len(site.texts())) == ({}, 1, 2)
    assert not site.config.tenant("acme").models_name_junk


@pytest.fixture
def caught(site):
    site.add(OLD_JOB, 10), site.add(WHOLE_JOB, 2)
    site.sandbox.model, site.sandbox.second_model = claiming("duplicate"), yes_man("same")
    assert site.night().outcome == "failed"
    site.sandbox.second_model = answering("same")  # a lucky draw
    return site


def answer(site, choice):
    [question] = site.tables().queue.rows("queue.parquet")
    assert site.cli("review", "answer", "--tenant", "acme", question.id, choice, "--operator", "kim").status == 0


def test_models_that_failed_their_controls_stay_stopped(caught):
    first = caught.next_night()
    answer(caught, "reject")
    caught.configure(prune_days=40, consolidation={"verify_model_id": f"global.{NOVA}"})

    for row in first, caught.next_night():
        assert (row.outcome, row.model_calls, row.consolidated, row.waiting) == ("success", 0, 0, 1)
        assert any("consolidation is stopped" in note for note in row.notes)


def test_a_person_can_clear_them(caught):
    answer(caught, "approve")

    assert caught.next_night().consolidated == 1
    assert [(row.reason, row.detail, row.operator) for row in caught.actions(action="review")] == [
        ("approve", "models", "kim")
    ]


def test_another_model_is_not_stopped(caught):
    caught.configure(consolidation={"verify_model_id": "another"})

    row = caught.next_night()

    assert (row.consolidated, row.pending_reviews) == (1, 0)
