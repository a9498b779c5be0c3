"""From what a person typed to a run's parameters, and back."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from memory_lifecycle.jobs.job import Job, MistakesError, is_given
from memory_lifecycle.sealing import SEALED, seal
from memory_lifecycle_page import Conf

MAX_IDS, MAX_CHARACTERS = 1000, 16_000
CHOICE = "choice:"  # a radio button, named for an id, whose value is the parameter that takes it
NO_KEY = (
    "the console encrypts user ids with a key that each night publishes, and no night has yet. "
    "Run one first; a backfill of one day will do, and changes nothing"
)

Typed = dict[str, list[str]]


def typed(items: Iterable[tuple[str, Any]]) -> Typed:
    given = defaultdict[str, list[str]](list)
    for name, value in items:
        if name.startswith(CHOICE):
            given[CHOICE].append(name)
            name, value = str(value), name.removeprefix(CHOICE)
        if text := str(value).replace("\r\n", "\n").strip("\ufeff\u200b\n "):
            given[name].append(text)
    return dict(given)


def read(job: type[Job], given: Typed) -> Job:
    asked, mistakes = job.of(given, "form"), {}
    for field in job.fields("form"):
        value = getattr(asked, field.name)
        if isinstance(value, list) and len(value) > MAX_IDS:
            mistakes[field.name] = f"a run takes up to {MAX_IDS:,}, and these are {len(value):,}"
        elif isinstance(value, str) and len(value) > MAX_CHARACTERS:
            mistakes[field.name] = f"this takes up to {MAX_CHARACTERS:,} characters"
    if mistakes:
        raise MistakesError("", mistakes)
    return asked


def sealed(job: type[Job], conf: Conf, key: str | None) -> Conf:
    def one(value: str) -> str:
        if not key:
            raise MistakesError(NO_KEY, {"": NO_KEY})
        return value if value.startswith(SEALED) else seal(key, value)

    private = {own.name: conf[own.name] for own in job.fields("form") if own.ask.is_private and conf.get(own.name)}
    return conf | {name: [*map(one, v)] if isinstance(v, list) else one(v) for name, v in private.items()}


def filled_in(job: type[Job], conf: Conf, key: str | None) -> Typed:
    """The form of a run. All that narrows its request stays, and what is personal is sealed."""
    conf = sealed(job, conf, key)
    given = {own.name: conf[own.name] for own in job.fields("form") if is_given(conf.get(own.name))}
    return {name: [*map(str, value)] if isinstance(value, list) else [str(value)] for name, value in given.items()}
