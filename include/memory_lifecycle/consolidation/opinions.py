"""The calls for both opinions, within the night's budgets. One that fails is narrowed down to what it fails on."""

import random
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import partial
from typing import NamedTuple, TypeVar

from memory_lifecycle.aws.bedrock import Bedrock
from memory_lifecycle.config import Tenant
from memory_lifecycle.consolidation import prompt, second_opinion
from memory_lifecycle.consolidation.prompt import Claim
from memory_lifecycle.consolidation.requests import Request
from memory_lifecycle.consolidation.second_opinion import Case, Question, mixed
from memory_lifecycle.errors import AwsError, DeclinedError

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Ask = Callable[[str], str | None]

OVERHEAD = 1300  # tokens for a call's instructions and its reply, whose size is not known when the call is made
NO_MODELS = "Bedrock has no default pair of models that keeps texts in this region's geography"
MAX_FAULTY = 5  # records or questions of one call
SITTINGS = 2  # a good model can slip on a control, but seldom twice running


class Trouble(StrEnum):
    PUT_OFF = "put_off"
    UNUSABLE = "unusable_reply"
    DECLINED = "declined"
    FAILED_CONTROLS = "failed_controls"


AT_FAULT = (Trouble.UNUSABLE, Trouble.DECLINED)  # these can be the doing of one record


class Models(NamedTuple):
    first: Ask | None
    second: Ask | None
    ids: Sequence[str] = ()

    @classmethod
    def of(cls, bedrock: Bedrock, tenant: Tenant) -> "Models":
        settings, ids = tenant.consolidation, bedrock.model_ids
        schema = prompt.SCHEMA if settings.structured_output else None
        second_schema = second_opinion.SCHEMA if settings.verify_structured_output else None
        return cls(
            partial(bedrock.converse, ids[0], prompt.system(tenant.models_name_junk), schema) if ids else None,
            partial(bedrock.converse, ids[1], second_opinion.SYSTEM, second_schema) if ids[1:] else None,
            ids,
        )


@dataclass
class Budget:
    calls: int
    tokens: int
    concurrency: int


class Opinions:
    """Safe to share among threads. After `error`, no more calls are made."""

    def __init__(self, models: Models, budget: Budget, night: date) -> None:
        """Each `night` draws other controls."""
        self.models, self._budget, self._night, self._lock = models, budget, night, threading.Lock()
        self._firsts = 0
        self.error: AwsError | None = None

    def stop(self) -> None:
        self._budget.calls = 0

    def first(self, request: Request) -> list[tuple[Request, list[Claim] | Trouble]]:
        """If the call fails, its records are shown without their neighbours until those are found that it fails on."""
        if (got := self._claims(request)) not in AT_FAULT:
            return [(request, got)]
        tried = _narrowed(request.members, got, lambda members: self._claims(request.showing(members)))
        faulty = {position: got for members, got in tried if isinstance(got, Trouble) for position in members}
        if len(faulty) > MAX_FAULTY or len(faulty) == len(request.members) or Trouble.PUT_OFF in faulty.values():
            return [(request, Trouble.UNUSABLE)]

        def part(related: Sequence[tuple[int, list[int]]]) -> Request:
            return Request(request.group, dict(related))

        rest = list(request.without(faulty).related.items())
        answered = _narrowed(rest, self._claims(part(rest)), lambda own: self._claims(part(own))) if rest else []
        return [
            *((request.showing([position]), got) for position, got in faulty.items()),
            *([(part(own), got) for own, got in answered] or [(part([]), [])]),
        ]

    def second(self, asked: Sequence[Question]) -> list[bool | Trouble]:
        """For each question, whether the answer bears its claim out."""
        parts = _narrowed(asked, self._answers(asked), self._answers)
        if all(got in AT_FAULT for _, got in parts):
            return [Trouble.UNUSABLE] * len(asked)
        answers = ([got] * len(part) if isinstance(got, Trouble) else got for part, got in parts)
        return [answer for own in answers for answer in own]

    def _claims(self, request: Request) -> list[Claim] | Trouble:
        assert self.models.first
        reply = self._call(self.models.first, prompt.render(request), is_first=True)
        claims = reply if isinstance(reply, Trouble) else prompt.parse(reply, request)
        return Trouble.UNUSABLE if claims is None else claims

    def _answers(self, asked: Sequence[Question]) -> list[bool] | Trouble:
        assert self.models.second
        chance = random.Random(f"{self._night} {asked}")
        for _ in range(SITTINGS):
            shown, places = zip(*mixed(asked, chance), strict=True)
            if isinstance(reply := self._call(self.models.second, second_opinion.render(shown)), Trouble):
                return reply
            if (answers := second_opinion.parse(reply, shown)) is None:
                return Trouble.UNUSABLE
            placed = list(zip(places, answers, strict=True))
            if all(answer == place.holds for place, answer in placed if isinstance(place, Case)):
                return [answer for _, answer in sorted(pair for pair in placed if isinstance(pair[0], int))]
        return Trouble.FAILED_CONTROLS

    def _call(self, ask: Ask, text: str, is_first: bool = False) -> str | Trouble | None:
        if self.error or not self._pay(len(text.encode()) // 3 + OVERHEAD, is_first):
            return Trouble.PUT_OFF
        try:
            return ask(text)
        except DeclinedError as error:
            return Trouble.UNUSABLE if error.is_breakdown else Trouble.DECLINED
        except AwsError as error:
            self.error = error
            return Trouble.PUT_OFF

    def _pay(self, tokens: int, is_first: bool) -> bool:
        """First opinions leave enough for the second ones, or a spent budget would buy nothing."""
        with self._lock:
            budget = self._budget
            unconfirmed = min(self._firsts, 4 * budget.concurrency)  # each of the two pools reads twice its size ahead
            wanted = 1 + (unconfirmed if is_first and self.models.second else 0)
            if budget.calls < wanted or budget.tokens < wanted * tokens:
                return False
            budget.calls, budget.tokens = budget.calls - 1, budget.tokens - tokens
            self._firsts += is_first
            return True


def _narrowed(
    items: Sequence[Item], got: Answer | Trouble, attempt: Callable[[Sequence[Item]], Answer | Trouble]
) -> list[tuple[Sequence[Item], Answer | Trouble]]:
    """Halves what fails, down to single items, in order. After a few of those, the fault is taken for the model's."""
    done, faulty = list[tuple[Sequence[Item], Answer | Trouble]](), 0
    pending: list[tuple[Sequence[Item], Answer | Trouble | None]] = [(items, got)]
    while pending:
        part, known = pending.pop()
        result = known if known is not None else Trouble.UNUSABLE if faulty > MAX_FAULTY else attempt(part)
        if result in AT_FAULT and faulty <= MAX_FAULTY and (half := len(part) // 2):
            pending += [(part[half:], None), (part[:half], None)]
        else:
            done.append((part, result))
            faulty += result in AT_FAULT
    return done
