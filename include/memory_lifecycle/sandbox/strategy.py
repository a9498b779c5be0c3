"""A memory's strategies, and how `GetMemory` describes them."""

from collections.abc import Iterable
from dataclasses import dataclass

from memory_lifecycle.sandbox.identity import resource_id
from memory_lifecycle.sandbox.wire import Json

METADATA_KEYS = ("legal_hold", "retention_policy", "risk", "compliance_flag", "confidence", "topic")


@dataclass(frozen=True)
class Strategy:
    id: str
    type: str
    template: str
    reflection_template: str | None = None
    metadata_keys: tuple[str, ...] = METADATA_KEYS
    strict_keys: tuple[str, ...] = ()
    override: str | None = None  # `configuration.type` of a CUSTOM strategy
    bucket: str | None = None  # to which a self-managed one delivers conversations
    expiry_days: int | None = None  # the service's own TTL; it is described, not enforced

    @property
    def schema(self) -> dict[str, str]:
        inferred = dict.fromkeys(self.metadata_keys, "LLM_INFERRED")
        return inferred | dict.fromkeys(self.strict_keys, "STRICTLY_CONSISTENT")

    def describe(self) -> Json:
        configuration: Json = {"type": self.override} if self.override else {}
        if self.bucket:
            configuration["selfManagedConfiguration"] = {
                "invocationConfiguration": {"payloadDeliveryBucketName": self.bucket}
            }
        if self.reflection_template:
            reflection = _templates(self.reflection_template)
            configuration["reflection"] = (
                {"customReflectionConfiguration": {"episodicReflectionOverride": reflection}}
                if self.override
                else {"episodicReflectionConfiguration": reflection}
            )
        schema = [{"key": key, "extractionType": extraction} for key, extraction in self.schema.items()]
        return {
            "strategyId": self.id,
            "name": self.id.rpartition("-")[0],
            "type": self.type,
            "status": "ACTIVE",
            **_templates(self.template),
            **({"configuration": configuration} if configuration else {}),
            **({"memoryRecordSchema": {"metadataSchema": schema}} if schema else {}),
            **({"recordExpiryDurationDays": self.expiry_days} if self.expiry_days else {}),
        }


def default_strategies(memory_name: str, prefix: str, strict_keys: Iterable[str]) -> dict[str, Strategy]:
    strict = tuple(strict_keys)
    layouts = [
        ("fact", "SEMANTIC", "/facts/{actorId}/", None),
        ("preference", "USER_PREFERENCE", "/preferences/{actorId}/", None),
        ("summary", "SUMMARIZATION", "/summaries/{actorId}/{sessionId}/", None),
        ("episode", "EPISODIC", "/episodes/{actorId}/{sessionId}/", prefix + "/episodes/{actorId}/"),
    ]
    return {
        kind: Strategy(resource_id(kind, memory_name), type_, prefix + template, reflections, strict_keys=strict)
        for kind, type_, template, reflections in layouts
    }


def _templates(template: str) -> Json:
    return {"namespaces": [template], "namespaceTemplates": [template]}
