"""What a replay found."""

from datetime import date

from msgspec import Struct

MAX_UNKNOWN_SHARE = 0.1
CLEARLY_LOWER = 0.8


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


class Replay(Struct, frozen=True, kw_only=True):
    tenant: str
    first: date
    last: date
    records: list[int]  # on each night, with no policy
    uncovered_days: list[date]  # from `first` to the last complete day
    notes: list[str]
    policies: dict[str, Outcome]


def verdict(fates: RegretCounts, chance: Chance) -> str:
    if not fates.removed:
        return "removes nothing"
    if fates.blind + fates.unwatched > MAX_UNKNOWN_SHARE * fates.removed:
        return "too blind to judge"
    if not chance.read + chance.blind:
        return "nothing was used"
    is_better = fates.read + fates.blind <= CLEARLY_LOWER * (chance.read + chance.blind)
    return "better than random" if is_better else "no better than random"
