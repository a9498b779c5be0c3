"""Text in the form that the service gives each kind of record."""

import json

from memory_lifecycle.sandbox.world.businesses import Case


def preference(context: str, wish: str, category: str) -> str:
    return json.dumps({"context": f"{context}.", "preference": f"{wish}.", "categories": [category]})


def summary(case: Case) -> str:
    return f'<topic name="{case.topic}">{case.situation}.</topic>\n<topic name="Outcome">{case.outcome}.</topic>'


def full_session(case: Case) -> str:
    return f"## {case.topic}\n\n- **Raised:** {case.situation}.\n- **Result:** {case.outcome}.\n"


def episode(case: Case) -> str:
    return json.dumps(
        {
            "situation": f"{case.situation}.",
            "intent": f"{case.topic} help.",
            "assessment": "Yes",
            "justification": f"{case.outcome}.",
            "reflection": f"{case.lesson}.",
            "turns": [{"action": f"{case.outcome}."}],
        }
    )


def reflection(case: Case) -> str:
    return json.dumps(
        {"title": f"{case.topic} requests", "use_cases": case.situation, "hints": case.lesson, "confidence": 0.8}
    )
