"""What an agent imports. It needs boto3 alone; `docs/agent.md` is its manual."""

from memory_lifecycle.agent.memory import Memory, Saved
from memory_lifecycle.agent.prompts import EXTRACTION_PROMPT, REPLY_PROMPT, REPLY_SCHEMA
from memory_lifecycle.agent.tracking import flush, track, used
from memory_lifecycle.agent.turn import ToolCall, Turn
from memory_lifecycle.errors import AwsError
from memory_lifecycle.model.holdout import in_holdout

__all__ = [
    "EXTRACTION_PROMPT",
    "REPLY_PROMPT",
    "REPLY_SCHEMA",
    "AwsError",
    "Memory",
    "Saved",
    "ToolCall",
    "Turn",
    "flush",
    "in_holdout",
    "track",
    "used",
]
