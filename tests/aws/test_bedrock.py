import pytest

from memory_lifecycle.aws.bedrock import Bedrock


def bedrock(site):
    _, memory = site.opened()
    return Bedrock(memory.aws, memory.settings.consolidation)


def answer(stop_reason, *content):
    return {
        "output": {"message": {"role": "assistant", "content": list(content)}},
        "stopReason": stop_reason,
        "usage": {"inputTokens": 7, "outputTokens": 3, "totalTokens": 10},
    }


@pytest.mark.parametrize(("stop_reason", "text"), [("end_turn", "{}"), ("max_tokens", None)])
def test_only_a_complete_answer_is_returned_without_its_reasoning_but_all_are_paid_for(site, stop_reason, text):
    reasoning = {"reasoningContent": {"reasoningText": {"text": "Let me think."}}}
    site.sandbox.model = lambda prompt: answer(stop_reason, reasoning, {"text": "{}"})
    model = bedrock(site)

    assert model.converse("model", "Rules.", {}, "Question.") == text
    assert [model.aws.counts[name] for name in ("model_calls", "input_tokens", "output_tokens")] == [1, 7, 3]


@pytest.mark.parametrize("structured", [False, True])
def test_a_schema_is_optional_and_no_temperature_is_sent(site, structured):
    site.sandbox.model = lambda prompt: "{}"

    bedrock(site).converse("model", "Rules.", {"type": "object"} if structured else None, "Question.")

    [call] = site.sandbox.calls
    assert ("outputConfig" in call.params) == structured
    assert "temperature" not in call.params["inferenceConfig"]


@pytest.mark.parametrize(("model_id", "calls"), [("amazon.titan-embed-text-v2:0", 97), ("cohere.embed-v4:0", 2)])
def test_embeddings_come_back_in_order_in_as_few_calls_as_the_model_allows(site, model_id, calls):
    site.configure(consolidation={"embedding_model_id": model_id})
    site.sandbox.embed = lambda texts, dimensions: [[float(text)] for text in texts]

    vectors = bedrock(site).embed([str(number) for number in range(97)])

    assert (vectors, site.sandbox.count("InvokeModel")) == ([[number] for number in range(97)], calls)
