"""One memory as an agent uses it: the gate on the way in, and recall on the way out."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import boto3

from memory_lifecycle.agent.calls import call
from memory_lifecycle.agent.redaction import Guardrail
from memory_lifecycle.agent.turn import Message, Turn, conversation, experience, note, payload, refusal
from memory_lifecycle.errors import AwsError
from memory_lifecycle.model.namespaces import ACTOR_ID, Strategy, Template

log = logging.getLogger(__name__)

FACTS, EXPERIENCE = ("fact", "preference"), ("episode",)
RECORD_TYPE = "x-amz-agentcore-memory-recordType"
TOP_K = 5
MAX_QUERY = 10_000
PLACEHOLDER = Message("OTHER", "[withheld: this turn could not be anonymised]")
# A request may have 10 MB or 100 KB, and its other fields take under 1,000 bytes.
MAX_EVENT_BYTES, MAX_INGEST_BYTES = 9_999_000, 99_000

Tool = Callable[[str], list[str]]
Sharing = Literal["anonymised", "placeholder"]


class Found(NamedTuple):
    score: float
    text: str


def _paths(strategy: Strategy, actor: str) -> set[str]:
    """Each template up to the actor's segment, unless it has no actor or another variable comes first."""
    personal = [t.text for t in strategy.templates + strategy.reflection_templates if t.is_personal]
    anchors = [Template(text[: text.index("/", text.index("{actorId}")) + 1]) for text in personal]
    return {path for anchor in anchors if (path := anchor.fill(actorId=actor))}


def _proves_owner(strategy: Strategy, actor: str, record: dict[str, Any]) -> bool:
    """The path of actor `a` also holds the records of actor `a/b`."""
    own, reflections = strategy.templates, strategy.reflection_templates
    record_type = record.get("metadata", {}).get(RECORD_TYPE, {}).get("stringValue")
    templates = {"BASE": own, "REFLECTION": reflections or own}.get(record_type, own + reflections)
    readings = [values for t in templates for namespace in record["namespaces"] for values in t.readings(namespace)]
    return {values.get("actorId") for values in readings} == {actor}


class Recall:
    def __init__(self, data: Any, control: Any, memory_id: str) -> None:
        self._data, self._control, self._memory_id = data, control, memory_id

    def search(self, kinds: tuple[str, ...], actor: str, query: str) -> list[Found]:
        """A failure costs the agent its memories, not its turn."""
        found: list[Found] = []
        if ACTOR_ID.fullmatch(actor) and query.strip():
            try:
                for strategy in self._strategies:
                    if strategy.kind not in kinds:
                        continue
                    for path in sorted(_paths(strategy, actor)):
                        found += self._retrieve(strategy, path, actor, query)
            except AwsError as error:
                log.warning("Could not recall: %s", error)
        return found

    @cached_property
    def _strategies(self) -> list[Strategy]:
        memory = call(self._control, "get_memory", memoryId=self._memory_id.rpartition("/")[2])["memory"]
        return [Strategy.parse(strategy) for strategy in memory.get("strategies", [])]

    def _retrieve(self, strategy: Strategy, path: str, actor: str, query: str) -> list[Found]:
        criteria = {"searchQuery": query[:MAX_QUERY], "memoryStrategyId": strategy.id, "topK": TOP_K}
        reply = call(
            self._data, "retrieve_memory_records", memoryId=self._memory_id, namespacePath=path, searchCriteria=criteria
        )
        return [
            Found(record.get("score", 0.0), record["content"]["text"])
            for record in reply["memoryRecordSummaries"]
            if _proves_owner(strategy, actor, record)
        ]


def best_first(found: list[Found]) -> list[str]:
    return list(dict.fromkeys(text for _, text in sorted(found, key=lambda one: -one.score)))


@dataclass(frozen=True)
class Saved:
    kept: bool
    reason: str
    shared: Sharing | None = None


class Memory:
    """Make one for the process; threads can share it. `guardrail` is an id and a version."""

    def __init__(
        self,
        memory_id: str,
        session: Any = None,
        *,
        shared_actor: str | None = None,
        guardrail: tuple[str, str] | None = None,
        ingest: bool = False,
    ) -> None:
        if shared_actor is not None and not ACTOR_ID.fullmatch(shared_actor):
            raise ValueError("shared_actor is not a valid actor id")
        if guardrail is not None and (isinstance(guardrail, str) or len(guardrail) != 2):
            raise ValueError("guardrail must be a pair: its id and its version")
        session = session or boto3.Session()
        self._id, self._shared_actor, self._ingest = memory_id, shared_actor, ingest
        self._data = session.client("bedrock-agentcore")
        if ingest and "ingest_data" not in self._data.meta.method_to_api_mapping:
            raise ValueError("ingest=True needs IngestData, which came with botocore 1.43.98")
        self._recall = Recall(self._data, session.client("bedrock-agentcore-control"), memory_id)
        self._guardrail = Guardrail(session.client("bedrock-runtime"), *guardrail) if guardrail else None

    def save(self, turn: Turn) -> Saved:
        """Writes the turn if it passes the gate. After an `AwsError`, the same turn can be saved again."""
        if turn.actor_id == self._shared_actor:
            raise ValueError("actor_id is the shared actor, whose records every user can recall")
        if reason := refusal(turn):
            return Saved(False, reason)
        messages, lesson = conversation(turn), experience(turn)
        self._write(turn.actor_id, turn.session_id, messages + note(turn), turn, token=f"{turn.id}-own")
        shared = self._share(self._shared_actor, messages, turn) if lesson and self._shared_actor else None
        return Saved(True, lesson or "memory_note", shared)

    async def asave(self, turn: Turn) -> Saved:
        """`save`, off the event loop. If cancelled, it finishes the save first."""
        # A bare future, since a closing loop cancels every task, shielded or not.
        saving = asyncio.get_running_loop().run_in_executor(None, self.save, turn)
        try:
            return await asyncio.shield(saving)
        except asyncio.CancelledError:
            await asyncio.wait([saving])
            raise

    def tools(self, actor_id: str) -> tuple[Tool, Tool]:
        """Two functions for a model to call. It chooses the query, and never whose memory is searched."""

        def recall_preferences_and_facts(query: str) -> list[str]:
            """Look up what is known about this user: their preferences and lasting facts about them.

            Call it when the user refers to the past ("the usual", "like last time"), before you recommend
            anything, and when it is ambiguous what or whom they mean. An empty list means that nothing was found.

            Args:
                query: What you want to know, in a few words.
            """
            return best_first(self._recall.search(FACTS, actor_id, query))

        def recall_experience(query: str) -> list[str]:
            """Look up how similar problems were handled before, and what was learnt from them.

            Call it when a tool has failed, when you know no procedure for the task, when a problem recurs, and
            before you give up or hand off. An empty list means that nothing was found.

            Args:
                query: The task or the failure, in a few words.
            """
            found = self._recall.search(EXPERIENCE, actor_id, query)
            # A query that is logged under the shared actor is out of the reach of its user's erasure.
            if self._shared_actor and query.strip() and (anonymous := self._anonymise([query[:MAX_QUERY]])):
                found += self._recall.search(EXPERIENCE, self._shared_actor, anonymous[0])
            return best_first(found)

        return recall_preferences_and_facts, recall_experience

    def _share(self, actor: str, messages: list[Message], turn: Turn) -> Sharing:
        texts = self._anonymise([message.text for message in messages])
        shared = [Message(m.role, text) for m, text in zip(messages, texts, strict=True)] if texts else []
        # A session of its own, because the user's session id would say whose turn it was.
        self._write(actor, turn.id, shared or [PLACEHOLDER], turn, token=f"{turn.id}-shared")
        return "anonymised" if shared else "placeholder"

    def _anonymise(self, texts: list[str]) -> list[str] | None:
        return self._guardrail.anonymise(texts) if self._guardrail else None

    def _write(self, actor: str, session: str, messages: list[Message], turn: Turn, token: str) -> None:
        items = payload(messages, MAX_INGEST_BYTES if self._ingest else MAX_EVENT_BYTES)
        common = {"memoryId": self._id, "actorId": actor, "sessionId": session, "clientToken": token}
        if self._ingest:
            call(self._data, "ingest_data", source={"inline": {"payload": items}}, contentTimestamp=turn.at, **common)
        else:
            call(self._data, "create_event", payload=items, eventTimestamp=turn.at, **common)
