"""Cases with known answers, put to a tenant's own models through the prompts that a night uses."""

import random
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from importlib.resources import files

import msgspec
from msgspec import Struct

from memory_lifecycle.analysis.doctor.finding import Result
from memory_lifecycle.config import Tenant
from memory_lifecycle.config.settings import Prices
from memory_lifecycle.consolidation import prompt, second_opinion
from memory_lifecycle.consolidation.groups import Destination, Group
from memory_lifecycle.consolidation.opinions import NO_MODELS, Ask, Models
from memory_lifecycle.consolidation.prompt import KEEPING, REWRITES, Claim
from memory_lifecycle.consolidation.requests import Request
from memory_lifecycle.consolidation.second_opinion import Case, mixed
from memory_lifecycle.decoding import convert
from memory_lifecycle.errors import DeclinedError, RefusedError
from memory_lifecycle.model.rows import JUNK, Planned
from memory_lifecycle.parallel import batched, in_parallel
from memory_lifecycle.text.content import prose
from memory_lifecycle.text.fidelity import revision_flaw, rewrite_flaw
from memory_lifecycle.text.substance import INTERCHANGEABLE
from memory_lifecycle.text.words import subject, words

BATCH = 10
MAX_WRONG = 0.2
UNUSABLE = "gave an unusable reply"
FIRST, SECOND, CONTROLS = "first opinion", "second opinion", "controls"
NOUNS = {
    "supersede": "supersession",
    "revise": "revision",
    "duplicate": "duplicate",
    "merge": "merge",
    "distil": "distillation",
    JUNK: "junk",
}


class Answer(Struct, frozen=True):
    part: str  # of the exam
    case: Case
    mistake: str | None = None
    harms: bool = False  # it would remove what should stay


class Exam(Struct, frozen=True):
    models: dict[str, str]  # by part
    answered: dict[str, int]  # by part
    mistakes: list[Answer]
    unguarded: int  # cases on which every opinion would do harm
    weak_spots: list[str]  # kinds of case that a model gets wrong more often than right
    calls: int
    input_tokens: int
    output_tokens: int
    usd: float

    @property
    def result(self) -> Result:
        wrong = Counter(answer.part for answer in self.mistakes)
        marks = ", ".join(f"{part} {count - wrong[part]}/{count}" for part, count in self.answered.items())
        detail = (
            f"right: {marks}; mostly wrong: {', '.join(self.weak_spots) or 'nowhere'}; "
            f"false claims that every opinion made: {self.unguarded}; cost: {self.calls} calls, "
            f"{self.input_tokens:,} input and {self.output_tokens:,} output tokens, ${self.usd:.2f} at your `prices`"
        )
        if (
            self.unguarded
            or self.weak_spots
            or any(wrong[part] > MAX_WRONG * count for part, count in self.answered.items())
        ):
            return Result("failed", detail, "Try another `model_id` or `verify_model_id`, and keep `verify` on.")
        return Result("warning" if self.mistakes else "ok", detail)


def cases() -> list[Case]:
    return convert(msgspec.yaml.decode(files(__package__).joinpath("exam.yaml").read_bytes()), list[Case])


def sit(models: Models, counts: Counter[str], tenant: Tenant, prices: Prices) -> Exam:
    """It asks only for the outcomes that a night could accept. The models add their calls and tokens to `counts`."""
    settings, before = tenant.consolidation, counts.copy()
    if not models.first:
        raise RefusedError(NO_MODELS)
    is_off = {JUNK: not tenant.models_name_junk, "distil": not settings.distil, "revise": not settings.has_two_opinions}
    asked = [case for case in cases() if not is_off.get(case.outcome)]
    # A first opinion writes its own text, so a bad one of ours is a question for the second alone.
    firsts = [case for case in asked if case.holds or case.outcome not in REWRITES]
    answers = list(in_parallel(partial(_first, models.first, tenant), firsts, settings.concurrency))
    if models.second:
        random.Random(0).shuffle(asked)
        replies = in_parallel(partial(_second, models.second), batched(asked, BATCH), settings.concurrency)
        answers += [answer for reply in replies for answer in reply]
    opinions = len(models.ids)
    spent = counts - before
    return Exam(
        dict(zip([FIRST, SECOND], models.ids, strict=False)),
        {part: count for part in (FIRST, SECOND, CONTROLS) if (count := sum(own.part == part for own in answers))},
        [answer for answer in answers if answer.mistake],
        sum(sum(answer.harms for answer in answers if answer.case is case) == opinions for case in asked),
        _weak_spots(answers),
        spent["model_calls"],
        spent["input_tokens"],
        spent["output_tokens"],
        prices.of_tokens(spent["input_tokens"], spent["output_tokens"]),
    )


def _weak_spots(answers: list[Answer]) -> list[str]:
    balance = Counter[str]()
    for answer in answers:
        kind = f"{str(answer.case.holds).lower()} {NOUNS[answer.case.outcome]}"
        balance[f"{answer.part} ({kind})"] += 1 if answer.mistake else -1
    return sorted(+balance)


def _first(ask: Ask, tenant: Tenant, case: Case) -> Answer:
    request, settings = _request(case), tenant.consolidation
    if (claims := prompt.parse(_reply(ask, prompt.render(request)), request)) is None:
        return Answer(FIRST, case, UNUSABLE)
    # Code refuses a claim that is unsure or that keeps the older record.
    sure = [c for c in claims if c.confidence >= settings.min_confidence and _keeps_the_newest(c)]
    if not case.holds:
        harmless = ("merge", "distil", "revise" if case.left else None)
        harmful = [claim.outcome for claim in sure if claim.outcome not in harmless]
        return Answer(FIRST, case, f"claimed: {NOUNS[harmful[0]]}", harms=True) if harmful else Answer(FIRST, case)
    right = [claim for claim in sure if claim.outcome == case.outcome]
    if {record.text for claim in right for record in claim.sources} != set(case.a):
        return Answer(FIRST, case, f"missed: {NOUNS[case.outcome]}")
    flaw = _flaw(case, right[0].text, settings.has_two_opinions) if case.outcome in REWRITES else None
    return Answer(FIRST, case, flaw and f"wrote ({flaw}): {right[0].text}")


def _keeps_the_newest(claim: Claim) -> bool:
    return claim.outcome not in KEEPING or claim.keep == claim.positions[-1]


def _flaw(case: Case, text: str, verified: bool) -> str | None:
    if case.outcome == "revise":
        return revision_flaw(case.a[0], text) or (None if subject(text) == subject(case.left) else "other words")
    own_words = words(prose(text)).difference(INTERCHANGEABLE, *(words(prose(said)) for said in case.a))
    return rewrite_flaw(case.a, text, verified) or ("words of its own" if len(own_words) > 1 else None)


def _reply(ask: Ask, text: str) -> str | None:
    with suppress(DeclinedError):
        return ask(text)
    return None


def _second(ask: Ask, batch: list[Case]) -> list[Answer]:
    """The controls among them are marked too."""
    shown, places = zip(*mixed([case.question for case in batch], random.Random(repr(batch))), strict=True)
    agreed = second_opinion.parse(_reply(ask, second_opinion.render(shown)), shown)

    def marked() -> Iterator[Answer]:
        for number, place in enumerate(places):
            part, case = (CONTROLS, place) if isinstance(place, Case) else (SECOND, batch[place])
            if agreed is None or agreed[number] == case.holds:
                yield Answer(part, case, UNUSABLE if agreed is None else None)
            else:
                mistake = "disputed" if case.holds else "confirmed"
                yield Answer(part, case, f"{mistake}: {NOUNS[case.outcome]}", harms=not case.holds)

    return list(marked())


def _request(case: Case) -> Request:
    _, a, b, _ = case.question
    notes = [*a, *b] if case.outcome in KEEPING else a
    records = [_record(note) for note in notes]
    group = Group(records, Destination("/", "") if case.outcome == "distil" else None)
    return Request(group, {len(records) - 1: list(range(len(records) - 1))})


def _record(note: second_opinion.Note) -> Planned:
    """Only its text and date reach a prompt."""
    at = datetime.fromisoformat(note.date).replace(tzinfo=UTC)
    blank = {field.name: at if field.type is datetime else None for field in msgspec.structs.fields(Planned)}
    return Planned(**blank | {"text": note.text})  # type: ignore[arg-type]
