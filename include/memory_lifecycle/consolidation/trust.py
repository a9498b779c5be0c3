"""What a night's replies, taken together, say about the models."""

from collections import Counter
from collections.abc import Iterator, Sequence

from memory_lifecycle.consolidation.opinions import AT_FAULT, Trouble

MAX_FAILING_CONTROLS = 0.2
MIN_QUESTIONS = 10  # to call disagreement a pattern
ADVICE = "`doctor --exam` shows what the models get wrong"


class Calls:
    """One model's calls, each counted once however often it was split or repeated."""

    def __init__(self) -> None:
        self.made = self.failed_controls = self.unusable = self.partly_unusable = 0

    def count(self, results: Sequence[object]) -> None:
        troubles = [result for result in results if isinstance(result, Trouble)]
        is_faulty, has_answer = any(trouble in AT_FAULT for trouble in troubles), len(troubles) < len(results)
        self.made += has_answer or set(troubles) != {Trouble.PUT_OFF}
        self.failed_controls += Trouble.FAILED_CONTROLS in troubles
        self.unusable += is_faulty and not has_answer
        self.partly_unusable += is_faulty and has_answer

    @property
    def mostly_fail(self) -> bool:
        """One record that a model will not take is no fault of the model's, even on a night with no other call."""
        failed = self.unusable + self.partly_unusable
        return 2 * failed > self.made and (failed > 1 or self.unusable > 0)


class Trust:
    def __init__(self) -> None:
        self.first, self.second, self.agreed = Calls(), Calls(), Counter[bool]()

    @property
    def breach(self) -> str | None:
        """Why none of tonight's claims may be acted on."""
        second, disputed, answered = self.second, self.agreed[False], self.agreed.total()
        if second.failed_controls > MAX_FAILING_CONTROLS * second.made:
            return f"got questions with known answers wrong in {second.failed_controls} of {second.made} calls"
        if answered >= MIN_QUESTIONS and 2 * disputed > answered:
            return f"disputes {disputed} of the first one's {answered} claims"
        return None

    @property
    def problems(self) -> Iterator[str]:
        if self.breach:
            yield (
                f"consolidate: stopped, with no new claim acted on: the second opinion {self.breach}. {ADVICE}. "
                "They stay stopped until one is changed, or a person approves them in `review list`"
            )
        for name, calls in ("first", self.first), ("second", self.second):
            if calls.mostly_fail:
                share = f"{calls.unusable + calls.partly_unusable} of {calls.made} calls for the {name} opinion"
                yield f"consolidate: the reply was unusable in {share}, and those records wait. {ADVICE}"
