"""Draws a page as text. What users wrote is never read as terminal codes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from textwrap import indent

from typer import style

from memory_lifecycle.pages.blocks import Bars, Block, Cell, Choices, Facts, Listing, Notes, Offer, Page, Tiles, Value

COLOURS = {"ok": "green", "check": "yellow", "failed": "red"}
CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
WIDEST = 36  # a column with longer prose is not lined up


@dataclass(frozen=True)
class Terminal:
    shown: Mapping[str, str]  # by reference

    def lines(self, page: Page) -> Iterator[str]:
        of = page.tenant if page.tenant != page.title else None
        heading = ", ".join(filter(None, [page.title, self._text(page.who or ""), of]))
        status = f": {_toned(self._text(page.status), page.status.tone)}" if page.status else ""
        yield style(self._text(heading), bold=True) + status
        if page.about:
            yield self._text(page.about)
        for block in page.blocks:
            if lines := list(filter(None, self._body(block))):
                yield ""
                if block.title:
                    yield style(self._text(block.title), bold=True)
                yield from (indent(line, "  ") for line in [*lines, self._text(getattr(block, "about", ""))] if line)
        if page.confirmation:
            yield _toned(f"\nThis is a preview. Add --yes to go ahead. {page.confirmation.warning}".rstrip(), "check")

    def _body(self, block: Block) -> Iterator[str]:
        match block:
            case Tiles():
                yield from self._aligned(block.tiles)
            case Bars():
                yield from self._aligned([(name, f"{size:,g}" if size % 1 else int(size)) for name, size in block.bars])
            case Facts():
                yield from self._aligned(block.facts)
            case Notes():
                yield from (_toned(self._text(line), block.tone) for line in block.lines)
            case Listing():
                yield from self._table(block) if block.rows else [block.empty]
            case Choices():
                for choice in block.choices:
                    yield self._text(choice.heading)
                    yield from (indent(line, "  ") for line in self._aligned([*choice.texts, *choice.facts]))
                options = {name: effect for choice in block.choices for name, effect in choice.options.items()}
                yield from (f"To decide, repeat this with --{name} ID. {effect}" for name, effect in options.items())

    def _table(self, block: Listing) -> Iterator[str]:
        """A row's first column of prose ends its line, and any other gets a line of its own."""
        texts = [[self._text(value) for value in row] for row in block.rows]
        filled = {place: column for place, column in enumerate(zip(*texts, strict=True)) if any(column)}
        prose = [place for place, column in filled.items() if any(map(_is_prose, column))]
        inline = [*(place for place in filled if place not in prose), *prose[:1]]
        rows = [[row[place] for place in inline] for row in [block.columns, *texts]]
        heading, *lines = _columns(rows, [type(block.rows[0][place]) is int for place in inline])
        yield style(heading, dim=True)
        for line, values, row in zip(lines, block.rows, texts, strict=True):
            cells = [value for value in values if isinstance(value, Cell)]
            yield _toned(line, next((cell.tone for cell in cells if cell.tone in ("failed", "check")), ""))
            yield from (f"    {block.columns[place]}: {row[place]}" for place in prose[1:] if row[place])
            yield from (f"    {self._text(cell.note)}" for cell in cells if cell.note)

    def _aligned(self, rows: Sequence[Sequence[Value]]) -> list[str]:
        texts = [[self._text(value) for value in row] for row in rows]
        return _columns([row for row in texts if row[1]], [])

    def _text(self, value: Value | Offer) -> str:
        if isinstance(value, Cell):
            value = self.shown.get(value.private, value.text)
        if isinstance(value, str):
            return CODES.sub("\ufffd", value)
        return "" if isinstance(value, Offer) else f"{value:,}"


def _is_prose(text: str) -> bool:
    return len(text) > WIDEST and " " in text


def _columns(rows: list[list[str]], are_numbers: list[bool]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = dict(enumerate(str.rjust if is_number else str.ljust for is_number in are_numbers))
    pads = [(sides.get(place, str.ljust), width) for place, width in enumerate(widths)]
    lines = ("  ".join(pad(text, width) for text, (pad, width) in zip(row, pads, strict=True)) for row in rows)
    return [line.rstrip().replace("\n", "\n    ") for line in lines]


def _toned(text: str, tone: str) -> str:
    return style(text, COLOURS[tone]) if text and tone in COLOURS else text
