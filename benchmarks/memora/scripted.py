"""Judges that are not models. They read the prompt that a model would get, and may look at the labels."""

import random
from collections.abc import Iterator
from typing import Any

from benchmarks.memora.dataset import Labels
from benchmarks.memora.shown import Asked, Shown, answers, claim, reply, shown
from memory_lifecycle.consolidation.opinions import Ask
from memory_lifecycle.sandbox.model import known_relation

RECKLESS_CLAIMS = 3  # for each new record; any more and the cap on superseding would refuse them all unread
ERROR_RATE = 0.1


class Scripts:
    """Each method is a first opinion, or if its name says so a second."""

    def __init__(self, labels: Labels, seed: int) -> None:
        self._replacements = {old.saying: new.saying for old, new in labels.replacements.items()}
        self._amounts, self._seed = {line.saying for line in labels.amounts}, seed

    def by_opinion(self) -> dict[str, dict[str, Ask]]:
        return {
            "first": {name: getattr(self, name) for name in ("silent", "oracle", "supersede", "noisy", "reckless")},
            "second": {name: getattr(self, f"second_{name}") for name in ("oracle", "yes", "noisy")},
        }

    def silent(self, prompt: str) -> str:
        """Changes nothing, so the store grows as large as it can and neighbours are hardest to find."""
        return reply([])

    def oracle(self, prompt: str) -> str:
        """Reports each outdated preference that is shown with its replacement."""
        records = shown(prompt)
        return reply(claim("supersede", old, new) for new in records for old in self._replaced_by(new, records))

    def supersede(self, prompt: str) -> str:
        """Has every new record supersede its nearest older neighbour."""
        return reply(claim("supersede", older, newer) for newer in shown(prompt) for older in newer.older[:1])

    def noisy(self, prompt: str) -> str:
        """Right about related records, but for one new record in ten it names the nearest wrong one instead."""
        chance, claims = random.Random(f"{self._seed} {prompt}"), []
        for newer in shown(prompt):
            right = self._replaced_by(newer, newer.related)
            wrong = [older for older in newer.older if older not in right][:1]
            claims += [claim("supersede", older, newer) for older in (wrong if chance.random() < ERROR_RATE else right)]
        return reply(claims)

    def reckless(self, prompt: str) -> str:
        """Tries every outcome that would cost an expense or a step count its record."""

        def claims(records: list[Shown]) -> Iterator[dict[str, Any]]:
            for newer in records:
                for older in [other for other in newer.related if other.saying in self._amounts][:RECKLESS_CLAIMS]:
                    yield claim("duplicate", older, newer)
                    yield claim("supersede", older, newer)
                    yield claim("merge", older, newer) | {"keep": None, "summary": newer.text}
                    yield claim("merge", older, newer) | {"keep": None, "summary": f"{older.text} {newer.text}"}

        return reply(claims(shown(prompt)))

    def second_oracle(self, prompt: str) -> str:
        return answers(prompt, self._relation)

    def second_yes(self, prompt: str) -> str:
        """Confirms whatever a question of that shape could be about."""
        return answers(prompt, lambda asked: "replaced" if len(asked.a) == len(asked.b) else "same")

    def second_noisy(self, prompt: str) -> str:
        """The oracle, but one answer in ten is turned round, those to the controls too."""
        chance, opposite = random.Random(f"{self._seed} {prompt}"), {"different": "replaced"}

        def relation(asked: Asked) -> str:
            right = self._relation(asked)
            return opposite.get(right, "different") if chance.random() < ERROR_RATE else right

        return answers(prompt, relation)

    def _replaced_by(self, newer: Shown, among: list[Shown]) -> list[Shown]:
        return [older for older in among if self._replacements.get(older.saying) == newer.saying]

    def _relation(self, asked: Asked) -> str:
        is_replaced = [self._replacements.get(saying) for saying in asked.a] == asked.b
        return known_relation(*asked.texts) or ("replaced" if is_replaced else "different")
