"""A local model as the second opinion on merges, through the product's own question and reply."""

from collections.abc import Sequence
from functools import cache

from benchmarks.merges.scores import Check, Score
from benchmarks.nli import Nli
from memory_lifecycle.consolidation import second_opinion
from memory_lifecycle.consolidation.second_opinion import Case, controls
from memory_lifecycle.text.fidelity import rewrite_flaw


class SecondOpinion:
    def __init__(self) -> None:
        self._nli = Nli()
        self._confirms = cache(self._ask)

    @property
    def checks(self) -> dict[str, Check]:
        def alone(sources: list[str], merged: str) -> str | None:
            return None if self._confirms(tuple(sources), merged) else "disputed"

        def after_the_checks(sources: list[str], merged: str) -> str | None:
            return rewrite_flaw(sources, merged, verified=True) or alone(sources, merged)

        return {"checks, then NLI": after_the_checks, "NLI alone": alone}

    def on_the_controls(self) -> Score:
        merges = [case for case in controls() if case.outcome == "merge"]
        return Score(sum(self._ask(case.a, case.b) == case.holds for case in merges), len(merges))

    def _ask(self, sources: Sequence[str], merged: str) -> bool:
        asked = [Case("merge", True, list(sources), merged).question]
        [confirmed] = second_opinion.parse(self._nli.second_opinion(second_opinion.render(asked)), asked)
        return confirmed
