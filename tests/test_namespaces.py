import pytest

from memory_lifecycle.model.namespaces import Template, normal

SUMMARIES = Template.of("/summaries/{actorId}/{sessionId}")


@pytest.mark.parametrize("written", ["/facts/ana/", "facts/ana", "/facts/ana", "facts/ana/"])
def test_older_namespaces_get_their_slashes(written):
    assert normal(written) == "/facts/ana/"


def test_the_root_is_one_slash():
    assert normal("") == normal("/") == "/"


def test_only_an_actor_can_hold_a_slash():
    assert SUMMARIES.readings("summaries/team/ana/s1") == [{"actorId": "team/ana", "sessionId": "s1"}] * 2


@pytest.mark.parametrize("namespace", ["/facts/ana/s1/", "/summaries/ana/", "/old/summaries/ana/s1/"])
def test_another_shape_has_no_reading(namespace):
    assert SUMMARIES.readings(namespace) == []


def test_an_ambiguous_namespace_has_two_readings():
    readings = Template.of("/{actorId}-{sessionId}/").readings("/ana-b-1/")
    assert [reading["actorId"] for reading in readings] == ["ana", "ana-b"]


def test_a_repeated_variable_has_one_value():
    template = Template.of("/{actorId}/notes/{actorId}/")
    assert template.readings("/ana/notes/ana/")
    assert not template.readings("/ana/notes/bo/")


def test_a_template_is_not_a_regular_expression():
    assert not Template.of("/v1.0/{actorId}/").readings("/v1x0/ana/")


def test_the_strategy_is_filled_in_at_once():
    assert Template.of("/{memoryStrategyId}/{actorId}", "facts-1").fill(actorId="ana") == "/facts-1/ana/"


def test_filling_needs_every_variable():
    assert SUMMARIES.fill(actorId="ana") is None


@pytest.mark.parametrize(
    ("template", "path"),
    [
        ("/summaries/{actorId}/{sessionId}/", "/summaries/ana/"),
        ("/facts/{actorId}", "/facts/ana/"),
        ("/chats/{actorId}-{sessionId}/", "/chats/"),
        ("/{team}/{actorId}/", "/"),
    ],
)
def test_an_actors_path_ends_before_the_first_unknown(template, path):
    assert Template.of(template).path("ana") == path


def test_a_template_without_an_actor_is_shared():
    assert SUMMARIES.is_personal
    assert not Template.of("/lessons/{memoryStrategyId}/").is_personal
