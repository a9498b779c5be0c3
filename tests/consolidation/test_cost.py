import threading

import pytest

from tests.consolidation.scripts import NEW_JOB, OLD_JOB, WHOLE_JOB, add_pairs, claiming, prompts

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
