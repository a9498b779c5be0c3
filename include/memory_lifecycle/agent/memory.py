"""One memory as an agent uses it: the gate on the way in, and recall on the way out."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import boto3

from memory_lifecycle.agent.calls import call
from memory_lifecycle.agent.guardrail import Guardrail
from memory_lifecycle.agent.recall import EXPERIENCE, FACTS, MAX_QUERY, Recall, best_first
from memory_lifecycle.agent.turn import Message, Turn, conversation, experience, note, payload, refusal
from memory_lifecycle.model.namespaces import ACTOR_ID

PLACEHOLDER = Message("OTHER", "[withheld: this turn could not be anonymised]")
# A request may have 10 MB or 100 KB, and its other fields take under 1,000 bytes.
MAX_EVENT_BYTES, MAX_INGEST_BYTES = 9_999_000, 99_000

Tool = Callable[[str], list[str]]
Sharing = Literal["anonymised", "placeholder"]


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
