"""From the config to the stacks: their parameters, and the scripts that deploy them."""

import re
import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from jinja2 import StrictUndefined, Template

from memory_lifecycle.config import Config
from memory_lifecycle.config.fleet import CUSTOMER, Fleet
from memory_lifecycle.config.models import DEFAULTS, foundation
from memory_lifecycle.config.tenant import Settings
from memory_lifecycle.errors import UsageError
from memory_lifecycle.project import ROOT

# Characters of ARNs. A managed policy may have 6,144, of which the shadow policy's other statements take half.
MEMORY_ROOM, ROLE_ROOM = 1500, 600
PLAIN = re.compile(r"([\w:/.*@+=-]|\$partition|\$account|\$region)+", re.ASCII)  # safe between double quotes

Parameters = dict[str, list[str]]
Place = tuple[str, Settings]  # a memory's id, or the start of several and `*`


def files(config: Config, config_file: Path, stack: str, own_airflow: bool, warnings: list[str]) -> dict[str, bytes]:
    """The templates and the scripts."""
    by_role = defaultdict[str | None, list[Place]](list)
    for memory, settings in _places(config):
        by_role[settings.role_arn].append((memory, settings))
    accounts = defaultdict[str, dict[str, str]](dict)
    for role in sorted(filter(None, by_role)):
        account, name = role.split(":")[4], role.partition("/")[2]
        if "/" not in name:  # one with a path is not the template's
            parameters = {"RoleName": [name]} | _of_tenants(by_role[role], warnings)
            accounts[account][f"{stack}-{re.sub('[^A-Za-z0-9]', '-', name)}"] = _arguments(parameters)
    values = {
        "config": shlex.quote(str(config_file.resolve())),
        "stack": stack,
        "own_airflow": own_airflow,
        "parameters": _arguments(_of_pipeline(config, by_role, warnings)),
        "accounts": accounts,
    }
    made = {path.name: path.read_bytes() for path in (ROOT / "deploy").glob("*.yaml")}
    for path in (ROOT / "deploy/scripts").glob("*.sh"):
        script = Template(path.read_text(), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
        made[path.name] = f"{script.render(values)}\n".encode()
    return made


def _places(config: Config) -> Iterator[Place]:
    for tenant in config.tenants.values():
        yield tenant.memory_id, tenant
    for fleet in config.fleets.values():
        yield _memories_of(fleet), fleet
        yield from ((_memories_of(fleet), own) for own in fleet.overrides.values())


def _memories_of(fleet: Fleet) -> str:
    return fleet.memory_id or f"{str(fleet.memory_names).partition(CUSTOMER)[0]}*"


def _of_pipeline(config: Config, by_role: dict[str | None, list[Place]], warnings: list[str]) -> Parameters:
    """The lake is reached with this stack's policies, whichever role reaches a memory."""
    everyone, roles = config.all_settings.values(), sorted(filter(None, by_role))
    if len(",".join(roles)) > ROLE_ROOM:
        roles = _shortened({re.sub(r"::\d+:", "::*:", role) for role in roles}, ROLE_ROOM)
        warnings.append(f"a policy cannot name so many roles, so it allows {', '.join(roles)}")
    found = _of_tenants(by_role.get(None, []), warnings) | _access(everyone) | {"TenantRoleArns": roles}
    found["ExistingTrailBucket"] += _buckets(trail.location for trail in config.trails)
    keys = [key for own in everyone if (key := own.archive.kms_key_id)]
    if keys:  # else it keeps those that were given by hand
        found["OtherKeyArns"] = [_arn("kms", "$region", "key", key) for key in keys]
    return found


def _of_tenants(places: list[Place], warnings: list[str]) -> Parameters:
    everyone = [settings for _, settings in places]
    memories = {_arn("bedrock-agentcore", own.region_name, "memory", memory) for memory, own in places}
    if (named := _shortened(memories, MEMORY_ROOM)) != sorted(memories):
        wider = ", ".join(arn.partition("/")[2] for arn in named if arn not in memories)
        warnings.append(f"a policy cannot name so many memories, so it allows all that are named like {wider}")
    return _access(everyone) | {
        "MemoryArns": named or [_arn("bedrock-agentcore", None, "memory", "none")],
        "ModelArns": [arn for own in everyone for arn in _models(own)],
        "GuardrailArns": [
            _arn("bedrock", own.region_name, "guardrail", guardrail)
            for own in everyone
            if (guardrail := own.screening.guardrail_id)
        ],
        "ExistingTrailBucket": _buckets(trail.location for own in everyone for trail in own.trails),
    }


def _access(everyone: Iterable[Settings]) -> Parameters:
    """It is never lowered: back in shadow mode, a night must still be undone and an erasure followed up."""
    return {"Access": ["erasing"]} if any(own.mode != "shadow" for own in everyone) else {}


def _models(settings: Settings) -> Iterator[str]:
    own = settings.consolidation
    if not own.enabled:
        return
    named = [own.model_id, own.verify_model_id, own.embedding_model_id]
    for model in filter(None, named if own.model_id and own.verify_model_id else [*named, *DEFAULTS]):
        yield f"arn:$partition:bedrock:*::foundation-model/{foundation(model)}"
        if model.startswith("arn:"):
            yield model
        elif model != foundation(model):
            yield f"arn:$partition:bedrock:*:*:inference-profile/*.{foundation(model)}"


def _arn(service: str, region: str | None, kind: str, name: str) -> str:
    return name if name.startswith("arn:") else f"arn:$partition:{service}:{region or '$region'}:$account:{kind}/{name}"


def _buckets(locations: Iterable[str]) -> list[str]:
    return [location.split("/")[2] for location in locations if location.startswith("s3://")]


def _shortened(arns: Collection[str], room: int) -> list[str]:
    """Those whose names begin alike give way to that beginning and `*`, with the longest beginnings that fit."""
    patterns = sorted(arns)
    for length in range(max(map(len, arns), default=0), -1, -1):
        if len(",".join(patterns)) <= room:
            break
        alike = defaultdict[str, list[str]](list)
        for arn in arns:
            place, _, name = arn.partition("/")
            alike[f"{place}/{name[:length].rstrip('*')}*"].append(arn)
        patterns = sorted(own[0] if len(own) == 1 else start for start, own in alike.items())
    return patterns


def _arguments(parameters: Parameters) -> str:
    for name, values in parameters.items():
        if odd := [value for value in values if not PLAIN.fullmatch(value)]:
            raise UsageError(f"the config gives {odd[0]!r} for the stack's {name}, which can be no name in AWS")
    return " \\\n  ".join(f'"{name}={",".join(sorted(set(values)))}"' for name, values in parameters.items())
