import re
import shutil

import pytest
import yaml

from memory_lifecycle import agent
from memory_lifecycle.sandbox import trail
from memory_lifecycle.sandbox.world import populate
from tests.site import ago

DASHBOARD = "arn:aws:sts::111122223333:assumed-role/dashboard/monday"
# Only a TTL removes anything under these, so the stories need no arithmetic on scores.
TTL_ONLY = {"fact": {"prune": False}}


@pytest.fixture
def site(site):
    site.configure(mode="shadow", prune_days=7, min_idle_days=3, consolidation={"enabled": False})
    return site


def ttl(days):
    return {"kinds": {"fact": {"ttl_days": days, "prune": False}}}


def add(site, count, age, **details):
    return [site.add(f"Fact {number} of age {age}.", age, **details) for number in range(count)]


def read(site, records, age, **details):
    calls = [trail.event("GetMemoryRecord", site.memory.id, ago(age), record_id=r, **details) for r in records]
    trail.deliver(site.trail, calls)


def shadow_night(site, gaps=()):
    site.watch(30, gaps)
    site.night()


def whatif(site, *more, first=20, last=10, **policies):
    if policies:
        (site.folder / "policies.yaml").write_text(yaml.safe_dump(policies))
        more += ("--policies", site.folder / "policies.yaml")
    return site.cli("whatif", "--tenant", "acme", "--from", ago(first).date(), "--to", ago(last).date(), *more)


def outcomes(site, **arguments):
    return whatif(site, "--json", **arguments).json()["policies"]


def test_regret_is_what_was_read_after_its_removal_beside_removal_at_random(site):
    site.configure(kinds=TTL_ONLY)
    site.configure_all(prices={"records": 500})
    old, young = add(site, 4, 100), add(site, 6, 40)
    read(site, old[:2], 25)
    read(site, [old[1], *young[:4]], 5)
    shadow_night(site)

    found = outcomes(site, short=ttl(50))

    assert (found["current"]["removed"], found["current"]["verdict"]) == (0, "removes nothing")
    short = found["short"]
    assert short["afterwards"] == short["by_kind"]["fact"] == {"read": 1, "blind": 0, "unwatched": 0, "unused": 3}
    assert short["at_random"] == {"read": 4 * 5 / 10, "blind": 0}
    assert (short["by_reason"], short["records"], short["verdict"]) == ({"ttl": 4}, [6] * 11, "better than random")
    assert (short["characters_saved"], short["monthly_saving_usd"]) == (4 * len("Fact 0 of age 100."), 2)


def test_a_policy_that_removes_what_is_in_use_is_no_better_than_random(site):
    read(site, add(site, 2, 100), 5)
    add(site, 8, 40)
    shadow_night(site)

    short = outcomes(site, short=ttl(50))["short"]

    assert (short["afterwards"]["read"], short["at_random"]["read"]) == (2, 0.4)
    assert short["verdict"] == "no better than random"


@pytest.mark.parametrize(
    ("scorer", "threshold"), [("value", 0.3), ("decay", 0.3), ("four_signal", 0.68), ("retention", 0.31)]
)
def test_it_removes_what_a_backfill_of_each_night_decides(site, scorer, threshold):
    site.configure(scorer=scorer, default_confidence=0.1, threshold=threshold)
    records = [site.add(f"Fact {age}.", age, actor=f"u{age}") for age in range(11, 71, 4)]
    if scorer == "value":
        site.configure(max_records_per_user=2)
        records += [site.add("The user said hello.", 50), *add(site, 4, 50)]
    for age in range(11, 60, 2):
        read(site, records[age % 5 :: 3], age)
    site.log("RetrieveMemoryRecords", 12.5, namespace="/facts/u67/")
    site.watch(60)
    site.cli("ingest", "--from", ago(60).date(), "--to", ago(1).date())
    site.night()
    removed, left = set(), []
    for age in (12, 11, 10):
        site.night(date=ago(age).date())
        scores = site.scores("replay", ago(age).date())
        removed |= {name for name, row in scores.items() if row.decision in ("prune", "expire")}
        left.append(len(scores.keys() - removed))

    current = outcomes(site, first=12)["current"]

    assert 0 < len(removed) < len(records)
    assert (current["removed"], current["records"]) == (len(removed), left)


def test_at_equal_size_a_policy_is_ranked_by_its_choice_and_the_best_is_named(site):
    site.configure(kinds=TTL_ONLY, ignore_principals=["arn:aws:iam::111122223333:user/dana@example.com"])
    add(site, 10, 100), read(site, add(site, 5, 60), 5), read(site, add(site, 5, 40, kind="summary"), 5)
    site.configure(kinds={"summary": {"prune": False}})
    shadow_night(site)
    policies = {"bold": ttl(45), "gentle": ttl(70), "wrong": {"kinds": {"summary": {"ttl_days": 5}}}}

    result = whatif(site, "--json", **policies).json()

    cut = {"night": str(ago(10).date()), "removed": 10, "records": 20, "at_random": {"read": 5, "blind": 0}}
    assert result["equal_size"] == cut
    found = {name: (own["rank"], own["at_equal_size"]["read"]) for name, own in result["policies"].items()}
    assert found == {"current": (1, 0), "bold": (1, 0), "gentle": (1, 0), "wrong": (4, 5)}
    assert result["recommended"] == "gentle"
    shown = whatif(site, "--html", page := site.folder / "report.html", **policies).out
    for text in (shown, page.read_text()):
        assert ("Recommended: gentle" in text, "kinds.fact.ttl_days: 70" in text, "dana" in text) == (True, True, False)
        assert "removed records that were read afterwards" in text


def test_a_tie_is_no_win(site):
    site.configure(kinds=TTL_ONLY)
    add(site, 10, 100), read(site, add(site, 10, 40), 5)
    shadow_night(site)

    result = whatif(site, "--json", a=ttl(70), b=ttl(75), c=ttl(80)).json()

    assert (result["recommended"], "a, b, c tie" in result["advice"]) == (None, True)


@pytest.mark.parametrize(
    ("trouble", "missing"),
    [
        ("blind", "let the agents write usage logs"),
        ("too soon", "removals need 7 covered days after them"),
        ("few reads", "too few records were read"),
        ("no removals", "no policy removes anything"),
        ("harmful", "no policy beats removal at random"),
        ("unmeasured", "no night has measured specificity for short"),
    ],
)
def test_without_the_evidence_it_names_no_policy_and_says_what_is_missing(site, trouble, missing):
    site.configure(kinds=TTL_ONLY, mode="soft" if trouble == "unmeasured" else "shadow")
    old, young = add(site, 8, 100), add(site, 8, 40)
    read(site, {"few reads": young[:1], "harmful": old}.get(trouble, young), 5)
    if trouble == "blind":
        site.log("ListMemoryRecords", 5, path="/")
    shadow_night(site)
    short = ttl(500 if trouble == "no removals" else 50) | {"scorer": "value" if trouble == "unmeasured" else "decay"}

    result = whatif(site, "--json", **{"first": 3, "last": 3} if trouble == "too soon" else {}, short=short).json()

    assert (result["recommended"], missing in result["advice"]) == (None, True), result["advice"]


def test_a_policy_cannot_win_by_counting_fewer_reads_and_lost_reads_stop_the_replay(site):
    site.configure(kinds=TTL_ONLY)
    read(site, add(site, 8, 100), 5, principal=DASHBOARD), read(site, add(site, 8, 40)[:6], 5)
    shadow_night(site)

    result = whatif(site, "--json", deaf=ttl(50) | {"ignore_principals": ["*:role/dashboard"]}).json()

    assert (result["policies"]["deaf"]["at_equal_size"]["read"], result["recommended"]) == (8, None)
    shutil.rmtree(site.folder / f"lake/access/date={ago(5).date()}")
    assert (whatif(site).status, "has lost files of 1 day" in whatif(site).err) == (1, True)


def test_with_no_candidates_it_tries_the_other_scorers_and_can_judge_the_demo(site):
    world = populate(site.sandbox, site.trail, site.folder / "logs", ago(0))
    site.configure_all(usage_logs=["logs"])
    site.configure(memory_id=world.tenants["initech"])
    site.night()

    result = whatif(site, "--json", first=16, last=15).json()

    assert list(result["policies"]) == ["current", "value", "four_signal", "retention"]
    assert "too blind to judge" not in {own["verdict"] for own in result["policies"].values()}
    assert result["recommended"] in result["policies"]


def test_it_calls_no_aws_and_leaves_the_lake_as_it_was(any_site):
    site = any_site
    add(site, 3, 400)
    site.configure(mode="shadow", prune_days=7)
    site.watch(8)
    site.night()
    files, calls = site.tables().lake.root.files(), len(site.sandbox.calls)

    assert outcomes(site, first=3, last=2, other={"scorer": "retention"})["other"]["removed"] == 3

    assert (site.tables().lake.root.files(), len(site.sandbox.calls)) == (files, calls)


def test_blind_searches_leave_it_unable_to_judge_until_their_caller_is_ignored(site):
    add(site, 4, 100)
    read(site, add(site, 1, 40), 5)
    site.log("ListMemoryRecords", 5, path="/", principal=DASHBOARD)
    shadow_night(site)

    result = whatif(site, "--json", short=ttl(50), quiet=ttl(50) | {"ignore_principals": ["*:role/dashboard"]}).json()

    short, quiet = result["policies"]["short"], result["policies"]["quiet"]
    assert (short["afterwards"]["blind"], short["verdict"]) == (4, "too blind to judge")
    assert (quiet["afterwards"]["unused"], quiet["verdict"]) == (4, "better than random")
    assert "Blind searches reach 5 of 5 records" in result["notes"][0]


def test_a_search_that_the_agent_logged_names_its_records(site):
    site.configure_all(usage_logs=["logs"])
    site.add("The user drinks tea.", 100)
    site.add("The user owns a canoe.", 100)
    shadow_night(site)
    client = site.sandbox.client("bedrock-agentcore")
    agent.track(client, site.folder / "logs")
    search = {"namespace": "/facts/ana/", "searchCriteria": {"searchQuery": "tea", "topK": 1}}
    client.retrieve_memory_records(memoryId=site.memory.id, **search)
    agent.flush()
    site.sandbox.deliver()
    site.next_night()

    assert outcomes(site, short=ttl(50))["short"]["afterwards"] == {"read": 1, "blind": 0, "unwatched": 0, "unused": 1}


def test_one_night_before_any_record_existed_still_has_a_page(site):
    add(site, 1, 1)
    shadow_night(site, gaps=[10])

    assert whatif(site, "--html", site.folder / "report.html", first=10).status == 0

    assert "removes nothing" in (site.folder / "report.html").read_text()


@pytest.mark.parametrize(("gaps", "first"), [((4, 5, 6), 20), ((), 3)], ids=["a gap in the trail", "too soon"])
def test_silence_that_nobody_watched_is_not_taken_for_disuse(site, gaps, first):
    add(site, 4, 100)
    shadow_night(site, gaps)

    result = whatif(site, "--json", first=first, last=first, short=ttl(50)).json()

    short = result["policies"]["short"]
    assert (short["afterwards"]["unwatched"], short["verdict"]) == (4, "too blind to judge")
    assert result["uncovered_days"] == [str(ago(age).date()) for age in reversed(gaps)]


def test_what_a_real_night_removed_is_decided_again_but_cannot_be_judged(site):
    site.configure(mode="soft", **ttl(50))
    add(site, 2, 100)
    shadow_night(site)
    site.next_night(days=10)

    found = outcomes(site, first=10, last=9, long=ttl(365))

    assert found["current"]["afterwards"]["unwatched"] == 2
    assert found["long"]["records"] == [2, 2]


def test_a_record_with_a_new_id_is_removed_once_and_its_reads_are_regretted(site):
    site.configure(kinds=TTL_ONLY)
    early, late = site.add("Lived in Oslo.", 100), site.add("Owns a canoe.", 47.5)
    shadow_night(site)
    heirs = [site.memory.reissue(early), site.memory.reissue(late)]
    site.next_night()
    site.wait(days=12)
    read(site, heirs[:1], 2)
    site.watch(14)
    site.night()

    short = outcomes(site, first=15, last=8, short=ttl(50))["short"]

    assert (short["removed"], short["afterwards"]["read"], short["records"][-1]) == (2, 1, 0)


def test_a_held_record_stays_and_a_night_over_the_limit_is_named(site):
    add(site, 3, 100)
    site.add("Under a hold.", 100, metadata={"legal_hold": "case 7"})
    shadow_night(site)

    short = outcomes(site, short=ttl(50) | {"limits": {"max_records": 2}})["short"]

    assert (short["removed"], short["nights_over_limit"]) == (3, 1)


def test_the_table_and_the_page_show_the_figures_and_keep_names_as_text(site):
    site.configure(kinds=TTL_ONLY)
    read(site, add(site, 3, 100, actor="zelda")[:1], 5)
    shadow_night(site)

    result = whatif(site, "--html", site.folder / "report.html", **{"<b>[red]short": ttl(50)})

    assert re.search(r"<b>\[red\]short +3 +\$0.00 +1 +1 +0 +0 +1 +no better than random", result.out)
    page = (site.folder / "report.html").read_text()
    assert "&lt;b&gt;[red]short" in page
    assert ">33.3<" in page
    assert page.count("<polyline") == 3
    assert not re.search(r"<b>\[red|<script|src=|href=|url\(|zelda|Fact", page)


@pytest.mark.parametrize(
    ("policies", "message"),
    [
        ({"a": {"prune_dayz": 3}}, "a.prune_dayz: unknown key"),
        ({"a": {"kinds": {"fact": {"ttl_days": 0}}}}, "a.kinds.fact.ttl_days"),
        ({"a": {"namespace": "/x/"}}, "a.namespace: the records were listed with this setting"),
        ({"prune_days": 3}, "prune_days: must be a mapping"),
        ({"current": {}}, "a name other than `current`"),
    ],
)
def test_a_wrong_candidate_gives_status_2_with_its_key(site, policies, message):
    result = whatif(site, **policies)

    assert result.status == 2
    assert message in result.err


def test_dates_and_an_empty_lake_are_refused_with_the_reason(site):
    assert "and today" in whatif(site, last=-1).err
    assert "is after" in whatif(site, first=1, last=2).err
    assert "run a night first" in whatif(site).err
    assert not (site.folder / "lake").exists()
