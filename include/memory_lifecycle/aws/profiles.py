"""Bedrock's cross-region inference profiles, whose prefix must suit the region that calls them."""

import re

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


def suited(profile_id: str, region: str) -> str:
    """The same model, behind the first prefix that suits."""
    prefix = next(prefix for prefix, regions in PROFILE_REGIONS.items() if re.match(regions, region))
    return PROFILE.sub(f"{prefix}.", profile_id)
