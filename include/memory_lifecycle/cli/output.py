"""Prints a result: as JSON, or as its pages."""

import sys
from collections.abc import Sequence
from itertools import islice
from typing import Any

import msgspec
import typer

from memory_lifecycle.jobs.job import Call
from memory_lifecycle.pages.blocks import MAX_ROWS, Page, references
from memory_lifecycle.pages.terminal import Terminal

TEXT = ("record ", "question ")  # the references to what a record says


def print_json(value: Any) -> None:
    print(msgspec.json.format(msgspec.json.encode(value)).decode())


def print_pages(pages: Sequence[Page], call: Call | None = None, prints_text: bool = False) -> None:
    """A log or a pipe gets no record's text."""
    shown, wanted = dict[str, str](), dict.fromkeys(references(list(pages)))
    texts = islice(
        (name for name in wanted if name.startswith(TEXT)), MAX_ROWS if prints_text or sys.stdout.isatty() else 0
    )
    if call and (names := [*texts, *(name for name in wanted if not name.startswith(TEXT))]):
        from memory_lifecycle.pages.reveal import reveal

        shown = {name: found.text for name, found in reveal(call.deployment, names).items() if not found.is_missing}
    typer.echo("\n\n".join("\n".join(Terminal(shown).lines(page)) for page in pages))
