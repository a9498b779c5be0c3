import json

import pytest

from tests.consolidation.scripts import NEW_JOB, OLD_JOB, WHOLE_JOB, answering, claiming, converse_reply

MERGE = claiming("merge", WHOLE_JOB)


@pytest.fixture(autouse=True)
def sources(site):
    site.watch()
    return [site.add(OLD_JOB, 10), site.add(NEW_JOB, 2)]


@pytest.mark.parametrize(
    "model",
    [
        lambda prompt: f"```json\n{MERGE(prompt)}\n```",
        lambda prompt: f"Here is {{my}} answer:\n```json\n{MERGE(prompt)}\n```\nBoth name the same job.",
        lambda prompt: f'r1 is {{"id": "r1"}}, so {MERGE(prompt)}. Again: {MERGE(prompt)}',
        lambda prompt: converse_reply(
            "end_turn", {"reasoningContent": {"reasoningText": {"text": "Hm."}}}, {"text": MERGE(prompt)}
        ),
    ],
    ids=["code fence", "sentences", "other JSON", "reasoning"],
)
def test_wrapping_around_a_good_reply_is_tolerated(site, model):
    site.sandbox.model = model

    site.night()

    assert site.texts() == [WHOLE_JOB]


@pytest.mark.parametrize(
    ("model", "check"),
    [
        (claiming("merge", WHOLE_JOB, confidence=0.01), "low_confidence"),
        (claiming("merge", " "), "no_summary"),
        (claiming("merge", OLD_JOB), "name_lost"),
        (claiming("merge", WHOLE_JOB.replace("senior", "3 senior")), "number_invented"),
        (claiming("merge", " ".join([WHOLE_JOB] * 3)), "too_long"),
        (claiming("duplicate"), "disputed"),
        (claiming("supersede", keep="r1"), "keeps_an_older_record"),
        (claiming("distil", WHOLE_JOB), "wrong_outcome"),
        (claiming("merge", WHOLE_JOB, records=["r1", "r2", "r3"]), "unusable_reply"),
        (lambda prompt: MERGE(prompt) + ' No, wait: {"changes": []}', "unusable_reply"),
        (lambda prompt: 'Not {"changes": []}, but {"changes": [merge them]}', "unusable_reply"),
        (lambda prompt: MERGE(prompt)[:-2], "unusable_reply"),
        (lambda prompt: '{"a":' * 4000, "unusable_reply"),
        (lambda prompt: converse_reply("max_tokens", {"text": MERGE(prompt)}), "unusable_reply"),
    ],
)
def test_a_failed_check_keeps_the_sources_and_records_why(site, sources, model, check):
    site.sandbox.model = model

    assert site.night().outcome == ("failed" if check == "unusable_reply" else "success")

    assert site.sandbox.changing_calls() == []
    [refusal] = site.actions()
    assert (refusal.status, refusal.reason, refusal.consolidated_from) == ("skipped", check, sources)


@pytest.mark.parametrize(
    ("key", "required"), [("structured_output", [["changes"], None]), ("verify_structured_output", [None, ["answers"]])]
)
def test_schema_mode_is_set_for_each_model(site, key, required):
    site.configure(consolidation={key: True})

    site.night()

    outputs = [call.params.get("outputConfig") for call in site.sandbox.calls if call.operation == "Converse"]
    schemas = [own and json.loads(own["textFormat"]["structure"]["jsonSchema"]["schema"]) for own in outputs]
    assert [schema and schema["required"] for schema in schemas] == required


def superseding_one_at_a_time(prompt):
    *older, newest = [record["id"] for record in json.loads(prompt)["records"]]
    claims = [{"outcome": "supersede", "records": [old, newest], "keep": newest, "confidence": 1} for old in older]
    return json.dumps({"changes": claims})


@pytest.mark.parametrize(("others", "left", "reviews"), [(1, 1, 0), (2, 5, 4)], ids=["three", "four"])
def test_one_record_supersedes_at_most_three_however_the_reply_splits_its_claims(site, others, left, reviews):
    for text in ["The user's Northwind badge is blue.", "Northwind lent the user a laptop."][:others]:
        site.add(text, 5)
    site.add("Memo: all said of the engineer, badge and laptop is void.", 1)
    site.sandbox.model, site.sandbox.second_model = superseding_one_at_a_time, answering("replaced")

    row = site.night()

    assert (len(site.memory.records), row.pending_reviews) == (left, reviews)


@pytest.mark.parametrize(
    ("older", "newer", "check"),
    [
        ("Treated myself to a $6.40 latte.", "Treated myself to a $5.10 latte.", "separate_events"),
        ("I spent $3 on a latte.", "Latte art class is in room 3.", "doubtful_conflict"),
        ("My latte budget is $40.", "My latte budget is $60.", None),
        ("Lattes come out at $40 a month.", "Lattes come out at $60 a month.", None),
    ],
)
def test_a_standing_figure_can_be_superseded_and_an_expense_cannot(site, older, newer, check):
    first, _ = site.add(older, 4, actor="ben"), site.add(newer, 1, actor="ben")
    site.sandbox.model = lambda prompt: claiming("supersede")(prompt) if older in prompt else '{"changes": []}'
    site.sandbox.second_model = answering("replaced")

    row = site.night()

    assert (list(row.refused), first in site.memory.records) == (([check], True) if check else ([], False))
