import re

import pytest

from memory_lifecycle import api, clock
from memory_lifecycle.governance import holds
from tests.stories import EXPIRED


def explain(site, record, *arguments):
    return site.cli("explain", "--tenant", "acme", record, *arguments)


def test_the_terms_add_up_under_the_policy_that_decided_even_after_it_has_changed(site):
    record = site.add("The user owns a canoe.", 2)
    site.log("GetMemoryRecord", 1, record_id=record)
    version = site.night().policy_version
    site.configure(scorer="retention")

    life = explain(site, record, "--json").json()

    assert list(life["terms"]) == ["age", "idle", "accesses"]
    assert sum(life["terms"].values()) == pytest.approx(life["score"]["score"])
    assert (life["score"]["access_count"], life["score"]["policy_version"]) == (1, version)


def test_the_forecast_comes_true(site):
    record = site.add("The user owns a canoe.", 0.5)
    site.night()
    forecast = {removal["reason"]: removal["date"] for removal in explain(site, record, "--json").json()["forecast"]}

    while site.memory.records:
        site.next_night()

    assert forecast == {"low_score": str(clock.today()), "ttl": "2028-03-09"}


def test_a_held_record_is_due_only_when_its_hold_ends(site):
    record, forever = site.add("Held.", EXPIRED), site.add("Held for good.", EXPIRED, metadata={"legal_hold": "true"})
    holds.add(*site.opened(), site.run(), "Case 7", "legal", record_id=record, expires=clock.now() + 9.5 * clock.DAY)
    site.night()

    assert "due for removal on 2027-03-20" in explain(site, record).out
    assert "Case 7" in explain(site, record).out
    assert "it is not removed" in explain(site, forever).out


def test_a_merge_is_told_from_both_ends(site, merged):
    sources, result = merged

    told = explain(site, sources[0]).out

    assert f"{result} took its place" in told
    assert "kept until 2028-03-09" in told
    assert all(source in explain(site, result).out for source in sources)


def test_an_erased_record_is_explained_without_its_user(site):
    record = site.add("Mine.", 1)
    site.night()
    api.erase("acme", "ana", operator="kim", confirm=True, config=site.config_file)

    told = explain(site, record).out

    assert re.search(r"erase +erased +done +\S+ +kim", told)
    assert "/ana/" not in told
    assert explain(site, "mem-unknown").status == 2
