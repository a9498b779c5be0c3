"""Draws pages as HTML: for the console, or as one file that loads nothing. The templates escape every value."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from memory_lifecycle.pages.blocks import ROWS, Page, as_data, when
from memory_lifecycle.rules import dollars, plural

Code = Callable[[str], Markup]
as_code: Code = Markup("<code>{}</code>").format


def environment(*folders: Path, code: Code = as_code) -> Environment:
    """`code` draws what a message has in backticks."""
    templates = Environment(
        loader=FileSystemLoader([*folders, Path(__file__).with_name("templates")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "number": "{:,}".format,
        "percent": "{:.0%}".format,
        "plural": plural,
        "dollars": dollars,
        "time": when,
        "message": partial(_message, code),
    }
    templates.globals["ROWS"] = ROWS
    return templates


def document(page: Page) -> str:
    return environment().get_template("document.html").render(page=as_data(page))


def save(page: Page, file: Path, is_private: bool = False) -> None:
    file.unlink(missing_ok=True)  # an earlier page would keep its permissions
    with open(file, "x", encoding="utf-8", opener=partial(os.open, mode=0o600 if is_private else 0o666)) as stream:
        stream.write(document(page))


def _message(code: Code, message: object) -> Markup:
    parts = str(message).split("`")
    if len(parts) % 2 == 0:
        return escape(message)
    return Markup().join(code(part) if number % 2 else part for number, part in enumerate(parts))
