"""A tenant's records: mostly young or in use, with about a seventh due for removal under the demo's policy."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from random import Random

from memory_lifecycle.sandbox.memory import Memory
from memory_lifecycle.sandbox.world import businesses
from memory_lifecycle.sandbox.world import businesses as forms
from memory_lifecycle.sandbox.world import businesses as users
from memory_lifecycle.sandbox.world.businesses import Business

DAY = 86_400


@dataclass(frozen=True)
class _Author:
    """Writes one user's records, drawing from shuffled piles so that none repeats by chance."""

    memory: Memory
    user: str
    now: datetime
    random: Random
    piles: dict[str, list[str]]

    def draw(self, kind: str, days: tuple[float, float], count: int = 1, **metadata: str) -> list[str]:
        return [self.write(self.piles[kind].pop(), kind, days, **metadata) for _ in range(count)]

    def write(self, text: str, kind: str, days: tuple[float, float], session: str = "", **metadata: str) -> str:
        created = self.now - timedelta(seconds=int(self.random.uniform(*days) * DAY))
        return self.memory.add(
            re.sub(r"\[([^][]*\|[^][]*)\]", lambda choice: self.random.choice(choice[1].split("|")), text),
            kind="summary" if kind == "full_session" else kind,
            actor=self.user,
            session=session or f"session-{created:%Y%m%d-%H%M}",
            created=created,
            metadata=metadata,
            record_type="FULL_SESSION" if kind == "full_session" else None,
        )


def seed_memory(memory: Memory, business: Business, now: datetime, random: Random) -> list[str]:
    """Fill the memory, and return the ids of the records that agents fetch by id."""
    authors = {
        user: _Author(memory, user, now, random, _piles(business, random)) for user in users.ACTIVE + users.DEPARTED
    }
    fetched = [record_id for user in users.ACTIVE for record_id in _write_active(authors[user])]
    for user in users.DEPARTED:
        _write_departed(authors[user])
    _plant_merges([authors[user] for user in random.sample(users.FORGETFUL, 12)], business)
    _plant_metadata([authors[user] for user in random.sample(users.ACTIVE, 9)])
    for user in random.sample(users.ACTIVE + users.DEPARTED, 12):
        authors[user].write(random.choice(businesses.SMALL_TALK), "fact", (5 if user in users.ACTIVE else 80, 200))
    return fetched


def _piles(business: Business, random: Random) -> dict[str, list[str]]:
    # The last case is kept back for the planted pairs of episodes.
    cases = business.cases[:-1]
    piles = {
        "fact": [*businesses.PERSONAL_FACTS, *business.facts],
        "preference": [forms.preference(*parts) for parts in businesses.PREFERENCES],
        "summary": [forms.summary(case) for case in cases],
        "full_session": [forms.full_session(case) for case in cases],
        "episode": [forms.episode(case) for case in cases],
        "reflection": [forms.reflection(case) for case in cases],
        "other": list(businesses.NOTES),
    }
    return {kind: random.sample(pile, len(pile)) for kind, pile in piles.items()}


def _write_active(author: _Author) -> list[str]:
    author.draw("fact", (1, 355), author.random.randint(7, 10))
    author.draw("preference", (1, 355), 3)
    author.draw("summary", (0, 57), 3)
    author.draw("full_session", (0, 57))
    author.draw("episode", (0, 85 if author.user in users.RECALLING else 30), 2)
    author.draw("reflection", (5, 425))
    past_ttl = {"summary": (61, 75), "episode": (91, 110), "fact": (366, 425), "preference": (366, 425)}
    for kind in author.random.sample(list(past_ttl), 2):
        author.draw(kind, past_ttl[kind])
    return author.draw("episode", (20, 85)) + author.draw("other", (100, 425))


def _write_departed(author: _Author) -> None:
    days = (users.DAYS_SINCE_DEPARTURE + 10, 355)
    author.draw("fact", days, 5)
    author.draw("preference", days, 2)
    author.draw("reflection", days)


def _plant_merges(authors: list[_Author], business: Business) -> None:
    for older, newer in businesses.OVERLAPS:
        author = authors.pop()
        author.write(older, "fact", (40, 48))
        author.write(newer, "fact", (20, 35))
    for older, newer in businesses.SUPERSESSIONS:
        author = authors.pop()
        author.write(older, "fact", (120, 300))
        author.write(newer, "fact", (16, 40))
    for author in authors[:3]:
        [original] = author.draw("fact", (90, 200))
        author.write(author.memory.records[original].text, "fact", (16, 60))
    case = business.cases[-1]
    sequel = replace(case, situation=f"{case.situation}, raised again", outcome=f"{case.outcome} and confirmed")
    for author, age in zip(authors[3:], (42, 48, 54), strict=True):
        author.write(forms.episode(case), "episode", (age, age + 0.1), "session-follow-up")
        author.write(forms.episode(sequel), "episode", (age - 1, age - 0.9), "session-follow-up")


def _plant_metadata(authors: list[_Author]) -> None:
    for author in authors[:3]:
        author.draw("episode", (95, 200), legal_hold="true")
    for author in authors[3:6]:
        author.draw("summary", (61, 75), retention_policy="delete")
    for author, text in zip(authors[6:], businesses.SENSITIVE_FACTS, strict=True):
        author.write(text, "fact", (35, 120), risk="high")
