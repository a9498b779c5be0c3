"""Which Bedrock models give the two opinions, where the config names none."""

import re

HAIKU, NOVA = "anthropic.claude-haiku-4-5-20251001-v1:0", "amazon.nova-2-lite-v1:0"
# In order of preference, each with the regions that can call it. None sends a text out of its region's geography.
DEFAULTS = {
    f"us.{HAIKU}": "us-(east|west)-",
    f"eu.{HAIKU}": "eu-",
    f"jp.{HAIKU}": "ap-northeast-[13]",
    f"au.{HAIKU}": "ap-southeast-[24]",
    f"us.{NOVA}": "us-(east|west)-",
    f"eu.{NOVA}": "eu-(central-1|north-1|south-[12]|west-[13])",
    f"jp.{NOVA}": "ap-northeast-1",
    "openai.gpt-oss-120b-1:0": "eu-west-2|ap-southeast-2",
}
# By prefix, the regions in which such a profile may exist. Whether one model's does, only Bedrock knows.
PROFILE_REGIONS = {
    "us": r"us-(?!gov)|ca-",
    "eu": r"eu-|il-",
    "us-gov": r"us-gov-",
    "jp": r"ap-northeast-[13]",
    "au": r"ap-southeast-[246]",
    "global": r"(?!us-gov)",
    "apac": r"ap-|me-",
    "ca": r"ca-",
    "in": r"ap-south-",
}
PROFILE = re.compile(rf"^({'|'.join(PROFILE_REGIONS)})\.")


def foundation(model_id: str) -> str:
    """The model itself, whatever ARN or profile leads to it."""
    return PROFILE.sub("", model_id.rpartition("/")[2])


def default_model(region: str, beside: str | None) -> str | None:
    """One of another maker than the model that gives the other opinion."""
    for model_id, regions in DEFAULTS.items():
        if re.match(regions, region) and not (beside and _maker(beside) == _maker(model_id)):
            return model_id
    return None


def _maker(model_id: str) -> str:
    return foundation(model_id).partition(".")[0]
