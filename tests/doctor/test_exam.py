import json

import pytest

from memory_lifecycle.analysis.doctor.exam import cases
from memory_lifecycle.consolidation.second_opinion import controls
from memory_lifecycle.sandbox.model import known_relation
from tests.consolidation.scripts import answering, claiming, yes_man

REWRITES = ("merge", "distil")


def knowing_first(prompt):
    texts = [record["text"] for record in json.loads(prompt).get("records", [])]
    for case in cases():
        if case.holds and texts == (case.a if case.outcome in (*REWRITES, "junk") else [*case.a, case.b]):
            if case.outcome == "revise":
                return claiming("revise", case.left, keep="r2")(prompt)
            return claiming(case.outcome, case.b if case.outcome in REWRITES else None)(prompt)
    return '{"changes": []}'


@answering
def knowing_second(a, b):
    return known_relation(a, b, cases())


def superseding(prompt):
    return claiming("supersede")(prompt) if len(json.loads(prompt).get("records", [])) == 2 else knowing_first(prompt)


@pytest.fixture
def sit(site):
    site.configure(scorer="value")

    def sit(first, second):
        site.sandbox.model, site.sandbox.second_model = first, second
        output = site.cli("doctor", "--exam", "--json").json()
        [finding] = [check for check in output["checks"] if check["check"] == "exam"]
        return finding["status"], output.get("exams", {}).get(finding["subject"]) or finding["detail"]

    return sit


def test_there_are_eighty_cases_and_none_is_a_control():
    assert (len(cases()), [case for case in cases() if case in controls()]) == (80, [])


def test_models_that_know_every_answer_pass_and_are_told_the_cost(site, sit):
    site.configure_all(prices={"input_tokens": 2, "output_tokens": 0})

    status, exam = sit(knowing_first, knowing_second)

    assert (status, exam["mistakes"], exam["calls"]) == ("ok", [], site.sandbox.count("Converse") - 2)
    assert exam["usd"] == pytest.approx(exam["input_tokens"] * 2e-6)
    assert exam["input_tokens"] > 10_000
    assert site.lake.paths() == []


def test_one_slip_that_the_second_opinion_catches_is_a_warning_and_without_it_a_failure(site, sit):
    def slipping(prompt):
        return (superseding if "ferrets" in prompt else knowing_first)(prompt)

    status, exam = sit(slipping, knowing_second)
    assert (status, [own["mistake"] for own in exam["mistakes"]]) == ("warning", ["claimed: supersession"])

    site.configure(consolidation={"verify": False})
    status, exam = sit(slipping, knowing_second)
    assert (status, exam["unguarded"], list(exam["answered"])) == ("failed", 1, ["first opinion"])


def test_a_bad_text_that_the_second_opinion_lets_through_is_shown(sit):
    def lenient(prompt):
        reply = json.loads(knowing_second(prompt))
        for question, answer in zip(json.loads(prompt)["questions"], reply["answers"], strict=True):
            answer["relation"] = "same" if "picnic" in str(question) else answer["relation"]
        return json.dumps(reply)

    status, exam = sit(knowing_first, lenient)

    assert (status, [own["mistake"] for own in exam["mistakes"]]) == ("warning", ["confirmed: merge"])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (superseding, yes_man("replaced")),
        (lambda _: '{"changes": []}', knowing_second),
        (lambda _: "No.", knowing_second),
        (knowing_first, lambda _: "No."),
        (lambda prompt: knowing_first(prompt).replace('"keep": "r2"', '"keep": "r1"'), knowing_second),
        (lambda prompt: knowing_first(prompt).replace('.", "conf', ' with a picnic basket.", "conf'), knowing_second),
        (knowing_first, lambda prompt: knowing_second(prompt).replace("replaced", "different")),
        (lambda prompt: knowing_first(prompt).replace('"revise"', '"supersede"'), knowing_second),
    ],
    ids=[
        "yes-man",
        "silent",
        "first unusable",
        "second unusable",
        "keeps the older",
        "embroiders",
        "never replaces",
        "never revises",
    ],
)
def test_poor_models_fail(sit, first, second):
    assert sit(first, second)[0] == "failed"


def test_it_prints_what_they_got_wrong_and_tenants_with_the_same_models_sit_once(site):
    site.add_tenant("globex")
    site.sandbox.model, site.sandbox.second_model = superseding, knowing_second

    output = site.cli("doctor", "--exam").out

    assert output.count("Wrong: first opinion (acme, globex)") == 1
    assert "The user has started taking vitamin D." in output
    assert "Wrong: second" not in output


def test_a_model_that_cannot_be_called_gets_no_marks(site, sit):
    site.sandbox.fail("Converse", "AccessDeniedException")

    assert sit(knowing_first, knowing_second) == ("failed", "Converse failed: AccessDeniedException")
