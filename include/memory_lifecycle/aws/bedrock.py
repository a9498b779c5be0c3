"""Bedrock: a model's answer, embeddings and a guardrail's finding. A text that one fails on stops no other."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

from memory_lifecycle.aws.clients import MODELS, Aws
from memory_lifecycle.config import Consolidation, Screening
from memory_lifecycle.errors import AwsError, DeclinedError
from memory_lifecycle.parallel import batched, in_parallel

Input = TypeVar("Input")
Output = TypeVar("Output")

DIMENSIONS = 256
MAX_REPLY_TOKENS = 4096
MAX_REASONED_TOKENS = 16_000  # where the reasoning counts as part of the reply
MAX_EMBEDDED_BYTES = 8000  # Titan takes 8,192 tokens, and no token is shorter than a byte
COHERE_BATCH = 96
HARMLESS = "{}"
FILTERED = ("content_filtered", "guardrail_intervened")


@dataclass(frozen=True)
class Bedrock:
    aws: Aws
    settings: Consolidation

    @cached_property
    def model_ids(self) -> list[str]:
        return self.settings.model_ids(self.aws.region(MODELS))

    def converse(self, model_id: str, system: str, schema: dict[str, Any] | None, prompt: str) -> str | None:
        """The model's text, or None if it was cut off or otherwise incomplete. Not every model takes a schema."""
        return _placing_blame(partial(self._converse, model_id, system, schema), prompt, HARMLESS)

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """Of the beginning of each text. Zeros for one that the model rejects, and empty for one that it fails on."""
        cut = (text.encode()[:MAX_EMBEDDED_BYTES].decode(errors="ignore") for text in texts)
        chunks = batched(cut, COHERE_BATCH if self._is_cohere else 1)
        return [vector for vectors in in_parallel(self._embed, chunks, self.settings.concurrency) for vector in vectors]

    def finds_personal_data(self, guardrail: Screening, text: str) -> bool:
        return _placing_blame(partial(self._apply, guardrail), text, HARMLESS)

    @property
    def _is_cohere(self) -> bool:
        return "cohere" in (self.settings.embedding_model_id or "")

    def _converse(self, model_id: str, system: str, schema: dict[str, Any] | None, prompt: str) -> str | None:
        structure = {"jsonSchema": {"name": "verdict", "schema": json.dumps(schema)}}
        output = {"outputConfig": {"textFormat": {"type": "json_schema", "structure": structure}}}
        reply = self.aws.call(
            MODELS,
            "converse",
            "converse",
            modelId=model_id,
            system=[{"text": system}],
            messages=[{"role": "user", "content": [{"text": prompt}]}],
            inferenceConfig={"maxTokens": MAX_REASONED_TOKENS if "gpt-oss" in model_id else MAX_REPLY_TOKENS},
            **(output if schema else {}),
        )
        usage = reply.get("usage", {})
        self.aws.count(
            model_calls=1, input_tokens=usage.get("inputTokens", 0), output_tokens=usage.get("outputTokens", 0)
        )
        if reply.get("stopReason") in FILTERED:
            raise DeclinedError("Converse", reply["stopReason"])
        if reply.get("stopReason") not in ("end_turn", "tool_use"):
            return None
        return "".join(block.get("text", "") for block in reply["output"]["message"]["content"])

    def _apply(self, guardrail: Screening, text: str) -> bool:
        """The reply quotes each match, so nothing else of it leaves this method."""
        reply = self.aws.call(
            MODELS,
            "apply_guardrail",
            "guardrail",
            guardrailIdentifier=guardrail.guardrail_id,
            guardrailVersion=guardrail.guardrail_version,
            source="OUTPUT",
            content=[{"text": {"text": text}}],
        )
        policies = [assessment.get("sensitiveInformationPolicy", {}) for assessment in reply["assessments"]]
        return any(match.get("detected", True) for policy in policies for found in policy.values() for match in found)

    def _embed(self, texts: list[str]) -> list[list[float]]:
        try:
            return _placing_blame(self._cohere if self._is_cohere else self._titan, texts, [HARMLESS])
        except DeclinedError as error:
            if half := len(texts) // 2:
                return self._embed(texts[:half]) + self._embed(texts[half:])
            return [[] if error.is_breakdown else [0.0] * DIMENSIONS]

    def _titan(self, texts: list[str]) -> list[list[float]]:
        [text] = texts
        reply = self._invoke(inputText=text, dimensions=DIMENSIONS, normalize=True)
        self.aws.count(embeddings=1, embedding_tokens=reply.get("inputTextTokenCount", 0))
        return [list(reply["embedding"])]

    def _cohere(self, texts: list[str]) -> list[list[float]]:
        reply = self._invoke(
            texts=texts, input_type="clustering", embedding_types=["float"], output_dimension=DIMENSIONS
        )
        # Cohere's reply has no token count, so this one is an estimate.
        self.aws.count(embeddings=len(texts), embedding_tokens=sum(map(len, texts)) // 4)
        embeddings = reply["embeddings"]
        return list(embeddings["float"] if isinstance(embeddings, dict) else embeddings)

    def _invoke(self, **body: Any) -> Any:
        model_id = self.settings.embedding_model_id
        return json.load(
            self.aws.call(MODELS, "invoke_model", "embed", modelId=model_id, body=json.dumps(body))["body"]
        )


def _placing_blame(call: Callable[[Input], Output], given: Input, harmless: Input) -> Output:
    """A wrong model id and a text that the model cannot take give the same error. A second call tells them apart."""
    try:
        return call(given)
    except AwsError as error:
        if given == harmless or not (error.code == "ValidationException" or error.is_breakdown):
            raise
        call(harmless)
        raise DeclinedError(error.operation, error.code, error.status) from None
