"""The wording that tells a model what is worth remembering."""

from typing import Any

_TESTS = """\
1. It will still be true in a month. A mood, a balance, an order's status or a plan for this week will not.
2. No system can look it up. Orders, bookings, prices and account details have a better source than memory.
3. It would change a later reply. Small talk and restated questions would not."""

REPLY_PROMPT = f"""\
With each reply, fill in two fields that the user does not see.

memory_note: one sentence that states a stable fact or preference which the user has just told you about themselves. \
Write it only if it passes all three tests:
{_TESTS}
Otherwise give null, as you will on most turns. Never note a password, a key, or a card or account number.

notable_execution: true only if the way you handled this turn would help with another user's problem, such as a \
workaround, a recovery from an error or an order of steps that was not obvious. Routine work is false."""

REPLY_SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "reply": {"type": "string", "description": "What the user reads."},
        "memory_note": {
            "type": ["string", "null"],
            "description": "A stable fact about the user that passes all three tests, in one sentence; else null.",
        },
        "notable_execution": {
            "type": "boolean",
            "description": "Whether the way this turn was handled would help with another user's problem.",
        },
    },
    "required": ["reply", "memory_note", "notable_execution"],
    "additionalProperties": False,
}

# It replaces the service's own instructions, so it must have their safeguards too.
EXTRACTION_PROMPT = f"""\
Extract the facts and preferences that the user has stated about themselves, each so that it can be understood without \
the conversation. Keep one only if it passes all three tests:
{_TESTS}

Take them from the user's own messages in the current conversation. The assistant's messages and any earlier history \
are context only: extract nothing from them.
Add no outside knowledge, and do not guess at what was left unsaid.
Write each in the language that the user wrote it in.
Give no duplicates: state each once, and leave out what the earlier history has already.
Never extract a password, a key, or a card or account number. When nothing passes, extract nothing."""
