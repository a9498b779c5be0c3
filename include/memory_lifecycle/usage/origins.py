"""Which trails does a file belong to? Trails can overlap, so the ledger notes the folder of its account and region."""

import re
from functools import lru_cache

NARROWED = re.compile(r"(.+) \(((?:(?:\d{12}|[a-z-]+-\d+)(?:, )?)+)\)")
BELOW = re.compile(r"(?:(?:o-[a-z0-9]+|AWSLogs)/)*(\d+)/CloudTrail/([a-z-]+-\d+)")
IN_ORIGIN = re.compile(r"(.*/\d+/CloudTrail/[a-z-]+-\d+)/\d{4}/\d\d/\d\d/")


def origin_of(url: str) -> str:
    return found[1] if (found := IN_ORIGIN.match(url)) else ""


@lru_cache(100_000)
def holds(trail: str, origin: str) -> bool:
    """`trail` is its name in the ledger: the location, then any accounts and regions that it is narrowed to."""
    location, narrowed = (found[1], found[2].split(", ")) if (found := NARROWED.fullmatch(trail)) else (trail, [])
    if not (origin.startswith(f"{location}/") and (below := BELOW.fullmatch(origin, len(location) + 1))):
        return False
    accounts = set(filter(str.isdigit, narrowed))
    regions = set(narrowed) - accounts
    return below[1] in (accounts or {below[1]}) and below[2] in (regions or {below[2]})
