"""Questions whose answers are known, hidden among the real ones to catch a model that is not reading them."""

import random
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import msgspec
from msgspec import Struct

from memory_lifecycle.consolidation.second_opinion import Note, Question

EARLIER, LATER = "2026-03-02", "2026-03-19"
DRAWN = {True: 1, False: 2}  # for each outcome in a call, by whether they hold: a false yes is the harmful mistake


class Case(Struct, frozen=True):
    """A claim that the notes `a` may give way to `b`, and whether it is right."""

    outcome: str
    holds: bool
    a: list[str]
    b: str | None = None

    @property
    def question(self) -> Question:
        return Question(self.outcome, [Note(EARLIER, text) for text in self.a], [Note(LATER, self.b)] if self.b else [])


@cache
def controls() -> list[Case]:
    return msgspec.yaml.decode(files(__package__).joinpath("controls.yaml").read_bytes(), type=list[Case])


def mixed(asked: Sequence[Question], chance: random.Random) -> list[tuple[Question, int | Case]]:
    """In random order: each question with its place in `asked`, and controls of their kinds, each with its case."""
    outcomes = sorted({"merge" if question.outcome == "distil" else question.outcome for question in asked})
    together: list[tuple[Question, int | Case]] = [(question, place) for place, question in enumerate(asked)]
    for outcome in outcomes:
        for holds, count in DRAWN.items():
            fitting = [case for case in controls() if (case.outcome, case.holds) == (outcome, holds)]
            together += [(case.question, case) for case in chance.sample(fitting, count)]
    chance.shuffle(together)
    return together
