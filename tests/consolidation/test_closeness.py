"""What makes two records related, and which of them is the one to keep."""

import json
from itertools import count, permutations

import pytest

from tests.consolidation.scripts import OLD_JOB, WHOLE_JOB, answering, claiming, prompts
from tests.site import ago

TITAN = "amazon.titan-embed-text-v2:0"


@pytest.fixture(autouse=True)
def working_trail(site):
    site.watch()


def preference(wish, category):
    context = f"The user explicitly stated that they {wish} during the conversation"
    return json.dumps({"context": context, "preference": wish, "categories": [category]})


@pytest.mark.parametrize(
    "texts",
    [
        [preference("like ferrets", "pets"), preference("like Celsius", "units")],
        [
            "The user explicitly stated that they prefer ferrets.",
            "The user explicitly stated that they prefer Celsius.",
        ],
    ],
    ids=["preferences", "facts"],
)
def test_stock_wording_relates_nothing(site, texts):
    site.configure(consolidation={"verify": False})
    site.add(texts[0], 9), site.add(texts[1], 2), site.add("The ferrets are kept at 18 Celsius.", 5)
    site.sandbox.model = claiming("supersede", records=["r1", "r3"])

    assert (site.night().refused, len(site.texts())) == ({"unrelated": 1}, 3)


def test_nor_is_a_preferences_context_embedded(site):
    site.configure(consolidation={"embedding_model_id": TITAN})
    site.add(preference("keeps ferrets", "pets"), 9), site.add(preference("uses Celsius", "units"), 2)

    site.night()

    assert (site.sandbox.count("InvokeModel"), prompts(site)) == (2, [])


def test_preferences_of_one_category_are_still_related(site):
    site.add(preference("prefers Fahrenheit", "units"), 9), site.add(preference("prefers Celsius", "units"), 2)
    site.sandbox.model, site.sandbox.second_model = claiming("supersede"), answering("replaced")

    assert site.night().accepted == {"supersede": 1}


def keeping(*texts):
    """For each text in turn, claims that it stands for all the other records."""

    def model(prompt):
        ids = {record["text"]: record["id"] for record in json.loads(prompt)["records"]}
        claim = {"outcome": "duplicate", "records": list(ids.values()), "confidence": 1}
        return json.dumps({"changes": [claim | {"keep": ids[text]} for text in texts]})

    return model


def add_at_once(site, texts):
    moment = ago(3)
    for text in texts:
        site.memory.add(text, created=moment)


@pytest.mark.parametrize(
    "short", [OLD_JOB, "The user also works at Northwind, as they have said, as a senior data engineer."]
)
@pytest.mark.parametrize("order", [0, 1])
def test_of_two_with_one_timestamp_the_fuller_stays(site, short, order):
    add_at_once(site, list(permutations([short, WHOLE_JOB]))[order])
    site.sandbox.model = keeping(short, WHOLE_JOB)

    site.night()

    assert site.texts() == [WHOLE_JOB]


def test_two_with_one_timestamp_cannot_each_stand_for_the_other(site):
    add_at_once(site, texts := ["The user keeps bees.", "The user does keep bees."])
    site.sandbox.model = keeping(*texts)

    site.night()

    assert site.texts() == texts[:1]


def growing(*plants):
    return f"The user grows {', '.join(plants)}."


def merging_all(prompt):
    listed = [record["text"].removeprefix("The user grows ").strip(".") for record in json.loads(prompt)["records"]]
    return claiming("merge", growing(*dict.fromkeys(", ".join(listed).split(", "))))(prompt)


@pytest.mark.parametrize("embeddings", [None, TITAN])
def test_a_merged_record_cannot_drift_from_its_originals(site, embeddings):
    site.configure(consolidation={"embedding_model_id": embeddings, "merge_similarity": 0.7})
    site.sandbox.model = merging_all
    site.add(growing("basil", "mint", "dill"), 3), site.add(growing("mint", "dill", "sage", "kale"), 2)
    assert site.night().created == 1

    site.add(growing("sage", "kale", "leeks"))

    assert site.next_night().refused == {"not_close": 1}


def test_embedding_the_originals_keeps_to_the_nights_allowance(site):
    site.configure(consolidation={"embedding_model_id": TITAN, "merge_similarity": 0.7, "max_embeddings": 3})
    site.sandbox.model = merging_all
    site.add(growing("basil", "mint", "dill"), 3), site.add(growing("basil", "mint", "sage"), 2)
    site.night()
    site.add(growing("basil", "mint", "kale"))

    assert [site.next_night().created, site.next_night().created] == [0, 1]
    assert site.sandbox.count("InvokeModel") == 2 + 2 + 3


def test_a_merged_record_stands_for_ten_originals_at_most(site):
    site.sandbox.model, numbers = merging_all, count(100)

    def night_with(new):
        for _ in range(new):
            site.add(growing("basil", "mint", "dill", f"rose {next(numbers)}"))
        return site.next_night()

    assert [night_with(new).created for new in (4, 3, 3)] == [1, 1, 1]
    assert night_with(1).refused == {"group_size": 1}


def test_without_its_originals_a_merged_record_is_not_merged_again(site):
    site.sandbox.model = merging_all
    site.add(growing("basil", "mint", "dill"), 3), site.add(growing("basil", "mint", "sage"), 2)
    site.night()
    archive = site.tables().archive.folder
    archive.write(archive.paths()[0], b"damaged")

    site.add(growing("basil", "mint", "kale"))

    assert site.next_night().refused == {"originals_unreadable": 1}
