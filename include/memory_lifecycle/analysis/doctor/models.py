"""Checks of a tenant's Bedrock models."""

import re

from memory_lifecycle.analysis.doctor.finding import Result
from memory_lifecycle.aws.bedrock import HARMLESS, Bedrock
from memory_lifecycle.aws.clients import MODELS, Aws
from memory_lifecycle.config.models import PROFILE_REGIONS, foundation
from memory_lifecycle.errors import AwsError

EMPTY_REPLY = {"type": "object", "properties": {}, "additionalProperties": False}


def answers(bedrock: Bedrock, model_id: str, is_structured: bool) -> Result:
    """Only a call settles access: IAM, the account's model agreements and its quotas all have a say."""
    schema = EMPTY_REPLY if is_structured else None
    if bedrock.converse(model_id, "Reply with {} and nothing else.", schema, HARMLESS) is None:
        return Result("failed", "its answer was cut off", "Choose another model.")
    return Result("ok", f"{model_id} answers")


def embeds(bedrock: Bedrock, model_id: str) -> Result:
    [vector] = bedrock.embed([HARMLESS])
    return Result("ok", f"{model_id} gives {len(vector)} dimensions")


def region(aws: Aws, profile: re.Match[str]) -> Result:
    where = aws.region(MODELS)
    if not re.match(PROFILE_REGIONS[profile[1]], where):
        fix = "Name a profile of that region, or no model: the defaults suit it."
        return Result("failed", f"{profile[0]} profiles cannot be called in {where}", fix)
    return Result("ok", f"{profile[0]} suits {where}")


def availability(aws: Aws, model_id: str) -> Result:
    """Calls can succeed for 15 minutes in an account that will then be refused, so a call does not settle this."""
    if not (name := _foundation_model(model_id)):
        return Result("skipped", f"{model_id} does not name its foundation model")
    try:
        found = aws.call("bedrock", "get_foundation_model_availability", None, modelId=name)
    except AwsError as error:
        if error.status != 403:
            raise
        return Result("warning", f"not checked: {error}", "Allow bedrock:GetFoundationModelAvailability, on `*`.")
    states = {
        "agreement": found["agreementAvailability"]["status"],
        "authorization": found["authorizationStatus"],
        "entitlement": found["entitlementAvailability"],
        "region": found["regionAvailability"],
    }
    if lacking := [f"{what} is {state}" for what, state in states.items() if state not in ("AVAILABLE", "AUTHORIZED")]:
        fix = "Take Bedrock's one-time access step, which docs/going-live.md describes, or choose another model."
        return Result("failed", f"{name}: its {', '.join(lacking)}", fix)
    return Result("ok", f"{name} is available to this account")


def lifecycle(aws: Aws, model_id: str) -> Result:
    if not (name := _foundation_model(model_id)):
        return Result("skipped", f"{model_id} does not name its foundation model")
    details = aws.call("bedrock", "get_foundation_model", None, modelIdentifier=name)["modelDetails"]
    if (state := details["modelLifecycle"]["status"]) != "ACTIVE":
        return Result("failed", f"{name} is {state}", "Move to a current model before this one is withdrawn.")
    return Result("ok", f"{name} is ACTIVE")


def _foundation_model(model_id: str) -> str | None:
    is_opaque = model_id.startswith("arn:") and not re.search(r":(foundation-model|inference-profile)/", model_id)
    return None if is_opaque else foundation(model_id)
