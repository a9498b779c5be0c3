"""The calls for both opinions, within the night's budgets. One that fails is narrowed down to what it fails on."""

import random
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import NamedTuple, TypeVar

from memory_lifecycle import clock
from memory_lifecycle.aws.bedrock import Bedrock
from memory_lifecycle.config import Tenant
from memory_lifecycle.consolidation import prompt, second_opinion
from memory_lifecycle.consolidation.candidates import Request
from memory_lifecycle.consolidation.controls import Case, mixed
from memory_lifecycle.consolidation.prompt import Claim
from memory_lifecycle.consolidation.second_opinion import Question
from memory_lifecycle.errors import AwsError, DeclinedError

Work = TypeVar("Work")
Answer = TypeVar("Answer")
Ask = Callable[[str], str | None]

OVERHEAD = 1100  # tokens for a call's instructions and its reply, whose size is not known when the call is made
SITTINGS = 2  # a good model can slip on a control, but seldom twice running


class Trouble(StrEnum):
    PUT_OFF = "put_off"
    UNUSABLE = "unusable_reply"
    DECLINED = "declined"
    FAILED_CONTROLS = "failed_controls"


class Models(NamedTuple):
    first: Ask
    second: Ask | None

    @classmethod
    def of(cls, bedrock: Bedrock, tenant: Tenant) -> "Models":
        first, *second = tenant.consolidation.model_ids
        return cls(
            partial(bedrock.converse, first, prompt.system(tenant.models_name_junk), prompt.SCHEMA),
            partial(bedrock.converse, second[0], second_opinion.SYSTEM, second_opinion.SCHEMA) if second else None,
        )


@dataclass
class Budget:
    calls: int
    tokens: int
    concurrency: int


class Opinions:
    """Safe to share among threads. After `error`, no more calls are made."""

    def __init__(self, models: Models, budget: Budget) -> None:
        self._models, self._budget, self._lock = models, budget, threading.Lock()
        self._firsts = 0
        self.error: AwsError | None = None

    def first(self, request: Request) -> list[tuple[Request, list[Claim] | Trouble]]:
        return _in_parts(request, self._claims(request), self._claims, Request.halves)

    def second(self, asked: Sequence[Question]) -> list[bool | Trouble]:
        """For each question, whether the answer bears its claim out."""
        parts = _in_parts(asked, self._answers(asked), self._answers, _halves)
        return [each for part, got in parts for each in ([got] * len(part) if isinstance(got, Trouble) else got)]

    def _claims(self, request: Request) -> list[Claim] | Trouble:
        reply = self._call(self._models.first, prompt.render(request), is_first=True)
        claims = reply if isinstance(reply, Trouble) else prompt.parse(reply, request)
        return Trouble.UNUSABLE if claims is None else claims

    def _answers(self, asked: Sequence[Question]) -> list[bool] | Trouble:
        assert self._models.second
        chance = random.Random(f"{clock.today()} {asked}")
        for _ in range(SITTINGS):
            shown, places = zip(*mixed(asked, chance), strict=True)
            if isinstance(reply := self._call(self._models.second, second_opinion.render(shown)), Trouble):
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
            wanted = 1 + (unconfirmed if is_first and self._models.second else 0)
            if budget.calls < wanted or budget.tokens < wanted * tokens:
                return False
            budget.calls, budget.tokens, self._firsts = (
                budget.calls - 1,
                budget.tokens - tokens,
                self._firsts + is_first,
            )
            return True


def _in_parts(
    work: Work, got: Answer | Trouble, attempt: Callable[[Work], Answer | Trouble], halve: Callable[[Work], list[Work]]
) -> list[tuple[Work, Answer | Trouble]]:
    """So that one record cannot hold up the rest of its call. If both halves are unusable, none is to blame."""
    if got not in (Trouble.UNUSABLE, Trouble.DECLINED) or not (halves := halve(work)):
        return [(work, got)]
    tried = [(half, attempt(half)) for half in halves]
    if all(own == Trouble.UNUSABLE for _, own in tried):
        return [(work, Trouble.UNUSABLE)]
    return [part for half, own in tried for part in _in_parts(half, own, attempt, halve)]


def _halves(asked: Sequence[Question]) -> list[Sequence[Question]]:
    return [asked[:half], asked[half:]] if (half := len(asked) // 2) else []
