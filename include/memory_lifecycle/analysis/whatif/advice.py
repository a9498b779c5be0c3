"""Which candidate to take, or what evidence is missing."""

from collections.abc import Iterator, Mapping

from memory_lifecycle.analysis.whatif.outcome import BETTER, MAX_UNKNOWN_SHARE, Cut, Outcome, RegretCounts, verdict

MIN_READS = 3  # expected at random; with fewer, one time in twenty a random cut has no regret at all
MIN_DAYS_AFTER = 7
NEEDS_A_TRAIL = "No recommendation: only a trail shows whether a removed record was missed, and `trails` names none."


def ranks(fates: Mapping[str, RegretCounts], cut: Cut) -> dict[str, int]:
    """By the most regret that each can have had. Equals share a rank, and one that cannot be judged has none."""
    worst = {name: own.read + own.blind for name, own in fates.items() if _is_seen(own) and cut.at_random.read}
    return {name: 1 + sum(other < own for other in worst.values()) for name, own in worst.items()}


def advise(outcomes: Mapping[str, Outcome], cut: Cut | None, unmeasured: list[str]) -> tuple[str | None, str]:
    """A name, if the evidence allows one, and the reason in words."""
    sound = [
        (outcome.rank, outcome.afterwards.read, -outcome.removed, position, name, own)
        for position, (name, outcome) in enumerate(outcomes.items())
        if cut and outcome.rank and (own := outcome.at_equal_size)
        if outcome.verdict == verdict(own, cut.at_random) == BETTER and cut.at_random.read >= MIN_READS
    ]
    if not cut or not sound or unmeasured:
        return None, f"No recommendation: {'; '.join(dict.fromkeys(_missing(outcomes, cut, unmeasured)))}."
    *_, name, own = min(sound)
    best = outcomes[name]
    return name, (
        f"Recommended: {name}. Of the policies that beat chance it has the least regret at equal size: {own.read:,}, "
        f"against {cut.at_random.read:,} at random. As it is set, it removes {best.removed:,} records, of which "
        f"{best.afterwards.read:,} were read afterwards."
    )


def _missing(outcomes: Mapping[str, Outcome], cut: Cut | None, unmeasured: list[str]) -> Iterator[str]:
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
