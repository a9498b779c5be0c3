import pytest

from tests.consolidation.scripts import NEW_JOB, OLD_JOB, WHOLE_JOB, claiming

MERGE = claiming("merge", WHOLE_JOB)


def converse_reply(stop_reason, *blocks):
    usage = {"inputTokens": 1, "outputTokens": 1, "totalTokens": 2}
    return {"output": {"message": {"role": "assistant", "content": blocks}}, "stopReason": stop_reason, "usage": usage}


@pytest.fixture(autouse=True)
def sources(site):
    site.watch()
    return [site.add(OLD_JOB, 10), site.add(NEW_JOB, 2)]


@pytest.mark.parametrize(
    "model",
    [
        lambda prompt: f"```json\n{MERGE(prompt)}\n```",
        lambda prompt: converse_reply(
            "end_turn", {"reasoningContent": {"reasoningText": {"text": "Hm."}}}, {"text": MERGE(prompt)}
        ),
    ],
    ids=["code fence", "reasoning"],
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
        (claiming("merge", f"{WHOLE_JOB} {WHOLE_JOB}"), "too_long"),
        (claiming("duplicate"), "source_not_covered"),
        (claiming("supersede", keep="r1"), "keeps_an_older_record"),
        (claiming("distil", WHOLE_JOB), "wrong_outcome"),
        (claiming("merge", WHOLE_JOB, records=["r1", "r2", "r3"]), "unusable_reply"),
        (lambda prompt: converse_reply("max_tokens", {"text": MERGE(prompt)}), "unusable_reply"),
    ],
)
def test_a_failed_check_keeps_the_sources_and_records_why(site, sources, model, check):
    site.sandbox.model = model

    assert site.night().outcome == "success"

    assert site.sandbox.changing_calls() == []
    [refusal] = site.actions()
    assert (refusal.status, refusal.reason, refusal.consolidated_from) == ("skipped", check, sources)


def test_schema_mode_is_a_setting_and_no_temperature_is_sent(site):
    site.configure(consolidation={"structured_output": True})

    site.night()

    [call] = [call for call in site.sandbox.calls if call.operation == "Converse"]
    assert call.params["outputConfig"]["textFormat"]["type"] == "json_schema"
    assert "temperature" not in call.params["inferenceConfig"]
