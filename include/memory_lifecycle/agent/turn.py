"""A finished turn: whether it is worth keeping, and as which messages."""

import json
import math
import re
import uuid
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple, get_args

from memory_lifecycle.agent.redaction import MAX_VALUE, redact, screened
from memory_lifecycle.model.namespaces import ACTOR_ID

Outcome = Literal["reply", "handoff", "silence", "fallback"]

SESSION_ID = re.compile(r"[a-zA-Z0-9][a-zA-Z0-9_-]{0,99}")
NO_NOTE = ("", "null", "none", "n/a")  # what models write for null
MAX_MESSAGE_BYTES = 100_000
MAX_TOOL_MESSAGES = 97  # an event holds 100 messages, with the user's, the reply and the note


class Message(NamedTuple):
    role: str
    text: str


@dataclass(frozen=True, kw_only=True)
class ToolCall:
    """A call that was really made. `ok` is what the tool said, not what the model made of it."""

    name: str
    arguments: Mapping[str, Any]
    ok: bool
    side_effect: bool = False
    error: str = ""

    def __post_init__(self) -> None:
        _check_types(self, name=str, arguments=Mapping, ok=bool, side_effect=bool, error=str)


@dataclass(frozen=True, kw_only=True)
class Turn:
    actor_id: str
    session_id: str
    user_message: str
    reply: str
    outcome: Outcome
    delivered: bool
    memory_note: str | None = None
    notable_execution: bool = False
    tool_calls: Sequence[ToolCall] = ()
    # Fixed here, so that saving a turn again repeats the same request.
    id: str = field(default_factory=lambda: uuid.uuid4().hex, init=False)
    at: datetime = field(default_factory=lambda: datetime.now(UTC), init=False)

    def __post_init__(self) -> None:
        _check_types(self, actor_id=str, session_id=str, user_message=str, reply=str, delivered=bool)
        _check_types(self, memory_note=str | None, notable_execution=bool, tool_calls=Sequence)
        if not all(isinstance(call, ToolCall) for call in self.tool_calls):
            raise TypeError("tool_calls must hold ToolCall objects")
        if self.outcome not in get_args(Outcome):
            raise ValueError(f"outcome must be one of {', '.join(get_args(Outcome))}")
        if not ACTOR_ID.fullmatch(self.actor_id):
            raise ValueError("actor_id must be 1 to 255 letters, digits and -_/: that begin with a letter or digit")
        if not SESSION_ID.fullmatch(self.session_id):
            raise ValueError("session_id must be 1 to 100 letters, digits and -_ that begin with a letter or digit")


def refusal(turn: Turn) -> str | None:
    """Why the turn is not kept."""
    if turn.outcome != "reply":
        return turn.outcome
    if not turn.reply.strip():
        return "silence"
    if not turn.delivered:
        return "undelivered"
    return None if note(turn) or experience(turn) else "nothing_to_keep"


def experience(turn: Turn) -> str | None:
    """What others could learn from."""
    if not all(call.ok for call in turn.tool_calls):
        return "tool_failure"
    if any(call.side_effect for call in turn.tool_calls):
        return "side_effect"
    return "notable_execution" if turn.notable_execution else None


def note(turn: Turn) -> list[Message]:
    text = (turn.memory_note or "").strip()
    # Extraction skips the role OTHER, and takes what the ASSISTANT says as context only.
    return [] if text.lower().rstrip(".") in NO_NOTE else [Message("USER", f"About the user: {text}")]


def conversation(turn: Turn) -> list[Message]:
    lines = [_describe(call) for call in turn.tool_calls]
    each = math.ceil(len(lines) / MAX_TOOL_MESSAGES) or 1
    tools = [("TOOL", "\n".join(lines[start : start + each])) for start in range(0, len(lines), each)]
    said = [("USER", turn.user_message), *tools, ("ASSISTANT", turn.reply)]
    return [Message(role, _cut(text, MAX_MESSAGE_BYTES)) for role, text in said if text.strip()]


def payload(messages: list[Message], max_bytes: int) -> list[dict[str, Any]]:
    """The messages as a request holds them. To fit in `max_bytes`, the longest are cut to one length."""

    def cut_to(limit: int) -> list[dict[str, Any]]:
        return [{"conversational": {"role": role, "content": {"text": _cut(text, limit)}}} for role, text in messages]

    def size(limit: int) -> int:
        return len(json.dumps(cut_to(limit)))  # as botocore sends it, with up to 12 bytes for a character

    if size(MAX_MESSAGE_BYTES) <= max_bytes:
        return cut_to(MAX_MESSAGE_BYTES)
    return cut_to(bisect_right(range(MAX_MESSAGE_BYTES), max_bytes, key=size) - 1)


def _cut(text: str, max_bytes: int) -> str:
    return text.encode(errors="replace")[:max_bytes].decode(errors="ignore")


def _describe(call: ToolCall) -> str:
    described = {"tool": call.name, "arguments": redact(call.arguments), "outcome": "ok" if call.ok else "failed"}
    error = {"error": screened(call.error)[:MAX_VALUE]} if call.error else {}
    return json.dumps(described | error, ensure_ascii=False)


def _check_types(given: object, **types: Any) -> None:
    """Some fields come straight from a model, and its "false" would be true."""
    for name, expected in types.items():
        if not isinstance(value := getattr(given, name), expected):
            raise TypeError(f"{name} must be {getattr(expected, '__name__', expected)}, not {type(value).__name__}")
