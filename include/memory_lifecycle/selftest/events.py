"""The trials of short-term events, and of what the service extracts from them."""

from datetime import datetime, timedelta

from memory_lifecycle import clock
from memory_lifecycle.aws.events import actors_of, sessions_of
from memory_lifecycle.aws.memory import Stored
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.selftest.assumptions import LAG, Seen
from memory_lifecycle.selftest.bench import Bench, wait_for
from memory_lifecycle.text.content import form

CONVERSATION = [
    ("USER", "I keep bees in Tartu, and I always want my invoices as PDF files, never on paper."),
    ("ASSISTANT", "Noted: you keep bees in Tartu, and your invoices will come as PDF files."),
    ("USER", "Thank you, that is all."),
]
FORMS = {"fact": "plain sentences", "preference": "JSON", "episode": "JSON", "summary": "sibling <topic"}
PROMPT_KINDS = {"fact", "preference", "summary"}  # an episode comes only once the service judges that it has ended
SLOW_POLL = timedelta(seconds=20)


class EventTrials:
    def __init__(self, bench: Bench, deadline: datetime) -> None:
        self._bench, self._strategies, self._deadline = bench, bench.memory.strategies, deadline
        self._staying, self._erased = f"{bench.name}-staying", f"{bench.name}-erased"
        self._is_erased = False
        # In a namespace that names neither actor nor session, a record could not be told from someone else's.
        named = ["{actorId}" in t.text or "{sessionId}" in t.text for t in self._strategies.templates]
        self.extracts = bool(named) and all(named)

    def write(self) -> None:
        for actor in (self._staying, self._erased):
            self._bench.say(actor, CONVERSATION, self.extracts)
        if not wait_for(lambda: self._bench.events_of(self._erased), clock.now() + LAG):
            raise LifecycleError("an event that the test wrote is not listed")
        self._early = {record.record_id for record in self._of(self._erased)}
        self._bench.delete_events(self._erased)
        self._is_erased = True

    def names_outlive(self) -> Seen:
        if not self._is_erased or self._bench.events_of(self._erased):
            return Seen(None, "no event could be written and deleted")
        memory = self._bench.memory
        return Seen(self._erased in actors_of(memory) and self._erased in sessions_of(memory, self._erased))

    def text_forms(self) -> Seen:
        if not self.extracts:
            return Seen(None, "it needs strategies whose templates all have `{actorId}` or `{sessionId}`")
        awaited = PROMPT_KINDS.intersection(strategy.kind for strategy in self._strategies)
        wait_for(lambda: awaited <= {kind for kind, _ in self._forms()}, self._deadline, SLOW_POLL)
        if not (found := self._forms()):
            return Seen(None, "the service extracted no such record in the time that `--wait` allows")
        holds = all(shape.startswith(FORMS[kind]) for kind, shape in found)
        return Seen(holds, "; ".join(f"{kind}: {shape}" for kind, shape in found))

    def late_extraction(self) -> Seen:
        if self._is_erased and {record.record_id for record in self._of(self._erased)} - self._early:
            return Seen(True)
        return Seen(None, "none came while the test ran")

    def _forms(self) -> list[tuple[str, str]]:
        plain = (record for record in self._of(self._staying) if record.record_type == "BASE")
        found = {(self._strategies.kind(record.strategy_id), form(record.text)) for record in plain}
        return sorted(pair for pair in found if pair[0] in FORMS)

    def _of(self, actor: str) -> list[Stored]:
        return [record for record in self._bench.ours() if actor in record.namespace]
