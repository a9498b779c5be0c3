import pytest

from memory_lifecycle.governance import review
from tests.consolidation.scripts import NEW_JOB, OLD_JOB, claiming
from tests.stories import EXPIRED, add_many, scored, take_steps


def questions(site):
    return site.cli("review", "list", "--json").json()["acme"]


def answer(site, name, choice):
    return site.cli("review", "answer", name, choice, "--tenant", "acme", "--operator", "kim")


def risky(site):
    return site.add("The user [bold]has[/] asthma.", 40, metadata={"risk": "high"})


def test_a_sensitive_record_is_queued_once_and_kept_without_an_answer(site):
    record = risky(site)
    site.night()
    [question] = questions(site)

    assert site.next_night().pending_reviews == 1
    assert questions(site) == [question]
    assert list(site.memory.records) == [record]
    assert "The user [bold]has[/] asthma." in site.cli("review", "show", question["id"], "--tenant", "acme").out


def test_removal_takes_effect_in_the_next_run_under_the_reviewers_name(site):
    record = risky(site)
    site.night()

    assert answer(site, record, "Remove").status == 0
    assert (len(site.memory.records), questions(site)) == (1, [])
    site.next_night()

    rows = [(row.action, row.reason, row.operator) for row in site.actions(record_id=record)]
    assert rows == [("review", "remove", "kim"), ("archive", "reviewed", "kim")]


def test_an_answer_binds_to_the_text_that_was_seen(site):
    record = risky(site)
    site.night()
    answer(site, record, "remove")
    site.memory.edit(record, "The user has no asthma.")

    site.next_night(days=31)  # new text is asked about once it is `sensitive_days` old

    assert (len(site.memory.records), len(questions(site))) == (1, 1)


def test_a_kept_record_is_asked_about_again_after_its_grace(site):
    record = risky(site)
    site.night()
    answer(site, record, "keep")

    assert site.next_night().pending_reviews == 0
    assert site.next_night(days=30).pending_reviews == 1


def test_a_person_settles_a_doubtful_conflict(site):
    site.configure(consolidation={"enabled": True})
    site.sandbox.model = claiming("supersede", confidence=0.4)
    older = site.add(OLD_JOB, 2)
    site.add(NEW_JOB, 1)
    site.night()

    assert set(site.cli("review", "show", older, "--tenant", "acme", "--json").json()["texts"].values()) == {
        OLD_JOB,
        NEW_JOB,
    }
    answer(site, older, "remove")
    site.next_night()
    assert site.texts() == [NEW_JOB]


def test_an_approved_plan_may_grow_by_no_more_than_the_limit(site):
    site.configure(limits={"max_records": 1})
    add_many(site, 3, EXPIRED)
    site.night()
    assert answer(site, questions(site)[0]["id"], "keep").status == 2
    answer(site, questions(site)[0]["id"], "approve")

    extra, _ = add_many(site, 2, EXPIRED + 1)
    assert site.next_night().expired == 0
    site.memory.vanish(extra)
    assert site.next_night().expired == 4
    assert {row.detail for row in site.actions(action="archive")} == {"approved by kim"}


@pytest.mark.parametrize("meanwhile", ["nothing", "a shadow night", "scoring"])
def test_an_answer_can_be_changed_until_a_night_acts(site, meanwhile):
    record = risky(site)
    site.night(), answer(site, record, "remove"), site.wait(hours=1)
    if meanwhile == "a shadow night":
        site.configure(mode="shadow"), site.night(), site.configure(mode="soft")
    run = scored(site) if meanwhile == "scoring" else None

    assert answer(site, record, "keep").status == 0

    if run:
        take_steps(site, run, "choose", "expire")
    assert (site.next_night().problems, list(site.memory.records)) == ([], [record])
    assert [row.reason for row in site.actions(action="review")] == ["remove", "keep"]
    answer(site, record, "remove"), site.next_night()
    assert site.texts() == []


def test_keep_is_refused_once_a_night_has_removed_the_record(site):
    record = risky(site)
    site.night(), answer(site, record, "remove"), site.next_night()

    done = answer(site, record, "keep")

    assert (done.status, "too late" in done.err, len(site.actions(action="review"))) == (2, True, 1)


def test_an_approval_can_be_withdrawn_and_given_again_until_it_is_used(site):
    site.configure(limits={"max_records": 1})
    add_many(site, 3, EXPIRED), site.night()
    [question] = questions(site)

    answer(site, question["id"], "approve"), answer(site, question["id"], "reject")
    assert site.next_night().expired == 0
    answer(site, question["id"], "approve")
    assert site.next_night().expired == 3
    assert "has acted on the approval" in answer(site, question["id"], "reject").err


def test_a_question_is_asked_again_once_the_run_that_asked_it_has_ended(site):
    risky(site), site.night()
    tables, asking, later = site.tables(), site.run(), site.run()
    review.mark_asked(tables, asking, open_ones := review.pending(tables))

    assert review.unasked(tables, later, is_going=lambda name: name == asking.id) == []
    assert review.unasked(tables, later, is_going=lambda _: False) == open_ones != []
