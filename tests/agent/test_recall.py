import pytest

from memory_lifecycle.agent import Memory
from memory_lifecycle.sandbox.memory import Strategy

RETRIEVE = "RetrieveMemoryRecords"


def searches(site):
    calls = [call.params for call in site.sandbox.calls if call.operation == RETRIEVE]
    return [(params["namespacePath"], params["searchCriteria"]["searchQuery"]) for params in calls]


@pytest.fixture
def memory(site, session):
    for actor in ("ana", "anabel", "ana/kid", "everyone"):
        for kind in ("fact", "preference", "summary", "episode", "reflection"):
            site.add(f"{kind} of {actor}", kind=kind, actor=actor)
    return Memory(site.memory.id, session, shared_actor="everyone", guardrail=("sandbox", "1"))


def test_facts_and_preferences_are_the_actors_own_best_first(site, memory):
    facts, _ = memory.tools("ana")
    assert facts("preference") == ["preference of ana", "fact of ana"]
    assert facts("fact") == ["fact of ana", "preference of ana"]
    assert {path for path, _ in searches(site)} == {"/facts/ana/", "/preferences/ana/"}
    assert site.sandbox.count("GetMemory") == 1


def test_experience_is_the_actors_own_and_the_shared(site, memory):
    _, experience = memory.tools("ana")
    assert sorted(experience("mail to Ana bounced")) == [
        "episode of ana",
        "episode of everyone",
        "reflection of ana",
        "reflection of everyone",
    ]
    assert searches(site) == [
        ("/episodes/ana/", "mail to Ana bounced"),
        ("/episodes/everyone/", "mail to {NAME} bounced"),
    ]


def test_ones_own_memory_is_read_when_the_guardrail_fails(site, memory):
    site.sandbox.fail("ApplyGuardrail")
    assert [sorted(tool("anything")) for tool in memory.tools("ana")] == [
        ["fact of ana", "preference of ana"],
        ["episode of ana", "reflection of ana"],
    ]


@pytest.mark.parametrize(
    ("template", "path"),
    [
        ("/strategies/{memoryStrategyId}/actors/{actorId}", "/strategies/facts-AbCdEf1234/actors/ana/"),
        ("/users/{actorId}/{sessionId}/facts/", "/users/ana/"),
        ("/user-{actorId}-facts/", "/user-ana-facts/"),
        ("/facts/", None),
        ("/facts/{sessionId}/{actorId}/", None),
        ("/facts/{actorId}-{sessionId}/", None),
    ],
)
def test_the_path_ends_at_the_actor_or_there_is_no_search(site, session, template, path):
    strategy = Strategy("facts-AbCdEf1234", "CUSTOM", template, override="SEMANTIC_OVERRIDE")
    store = site.sandbox.add_memory("custom", strategies={"fact": strategy})
    store.add("Drinks tea.")
    facts, _ = Memory(store.id, session).tools("ana")
    assert (facts("tea"), searches(site)) == ((["Drinks tea."], [(path, "tea")]) if path else ([], []))


@pytest.mark.parametrize(("actor", "query"), [("", "tea"), ("*", "tea"), ("/", "tea"), ("ana", " ")])
def test_an_unusable_actor_or_query_searches_nothing(site, memory, actor, query):
    facts, _ = memory.tools(actor)
    assert (facts(query), searches(site)) == ([], [])


@pytest.mark.parametrize("operation", ["GetMemory", RETRIEVE])
def test_a_failure_is_an_empty_answer_and_a_warning_that_names_no_user(site, memory, caplog, operation):
    facts, _ = memory.tools("ana")
    site.sandbox.fail(operation, "AccessDeniedException", times=1)
    assert facts("tea") == []
    assert caplog.messages == [f"Could not recall: {operation} failed: AccessDeniedException"]
    assert len(facts("tea " * 5000)) == 2
