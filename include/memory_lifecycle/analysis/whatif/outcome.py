"""What a replay found."""

import json
from datetime import date
from typing import Any

from msgspec import Struct

MAX_UNKNOWN_SHARE = 0.1
CLEARLY_LOWER = 0.8
BETTER = "better than random"
COLUMNS = {
    "removed": "records that the policy expired or pruned",
    "$/month": "what their storage costs",
    "regret": "removed records that were read afterwards",
    "at random": "the regret of removing as many, on the same nights, by chance",
    "blind": "not known to be read, but a search without a usage log could have returned them",
    "unwatched": "no use was seen, but too few covered days follow, or a real night removed them too",
    "rank": "by regret plus blind, had each policy removed the same number of the records that it values least",
}


class RegretCounts(Struct, frozen=True):
    """What became of removed records afterwards. Each is counted under the first that applies."""

    read: int  # the regret
    blind: int  # a blind search could have returned it
    unwatched: int  # we would not have seen it used
    unused: int

    @property
    def removed(self) -> int:
        return self.read + self.blind + self.unwatched + self.unused


class Chance(Struct, frozen=True):
    """The expected fates, had the same number of records been removed at random on the same nights."""

    read: float
    blind: float

    @classmethod
    def of(cls, read: float, blind: float) -> "Chance":
        return cls(*(round(float(expected), 1 if expected < 100 else None) for expected in (read, blind)))


class Cut(Struct, frozen=True):
    """The comparison at equal size: on one night, every policy removes as many records from the same store."""

    night: date
    removed: int
    records: int
    at_random: Chance


class Outcome(Struct, frozen=True, kw_only=True):
    policy_version: str
    verdict: str
    removed: int
    by_reason: dict[str, int]
    afterwards: RegretCounts
    by_kind: dict[str, RegretCounts]
    at_random: Chance
    characters_saved: int
    monthly_saving_usd: float
    nights_over_limit: int
    records: list[int]  # left after each night
    notes: list[str]
    settings: dict[str, Any]
    at_equal_size: RegretCounts | None = None
    rank: int | None = None

    @property
    def described(self) -> str:
        """The settings, as the config would have them."""
        return ", ".join(f"{key}: {json.dumps(value)}".replace('"', "") for key, value in self.settings.items())


class Replay(Struct, frozen=True, kw_only=True):
    tenant: str
    first: date
    last: date
    records: list[int]  # on each night, with no policy
    uncovered_days: list[date]  # from `first` to the last complete day
    notes: list[str]
    policies: dict[str, Outcome]
    equal_size: Cut | None
    recommended: str | None
    advice: str

    @property
    def ranking(self) -> list[tuple[str, Outcome]]:
        return sorted(self.policies.items(), key=lambda item: item[1].rank or len(self.policies) + 1)


def verdict(fates: RegretCounts, chance: Chance) -> str:
    if not fates.removed:
        return "removes nothing"
    if fates.blind + fates.unwatched > MAX_UNKNOWN_SHARE * fates.removed:
        return "too blind to judge"
    if not chance.read + chance.blind:
        return "nothing was used"
    is_better = fates.read + fates.blind <= CLEARLY_LOWER * (chance.read + chance.blind)
    return BETTER if is_better else "no better than random"
