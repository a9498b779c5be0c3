"""What a replay found, which candidate to take, and the page that shows it."""

import json
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from msgspec import Struct

from memory_lifecycle.rules import plural

MAX_UNKNOWN_SHARE = 0.1
CLEARLY_LOWER = 0.8
BETTER = "better than random"
COLUMNS = {
    "removed": "records that the policy expired or pruned",
    "$/month": "what their storage costs",
    "packed": "absent users' records that would be in packs on the last night, and what that saves a month",
    "regret": "removed records that were read afterwards",
    "at random": "the regret of removing as many, on the same nights, by chance",
    "blind": "not known to be read, but a search without a usage log could have returned them",
    "unwatched": "no use was seen, but too few covered days follow, or a real night removed them too",
    "rank": "by regret plus blind, had each policy removed the same number of the records that it values least",
}
MIN_READS = 3  # expected at random; with fewer, one time in twenty a random cut has no regret at all
MIN_DAYS_AFTER = 7
NEEDS_A_TRAIL = "No recommendation: only a trail shows whether a removed record was missed, and `trails` names none."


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


class PolicyOutcome(Struct, frozen=True, kw_only=True):
    policy_version: str
    verdict: str
    removed: int
    by_reason: dict[str, int]
    afterwards: RegretCounts
    by_kind: dict[str, RegretCounts]
    at_random: Chance
    characters_saved: int
    monthly_saving_usd: float
    packed: int  # of those that are left on the last night
    packing_saving_usd: float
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
    policies: dict[str, PolicyOutcome]
    equal_size: Cut | None
    recommended: str | None
    advice: str

    @property
    def ranking(self) -> list[tuple[str, PolicyOutcome]]:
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


def ranks(fates: Mapping[str, RegretCounts], cut: Cut) -> dict[str, int]:
    """By the most regret that each can have had. Equals share a rank, and one that cannot be judged has none."""
    worst = {name: own.read + own.blind for name, own in fates.items() if _is_seen(own) and cut.at_random.read}
    return {name: 1 + sum(other < own for other in worst.values()) for name, own in worst.items()}


def advise(outcomes: Mapping[str, PolicyOutcome], cut: Cut | None, unmeasured: list[str]) -> tuple[str | None, str]:
    """A name, if the evidence allows one, and the reason in words."""
    sound = {
        name: (outcome.rank, own)
        for name, outcome in outcomes.items()
        if cut and outcome.rank and (own := outcome.at_equal_size)
        if outcome.verdict == verdict(own, cut.at_random) == BETTER and cut.at_random.read >= MIN_READS
    }
    if not cut or not sound or unmeasured:
        return None, f"No recommendation: {'; '.join(dict.fromkeys(_missing(outcomes, cut, unmeasured)))}."
    first, fates = min(sound.values(), key=lambda own: own[0])
    tied = {name: outcomes[name] for name, (rank, _) in sound.items() if rank == first}
    regret = f"the least regret at equal size: {fates.read:,}, against {cut.at_random.read:,} at random"
    shares = {name: own.afterwards.read / own.removed for name, own in tied.items()}
    name, *equals = (name for name in tied if shares[name] == min(shares.values()))
    if equals:
        return None, f"No recommendation: {', '.join(tied)} tie. Each beats chance, with {regret}."
    best, others = tied[name], ", ".join(other for other in tied if other != name)
    tie = f" It ties there with {others}, but less of what it removes as it is set is missed." if others else ""
    return name, (
        f"Recommended: {name}. Of the policies that beat chance it has {regret}.{tie} As it is set, it removes "
        f"{plural(best.removed, 'record')}, with a regret of {best.afterwards.read:,}."
    )


def _missing(outcomes: Mapping[str, PolicyOutcome], cut: Cut | None, unmeasured: list[str]) -> Iterator[str]:
    fates = [own for o in outcomes.values() for own in (o.afterwards, o.at_equal_size) if own and not _is_seen(own)]
    if unmeasured:
        yield f"no night has measured specificity for {', '.join(unmeasured)}, so run one in shadow mode"
    elif not any(outcome.removed for outcome in outcomes.values()):
        yield "no policy removes anything on these nights, so there is nothing to compare"
    elif fates:
        if any(own.blind for own in fates):
            yield "blind searches hide what was read, so let the agents write usage logs, or ignore those callers"
        if any(own.unwatched for own in fates):
            yield f"removals need {MIN_DAYS_AFTER} covered days after them, with the records still in the store"
    elif not cut:
        yield f"no policy removes anything on a night that has {MIN_DAYS_AFTER} covered days after it"
    elif cut.at_random.read < MIN_READS:
        yield f"too few records were read after {cut.night} to tell the policies apart, so end earlier or wait"
    else:
        yield "no policy beats removal at random, so keep the records or try gentler candidates"


def _is_seen(fates: RegretCounts) -> bool:
    return fates.blind + fates.unwatched <= MAX_UNKNOWN_SHARE * fates.removed
