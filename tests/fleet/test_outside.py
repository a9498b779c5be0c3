"""What a config may say of a fleet, and what people are told of its night."""

import pytest

from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import ConfigError
from memory_lifecycle.night.report import lasting
from memory_lifecycle_page.render import render_report
from tests.plugin.test_page import words
from tests.stories import EXPIRED

MISTAKES = {
    "fleets.shop.namespaces.0: must have {tenant} once": {"namespaces": ["/facts/"]},
    "fleets.shop.namespaces.0: must be a path": {"namespaces": ["/{tenant}/{actorId}/"]},
    "could lie under both /a/{tenant}/ and /{tenant}/b/": {"namespaces": ["/a/{tenant}/", "/{tenant}/b/"]},
    "could lie under both /x-{tenant}/ and /{tenant}-y/z/": {"namespaces": ["/x-{tenant}/", "/{tenant}-y/z/"]},
    "give `memory_id` and `namespaces`, or else `memory_names`": {"memory_names": "a_{tenant}"},
    "overrides.c1.memory_id: a customer with a place of its own": {"overrides": {"c1": {"memory_id": "a-0123456789"}}},
    "fleets.shop.overrides.c1.prune_day: unknown key": {"overrides": {"c1": {"prune_day": 3}}},
    "not valid\n  fleets.shop.threshold: Input should be less than 1 (got '2')$": {
        "threshold": 2,
        "overrides": {"c1": None},
    },
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named(shop, message):
    shop.configure(**MISTAKES[message])
    with pytest.raises(ConfigError) as error:
        shop.site.config  # noqa: B018
    assert message in f"{error.value}$"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda memory: {"tenants": {"all": {"memory_id": memory}}}, "fleets.shop lies within tenants.all"),
        (lambda memory: {"tenants": {"Shop": {"memory_id": "a-0123456789"}}}, "has that name"),
        (lambda memory: {"fleets": {"b": {"memory_id": memory, "namespaces": ["/{tenant}/"]}}}, "overlap in memory"),
    ],
)
def test_fleets_and_tenants_are_kept_apart(shop, change, message):
    shop.site.configure_all(**change(shop.site.memory.id))
    with pytest.raises(ConfigError, match=message):
        shop.site.config  # noqa: B018


def test_a_pattern_may_be_typed_loosely_and_names_the_customer_in_templates(shop):
    shop.configure(namespaces=["org-{tenant}"], namespace_templates=["/org-{tenant}/notes/{actorId}/"])
    shop.site.add("A note.", kind="other", namespace="/org-c1/notes/bo/")
    assert list(shop.night().members) == ["shop.c1"]
    assert shop.site.tables("shop.c1").catalog().columns("actor").actor.tolist() == ["bo"]


def test_the_page_has_the_fleets_total_and_a_line_for_each_customer(shop):
    shop.fill("c1")
    for customer in ("c2", "c3", "c4", "c5"):
        shop.site.sandbox.fail_item(shop.add(customer, "Stuck.", EXPIRED), code=400)
    report = shop.site.cli("run", "--json").json()
    page = words(render_report([report | {"prices": shop.site.config.prices.model_dump()}]))
    assert "shop expire: 1 record failed: error 400 (1) (shop.c2, shop.c3, shop.c4 and 1 more)" in page
    assert "shop 5 customers failed soft 7 6 1" in page
    assert "shop.c5 soft 1 1 0 0 0 0 failed expire: 1 record failed: error 400 (1) 1 to expire shop.c1" in page
    assert "shop.c1 soft 3 2 1 0 0 0 fine" in page


def test_a_backfill_that_takes_over_a_nights_run_leaves_its_report(shop):
    config, night = shop.site.config, shop.site.run(purpose="scheduled")
    replay = shop.site.run(id=night.id, backfill=True)
    assert lasting(Deployment(config), replay, {"outcome": "success"}) == {"outcome": "success"}
    lasting(Deployment(config), night, {"outcome": "failed"})
    assert lasting(Deployment(config), replay, {"outcome": "success"}) == {"outcome": "failed", "replayed": "success"}


def test_doctor_checks_the_fleet_and_the_customers_that_stand_for_it(shop):
    shop.fill("c1", "c2", "c3")
    shop.configure(overrides={"c3": {"mode": "live"}, "c9": {"mode": "live"}})
    checks = {(found["check"], found["subject"]): found for found in shop.site.cli("doctor", "--json").json()["checks"]}
    assert [subject for check, subject in checks if check == "memory"] == ["shop.c3", "shop.c1"]
    assert checks["fleet", "shop"]["detail"] == "overrides name no customer: shop.c9"
    assert checks["ownership", "shop.c3"]["status"] == "ok"
    assert shop.site.lake.paths() == []
