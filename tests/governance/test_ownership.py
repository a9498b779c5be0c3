"""Whose a record is, where its namespace does not plainly say."""

import pytest

from memory_lifecycle import api
from tests.stories import EXPIRED, catalog, hold, log_query, templated


def erase(site, actor="ana", **decisions):
    [receipt] = api.erase("acme", actor, operator="kim", confirm=True, config=site.config_file, **decisions)
    return receipt.status, [(left.id, left.shape) for left in receipt.leftovers]


def test_a_direct_write_below_a_users_path_is_not_read_as_a_longer_id(site):
    templated(site, fact="/actor/{actorId}/facts/", episode=("/actor/{actorId}/s/{sessionId}/", "/actor/{actorId}/"))
    note = site.add("A note.", 1, kind="other", namespace="/actor/ana/notes/")
    site.add("A fact.", 1), site.night()

    assert catalog(site)[note]["actor"] is None
    assert erase(site) == ("incomplete", [(note, "/actor/{actorId}/*/")])
    assert (erase(site, include=note), site.texts(), site.files_holding("/ana/")) == (("erased", []), [], [])


@pytest.mark.parametrize("is_listed", [False, True])
def test_a_hold_covers_a_longer_id_unless_the_service_lists_it(site, is_listed):
    templated(site, fact="/users/{actorId}")
    site.add("A note.", EXPIRED, namespace="/users/ana/notes"), hold(site, "--actor", "ana")
    site.memory.add_event("ana/notes" if is_listed else "ana", "s1", "Hello.")

    assert site.night().expired == is_listed


def test_a_role_that_may_not_list_actors_holds_more_and_says_so(site):
    site.add("A child's.", EXPIRED, actor="ana/child"), site.memory.add_event("ana/child", "s1", "Hello.")
    hold(site, "--actor", "ana"), site.sandbox.fail("ListActors", "AccessDeniedException")

    row = site.night()

    assert (row.problems, row.expired, "ListActors failed" in row.notes[0]) == ([], 0, True)


@pytest.mark.parametrize("namespace", ["/facts/ana/child/", "/notes/ana/child/", "/episodes/ana/child/"])
def test_a_known_other_actors_record_is_never_possibly_theirs(site, namespace):
    site.add("Ana's.", 1), site.add("The child's.", 1, kind="other", namespace=namespace)
    site.memory.add_event("ana", "s1", "Hello."), site.memory.add_event("ana/child", "s1", "Hello.")

    assert (erase(site), site.texts()) == (("erased", []), ["The child's."])


@pytest.fixture
def by_session(site):
    templated(site, summary="/summaries/{sessionId}/")
    for actor, session in [("ana", "monday"), ("bo", "friday"), ("ana", "default"), ("bo", "default")]:
        site.memory.add_event(actor, session, "Hello.")
    return lambda session, age: site.add(f"Of {session}.", age, kind="summary", session=session)


def test_a_summary_is_theirs_whose_session_it_is(site, by_session):
    by_session("monday", 1), by_session("monday", EXPIRED), by_session("friday", 1), site.night()
    blended = by_session("default", 1)

    assert erase(site) == ("incomplete", [(blended, "/summaries/*/")])
    assert (site.texts(), site.archived()) == (["Of default.", "Of friday."], [])


def test_a_hold_covers_the_summaries_of_the_users_sessions(site, by_session):
    for session in ("monday", "friday", "default"):
        by_session(session, EXPIRED)
    hold(site, "--actor", "ana"), site.night()

    assert site.texts() == ["Of default.", "Of monday."]


def test_a_night_that_cannot_learn_whose_a_session_is_removes_nothing(site, by_session):
    by_session("monday", EXPIRED), site.sandbox.fail("ListActors", "AccessDeniedException")

    assert (site.night().failed_steps, site.texts()) == (["inventory"], ["Of monday."])


def test_a_declared_template_outranks_a_strategys(site):
    templated(site, preference="/preferences/ana")
    site.add("Tea.", 1, kind="preference"), site.night()
    site.configure(namespace_templates=["/preferences/{actorId}"])

    assert (erase(site), site.texts()) == (("erased", []), [])


def test_a_declared_template_takes_nothing_from_a_listed_user(site):
    site.configure(namespace_templates=["/facts/{actorId}/{topic}/", "/summaries/{actorId}/"])
    record = site.add("The child's.", 1, actor="ana/child")
    site.add("Ana's.", 1, kind="summary")
    site.memory.add_event("ana", "s1", "Hello."), site.memory.add_event("ana/child", "s1", "Hello.")

    assert (erase(site), site.texts()) == (("incomplete", [(record, "/facts/{actorId}/*/")]), ["The child's."])


@pytest.mark.parametrize("since", ["untouched", "edited", "reissued"])
def test_an_owner_once_proved_outlasts_a_shortened_template(site, since):
    templated(site, summary="/sums/{actorId}/{sessionId}/")
    record = site.add("A summary.", 1, kind="summary")
    site.night(), templated(site, summary="/sums/{actorId}/")
    if since != "untouched":
        site.memory.edit(record, "More.") if since == "edited" else site.memory.reissue(record)
    site.next_night()

    assert {entry["actor"] for entry in catalog(site).values()} == {"ana"}
    assert (erase(site), site.texts()) == (("erased", []), [])


def test_a_declaration_that_is_put_right_makes_the_record_possibly_theirs(site):
    site.configure(namespace_templates=["/notes/{actorId}/{team}/"])
    note = site.add("A note.", 1, kind="other", namespace="/notes/sales/ana/")
    site.night(), site.configure(namespace_templates=["/notes/{team}/{actorId}/"]), site.next_night()

    assert erase(site) == ("incomplete", [(note, "/notes/*/{actorId}/")])


def test_the_records_of_a_deleted_strategy_keep_their_owner_and_kind_and_can_be_restored_and_erased(site):
    old = site.add("Archived.", EXPIRED, kind="preference")
    site.add("Live.", 1, kind="preference"), site.night()
    del site.memory.strategies["preference"]

    done = site.cli("restore", "--tenant", "acme", "--record", old, "--yes")

    assert (done.status, "its strategy has been deleted" in done.out) == (0, True)
    site.next_night()
    assert [score.kind for score in site.scores().values()] == ["preference"] * 2
    assert (erase(site), site.texts(), site.archived()) == (("erased", []), [], [])


def test_a_search_above_a_users_sessions_is_theirs(site):
    log_query(site, "/summaries/ana/", "zanzibar")

    assert (erase(site), site.files_holding("zanzibar")) == (("erased", []), [])


def test_state_under_made_up_actors_goes_with_the_users_session(site):
    blob = [{"blob": "state"}]
    for actor, session in [("ana", "monday"), ("bo", "friday"), ("ana", "default"), ("bo", "default")]:
        at = site.memory.add_event(actor, session, "Hello.").at
        site.memory.store_event(f"session_{session}", session, blob, at)
        site.memory.store_event("agent_helper", session, blob, at)

    assert erase(site) == ("incomplete", [("session-state", None)])
    assert {event.session for event in site.memory.events} == {"friday", "default"}
    assert (erase(site, dismiss="session-state"), len(site.memory.events)) == (("erased", []), 8)


def test_a_person_who_is_called_like_an_agent_keeps_their_whole_session(site):
    at = site.memory.add_event("ana", "s1", "Hello.").at
    site.memory.add_event("agent_smith", "s1", "Zanzibar.")
    site.memory.store_event("agent_smith", "s1", [{"blob": "state"}], at)

    assert "Zanzibar" not in api.export("acme", "ana", operator="kim", config=site.config_file).to_json()
    assert (erase(site), len(site.memory.events)) == (("incomplete", [("session-state", None)]), 2)


def test_a_summary_that_is_rewritten_in_a_shared_session_loses_its_owner(site, by_session):
    summary = by_session("monday", 1)
    site.night(), site.memory.add_event("bo", "monday", "Hello."), site.memory.edit(summary, "Of both.")

    assert (erase(site), site.texts()) == (("incomplete", [(summary, "/summaries/*/")]), ["Of both."])


@pytest.mark.parametrize("is_withdrawn", [False, True])
def test_a_folder_beside_a_template_that_affixes_the_id_is_possibly_theirs(site, is_withdrawn):
    site.configure(namespace_templates=["/notes/user_{actorId}/x/"]), site.night()
    if is_withdrawn:
        site.configure(namespace_templates=[])
    note = site.add("Ana's.", EXPIRED, kind="fact", namespace="/notes/user_ana/y/")
    site.add("The child's.", 1, kind="other", namespace="/notes/user_ana/kid/y/")
    site.memory.add_event("ana/kid", "s1", "Hello."), hold(site, "--actor", "ana")

    assert (site.next_night().expired, erase(site)[1]) == (0, [(note, "/notes/*/*/")])


def test_a_copy_is_found_under_a_declaration_that_no_night_has_seen(site):
    site.configure(namespace_templates=["/notes/{actorId}/{team}/"])
    note = site.add("A note.", EXPIRED, namespace="/notes/sales/ana/")
    site.night(), site.configure(namespace_templates=["/notes/{team}/{actorId}/"])

    assert erase(site) == ("incomplete", [(note, "/notes/*/{actorId}/")])


def test_a_restore_by_user_names_what_is_only_possibly_theirs(site):
    site.add("Ana's.", EXPIRED), site.add("A note.", EXPIRED, namespace="/notes/ana/")
    site.add("Anabel's.", EXPIRED, namespace="/notes/anabel/"), site.night()

    rows = site.cli("restore", "--tenant", "acme", "--actor", "ana", "--yes", "--json").json()["records"]

    assert (sorted(row["status"] for row in rows), site.texts()) == (["restored", "withheld"], ["Ana's."])
