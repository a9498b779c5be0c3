import random
import re
import threading
from collections import Counter

import pytest

from tests.consolidation.scripts import NEW_JOB, OLD_JOB, WHOLE_JOB, add_pairs, answering, claiming, prompts, yes_man

TITAN, COHERE = "amazon.titan-embed-text-v2:0", "cohere.embed-v4:0"


@pytest.fixture(autouse=True)
def indifferent_model(site):
    site.watch()
    site.sandbox.model = lambda _: '{"changes": []}'


def test_records_are_compared_again_only_when_they_change_or_lose_value(site):
    older, _ = site.add(OLD_JOB, 21), site.add(NEW_JOB, 20)
    calls = [site.night().model_calls, site.next_night().model_calls]
    site.memory.edit(older, WHOLE_JOB)
    calls += [site.next_night().model_calls, site.next_night().model_calls, site.next_night(days=15).model_calls]

    assert calls == [1, 0, 1, 0, 1]


def test_a_refused_merge_is_not_asked_about_again(site):
    add_pairs(site, 1, age=2)
    site.sandbox.model = claiming("merge", OLD_JOB)

    assert [site.night().model_calls, site.next_night().model_calls] == [1, 0]


@pytest.mark.parametrize(("model_id", "calls"), [(TITAN, 2), (COHERE, 1)])
def test_a_text_is_embedded_once(site, model_id, calls):
    site.configure(consolidation={"embedding_model_id": model_id})
    add_pairs(site, 1, age=2)

    site.night()
    assert site.sandbox.count("InvokeModel") == calls

    site.add("The user left Northwind.", 0, actor="user-0")
    site.next_night()
    assert site.sandbox.count("InvokeModel") == calls + 1
    assert len(prompts(site)[-1]) == 3


@pytest.mark.parametrize(
    "texts",
    [
        ("用户喜欢喝乌龙茶。", "用户不再喝乌龙茶了。", "女儿在上海读书。"),
        ("ユーザーは毎朝コーヒーを飲む。", "コーヒーをやめた。", "娘は大阪で働いている。"),
        ("사용자는 커피를 좋아한다.", "이제 커피는 마시지 않는다.", "딸은 부산에 산다."),
    ],
    ids=["Chinese", "Japanese", "Korean"],
)
def test_related_records_are_found_without_spaces_or_a_model(site, texts):
    for age, text in zip((5, 2, 3), texts, strict=True):
        site.add(text, age)

    site.night()

    assert prompts(site) == [list(texts[:2])]


@pytest.mark.parametrize(
    "budget", [{"max_calls": 1}, {"max_tokens": 1500}, {"embedding_model_id": TITAN, "max_embeddings": 2}]
)
def test_groups_that_the_budget_leaves_over_wait_unpruned(site, budget):
    site.configure(consolidation=budget)
    add_pairs(site, 3, age=60)

    row = site.night()

    assert (row.outcome, row.model_calls, row.pruned, row.waiting) == ("success", 1, 2, 4)
    assert [site.next_night().pruned for _ in range(2)] == [2, 2]


def test_merges_use_only_what_is_left_of_the_removal_limit(site):
    site.configure(limits={"max_records": 3})
    site.add("The user lived in Oslo.", 400)
    add_pairs(site, 2, age=2)
    site.sandbox.model = claiming("merge", WHOLE_JOB)

    row = site.night()

    assert (row.outcome, row.expired, row.consolidated) == ("success", 1, 2)
    assert site.next_night().consolidated == 2


def test_when_embedding_fails_nothing_is_pruned(site):
    site.configure(consolidation={"embedding_model_id": TITAN})
    add_pairs(site, 1, age=60)
    site.sandbox.fail("InvokeModel", "AccessDeniedException")

    assert site.night().failed_steps == ["consolidate"]
    assert len(site.memory.records) == 2


def test_model_calls_overlap(site):
    add_pairs(site, 4, age=2)
    all_four = threading.Barrier(4, timeout=20)
    site.sandbox.before = lambda call: call.operation == "Converse" and all_four.wait()

    assert site.night().model_calls == 4
    assert not all_four.broken


def test_a_first_night_sends_few_records_twice_and_each_meets_its_nearest(site):
    chance, nouns = random.Random(0), [f"thing{letter}{other}" for letter in "abcdef" for other in "abcdefghij"]
    for number in range(150):
        for age in (9, 2):
            site.add(f"Item x{number} has {' '.join(chance.sample(nouns, 3))}.", age)

    site.night()

    shown = [Counter(text.split()[1] for text in texts) for texts in prompts(site)]
    assert len({item for items in shown for item, times in items.items() if times == 2}) == 150
    assert sum(items.total() for items in shown) < 3 * 300


def test_present_users_get_the_budget_first(site):
    site.configure(consolidation={"max_calls": 2, "verify": False})
    for actor, age in {"ana": 60, "bo": 60, "cy": 2, "di": 60, "ed": 60, "flo": 60}.items():
        site.add(f"{actor} rows.", age + 1, actor=actor), site.add(f"{actor} rows daily.", age, actor=actor)
    site.log("RetrieveMemoryRecords", 3, namespace="/facts/ed/")

    site.night()

    assert sorted(texts[0] for texts in prompts(site)) == ["cy rows.", "ed rows."]


OWNS, SOLD = "The user drives a Volvo.", "The user sold the Volvo."


@pytest.fixture
def previewed(site):
    """A supersession, a merge, a doubt and a pair that needs nothing, of four users."""
    site.configure(mode="shadow")
    ids = [site.add(OWNS, 9), site.add(SOLD, 2)]
    add_pairs(site, 1, age=2)
    for actor, thing in ("bo", "kayak"), ("cy", "piano"):
        site.add(f"The user has a {thing}.", 9, actor=actor), site.add(f"The {thing} is red.", 2, actor=actor)
    models = {
        "Volvo": claiming("supersede"),
        "North": claiming("merge", WHOLE_JOB),
        "kayak": claiming("supersede", None, 0.3),
    }
    site.sandbox.model = lambda p: next((own(p) for word, own in models.items() if word in p), '{"changes": []}')
    site.sandbox.second_model = answering(lambda a, b: "replaced" if a == [OWNS] else "same")
    return site.cli("run", "--preview-merges").out, ids


def test_a_preview_shows_texts_and_cost_and_the_first_real_night_pays_nothing(site, previewed):
    assert all(text in previewed[0] for text in (OWNS, SOLD, WHOLE_JOB))
    assert re.search(r"Models +6 calls, [\d,]+ input and \d+ output tokens: <?\$0.01", previewed[0])
    assert site.next_night(preview_merges=True).accepted == {"supersede": 1, "merge": 1}
    site.configure(mode="soft")

    row = site.next_night()

    assert (site.sandbox.count("Converse"), row.accepted) == (6, {"supersede": 1, "merge": 1})
    assert (row.pending_reviews, OWNS in site.texts(), WHOLE_JOB in site.texts()) == (1, False, True)
    assert "confirmed by" in site.actions(reason="superseded")[0].detail
    assert [path for path in site.files_holding(WHOLE_JOB) if "previews" in path] == []


def test_a_failure_of_bedrock_loses_none_of_a_preview(site):
    site.configure(mode="shadow", consolidation={"concurrency": 1})
    add_pairs(site, 8, age=2)
    site.sandbox.model = claiming("merge", WHOLE_JOB)
    site.night(preview_merges=True)
    for actor in ("ana", "bo", "cy"):
        site.add(OWNS, 1, actor=actor), site.add(SOLD, 0, actor=actor)
    site.sandbox.fail("Converse", "AccessDeniedException")
    assert site.next_night(preview_merges=True).failed_steps == ["consolidate"]
    site.sandbox.heal()
    site.sandbox.model = lambda _: '{"changes": []}'

    row = site.next_night(preview_merges=True)

    assert (row.accepted, row.model_calls) == ({"merge": 8}, 3)


@pytest.mark.parametrize("change", ["older", "newer", "newer gone", "hold", "model", "confidence", "distrust"])
def test_a_preview_counts_for_nothing_once_its_grounds_have_changed(site, previewed, change):
    older, newer = previewed[1]
    site.sandbox.model = lambda _: '{"changes": []}'
    {
        "older": lambda: site.memory.edit(older, f"{OWNS} It has a wheelchair ramp."),
        "newer": lambda: site.memory.edit(newer, "The user washed the Volvo."),
        "newer gone": lambda: site.memory.records.pop(newer),
        "hold": lambda: site.memory.edit(older, metadata={"legal_hold": "true"}),
        "model": lambda: site.configure(consolidation={"verify_model_id": "another"}),
        "confidence": lambda: site.configure(consolidation={"min_confidence": 0.95}),
        "distrust": lambda: distrust(site),
    }[change]()
    site.configure(mode="soft")

    site.next_night()

    assert older in site.memory.records


def distrust(site):
    site.add(OWNS, 5, actor="eve"), site.add(SOLD, 1, actor="eve")
    site.sandbox.model, site.sandbox.second_model = claiming("supersede"), yes_man("replaced")
    assert site.next_night(preview_merges=True).outcome == "failed"
