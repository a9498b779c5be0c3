"""What a night's replies, taken together, say about the models."""

from collections import Counter
from collections.abc import Iterable, Iterator

from memory_lifecycle.consolidation.opinions import Trouble

MAX_FAILING_CONTROLS = 0.2
ENOUGH = 10  # fewer disputes or refusals than this can be the records' doing
ADVICE = "`doctor --exam` shows what the models get wrong"


class Calls:
    """One model's calls, each counted once however often it was split or repeated."""

    def __init__(self) -> None:
        self.made, self.troubled = 0, Counter[Trouble]()

    def count(self, results: Iterable[object]) -> None:
        troubles = {result if isinstance(result, Trouble) else None for result in results}
        self.made += troubles != {Trouble.PUT_OFF}
        self.troubled.update(filter(None, troubles))

    @property
    def are_mostly_declined(self) -> bool:
        return self.made >= ENOUGH and 2 * self.troubled[Trouble.DECLINED] > self.made


class Trust:
    def __init__(self) -> None:
        self.first, self.second, self.agreed = Calls(), Calls(), Counter[bool]()

    @property
    def breach(self) -> str | None:
        """Why nothing that the models said tonight may be acted on."""
        failed, disputed, answered = (
            self.second.troubled[Trouble.FAILED_CONTROLS],
            self.agreed[False],
            self.agreed.total(),
        )
        if failed > MAX_FAILING_CONTROLS * self.second.made:
            cause = f"the second opinion got questions with known answers wrong in {failed} of {self.second.made} calls"
        elif answered >= ENOUGH and 2 * disputed > answered:
            cause = f"the second opinion disputes {disputed} of the first one's {answered} claims"
        else:
            return None
        return f"{cause}, so nothing was consolidated. {ADVICE}"

    @property
    def problems(self) -> Iterator[str]:
        """These make the night red, but what both models did answer stands."""
        for name, calls in ("first", self.first), ("second", self.second):
            share = f"of {calls.made} calls for the {name} opinion, and those records wait. {ADVICE}"
            if 2 * (unusable := calls.troubled[Trouble.UNUSABLE]) > calls.made:
                yield f"consolidate: the reply was unusable in {unusable} {share}"
            elif calls.are_mostly_declined:
                yield f"consolidate: the model declined {calls.troubled[Trouble.DECLINED]} {share}"
