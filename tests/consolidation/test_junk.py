import json

import pytest

from tests.consolidation.scripts import answering, claiming, yes_man

GREETING, FACT = "Käyttäjä tervehti ystävällisesti.", "Asuu Tampereella."


def naming(text):
    def model(prompt):
        named = [record["id"] for record in json.loads(prompt)["records"] if record["text"] == text]
        return json.dumps({"changes": [{"outcome": "junk", "records": [id_], "confidence": 1} for id_ in named]})

    return model


@pytest.fixture(autouse=True)
def agreeing_models(site):
    site.watch()
    site.configure(scorer="value", consolidation={"model_id": "one", "verify_model_id": "two"})
    site.add(FACT, 30)
    site.sandbox.model, site.sandbox.second_model = naming(GREETING), answering("same")


def test_what_both_call_junk_goes_by_the_rules_for_junk(site):
    site.configure(mode="live", kinds={"fact": {"disposal": "delete"}})
    greeting = site.add(GREETING, 1)

    assert site.night().accepted == {"junk": 1}
    assert (site.next_night().pruned, site.scores()[greeting].junk) == (0, True)
    assert (site.next_night(days=14).pruned, site.texts()) == (1, [FACT])

    [removal] = site.actions(record_id=greeting)
    assert (removal.action, removal.reason, removal.detail) == ("archive", "junk", "from one, confirmed by two")


@pytest.mark.parametrize(
    ("settings", "second", "details"),
    [
        ({"scorer": "decay", "prune_days": 900}, answering("same"), {}),
        ({"consolidation": {"verify": False}}, answering("same"), {}),
        ({}, answering("a_says_more"), {}),
        ({}, yes_man("same"), {}),
        ({}, answering("same"), {"kind": "preference"}),
    ],
    ids=["another scorer", "one opinion", "disputed", "yes-man", "a kind that is not pruned"],
)
def test_otherwise_it_stays(site, settings, second, details):
    site.configure(**settings)
    site.add(GREETING, 30, **details), site.add("Käyttäjä tervehti naapuria.", 29, **details)
    site.sandbox.second_model = second

    site.night(), site.next_night()

    assert site.sandbox.count("Converse") > 0
    assert site.sandbox.changing_calls() == []


@pytest.mark.parametrize("text", ["Tampereella ovikoodi on 44.", "Tampereella " * 40], ids=["a figure", "long"])
def test_code_refuses_to_call_some_texts_junk(site, text):
    site.add(text, 20)
    site.sandbox.model = naming(text)

    assert site.night().refused == {"not_junk": 1}


@pytest.mark.parametrize("change", ["text", "model", "switched off"])
def test_a_change_withdraws_the_finding(site, change):
    greeting = site.add(GREETING, 30)
    site.night()
    site.sandbox.model = naming(None)

    if change == "text":
        site.memory.edit(greeting, "Käyttäjä on kuuro.")
    else:
        site.configure(consolidation={"model_id": "two"} if change == "model" else {"enabled": False})
    site.next_night(), site.next_night(days=15)

    assert greeting in site.memory.records


def test_a_record_that_replaces_another_is_not_junk(site):
    site.add("Ei asu Tampereella.", 20)
    both = [claiming("supersede"), naming("Ei asu Tampereella.")]
    site.sandbox.model = lambda p: json.dumps({"changes": [json.loads(model(p))["changes"][0] for model in both]})
    site.sandbox.second_model = answering(lambda a, b: "replaced" if b else "same")

    assert site.night().accepted == {"supersede": 1}


def test_a_preview_shows_it_and_later_nights_know_it(site):
    site.configure(mode="shadow")
    greeting = site.add(GREETING, 30)

    [proposal] = site.cli("run", "--preview-merges", "--json").json()["previews"]["acme"]
    site.next_night()

    assert (proposal["outcome"], proposal["sources"], site.scores()[greeting].junk) == ("junk", [greeting], True)
