import pytest

from memory_lifecycle import clock
from tests.stories import ALIKE, UNUSED

pytestmark = pytest.mark.usefixtures("quick_site")

ADDRESS = "ana.lima@example.com"
MAIL = f"The user's e-mail address is {ADDRESS}."


def standing(site, record):
    score = site.scores()[record]
    return score.labels, score.decision


def test_personal_data_is_labelled_and_goes_to_review_when_it_is_old(site):
    old, young = site.add(MAIL, 40), site.add(MAIL, 1, actor="bo")

    site.night()

    assert (standing(site, old), standing(site, young)) == (("email", "review"), ("email", "keep"))
    assert site.files_holding(ADDRESS) == []


def test_personal_data_in_a_shared_namespace_goes_to_review_at_once(site):
    site.configure(screening={"shared_actors": ["everyone"]})
    shared = [site.add(MAIL, actor="everyone"), site.add(MAIL, kind="other", namespace="/lessons/")]

    site.night()

    assert [standing(site, record) for record in shared] == [("email", "review")] * 2
    assert "a fact marked by email in a shared namespace" in site.cli("review", "list").out


def test_a_changed_record_is_screened_again(site):
    record = site.add(MAIL, 1)
    site.night()
    site.memory.edit(record, "The user writes letters.")

    site.next_night()

    assert standing(site, record) == ("", "keep")


def test_a_volatile_record_expires_early_only_where_the_tenant_says_so(site):
    record = site.add("The user's account balance is currently $412.", 2)
    site.night()
    assert standing(site, record) == ("volatile", "keep")

    site.configure(volatile_ttl_days=2)
    site.next_night()

    assert [row.reason for row in site.actions()] == ["volatile_ttl"]


def test_the_guardrail_sees_each_record_once_and_none_in_a_backfill(site):
    site.configure(screening={"guardrail_id": "sandbox"})
    record = site.add(MAIL, 2)
    site.add("The user writes letters.", 2)

    site.night(date=clock.today() - clock.DAY)
    assert site.sandbox.count("ApplyGuardrail") == 0
    site.night(), site.next_night()

    assert (site.sandbox.count("ApplyGuardrail"), standing(site, record)[0]) == (2, "email,guardrail")


@pytest.mark.parametrize(
    ("screening", "outcome"),
    [({"guardrail_id": "missing"}, "failed"), ({"guardrail_id": "sandbox", "max_guardrail_calls": 0}, "success")],
)
def test_what_the_guardrail_has_not_seen_is_neither_merged_nor_pruned_but_still_expires(site, screening, outcome):
    site.configure(screening=screening, consolidation={"enabled": True})
    site.add("Old.", 400), site.add(ALIKE[0], UNUSED), site.add(ALIKE[1], UNUSED)

    row = site.night()

    assert (row.outcome, site.texts(), row.model_calls) == (outcome, sorted(ALIKE), 0)
