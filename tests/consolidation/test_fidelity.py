import json
from pathlib import Path

import pytest

import benchmarks.merges
from benchmarks.merges.cases import load
from benchmarks.merges.scores import scores
from memory_lifecycle.text.facts import numbers
from memory_lifecycle.text.fidelity import duplicate_flaw, rewrite_flaw

SOURCES = [
    "The user flies from Oslo to Rome on March 14 with 2 bags.",
    "The user wants an aisle seat on the flight to Rome and does not eat fish.",
]
MERGED = "The user flies from Oslo to Rome on March 14 with 2 bags, wants an aisle seat and does not eat fish."


@pytest.mark.parametrize(
    "merged",
    [MERGED, "On 14 Mar the user flies to Rome from Oslo with two bags. They prefer an aisle seat and avoid fish."],
)
def test_a_faithful_merge_passes_in_any_wording(merged):
    assert rewrite_flaw(SOURCES, merged) is None


@pytest.mark.parametrize(
    ("old", "new", "check"),
    [
        ("2 bags", "bags", "number_lost"),
        ("aisle seat", "aisle seat in row 9", "number_invented"),
        ("March", "May", "date_lost"),
        ("on March", "on Friday, March", "date_invented"),
        ("from Oslo ", "", "name_lost"),
        ("to Rome", "to Rome via Bonn", "name_invented"),
        ("does not eat", "eats", "negation_changed"),
        ("wants an", "never wants an", "negation_changed"),
        ("Oslo to Rome", "Rome to Oslo", "details_swapped"),
        ("an aisle", "a window", "word_replaced"),
        ("The user", "Sorry. The user", "refusal"),
        ("fish.", "fish." + " Really." * 9, "too_long"),
    ],
)
def test_one_wrong_detail_stops_a_merge(old, new, check):
    assert rewrite_flaw(SOURCES, MERGED.replace(old, new)) == check


def test_joining_the_sources_may_take_a_few_characters():
    sources = ["Ana paints.", "Ana sings."]

    assert rewrite_flaw(sources, "Ana paints, and Ana also sings.") is None


def test_a_source_without_numbers_or_names_cannot_be_left_out():
    sources = ["The user likes jazz.", "The user likes hiking and pottery."]

    assert rewrite_flaw(sources, "The user likes jazz.") == "source_not_covered"


def test_a_merge_cannot_bring_a_point_of_its_own():
    sources = ["The user really likes jazz.", "The user also likes some blues."]

    assert rewrite_flaw(sources, "The user likes jazz, blues, golf, darts and wine.") == "unsupported"


@pytest.mark.parametrize("changed", ["under 20 g", "over 20 mg"])
def test_a_number_keeps_its_unit_and_its_bound(changed):
    sources = ["The user's dose is under 20 mg.", "The user's dose is taken with water."]

    assert rewrite_flaw(sources, "The user's dose is under 20 mg, with water.") is None
    assert rewrite_flaw(sources, f"The user's dose is {changed}, with water.") == "number_changed"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("two hundred and five", "205"),
        ("$1.2M", "1,200,000 dollars"),
        ("6 pm", "18:00"),
        ("2026-03-14", "the fourteenth of March 2026"),
        ("三万五千", "35000"),
        ("5만 원", "50,000원"),
        ("half a cup", "1/2 cup"),
    ],
)
def test_a_number_is_the_same_however_it_is_written(one, other):
    assert numbers(one) == numbers(other) != frozenset()


@pytest.mark.parametrize(("one", "other"), [("-18", "18"), ("$5", "€5"), ("03/04/2026", "04/03/2026"), ("1.5", "15")])
def test_numbers_that_look_alike_stay_apart(one, other):
    assert numbers(one) != numbers(other)


@pytest.mark.parametrize(
    ("sources", "merged", "name", "other_name"),
    [
        (["用户住在杭州。", "用户认识王伟。"], "用户住在杭州并认识王伟。", "王伟", "王芳"),
        (["上司は田中さんです。", "大阪に住んでいます。"], "大阪に住み、上司は田中さんです。", "田中", "山田"),
        (["사용자는 부산에 삽니다.", "사용자는 민수와 삽니다."], "사용자는 부산에 민수와 삽니다.", "민수", "민호"),
    ],
)
def test_a_name_needs_no_capital_to_be_kept(sources, merged, name, other_name):
    assert rewrite_flaw(sources, merged) is None
    assert rewrite_flaw(sources, merged.replace(name, other_name)) == "name_lost"


def test_a_date_in_a_topics_name_is_kept():
    sources = ['<topic name="June Trip">The user packs light.</topic>', '<topic name="Trip">The user hikes.</topic>']
    merged = '<topic name="June Trip">The user packs light and hikes.</topic>'

    assert rewrite_flaw(sources, merged) is None
    assert rewrite_flaw(sources, merged.replace("June ", "")) == "date_lost"


def test_a_duplicate_may_say_more_but_neither_less_nor_the_opposite():
    older = json.dumps({"preference": "Drinks 2 cups of tea"})

    assert (
        duplicate_flaw([older], json.dumps({"preference": "Drinks two cups of tea at Betty's, never coffee"})) is None
    )
    assert duplicate_flaw([older], json.dumps({"preference": "Drinks tea"})) == "number_lost"
    assert duplicate_flaw([older], json.dumps({"preference": "Never drinks 2 cups of tea"})) == "negation_changed"


@pytest.mark.parametrize("unit", ["1", "1,", "a.", "a@", "十", "hundred ", "가", "not "])
def test_the_longest_record_of_repeated_fragments_equals_itself(unit):
    text = (unit * 16_000)[:16_000]

    assert duplicate_flaw([text], text) is None


def test_the_development_set_stays_within_its_targets():
    measured = scores(rewrite_flaw, list(load(Path(benchmarks.merges.__file__).with_name("development.yaml"))))

    assert measured["bad stopped"].share >= 0.99
    assert measured["faithful accepted"].share >= 0.9


@pytest.mark.parametrize("denial", ["别", "勿", "请勿", "禁止", "严禁", "拒绝"])
def test_a_chinese_prohibition_is_no_duplicate_of_its_opposite(denial):
    forbidden, allowed = f"{denial}给用户打电话", "给用户打电话"

    assert duplicate_flaw([forbidden], allowed, verified=True)
    assert duplicate_flaw([allowed], forbidden, verified=True) == "negation_changed"
    assert duplicate_flaw([forbidden], forbidden + "。", verified=True) is None


@pytest.mark.parametrize(
    ("forbidden", "allowed"),
    [
        ("这个别放辣椒", "这个放辣椒"),
        ("别处理这个订单", "处理这个订单"),
        ("用户禁食花生", "用户食花生"),
        ("用户是非素食者", "用户是素食者"),
        ("夜の電話は禁止", "夜の電話は歓迎"),
        ("밤에 전화 금지", "밤에 전화"),
        ("Calls at night are forbidden.", "Calls at night are fine."),
    ],
)
def test_nor_is_one_in_other_words(forbidden, allowed):
    assert duplicate_flaw([forbidden], allowed, verified=True)


def test_a_word_that_only_holds_such_a_character_denies_nothing():
    assert duplicate_flaw(["用户喜欢喝茶"], "用户特别喜欢喝茶", verified=True) is None
