"""A job's parameters, and how they are read from what people really type."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from memory_lifecycle.errors import UsageError
from memory_lifecycle.model.namespaces import checked_actor, checked_record_id
from memory_lifecycle.sealing import SEALED

Via = Literal["command", "dag", "form"]
KINDS = {bool: "flag", int: "number", date: "date", Path: "path", str: "line", list: "lines", dict: "object"}
SHORT_ID = re.compile(r"mem-[\w-]{8}")  # as lists show a record's


@dataclass(frozen=True)
class Ask:
    label: str
    help: str = ""
    option: str = ""  # on the command line, if not its own name. Without dashes, an argument.
    only: tuple[Via, ...] = ("command", "dag", "form")
    check: Callable[[str], object] | None = None
    split: Callable[[str], list[str]] = str.splitlines
    paste: Callable[[str], list[str]] | None = None  # takes the place of `split` in a form, which then takes a file too
    is_private: bool = False  # the console seals it before Airflow sees it
    is_hidden: bool = False  # only another page gives it
    is_long: bool = False
    narrows: bool = False  # without it, the request is for more


class Field(NamedTuple):
    name: str
    kind: str
    ask: Ask
    is_required: bool

    @classmethod
    def of(cls, name: str, annotation: Any, is_required: bool) -> "Field":
        kind, ask = get_args(annotation)
        kind = get_args(kind)[0] if isinstance(kind, UnionType) else kind
        return cls(name, KINDS[get_origin(kind) or kind], ask, is_required)

    @property
    def option(self) -> str:
        return self.ask.option or f"--{self.name.replace('_', '-')}"

    @property
    def is_argument(self) -> bool:
        return not self.option.startswith("--")

    @property
    def description(self) -> str:
        return f"{self.ask.label}. {self.ask.help}".strip()

    def read(self, given: Any, via: Via, unseal: Callable[[str], str]) -> Any:
        """None if it is left out. A program's blank is a mistake: an unset variable must not widen a request."""
        if given in (None, [], {}):
            return None
        if self.kind == "object":
            return given or None
        texts = self._texts(given if isinstance(given, list) else [given], unseal)
        if self.kind == "lines":
            found = self._lines(texts, self.ask.paste if via == "form" and self.ask.paste else self.ask.split)
        elif len(found := [*set(filter(None, map(trimmed, texts)))]) > 1:
            raise UsageError("give it once")
        if self._is_lacking(found, texts, via):
            raise UsageError("it is blank")
        if not found:
            return None
        return found if self.kind == "lines" else self._one(found[0])

    def _is_lacking(self, found: list[str], texts: list[str], via: Via) -> bool:
        if via == "command":
            return not (found and all(map(trimmed, texts)))
        return via == "dag" and self.ask.narrows and not found

    def _texts(self, given: list[Any], unseal: Callable[[str], str]) -> list[str]:
        return [unseal(str(own)) if self.ask.is_private else str(own) for own in given]

    def _lines(self, texts: list[str], split: Callable[[str], list[str]]) -> list[str]:
        lines = list(dict.fromkeys(filter(None, (trimmed(line) for text in texts for line in split(text)))))
        for number, line in enumerate(lines, 1):
            try:
                self._one(line)
            except UsageError as error:
                raise UsageError(f"id {number}: {error}") from None
        return lines

    def _one(self, text: str) -> Any:
        if self.kind == "flag":
            return text.lower() in ("true", "on", "1")
        if self.kind == "number":
            if not (text.isascii() and text.isdigit() and len(text) < 16):
                raise UsageError("give a whole number, 0 or more")
            return int(text)
        if self.kind == "date":
            try:
                return date.fromisoformat(text)
            except ValueError:
                raise UsageError("give a date as YYYY-MM-DD") from None
        if self.ask.check and not text.startswith(SEALED):
            self.ask.check(text)
        return Path(text) if self.kind == "path" else text


def trimmed(text: str) -> str:
    return text.strip().strip("\ufeff\u200b").strip()


def words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def a_record(text: str) -> None:
    if not SHORT_ID.fullmatch(text):
        checked_record_id(text)


def a_new_file(text: str) -> None:
    if (file := Path(text)).exists():
        raise UsageError(f"{file} exists; name a new file")
    if not (file.parent.is_dir() and os.access(file.parent, os.W_OK)):
        raise UsageError(f"{file.parent} is not a folder that can be written to")


def a_page(text: str) -> None:
    """It replaces only an earlier one, or an empty file."""
    if not Path(text).is_file():
        return a_new_file(text)
    with Path(text).open("rb") as stream:
        start = stream.read(10_000)
    if start and not re.search(rb"<title>(Scan of |What if|Report on )", start):
        raise UsageError(f"{text} exists, and is not a page of ours; name a new file")
    return None


COMMAND: tuple[Via, ...] = ("command",)
DAG: tuple[Via, ...] = ("dag",)
FORM: tuple[Via, ...] = ("form",)
IN_AIRFLOW: tuple[Via, ...] = ("dag", "form")

Tenant = Annotated[str, Ask("Tenant", "In a fleet, FLEET.CUSTOMER.")]
AnyTenant = Annotated[str | None, Ask("Tenant", "A tenant or a fleet. Default: all.")]
Actor = Annotated[
    str | None,
    Ask("User", "The actor id, with its exact letter case.", check=checked_actor, is_private=True, narrows=True),
]
Confirm = Annotated[bool, Ask("Do it", "Without this, a preview.", "--yes", only=("command", "dag"))]
Html = Annotated[Path | None, Ask("Also write a page with plots here", only=COMMAND, check=a_page)]
Include = Annotated[list[str], Ask("Leftovers that are theirs", "By id.", split=words, is_hidden=True)]
Region = Annotated[str | None, Ask("Region", "Default: that of the ARN, then boto3's own.")]
WriteText = Annotated[
    bool, Ask("Write the text to a file", "It has what the result leaves out, under private/outbox/.", only=DAG)
]
