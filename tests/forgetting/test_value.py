import re

import pytest

from memory_lifecycle.policy.worth import specificity
from memory_lifecycle.sandbox import trail
from tests.site import ago
from tests.stories import EXPIRED, vague

CANOE, TEA = "The user owns a canoe.", "The user drinks green tea."
MONTH = range(1, 29)


def test_an_absent_user_loses_nothing_and_their_scores_stand_still(site, search):
    alike = vague(site, 12, 200)
    site.add(CANOE, 200)
    search([2], alike[:1])
    site.watch(30)
    site.night()
    before = {name: row.score for name, row in site.scores().items()}

    assert site.next_night(days=90).pruned == 0

    assert {name: row.score for name, row in site.scores().items()} == pytest.approx(before)
    assert {site.scores()[name].reason for name in alike} == {"not_idle"}


def test_a_record_that_searches_keep_passing_over_goes_and_anothers_like_it_stays(site, search):
    canoe, tea, away = site.add(CANOE, 100), site.add(TEA, 100), site.add(CANOE, 100, actor="bo")
    search(MONTH, [tea])
    site.watch(30)

    site.night()

    assert [(site.scores()[name].reason, site.scores()[name].missed_days) for name in (canoe, tea, away)] == [
        ("low_score", 28),
        ("recent", 0),
        ("useful", 0),
    ]
    assert site.memory.records.keys() == {tea, away}


def test_a_vague_record_goes_before_a_specific_one(site, search):
    alike = vague(site, 12)
    deaf = site.add("The user is deaf.", 100)
    search(range(1, 6))
    site.watch(30)

    assert site.night(approve=12).pruned == len(alike)
    assert site.memory.records.keys() == {deaf}


@pytest.mark.parametrize(
    ("scope", "missed"),
    [
        ({"namespace": "/summaries/ana/s1/"}, 3),
        ({"path": "/summaries/ana/"}, 3),
        ({"namespace": "/summaries/ana/"}, 0),  # it may have been read as an exact name
        ({"path": "/summaries/"}, 0),  # another user's visit
        ({"path": "/"}, 0),
        ({"namespace": trail.HIDDEN}, 0),
        ({"path": "/summaries/ana/*"}, 0),
        ({"path": "/summaries/ana/", "strategy_id": "another"}, 0),
        ({"path": "/summaries/ana/", "strategy_id": trail.HIDDEN}, 0),
        ({"requestParameters": {"namespacePath": "/summaries/ana/", "searchCriteria": {"metadataFilters": [{}]}}}, 0),
        ({"requestParameters": {"namespacePath": "/summaries/ana/", "searchCriteria": trail.HIDDEN}}, 0),
    ],
)
def test_only_a_search_that_surely_reached_a_record_passes_it_over_and_once_a_day(site, search, scope, missed):
    record = site.add(CANOE, 20, kind="summary")
    search([1, 1.01, 1.02, 2, 3], **scope)
    site.watch(8)

    site.night()

    assert site.scores()[record].missed_days == missed


@pytest.mark.parametrize("doubt", ["a read", "a blind search", "a gap", "new text"])
def test_idleness_starts_again_after_anything_that_may_have_been_a_use(site, search, doubt):
    record = site.add(CANOE, 100)
    search(age for age in MONTH if age != 5)
    site.watch(30)
    if doubt == "a read":
        site.log("GetMemoryRecord", 5, record_id=record)
    elif doubt == "a blind search":
        site.log("RetrieveMemoryRecords", 5, namespace="/facts/")
    elif doubt == "a gap":
        site.log("GetMemoryRecord", 5, record_id="mem-1").write_bytes(b"\x1f\x8b broken")
    else:
        site.wait(days=-5), site.memory.edit(record, TEA), site.wait(days=5)

    site.night()

    assert (site.scores()[record].missed_days, record in site.memory.records) == (4, True)


def test_misses_from_before_an_edit_or_an_inherited_read_do_not_count(site, search):
    site.configure(mode="shadow", prune_days=70)
    edited, keeper, duplicate = site.add(CANOE, 100), site.add(TEA, 90), site.add(TEA, 100)
    search(range(40, 60))
    site.log("GetMemoryRecord", 35, record_id=duplicate)
    site.watch(72)
    site.night()
    assert [site.scores()[name].missed_days for name in (edited, keeper)] == [20, 20]
    site.memory.edit(edited, "The user owns a kayak.")
    site.configure(mode="soft", consolidation={"enabled": True})

    site.next_night(), site.next_night()

    assert {name: row.missed_days for name, row in site.scores().items()} == {edited: 0, keeper: 0}


def test_stored_totals_give_what_counting_afresh_does(site, search, write_line):
    site.configure(mode="shadow", prune_days=70)
    canoe, tea = site.add(CANOE, 100), site.add(TEA, 100)
    search(range(2, 66, 3)), search([50], [tea]), write_line(50, "use", [tea])
    site.watch(72)
    site.night()
    site.next_night(days=4)
    resumed = site.scores()
    site.tables().private("totals").clear()

    site.night()

    counted = [(row.missed_days, row.reads, row.uses, row.score) for row in map(site.scores().get, (canoe, tea))]
    assert [(row.missed_days, row.reads, row.uses, row.score) for row in map(resumed.get, (canoe, tea))] == counted
    assert [row[:3] for row in counted] == [(22, 0, 0), (16, 2, 1)]


def test_reads_count_by_number_and_recency_and_a_use_counts_most(site, write_line):
    unread, long_ago, lately, twice, used = (site.add(f"The user owns {n} boats.", 100) for n in range(5))
    for record, age in [(long_ago, 25), (lately, 5), (twice, 5), (twice, 6)]:
        site.log("GetMemoryRecord", age, record_id=record)
    write_line(5, "use", [used])
    site.watch(30)

    site.night()

    assert sorted(site.scores(), key=lambda name: site.scores()[name].score) == [unread, long_ago, lately, twice, used]


def test_a_hit_under_the_least_score_is_no_read(site, search):
    site.configure(mode="shadow")
    strong, weak = site.add(TEA, 100), site.add(CANOE, 100)
    search([1, 2], [strong, weak], [0.5, 0.1])
    site.watch(8)
    seen = []
    for least in (0, 0.5):
        site.configure(min_read_score=least)
        site.night()
        seen.append([(site.scores()[name].access_count, site.scores()[name].missed_days) for name in (strong, weak)])

    assert seen == [[(2, 0), (2, 0)], [(2, 0), (0, 2)]]


def test_explain_shows_terms_that_add_up_to_the_score(site, search):
    site.configure(mode="shadow")
    record = site.add(CANOE, 100)
    search([20], [record]), search(range(1, 16))
    site.watch(30)
    site.night()

    life = site.cli("explain", "--tenant", "acme", record, "--json").json()

    assert list(life["terms"]) == ["specificity", "use", "passed_over"]
    assert (sum(life["terms"].values()), life["terms"]["passed_over"] < 0) == (
        pytest.approx(life["score"]["score"]),
        True,
    )
    assert re.search("passed it over +15", site.cli("explain", "--tenant", "acme", record).out)


def test_a_backfill_takes_what_the_last_night_measured_of_records_that_have_gone_too(site):
    junk, fact = site.add("The user said hello.", 100), site.add(CANOE, 100)
    site.night(), site.next_night()

    site.night(date=ago(5).date())

    past = site.scores("replay", ago(5).date())
    assert (past[junk].reason, past[fact].specificity) == ("junk", site.scores()[fact].specificity)


def test_a_custom_scorer_gets_the_new_signals(site, search, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "by_signals.py").write_text("def score(s):\n    return s.specificity + s.missed_days + 10 * s.junk\n")
    site.configure(scorer="by_signals:score")
    junk, fact = site.add("The user said hello.", 100), site.add(CANOE, 100)
    search([1, 2])
    site.watch(8)

    assert site.night().pruned == 0
    assert (site.scores()[junk].score, 2.5 < site.scores()[fact].score < 3) == (12, True)


def test_specificity_is_within_one_users_store_and_no_removal_lowers_it():
    common = [f"The user likes walking in the {place}." for place in ("park", "woods", "hills", "park at dawn")]
    texts = ["The user is deaf.", "The user met Noor in 2019.", *common]

    whole = specificity([*texts, "The user is deaf, too."], [0] * len(texts) + [1])[:-1]

    assert whole[1] > whole[3] > whole[2] < whole[0]
    assert whole.tolist() == specificity(texts, [0] * len(texts)).tolist()
    assert (specificity(texts[:4], [0] * 4) >= whole[:4]).all()


@pytest.mark.parametrize(
    "texts", [[""], ["...", " "], ["我喜欢喝绿茶", "{}", r'{"a": "\ud83d"}'], ["a" * 16_000, '{"preference": "Tea."}']]
)
def test_any_text_has_a_specificity(texts):
    assert all(0 <= value < 1 for value in specificity(texts, [0] * len(texts)))


def test_specificity_does_not_depend_on_how_many_texts_are_read_at_a_time(monkeypatch):
    texts = [CANOE, "The user met Noor in 2019.", "", "Noor owns a canoe.", CANOE, "The user is deaf.", CANOE]
    owners = [0, 0, 0, 0, 1, 1, 0]
    at_once = specificity(texts, owners)

    monkeypatch.setattr("memory_lifecycle.policy.worth.SLICE", 2)

    assert specificity(iter(texts), owners).tolist() == at_once.tolist()


def test_of_equal_texts_the_newest_keeps_its_worth():
    newest, older, oldest = specificity([CANOE] * 3, [0] * 3)
    assert specificity([CANOE], [0])[0] == newest > older > oldest


def test_a_search_of_a_wider_path_does_not_pass_over_a_record_without_an_owner(site, search):
    record = site.add(CANOE, 100, namespace="/unknown/bo/")
    search([1, 2], path="/unknown/"), search([3], path="/unknown/bo/")
    site.watch(8)
    site.night()
    assert site.scores()[record].missed_days == 1


@pytest.mark.parametrize(("file", "problems"), [("worth.parquet", 0), ("holdout.parquet", 1)])
def test_a_damaged_measure_is_made_again_and_stops_no_ttl(site, file, problems):
    site.configure(holdout=1)
    site.add(CANOE, 1), site.night(), site.add(TEA, EXPIRED)
    site.tables().private("measures").write(file, b"PAR1")

    row = site.night()

    assert (row.expired, len(row.problems), site.night().problems) == (1, problems, [])
