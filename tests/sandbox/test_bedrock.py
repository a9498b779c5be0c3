import json

import pytest


@pytest.fixture
def runtime(sandbox):
    return sandbox.client("bedrock-runtime")


def test_a_test_chooses_what_the_model_says(sandbox, runtime):
    sandbox.model = str.upper
    answer = runtime.converse(modelId="us.any.model-v1:0", messages=[{"role": "user", "content": [{"text": "tea"}]}])
    assert answer["output"]["message"]["content"] == [{"text": "TEA"}]
    assert answer["usage"]["totalTokens"] == 2


def test_both_embedding_models_answer_in_their_own_form(runtime):
    def invoke(model_id, **body):
        return json.load(runtime.invoke_model(modelId=model_id, body=json.dumps(body))["body"])

    titan = invoke("amazon.titan-embed-text-v2:0", inputText="green tea", dimensions=256)
    cohere = invoke(
        "cohere.embed-v4:0",
        texts=["Tea, green"],
        input_type="clustering",
        embedding_types=["float"],
        output_dimension=256,
    )
    assert cohere["embeddings"] == {"float": [titan["embedding"]]}


def test_the_guardrail_anonymises_personal_data(runtime):
    content = [{"text": {"text": "On 2026-12-01 Ana wrote from ana@example.com and +1 202 555 0143."}}]
    request = {"guardrailVersion": "1", "source": "OUTPUT", "content": content}
    answer = runtime.apply_guardrail(guardrailIdentifier="sandbox", **request)
    assert answer["outputs"] == [{"text": "On 2026-12-01 {NAME} wrote from {EMAIL} and {PHONE}."}]
    with pytest.raises(runtime.exceptions.ResourceNotFoundException):
        runtime.apply_guardrail(guardrailIdentifier="other", **request)


def test_a_foundation_model_is_active(sandbox):
    answer = sandbox.client("bedrock").get_foundation_model(modelIdentifier="amazon.titan-embed-text-v2:0")
    assert answer["modelDetails"]["modelLifecycle"] == {"status": "ACTIVE"}
