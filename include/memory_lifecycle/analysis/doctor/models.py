"""Checks of a tenant's Bedrock models."""

import json
import re

from memory_lifecycle.analysis.doctor.finding import Result
from memory_lifecycle.aws.bedrock import Bedrock
from memory_lifecycle.aws.clients import Aws

PROFILE = re.compile(r"^(us|us-gov|eu|apac|au|ca|jp|in|global)\.")
EMPTY_REPLY = {"type": "object", "properties": {}, "additionalProperties": False}


def answers(bedrock: Bedrock) -> Result:
    """Only a call settles access: IAM, the account's model agreements and its quotas all have a say."""
    if bedrock.converse("Reply with {} and nothing else.", json.dumps({"records": []}), EMPTY_REPLY) is None:
        return Result("failed", "its answer was cut off or filtered", "Choose another `consolidation.model_id`.")
    return Result("ok", f"{bedrock.settings.model_id} answers")


def embeds(bedrock: Bedrock) -> Result:
    [vector] = bedrock.embed(["memory"])
    return Result("ok", f"{bedrock.settings.embedding_model_id} gives {len(vector)} dimensions")


def lifecycle(aws: Aws, model_id: str) -> Result:
    if model_id.startswith("arn:") and not re.search(r":(foundation-model|inference-profile)/", model_id):
        return Result("skipped", f"{model_id} does not name its foundation model")
    name = PROFILE.sub("", model_id.rpartition("/")[2])
    details = aws.call("bedrock", "get_foundation_model", None, modelIdentifier=name)["modelDetails"]
    if (state := details["modelLifecycle"]["status"]) != "ACTIVE":
        return Result("failed", f"{name} is {state}", "Move to a current model before this one is withdrawn.")
    return Result("ok", f"{name} is ACTIVE")
