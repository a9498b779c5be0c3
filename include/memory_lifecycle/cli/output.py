"""Printing, for a person or as JSON. What users wrote is never read as markup or as terminal codes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

import msgspec
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text


def print_json(value: Any) -> None:
    print(msgspec.json.format(msgspec.json.encode(value)).decode())


def say(line: object = "", style: str = "") -> None:
    Console().print(Text(_shown(line), style), soft_wrap=True)


def print_fields(fields: Mapping[str, object]) -> None:
    """A line for each that has a value."""
    width = max(map(len, fields))
    for name, value in fields.items():
        if value not in (None, ""):
            zone = " UTC" if isinstance(value, datetime) else ""
            say(f"  {name:<{width}}  {_shown(value)}{zone}")


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    rows = list(rows)
    say(title, "bold")
    if not rows:
        return say("  none")
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for heading, first in zip(headings, rows[0], strict=True):
        table.add_column(heading, justify="right" if isinstance(first, int | float) else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(_shown(cell)) for cell in row))
    console = Console()
    (console if console.is_terminal else Console(width=200)).print(table)
    return None


def _shown(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    if type(value) is int:
        return f"{value:,}"
    return "" if value is None else re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", str(value))
