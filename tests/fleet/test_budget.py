"""A fleet's models: one budget for all customers, and no trust in what several have caught out."""

import pytest

from tests.consolidation.scripts import OLD_JOB, WHOLE_JOB, answering, claiming, yes_man


@pytest.fixture
def shop(shop):
    shop.configure(scorer="value", consolidation={"enabled": True})
    shop.site.sandbox.model, shop.site.sandbox.second_model = claiming("duplicate"), answering("b_says_more")
    return shop


def add_pairs(shop, *customers):
    for customer in customers:
        shop.add(customer, OLD_JOB, 5), shop.add(customer, WHOLE_JOB, 2)


@pytest.mark.parametrize("limit", [{"max_calls": 4}, {"max_tokens": 4000}])
def test_what_the_fleets_budget_does_not_cover_waits_its_turn(shop, limit):
    shop.configure(fleet_limits=limit)
    add_pairs(shop, "c1", "c2", "c3", "c4", "c5")

    total = shop.night().total

    assert total.model_calls <= limit.get("max_calls", 10)
    assert total.input_tokens + total.output_tokens <= limit.get("max_tokens", 10_000)
    assert (total.outcome, 0 < total.consolidated < 5, total.waiting > 0) == ("success", True, True)
    assert total.consolidated + sum(shop.next_night().total.consolidated for _ in range(4)) == 5


def test_a_shard_that_is_tried_again_gets_no_new_budget(shop):
    shop.configure(fleet_limits={"max_calls": 4})
    add_pairs(shop, "c1", "c2", "c3", "c4")
    shop.site.sandbox.fail("BatchDeleteMemoryRecords", "AccessDeniedException")
    tasks = shop.tasks(shop.site.run())
    with pytest.raises(Exception, match="failed"):
        tasks.take("discover", "score", "choose", "act")
    shop.site.sandbox.heal()

    tasks.take("act", "audit")

    assert shop.site.sandbox.count("Converse") == 4


@pytest.mark.parametrize(("caught", "consolidated"), [(["c1"], 1), (["c1", "c2", "c3"], 0)])
def test_models_that_several_customers_have_caught_out_are_stopped_for_all(shop, caught, consolidated):
    add_pairs(shop, *caught)
    shop.site.sandbox.second_model = yes_man("same")
    shop.night()
    shop.site.sandbox.second_model = answering("same")
    add_pairs(shop, "c9")

    assert shop.next_night().total.consolidated == consolidated
