"""What every job has: its parameters with their checks, and `do`, which gives its result as pages and as JSON."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, TypeVar

import msgspec
from msgspec import Struct

from memory_lifecycle.errors import LifecycleError, UsageError
from memory_lifecycle.jobs.fields import DAG, SHORT_ID, Ask, Confirm, Field, Via, WriteText
from memory_lifecycle.model.run import Run
from memory_lifecycle.pages.blocks import Page
from memory_lifecycle.pages.query import period

if TYPE_CHECKING:
    from memory_lifecycle.aws.memory import Memory
    from memory_lifecycle.deployment import Deployment
    from memory_lifecycle.lake.tables import Tables

T = TypeVar("T")


class MistakesError(UsageError):
    def __init__(self, message: str, by_field: dict[str, str]) -> None:
        super().__init__(message)
        self.by_field = by_field


@dataclass
class Result:
    pages: list[Page]  # a DAG run shows the first
    json: object = None
    error: LifecycleError | None = None  # raised once the result is shown: the run is red
    is_partial: bool = False  # rightly so, as under a hold: the run is green, but the command exits with 1
    xcoms: dict[str, object] = field(default_factory=dict)
    text: str = ""  # what the command prints in place of pages


@dataclass
class Call:
    """Who asks, by which way, and of which deployment. That is opened only when it is needed."""

    run: Run
    via: Via
    config_file: Path
    load: Callable[[], Deployment] | None = None  # with Airflow's connections
    left_out: list[str] = field(default_factory=list)  # by `each`
    _opened: dict[str, tuple[Tables, Memory]] = field(default_factory=dict)

    @cached_property
    def deployment(self) -> Deployment:
        from memory_lifecycle.deployment import Deployment

        return self.load() if self.load else Deployment.load(self.config_file)

    def opened(self, tenant: str) -> tuple[Tables, Memory, Run]:
        if tenant not in self._opened:
            self._opened[tenant] = self.deployment.tenant(tenant)
        return *self._opened[tenant], self.run

    def each(self, tenant: str | None, read: Callable[[Tables], T]) -> dict[str, T]:
        found, left_out = self.deployment.each(tenant, read)
        self.left_out += left_out
        return found

    def whole_ids(self, tenant: str, record_ids: list[str]) -> list[str]:
        """Lists show the start of an id, and that is what people copy."""
        catalog = self.opened(tenant)[0].catalog
        return [catalog().whole_id(name) if SHORT_ID.fullmatch(name) else name for name in record_ids]

    @contextmanager
    def outbox(self, tenant: str) -> Iterator[Callable[[str | None, str, str], dict[str, str]]]:
        """Read the text inside the block: what an erasure has taken meanwhile must not be written again."""
        tables = self.opened(tenant)[0]
        erasures = tables.erasures.all()

        def leave(owner: str | None, suffix: str, text: str) -> dict[str, str]:
            with tables.leases.erasing():
                if tables.erasures.all() != erasures:
                    raise LifecycleError("an erasure ran while the text was read, so it was not written; try again")
                path = tables.outbox.put(owner, self.run.slug + suffix, text.encode(errors="replace"))
            return {path: tables.outbox.folder.url(path)}

        yield leave


class Job(Struct):
    """Its docstring is its help."""

    title: ClassVar[str] = ""
    command: ClassVar[str] = ""
    dag: ClassVar[str] = ""
    mark: ClassVar[tuple[str, str | bool] | None] = None  # the parameter and value that pick it; True for any value
    menu: ClassVar[str] = ""  # its heading among the console's jobs
    button: ClassVar[str] = "Preview"
    page: ClassVar[str] = ""  # where the console has what only the command does
    needs_config: ClassVar[bool] = True
    needs_lake: ClassVar[bool] = True  # one that is in order
    prints_text: ClassVar[bool] = False  # into a pipe too, and not only to a terminal

    def do(self, call: Call) -> Result:
        raise NotImplementedError

    def mistakes(self, via: Via) -> Iterator[tuple[str, str]]:
        """By field, those that take several fields to see."""
        yield from ()

    def conf(self) -> dict[str, Any]:
        """The parameters of its DAG run."""
        given = {field.name: getattr(self, field.name) for field in self.fields("dag")}
        return dict([self.mark] if self.mark else []) | {
            name: msgspec.to_builtins(value) for name, value in given.items() if is_given(value)
        }

    @classmethod
    def name(cls) -> str:
        return cls.__name__.lower()

    @classmethod
    def about(cls) -> str:
        return " ".join(str(cls.__doc__).split())

    @classmethod
    def fields(cls, via: Via) -> list[Field]:
        return [field for field in _fields(cls) if via in field.ask.only]

    @classmethod
    def has_preview(cls) -> bool:
        return "confirm" in cls.__struct_fields__

    @classmethod
    def is_marked(cls, given: Mapping[str, Any]) -> bool:
        name, wanted = cls.mark or ("", "")
        return is_given(given.get(name)) and (wanted is True or given[name] == wanted)

    @classmethod
    def of(cls, given: Mapping[str, Any], via: Via, unseal: Callable[[str], str] = str) -> Self:
        values, mistakes = dict[str, Any](), dict[str, str]()
        for own in cls.fields(via):
            try:
                if (value := own.read(given.get(own.name), via, unseal)) is not None:
                    values[own.name] = value
                elif own.is_required:
                    raise UsageError("this is needed")
            except UsageError as error:
                mistakes[own.name] = str(error)
        if mistakes or (mistakes := dict(cls(**values).mistakes(via))):
            names = {own.name: own.option if via == "command" else own.name for own in cls.fields(via)}
            lines = (f"`{names[name]}`: {why}" if name in names else why for name, why in mistakes.items())
            raise MistakesError("; ".join(lines), mistakes)
        return cls(**values)


class Change(Job, kw_only=True):
    """It begins with a preview."""

    is_once: ClassVar[bool] = True  # a run that has succeeded and is cleared would undo what was decided since
    has_yes: ClassVar[bool] = True  # without, the command acts at once
    opens_tenant: ClassVar[bool] = True  # which takes a config that agrees with the lake

    confirm: Confirm = False
    write_text: WriteText = False
    previewed: Annotated[
        str | None, Ask("The preview's fingerprint", "Stops the run if that no longer holds.", only=DAG, is_hidden=True)
    ] = None

    def grounds(self, call: Call) -> object:
        """What its preview rests on, beside the tenant's settings."""
        return None

    def give_up(self, call: Call) -> None:
        """Takes back what its preview left for the confirmation."""


class Period(Job, kw_only=True):
    first: Annotated[date | None, Ask("First day", "In UTC. Default: 30 days before the last.", "--from")] = None
    last: Annotated[date | None, Ask("Last day", "Default: today.", "--to")] = None

    def mistakes(self, via: Via) -> Iterator[tuple[str, str]]:
        if self.first and self.last and self.first > self.last:
            yield "first", f"{self.first} is after the last day"

    def days(self, ending: int = 0) -> tuple[date, date]:
        return period(self.first, self.last, 31, ending)


def is_given(value: object) -> bool:
    return value is not False and (value.strip() if isinstance(value, str) else value) not in (None, "", [], {})


@cache
def _fields(job: type[Job]) -> list[Field]:
    """The tenant first, and those of a preview last."""
    found = [Field.of(own.name, own.type, own.required) for own in msgspec.structs.fields(job)]
    return sorted(found, key=lambda own: (own.option != "--tenant", own.name in Change.__struct_fields__))
