"""The Bedrock calls, around stand-ins for the model, the embeddings and a guardrail."""

import math
import re
from collections.abc import Callable

from memory_lifecycle.consolidation import second_opinion
from memory_lifecycle.sandbox.identity import REGION
from memory_lifecycle.sandbox.server import Json, ServiceError

Model = Callable[[str], str | Json]
Embed = Callable[[list[str], int], list[list[float]]]

COHERE_BATCH = 96
TITAN_TOKENS = 8192
PERSONAL_DATA = re.compile(
    r"(?P<EMAIL>[\w.+-]+@[\w-]+(?:\.[\w-]+)+)"
    r"|(?P<PHONE>\+\d(?:[ -]?\d){7,14}|\b\d{3}[ -]\d{3}[ -]\d{4}\b)"
    r"|(?P<NAME>\b(?:Alice|Ana|Ben|Bob|Maria|Priya)\b)"
)


def converse(first: Model, second: Model, params: Json) -> Json:
    """The instructions say which opinion is asked for."""
    system = _text(params.get("system", []))
    prompt = _text([block for turn in params["messages"] if turn["role"] == "user" for block in turn["content"]])
    reply = (second if system == second_opinion.SYSTEM else first)(prompt)
    if isinstance(reply, dict):
        return reply
    read, written = tokens(system + prompt), tokens(reply)
    return {
        "output": {"message": {"role": "assistant", "content": [{"text": reply}]}},
        "stopReason": "end_turn",
        "usage": {"inputTokens": read, "outputTokens": written, "totalTokens": read + written},
        "metrics": {"latencyMs": 0},
    }


def invoke_model(embed: Embed, params: Json) -> Json:
    if "amazon.titan-embed-text-v2" in params["modelId"]:
        if tokens(params["inputText"]) > TITAN_TOKENS:
            raise ServiceError("ValidationException", f"Too many input tokens. Max input tokens: {TITAN_TOKENS}")
        [vector] = embed([params["inputText"]], params.get("dimensions", 1024))
        return {"embedding": vector, "inputTextTokenCount": tokens(params["inputText"])}
    if "cohere.embed-v4" in params["modelId"]:
        if len(params["texts"]) > COHERE_BATCH or "input_type" not in params:
            raise ServiceError("ValidationException", f"Give an input_type and at most {COHERE_BATCH} texts")
        vectors = embed(params["texts"], params.get("output_dimension", 1536))
        return {"embeddings": {"float": vectors} if params.get("embedding_types") else vectors}
    raise ServiceError("ValidationException", "The provided model identifier is invalid")


def apply_guardrail(params: Json) -> Json:
    if params["guardrailIdentifier"] != "sandbox":
        raise ServiceError("ResourceNotFoundException", f"Guardrail {params['guardrailIdentifier']} not found")
    texts = [block["text"]["text"] for block in params["content"]]
    entities = [
        {"match": match[0], "type": match.lastgroup, "action": "ANONYMIZED", "detected": True}
        for text in texts
        for match in PERSONAL_DATA.finditer(text)
    ]
    usage = {"sensitiveInformationPolicyUnits": sum(math.ceil(len(text) / 1000) for text in texts)}
    if not entities:
        return {"action": "NONE", "outputs": [], "assessments": [{}], "usage": usage}
    return {
        "action": "GUARDRAIL_INTERVENED",
        "outputs": [{"text": PERSONAL_DATA.sub(lambda match: f"{{{match.lastgroup}}}", text)} for text in texts],
        "assessments": [{"sensitiveInformationPolicy": {"piiEntities": entities, "regexes": []}}],
        "usage": usage,
    }


def get_foundation_model(legacy_models: set[str], params: Json) -> Json:
    model_id = params["modelIdentifier"]
    if model_id.startswith(("us.", "eu.", "apac.", "global.")):
        raise ServiceError("ResourceNotFoundException", f"{model_id} is an inference profile, not a foundation model")
    arn = f"arn:aws:bedrock:{REGION}::foundation-model/{model_id}"
    status = "LEGACY" if model_id in legacy_models else "ACTIVE"
    return {"modelDetails": {"modelArn": arn, "modelId": model_id, "modelLifecycle": {"status": status}}}


def get_availability(closed_models: set[str], params: Json) -> Json:
    return {
        "modelId": params["modelId"],
        "agreementAvailability": {"status": "NOT_AVAILABLE" if params["modelId"] in closed_models else "AVAILABLE"},
        "authorizationStatus": "AUTHORIZED",
        "entitlementAvailability": "AVAILABLE",
        "regionAvailability": "AVAILABLE",
    }


def _text(blocks: list[Json]) -> str:
    return "\n".join(block["text"] for block in blocks if "text" in block)


def tokens(text: str) -> int:
    """Four characters of ASCII, or one of anything else."""
    plain = len(text.encode("ascii", "ignore"))
    return math.ceil(plain / 4) + len(text) - plain
