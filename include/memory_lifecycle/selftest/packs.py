"""The trials of packing: how a pack scores, and what the service does to one."""

from datetime import timedelta

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Stored
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.selftest.bench import LAG, MARK, Bench, Seen, wait_for
from memory_lifecycle.selftest.trials import SLOW_POLL
from memory_lifecycle.text.packs import join, query_for

LINES = [
    "The user lives in Lisbon.",
    "The user is allergic to penicillin.",
    "The user plays the cello in an amateur quartet.",
    "The user has a greyhound called Pilot.",
    "The user works night shifts at a bakery.",
    "The user is learning Estonian.",
]
CONTRADICTION = [("USER", "I live in Ghent now, not Lisbon."), ("ASSISTANT", "Noted: Ghent.")]


class PackTrials:
    def __init__(self, bench: Bench, extracts: bool, wait: timedelta) -> None:
        self._bench, self._wait, self._actor = bench, wait, f"{bench.name}-returning"
        self._folder = f"/{MARK}/{bench.name}-packs/"
        facts = (strategy for strategy in bench.memory.strategies if strategy.kind == "fact" and extracts)
        homes = ((own.id, t.fill(actorId=self._actor, sessionId=self._actor)) for own in facts for t in own.templates)
        self._homes = {home: strategy_id for strategy_id, home in homes if home}
        self._home = min(self._homes, default="")

    def write(self) -> None:
        create, pack = self._bench.create, {"text": join(LINES)}
        self._line, self._pack = create(self._folder, content={"text": LINES[1]}), create(self._folder, content=pack)
        self._exposed = self._home and create(self._home, content=pack, memoryStrategyId=self._homes[self._home])
        if not (self._line and self._pack):
            raise LifecycleError("the service refuses a plain record")

    def pack_found(self) -> Seen:
        scores = {hit.record_id: hit.score for hit in self._bench.memory.search(self._folder, query_for(LINES[1]), 10)}
        if (alone := scores.get(str(self._line))) is None:
            return Seen(None, "the search does not find the line alone")
        if (packed := scores.get(str(self._pack))) is None:
            return Seen(False, f"the line scores {alone:.2f} alone, and its pack is not returned")
        return Seen(True, f"the line scores {alone:.2f} alone, and {packed:.2f} in a pack of {len(LINES)}")

    def pack_kept(self) -> Seen:
        if not self._exposed:
            return Seen(None, "it needs a semantic strategy, and templates that all have `{actorId}` or `{sessionId}`")
        if not self._theirs():
            return Seen(None, "listings do not show the pack")
        self._bench.say(self._actor, CONTRADICTION, extract=True)
        deadline = clock.now() + self._wait
        if not wait_for(lambda: any(own.text != join(LINES) for own in self._theirs()), deadline, SLOW_POLL):
            return Seen(None, "the service extracted nothing in the time that `--wait` allows")
        clock.sleep_until(clock.now() + LAG)  # for listings to show all that it did
        texts = {record.record_id: record.text for record in self._theirs()}
        fate = "replaced" if self._exposed not in texts else "rewritten"
        if texts.get(self._exposed) == join(LINES):
            return Seen(True, "the pack was left as it was")
        lost = sum(line not in "\n".join(texts.values()) for line in LINES[1:])
        return Seen(not lost, f"the pack was {fate}, and {lost} of its {len(LINES) - 1} other lines changed or went")

    def _theirs(self) -> list[Stored]:
        return [record for record in self._bench.ours() if record.namespace == self._home]
