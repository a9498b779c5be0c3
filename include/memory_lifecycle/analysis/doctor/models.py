"""Checks of a tenant's Bedrock models."""

import re

from memory_lifecycle.analysis.doctor.finding import Result
from memory_lifecycle.aws.bedrock import HARMLESS, Bedrock
from memory_lifecycle.aws.clients import Aws

PROFILE = re.compile(r"^(us|us-gov|eu|apac|au|ca|jp|in|global)\.")
EMPTY_REPLY = {"type": "object", "properties": {}, "additionalProperties": False}


def answers(bedrock: Bedrock, model_id: str) -> Result:
    """Only a call settles access: IAM, the account's model agreements and its quotas all have a say."""
    if bedrock.converse(model_id, "Reply with {} and nothing else.", EMPTY_REPLY, HARMLESS) is None:
        return Result("failed", "its answer was cut off", "Choose another model.")
    return Result("ok", f"{model_id} answers")


def embeds(bedrock: Bedrock, model_id: str) -> Result:
    [vector] = bedrock.embed([HARMLESS])
    return Result("ok", f"{model_id} gives {len(vector)} dimensions")


def lifecycle(aws: Aws, model_id: str) -> Result:
    if model_id.startswith("arn:") and not re.search(r":(foundation-model|inference-profile)/", model_id):
        return Result("skipped", f"{model_id} does not name its foundation model")
    name = PROFILE.sub("", model_id.rpartition("/")[2])
    details = aws.call("bedrock", "get_foundation_model", None, modelIdentifier=name)["modelDetails"]
    if (state := details["modelLifecycle"]["status"]) != "ACTIVE":
        return Result("failed", f"{name} is {state}", "Move to a current model before this one is withdrawn.")
    return Result("ok", f"{name} is ACTIVE")
