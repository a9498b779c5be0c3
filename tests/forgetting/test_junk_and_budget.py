import shutil

import pytest

from benchmarks.forgetting.junk import labelled
from memory_lifecycle.text.junk import is_junk
from tests.stories import archived_ids, outcomes, vague

HELLO = "The user said hello."
SPECIFIC = ["The user is deaf.", "The user met Noor in Porto.", "The user breeds ferrets."]


@pytest.mark.parametrize(
    "text",
    [
        HELLO,
        "User thanked the assistant for its help.",
        "At timestamp 1771800917206 (2026-02-22T22:55:02), user said Hi",
        '<topic name="Greeting">The user greeted the assistant.</topic>',
        "\u201cThanks, that\u2019s all!\u201d",
    ],
)
def test_junk(text):
    assert is_junk(text)


@pytest.mark.parametrize(
    "text",
    [
        "The assistant explained how to inject insulin",
        "The user thanked the assistant for the refund",
        "The assistant looked up bankruptcy lawyers.",
        "The assistant explained how to disconnect.",
        "The assistant asked how their chemo day was.",
        "The parole agent said hello.",
        "The assistant told the patient that the test result was positive.",
        "The assistant changed the user's address.",
        "The user thanked the assistant for the interest rate change.",
        "The assistant explained the user's will.",
        "At timestamp 1771800917206 (2026-02-22T22:55:02), user said Hi, I am diabetic",
    ],
)
def test_a_remark_that_names_a_subject_is_no_junk(text):
    assert not is_junk(text)


@pytest.mark.parametrize(
    "text",
    [
        "The user is vegan",
        "The user prefers to be greeted with hello.",
        "The user asked the assistant not to say hello.",
        "The user asked for short answers.",
        "The user appreciates quick replies.",
        "The user's greeting is 'howdy'.",
        "Greet the user formally.",
        "The user said hi, they are Will.",
        "The user has a hearing problem and said sorry.",
        "The customer said yes to the offer.",
        "The customer was not satisfied with the response.",
        "The assistant will call the user back later today.",
        '{"context": "The user said hello.", "preference": "Short greetings", "categories": ["style"]}',
        "Tone: formal. Replies: short.",
        "Appreciates short answers.",
        "The user would rather chat than call.",
        "The user found the responses too long.",
        "The user declined to be contacted by the assistant.",
        "The user agreed to the terms in the chat.",
        "The agent confirmed the call on 2027-04-02 at 14:00.",
        "The user got a new job and thanked the assistant.",
        "The user apologized for relapsing.",
        "The assistant repeated the user is allergic to peanuts.",
        '<topic name="Peanut allergy">The user thanked the assistant.</topic>',
        "The user thanked 我对花生严重过敏不能吃",
        "El usuario es celíaco. Hello!",
        "",
    ],
)
def test_no_junk(text):
    assert not is_junk(text)


def test_no_look_alike_of_the_development_set_is_junk():
    assert list(filter(is_junk, labelled("development")["worth_keeping"])) == []


def test_junk_is_archived_without_a_trail_whatever_blind_searches_say(site):
    site.configure(mode="live", kinds={"fact": {"disposal": "delete"}})
    junk = site.add(HELLO, 4)
    stay = [site.add(HELLO, 2), site.add(HELLO, 50, kind="preference"), site.add("The user is vegan.", 300)]
    stay += [site.add(HELLO, 50, metadata={"legal_hold": True}), read := site.add(HELLO, 50)]
    site.log("RetrieveMemoryRecords", 1, namespace="/facts/ana/"), site.log("GetMemoryRecord", 1, record_id=read)

    row = site.night()

    assert (row.pruned, row.expired, outcomes(site)) == (1, 0, [(junk, "archive", "done", "junk")])
    assert (site.memory.records.keys(), archived_ids(site)) == (set(stay), [junk])


@pytest.mark.parametrize("scorer", ["decay", "four_signal", "retention"])
def test_the_published_scorers_know_no_junk(site, scorer):
    site.configure(scorer=scorer, mode="shadow")
    record = site.add(HELLO, 4)
    site.night()
    assert site.scores()[record].decision == "keep"


def test_over_the_budget_a_users_lowest_valued_records_are_archived_without_a_trail(site):
    site.configure(max_records_per_user=3)
    kept = [site.add(text, 200) for text in SPECIFIC] + vague(site, 3, actor="bo")
    extra = vague(site, 4)
    nobodys = vague(site, 4, namespace="/shared/")
    site.log("RetrieveMemoryRecords", 1, namespace="/facts/ana/")

    row = site.night()

    assert site.memory.records.keys() == {*kept, *nobodys}
    assert (row.pruned, {action.reason for action in site.actions()}) == (4, {"over_budget"})
    assert (archived_ids(site), site.next_night().pruned) == (sorted(extra), 0)


def test_what_must_stay_takes_a_place_and_what_goes_anyway_frees_one(site):
    site.configure(max_records_per_user=4)
    best = site.add(SPECIFIC[1], 100)
    read, *_ = vague(site, 3)
    stay = [read, *vague(site, 1, 101, metadata={"legal_hold": True}), *vague(site, 1, 102, kind="preference")]
    site.add("The user visited Quito in 2011.", 400), site.add(HELLO, 100)
    site.log("GetMemoryRecord", 1, record_id=read)

    site.night()

    assert site.memory.records.keys() == {best, *stay}


def test_new_records_wait_and_push_out_nothing_better(site):
    site.configure(max_records_per_user=3)
    old = [site.add(text, 200) for text in SPECIFIC]
    vague(site, 5, age=1)

    assert [site.night().pruned, site.next_night(days=3).pruned] == [0, 5]
    assert site.memory.records.keys() == set(old)


def test_a_fact_that_was_said_in_several_ways_keeps_its_worth(site):
    site.configure(max_records_per_user=3)
    wordings = [
        "The user is allergic to peanuts.",
        "User is allergic to peanuts",
        "They said they are allergic to peanuts.",
    ]
    newest, *_ = (site.add(text, 50 + age) for age, text in enumerate(wordings))
    others = [site.add(text, 60) for text in ("The user mentioned a sofa.", "The user saw a pigeon.")]
    site.night()
    assert site.memory.records.keys() == {newest, *others}


def test_a_shared_actor_has_no_budget(site):
    site.configure(max_records_per_user=1, screening={"shared_actors": ["everyone"]})
    vague(site, 3, actor="everyone")
    assert (site.night().problems, len(site.memory.records)) == ([], 3)


def test_while_the_lake_has_lost_recent_reads_neither_junk_nor_a_budget_removes(site):
    site.configure(max_records_per_user=1)
    for record in (site.add(HELLO, 50), *vague(site, 2)):
        site.log("GetMemoryRecord", 1, record_id=record)
    site.night()
    shutil.rmtree(site.folder / "lake/access")
    assert (site.night().outcome, len(site.memory.records)) == ("failed", 3)


def test_a_mistyped_budget_is_stopped_by_the_limit_which_names_it(site):
    vague(site, 15)
    site.night()
    site.configure(max_records_per_user=1)

    row = site.next_night()

    assert ("14 over_budget" in row.problems[0], len(site.memory.records)) == (True, 15)


def test_restoring_only_what_is_kept_follows_the_budget(site):
    site.configure(max_records_per_user=3)
    [site.add(text, 200) for text in SPECIFIC], vague(site, 3)
    run_id, back = site.night().run_id, []
    for budget in (3, 5):
        site.configure(max_records_per_user=budget)
        site.cli("restore", "--tenant", "acme", "--run", run_id, "--only-kept", "--yes")
        back.append(len(site.memory.records))

    assert back == [3, 5]
