"""Models that were caught out stay stopped: on another night they might pass on a lucky draw of controls."""

from memory_lifecycle import clock
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.config.models import foundation
from memory_lifecycle.governance import review
from memory_lifecycle.lake.registry import Distrust
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Question


def begin(tables: Tables, memory: Memory, why: str) -> None:
    """Needs the lease."""
    tables.enrol(distrust=Distrust(_models(memory), why, clock.now()))
    review.ask(tables, list(filter(None, [in_force(tables, memory)])))


def in_force(tables: Tables, memory: Memory) -> Question | None:
    """What a person must approve, unless they have or a model has been changed."""
    found = tables.registration.distrust
    if not (found and tables.settings.consolidation.enabled and found.models == _models(memory)):
        return None
    detail = f"of {' and '.join(found.models)}, the second opinion {found.why}"
    question = Question(id=review.question_id(tables, found), topic="models", queued_at=found.at, detail=detail)
    answers = review.answers_to(tables, question)
    return None if answers and answers[-1].choice == "approve" else question


def how_to_end(question: Question) -> str:
    return (
        f"consolidation is stopped since {question.queued_at:%Y-%m-%d}: {question.detail}. "
        f"Change a model, or approve the question {question.id}; see `memory-lifecycle review list`"
    )


def _models(memory: Memory) -> list[str]:
    return list(map(foundation, memory.settings.consolidation.model_ids(memory.region)))
