"""One tenant's settings: where its records are, and the policy they live under."""

import hashlib
import json
import re
from datetime import timedelta
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveInt,
    SerializerFunctionWrapHandler,
    ValidationInfo,
    field_validator,
    model_serializer,
    model_validator,
)

from memory_lifecycle.config.fields import (
    AnyCase,
    Count,
    Days,
    Location,
    OptionalDays,
    OrEmpty,
    OrNone,
    Section,
    Share,
    Trail,
    fold,
)
from memory_lifecycle.config.models import default_model, foundation

Kind = Literal["summary", "episode", "fact", "preference", "reflection", "other"]

ROLE_ARN = r"^arn:[a-z-]+:iam::\d{12}:role/[\w+=,.@/-]+$"
PRUNE_DAYS_PRESETS = {"support": 7, "sales": 21, "assistant": 45, "it_ops": 90, "legal": 180}
KIND_DEFAULTS: dict[str, dict[str, Any]] = {
    "summary": {"ttl_days": 60, "prune": True},
    "episode": {"ttl_days": 90, "prune": True},
    "fact": {"prune": True},
    "preference": {},
    "reflection": {},
    "other": {},
}
WEIGHTS = {
    "value": {"specificity": 0.7, "use": 0.3},
    "decay": {"age": 0.40, "idle": 0.35, "accesses": 0.25},
    "four_signal": {"idle": 0.30, "accesses": 0.25, "density": 0.25, "compliance": 0.20},
    "retention": {"age": 0.35, "accesses": 0.30, "confidence": 0.25, "redundancy": 0.10},
}
THRESHOLD = {"four_signal": 0.4, "retention": 0.2}
CONSOLIDATE_BELOW = {"four_signal": 0.7, "retention": 0.55}


def _matchable(principal: str) -> str:
    """Roles are stored without their path, so `role/ops/*` would ignore every role. Sessions are stored as hashes."""
    if re.search(r":role/.+/.*[*?\[]|:(assumed-role/[^/]+|federated-user)/(?!\*$).*[*?\[]", principal):
        raise ValueError("a wildcard cannot follow a role's path or stand for part of a session's name; name the role")
    return principal


def _id_or_arn(value: str) -> str:
    if not (match := re.fullmatch(r"(?:arn:\S+:memory/)?([a-zA-Z][\w-]{0,99}-[a-zA-Z0-9]{10})", value, re.ASCII)):
        raise ValueError("must be a memory's id, such as support-AbCdEf1234, or its ARN")
    return match[1]


def plain_path(value: str) -> str:
    if not re.fullmatch(r"[\w/:-]+", value, re.ASCII):
        raise ValueError("must be a path of letters, digits and - _ : /, without wildcards or variables")
    return re.sub("/+", "/", f"/{value}/")


def digest(settings: object) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:12]


MemoryId = Annotated[str, AfterValidator(_id_or_arn)]
PlainPath = Annotated[str, AfterValidator(plain_path)]


class KindPolicy(Section):
    ttl_days: OptionalDays = None
    prune: bool = False
    disposal: Annotated[Literal["archive", "delete"], AnyCase] = "archive"

    @property
    def named_ttl_days(self) -> int | None:
        """A TTL that someone chose also binds what is restored or distilled. A default one does not."""
        return self.ttl_days if "ttl_days" in self.model_fields_set else None

    @model_serializer(mode="wrap")
    def _without_a_default_ttl(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Read back, it would count as named."""
        return {key: value for key, value in dump(self).items() if key != "ttl_days" or key in self.model_fields_set}


class Limits(Section):
    max_share: Share = 0.2
    max_records: Count = 50_000


class ArchiveStorage(Section):
    storage_class: Annotated[
        Literal["standard", "standard_ia", "intelligent_tiering", "glacier_ir", "glacier", "deep_archive"], AnyCase
    ] = "standard"
    kms_key_id: str | None = None


class Consolidation(Section):
    enabled: bool = True
    model_id: Annotated[str | None, OrNone] = None
    verify: bool = True
    verify_model_id: Annotated[str | None, OrNone] = None
    structured_output: bool = False
    verify_structured_output: bool = False
    embedding_model_id: Annotated[str | None, OrNone] = None
    merge_similarity: Share = 0.85
    lexical_merge_similarity: Share = 0.5
    min_confidence: Share = 0.8
    distil: bool = True
    max_calls: Count = 2_000
    max_tokens: Count = 10_000_000
    max_embeddings: Count = 100_000
    concurrency: int = Field(20, ge=1, le=64)

    def model_ids(self, region: str) -> list[str]:
        """One for each opinion; or none, if the region lacks a default that is needed."""
        first = self.model_id or default_model(region, beside=self.verify_model_id)
        second = self.verify_model_id or default_model(region, beside=first)
        if not self.verify:
            return [first] if first else []
        return [first, second] if first and second else []

    @property
    def has_two_opinions(self) -> bool:
        """One model that is asked twice repeats its mistakes."""
        first, second = self.model_id, self.verify_model_id
        return self.verify and not (first and second and foundation(first) == foundation(second))

    @field_validator("embedding_model_id")
    @classmethod
    def _titan_or_cohere(cls, model_id: str | None) -> str | None:
        if model_id and not re.search(r"amazon\.titan-embed-text-v2|cohere\.embed-v4", model_id):
            raise ValueError("must name amazon.titan-embed-text-v2 or cohere.embed-v4")
        return model_id


class Packing(Section):
    after_days: Days = 30
    lines: int = Field(6, ge=2, le=50)


class Screening(Section):
    guardrail_id: Annotated[str | None, OrNone] = None
    guardrail_version: str = "DRAFT"
    max_guardrail_calls: Count = 20_000
    shared_actors: tuple[str, ...] = ()


class Settings(Section):
    """All but where the records are."""

    aws_conn_id: str = "aws_default"
    role_arn: Annotated[Annotated[str, Field(pattern=ROLE_ARN)] | None, OrNone] = None
    trails: tuple[Trail, ...] = ()
    region_name: Annotated[str | None, AnyCase] = None
    mode: Annotated[Literal["shadow", "soft", "live"], AnyCase] = "shadow"
    list_lag_seconds: float = Field(150, ge=0, le=3600)
    extraction_lag_seconds: float = Field(1800, ge=0, le=36000)
    scorer: str = "value"
    weights: dict[str, Share] = Field(default={}, validate_default=True)
    threshold: float = Field(default_factory=lambda given: THRESHOLD.get(given.get("scorer", ""), 0.3), gt=0, lt=1)
    consolidate_below: Share = Field(default_factory=lambda given: CONSOLIDATE_BELOW.get(given.get("scorer", ""), 0.0))
    prune_days: Annotated[Days, BeforeValidator(lambda days: PRUNE_DAYS_PRESETS.get(str(fold(days)), days))] = 45
    default_confidence: Share = 0.5
    min_idle_days: Count = 14
    grace_days: Count = 30
    sensitive_days: Count = 30
    sensitive_ttl_days: OptionalDays = None
    volatile_ttl_days: OptionalDays = None
    max_records_per_user: Annotated[PositiveInt | None, OrNone] = None
    min_read_score: Share = 0.0
    holdout: Share = 0.0
    probes: Annotated[Location | None, OrNone] = None

    kinds: Annotated[dict[Kind, KindPolicy], OrEmpty] = Field(default={}, validate_default=True)
    strategy_kinds: dict[str, Annotated[Kind, AnyCase]] = Field(default={})
    namespace_templates: tuple[Annotated[str, Field(pattern=r"\{actorId\}")], ...] = ()
    ignore_principals: tuple[Annotated[str, AfterValidator(_matchable)], ...] = ()
    limits: Limits = Limits()
    archive_days: Days = 365
    archive: ArchiveStorage = ArchiveStorage()
    consolidation: Consolidation = Consolidation()
    packing: Annotated[Packing | None, OrNone] = None
    screening: Screening = Screening()

    @property
    def models_name_junk(self) -> bool:
        """No word rule can check such a claim, so it takes two opinions."""
        return self.scorer == "value" and self.consolidation.enabled and self.consolidation.has_two_opinions

    @property
    def list_lag(self) -> timedelta:
        return timedelta(seconds=self.list_lag_seconds)

    @property
    def extraction_lag(self) -> timedelta:
        return timedelta(seconds=self.extraction_lag_seconds)

    @model_validator(mode="before")
    @classmethod
    def _region_of_the_arn(cls, given: Any) -> Any:
        arn = isinstance(given, dict) and re.match(r"\s*arn:[^:]+:[^:]+:([^:]+):", str(given.get("memory_id")))
        return given | {"region_name": arn[1]} if arn else given

    @model_validator(mode="after")
    def _threshold_is_named(self) -> Self:
        if self.packing and self.mode != "shadow" and "min_read_score" not in self.model_fields_set:
            raise ValueError(
                "`packing` needs `min_read_score` outside shadow mode, since a pack scores lower than its lines. Give "
                "the score under which your agent hides a hit, or 0 if it hides none. In Strands that is "
                "`RetrievalConfig.relevance_score`, 0.2 unless set; in your own code, any filter on a hit's `score`"
            )
        return self

    @field_validator("scorer")
    @classmethod
    def _known_or_importable(cls, value: str) -> str:
        if value.lower() in WEIGHTS:
            return value.lower()
        if not re.fullmatch(r"\w+(\.\w+)*:\w+", value):
            raise ValueError(f"must be {', '.join(WEIGHTS)} or your own module:function")
        return value

    @field_validator("weights")
    @classmethod
    def _the_scorers_own(cls, given: dict[str, float], info: ValidationInfo) -> dict[str, float]:
        defaults = WEIGHTS.get(info.data.get("scorer", ""), {})
        if unknown := given.keys() - defaults.keys():
            raise ValueError(f"this scorer has no weight {min(unknown)!r}; it has: {', '.join(defaults) or 'none'}")
        weights = defaults | given
        if weights and abs(sum(weights.values()) - 1) > 1e-6:
            raise ValueError(f"must add up to 1, and {weights} adds up to {sum(weights.values()):g}")
        return weights

    @field_validator("kinds")
    @classmethod
    def _over_the_defaults(cls, given: dict[str, KindPolicy]) -> dict[str, KindPolicy]:
        kinds = {}
        for kind, defaults in KIND_DEFAULTS.items():
            named = given.get(kind, KindPolicy()).model_dump(exclude_unset=True)
            kinds[kind] = KindPolicy.model_construct(set(named), **defaults | named)
        return kinds


class Tenant(Settings):
    memory_id: MemoryId
    namespace: PlainPath = "/"
    namespaces: tuple[PlainPath, ...] = ()

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(sorted(self.namespaces)) or (self.namespace,)

    @property
    def policy_version(self) -> str:
        """Of all that is switched on, but for `probes` and `trails`, whose paths differ from machine to machine."""
        settings = self.model_dump(mode="json", exclude={"probes", "trails"})
        return digest({key: value for key, value in settings.items() if value})

    @model_validator(mode="after")
    def _paths_apart(self) -> Self:
        if self.namespaces and self.namespace != "/":
            raise ValueError("give `namespace` or `namespaces`, not both")
        for outer, inner in pairwise(self.paths):
            if inner.startswith(outer):
                raise ValueError(f"`namespaces` has {inner}, which lies under {outer}")
        return self
