"""Records that are partly outdated, chains of reversals, and the doubts that reach a person."""

import json

import pytest

from memory_lifecycle.governance import review
from memory_lifecycle.night.consolidate import consolidate
from memory_lifecycle.text.fidelity import revision_flaw
from tests.consolidation.scripts import answering, claiming, naming, prompts
from tests.stories import CREATE, DELETE, Killed, kill_after, scored, take_steps

BOTH, MOVED, LEFT = (
    "The user lives in Lisbon and takes warfarin.",
    "The user has moved to Porto.",
    "The user takes warfarin.",
)
RIGHT = {((BOTH,), (LEFT, MOVED)): "replaced", ((BOTH,), (LEFT,)): "a_says_more", ((LEFT,), (MOVED,)): "different"}
CHAIN = ["The user loves sudoku.", "The user dropped sudoku for crosswords.", "The user dropped crosswords."]


@pytest.fixture(autouse=True)
def working_trail(site):
    site.watch()


def relating(answers):
    return answering(lambda a, b: answers[tuple(a), tuple(b)])


@pytest.fixture
def older(site):
    site.sandbox.model, site.sandbox.second_model = naming(("revise", BOTH, MOVED, LEFT)), relating(RIGHT)
    older, _ = site.add(BOTH, 100), site.add(MOVED, 2)
    site.log("GetMemoryRecord", 3, record_id=older)
    return older


def test_a_partly_outdated_record_loses_only_that_part_and_keeps_its_age_and_use(site, older):
    origin = site.memory.records[older].created

    row = site.night()
    site.next_night()

    assert (row.outcome, row.accepted, row.consolidated, site.texts()) == ("success", {"revise": 1}, 1, [MOVED, LEFT])
    ids = {record.text: record.id for record in site.memory.records.values()}
    [removal] = site.actions(action="archive")
    assert (removal.record_id, removal.reason, removal.consolidated_into) == (older, "revised", ids[LEFT])
    assert f"partly outdated by {ids[MOVED]}" in removal.detail
    assert (site.scores()[ids[LEFT]].origin, site.scores()[ids[LEFT]].access_count) == (origin, 1)
    assert prompts(site)[-1] == [LEFT, MOVED]  # it is still the older, so a further part can be found outdated


def test_restoring_the_source_undoes_a_revision_for_good(site, older):
    site.night()

    site.cli("restore", "--tenant", "acme", "--record", older, "--yes")
    site.next_night()

    assert site.texts() == [MOVED, BOTH]


@pytest.mark.parametrize("doubted", RIGHT, ids=["what went", "what was said", "what stays"])
def test_a_revision_needs_all_three_answers(site, older, doubted):
    site.sandbox.second_model = relating(RIGHT | {doubted: "partly_replaced"})

    assert (site.night().refused, site.sandbox.changing_calls()) == ({"disputed": 1}, [])


def test_one_opinion_revises_nothing(site, older):
    site.configure(consolidation={"verify": False})

    assert (site.night().refused, site.sandbox.changing_calls()) == ({"one_opinion": 1}, [])


def test_nothing_is_revised_for_a_record_that_the_application_has_since_deleted(site, older):
    run = scored(site)
    del site.memory.records[next(name for name in site.memory.records if name != older)]

    take_steps(site, run, "consolidate")

    assert (site.texts(), [row.detail for row in site.actions()]) == ([BOTH], ["partner_gone"])


def test_a_revision_that_was_killed_is_taken_back_if_the_newer_record_has_gone(site, older):
    [newer] = set(site.memory.records) - {older}
    with pytest.raises(Killed):
        consolidate(*kill_after(site, CREATE), scored(site))
    del site.memory.records[newer]

    site.next_night()

    assert site.texts() == [BOTH]


def test_a_record_that_two_others_outdate_loses_a_part_a_night_and_neither_goes_before(site):
    whole, quit_, gone = (
        "The user works at Kolb, lives in Lisbon and takes warfarin.",
        "The user left Kolb.",
        "The user left Porto.",
    )
    for age, text in enumerate([gone, MOVED, quit_, whole], 1):
        site.add(text, age)
    site.sandbox.model = naming(
        ("revise", whole, quit_, BOTH),
        ("revise", whole, MOVED, "The user works at Kolb and takes warfarin."),
        ("revise", BOTH, MOVED, LEFT),
        ("supersede", MOVED, gone),
    )
    site.sandbox.second_model = answering(
        lambda a, b: (
            "replaced" if b[1:] or a + b == [MOVED, gone] else "a_says_more" if "warfarin" in b[0] else "different"
        )
    )

    site.night()
    assert site.texts() == sorted([BOTH, quit_, MOVED, gone])
    site.next_night()
    assert site.texts() == sorted([LEFT, quit_, gone])


def test_a_revision_that_was_killed_is_finished_as_one_by_the_next_night(site, older):
    with pytest.raises(Killed):
        consolidate(*kill_after(site, CREATE), scored(site))

    site.next_night()

    assert (site.texts(), [row.reason for row in site.actions(action="archive")]) == ([MOVED, LEFT], ["revised"])


def preference(wish, context="Booking flights"):
    return json.dumps({"context": context, "preference": wish, "categories": ["travel"]})


@pytest.mark.parametrize(
    ("said", "left", "flaw"),
    [
        (BOTH, LEFT, None),
        (BOTH, "The user lives in Lisbon.", None),
        ("I like jazz. Also, I row.", "I row.", None),
        ("The user does not drive and cannot eat gluten.", "The user cannot eat gluten.", None),
        ("The user does not smoke and takes warfarin.", LEFT, None),
        ("The user does not like jazz and likes rock.", "The user likes rock.", None),
        ("The user never eats pork or prawns.", "The user never eats prawns.", None),
        ("用户住在上海。用户吃素。", "用户吃素。", None),
        (preference("An aisle seat and a kosher meal"), preference("A kosher meal"), None),
        (BOTH, "The user takes aspirin.", "words_added"),
        (BOTH, "The user takes warfarin and lives.", "words_added"),
        ("The user's aunt rows and has asthma.", "The user has asthma.", "words_added"),
        ("The user rows and takes 2.5 mg.", "The user takes 5 mg.", "words_added"),
        ("The user rows and stores it at -5 degrees.", "The user stores it at 5 degrees.", "words_added"),
        (preference("Aisle seats", "Hates trains"), preference("Trains", "Hates"), "words_added"),
        ("I row and do not eat pork.", "I eat pork.", "negation_changed"),
        ("I never eat pork or prawns.", "I eat prawns.", "negation_changed"),
        ("I row and can\u2019t take penicillin.", "I take penicillin.", "negation_changed"),
        ("Er wohnt in Graz und verträgt Penicillin nicht.", "Er verträgt Penicillin.", "negation_changed"),
        ("I eat fish at home and do not eat fish when pregnant.", "I eat fish when pregnant.", "negation_changed"),
        ("I drink tea and do not drink coffee or tea after six.", "I do not drink tea.", "negation_changed"),
        ("I row and used to smoke.", "I smoke.", "negation_changed"),
        ("I do not row and I take insulin.", "I do not take insulin.", "negation_changed"),
        ("用户住在上海。用户不吃猪肉。", "用户吃猪肉。", "negation_changed"),
        (BOTH, BOTH.lower(), "nothing_left_out"),
        ("I spent $6 on coffee today and like jazz.", "I like jazz.", "separate_events"),
    ],
)
def test_a_revision_may_only_leave_words_out(said, left, flaw):
    assert revision_flaw(said, left) == flaw


@pytest.mark.parametrize(("summary", "check"), [("Aisle", "wrong_form"), ("", "no_summary")])
def test_a_revised_preference_keeps_its_form(site, summary, check):
    (
        site.add(preference("Aisle, kosher"), 9, kind="preference"),
        site.add(preference("Not kosher"), 2, kind="preference"),
    )
    site.sandbox.model = claiming("revise", summary, keep="r2")

    assert site.night().refused == {check: 1}


def test_a_change_meets_and_outdates_a_record_with_which_it_shares_no_word(site):
    site.add("The user lives in Lisbon.", 9)
    site.night()
    site.add(MOVED, 0)
    site.sandbox.model, site.sandbox.second_model = claiming("supersede"), answering("replaced")

    site.next_night()

    assert site.texts() == [MOVED]


@pytest.fixture
def chain(site):
    for age, text in zip((9, 6, 3), CHAIN, strict=True):
        site.add(text, age)
    site.sandbox.model = naming(("supersede", *CHAIN[1:]), ("supersede", *CHAIN[:2]))
    site.sandbox.second_model = answering("replaced")


def test_a_chain_leaves_its_last_record(site, chain):
    assert (site.night().accepted, site.texts()) == ({"supersede": 2}, CHAIN[2:])


def test_a_limit_takes_a_chain_from_its_oldest_link_and_the_rest_is_not_paid_for_again(site, chain):
    site.configure(limits={"max_records": 1})

    site.night()
    assert site.texts() == sorted(CHAIN[1:])

    assert (site.next_night().model_calls, site.texts()) == (0, CHAIN[2:])


def test_a_link_stays_while_the_one_before_it_could_not_be_removed(site, chain):
    site.sandbox.fail_item(next(iter(site.memory.records)), DELETE, code=400)

    assert (site.night().refused, site.texts()) == ({"still_needed": 1}, sorted(CHAIN))

    site.sandbox.heal()
    site.next_night()
    assert site.texts() == CHAIN[2:]


@pytest.mark.parametrize(("confidence", "relation"), [(0.5, "replaced"), (0.9, "partly_replaced")])
def test_a_record_that_casts_doubt_on_an_older_fact_stays_on_later_nights_too(site, confidence, relation):
    site.add(BOTH, 9), site.add(MOVED, 6)
    site.sandbox.model, site.sandbox.second_model = claiming("supersede", None, confidence), answering(relation)
    site.night()
    site.add(gone := "The user left Porto.", 0)
    site.sandbox.model, site.sandbox.second_model = naming(("supersede", MOVED, gone)), answering("replaced")

    assert (site.next_night().refused, len(site.texts())) == ({"still_needed": 1}, 3)


def test_a_link_stays_while_the_one_before_it_has_no_answer(site, chain):
    agreeing = site.sandbox.second_model
    site.sandbox.second_model = lambda prompt: "No." if CHAIN[0] in prompt else agreeing(prompt)
    site.night()
    assert site.texts() == sorted(CHAIN)

    site.sandbox.second_model = agreeing
    site.next_night()
    assert site.texts() == CHAIN[2:]


@pytest.mark.parametrize(
    ("kind", "text", "questions"),
    [
        ("fact", "The user loves jazz.", 0),
        ("preference", preference("Aisle seats"), 0),
        ("preference", preference("Nut-free meals, for an allergy"), 1),
        ("preference", preference("Sin cacahuetes, es alérgico"), 1),
        ("fact", "The user drives a Volvo.", 1),
        ("fact", "The user takes blood thinners like warfarin.", 1),
    ],
)
def test_doubt_keeps_both_records_and_about_a_taste_it_asks_nobody(site, kind, text, questions):
    site.add(text, 9, kind=kind), site.add(text.replace("The user", "Perhaps") + " ", 2, kind=kind)
    site.sandbox.model = claiming("supersede", confidence=0.4)

    assert (site.night().pending_reviews, len(site.texts())) == (questions, 2)


def test_a_full_queue_asks_the_weightiest_first_and_the_rest_when_there_is_room(site, monkeypatch):
    monkeypatch.setattr(review, "MAX_CONFLICTS", 2)
    site.sandbox.model = claiming("supersede", confidence=0.4)

    def doubt(actor, thing):
        site.add(f"The user may have no {thing}.", 1, actor=actor)
        return site.add(f"The user has a {thing}.", 5, actor=actor)

    light = {doubt(actor, "kayak") for actor in ("ana", "bo", "cy")}
    assert site.night().pending_reviews == 2
    shown, weighty = review.pending(site.tables()), doubt("di", "prescription")
    site.next_night()

    asked = {question.record_id for question in review.pending(site.tables())}
    assert (len(asked), asked - light, site.sandbox.changing_calls()) == (2, {weighty}, [])

    assert "will bring 2 lighter conflicts" in site.cli("review", "list").out
    for question in shown:  # one of them has made way meanwhile
        assert site.cli("review", "answer", "--tenant", "acme", question.id, "keep").status == 0
    site.next_night()
    asked = {question.record_id for question in review.pending(site.tables())}
    assert asked == {weighty, *light} - {question.record_id for question in shown}
