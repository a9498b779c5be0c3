"""Bedrock: a model's answer, and embeddings."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from memory_lifecycle.aws.clients import Aws
from memory_lifecycle.config import Consolidation, Screening
from memory_lifecycle.parallel import in_parallel

DIMENSIONS = 256
MAX_REPLY_TOKENS = 4096
COHERE_BATCH = 96


@dataclass(frozen=True)
class Bedrock:
    aws: Aws
    settings: Consolidation

    def converse(self, system: str, prompt: str, schema: dict[str, Any]) -> str | None:
        """The model's text, or None if it was cut off, filtered or otherwise incomplete."""
        structure = {"jsonSchema": {"name": "verdict", "schema": json.dumps(schema)}}
        output = {"outputConfig": {"textFormat": {"type": "json_schema", "structure": structure}}}
        reply = self.aws.call(
            "bedrock-runtime",
            "converse",
            "converse",
            modelId=self.settings.model_id,
            system=[{"text": system}],
            messages=[{"role": "user", "content": [{"text": prompt}]}],
            inferenceConfig={"maxTokens": MAX_REPLY_TOKENS},
            **(output if self.settings.structured_output else {}),
        )
        usage = reply.get("usage", {})
        self.aws.count(
            model_calls=1, input_tokens=usage.get("inputTokens", 0), output_tokens=usage.get("outputTokens", 0)
        )
        if reply.get("stopReason") not in ("end_turn", "tool_use"):
            return None
        return "".join(block.get("text", "") for block in reply["output"]["message"]["content"])

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        if "cohere" not in (self.settings.embedding_model_id or ""):
            return list(in_parallel(self._titan, texts, self.settings.concurrency))
        chunks = (texts[start : start + COHERE_BATCH] for start in range(0, len(texts), COHERE_BATCH))
        return [
            vector for vectors in in_parallel(self._cohere, chunks, self.settings.concurrency) for vector in vectors
        ]

    def finds_personal_data(self, guardrail: Screening, text: str) -> bool:
        """The reply quotes each match, so nothing else of it leaves this method."""
        reply = self.aws.call(
            "bedrock-runtime",
            "apply_guardrail",
            "guardrail",
            guardrailIdentifier=guardrail.guardrail_id,
            guardrailVersion=guardrail.guardrail_version,
            source="OUTPUT",
            content=[{"text": {"text": text}}],
        )
        policies = [assessment.get("sensitiveInformationPolicy", {}) for assessment in reply["assessments"]]
        return any(match.get("detected", True) for policy in policies for found in policy.values() for match in found)

    def _titan(self, text: str) -> list[float]:
        reply = self._invoke(inputText=text, dimensions=DIMENSIONS, normalize=True)
        self.aws.count(embeddings=1, embedding_tokens=reply.get("inputTextTokenCount", 0))
        return list(reply["embedding"])

    def _cohere(self, texts: Sequence[str]) -> list[list[float]]:
        reply = self._invoke(
            texts=list(texts), input_type="clustering", embedding_types=["float"], output_dimension=DIMENSIONS
        )
        # Cohere's reply has no token count, so this one is an estimate.
        self.aws.count(embeddings=len(texts), embedding_tokens=sum(map(len, texts)) // 4)
        embeddings = reply["embeddings"]
        return list(embeddings["float"] if isinstance(embeddings, dict) else embeddings)

    def _invoke(self, **body: Any) -> Any:
        model_id = self.settings.embedding_model_id
        return json.load(
            self.aws.call("bedrock-runtime", "invoke_model", "embed", modelId=model_id, body=json.dumps(body))["body"]
        )
