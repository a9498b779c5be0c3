"""The parts of a page. A page goes into XCom, so it holds no text and no user id: only references, for `reveal`."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from typing import Any

import msgspec
from msgspec import Struct, field
from msgspec.structs import astuple, replace

ROWS = 25  # of a list that has further pages
MAX_ROWS = 200  # of a job's result, in the console
PLAIN = {"lapse": "copy destroyed", "archive_days": "its time is up", "catalog": "our list of records"}

Address = dict[str, str]  # a `page`, and the fields of its query


class Cell(Struct, frozen=True, omit_defaults=True):
    text: str = ""
    to: Address | None = None
    tone: str = ""  # ok, check, failed or id
    private: str = ""  # a reference, which the page shows in place of `text` to those who may see it
    note: str = ""


Value = Cell | str | int


class Offer(Struct, frozen=True):
    """A button that leads to a job's preview, or to its form if more is needed."""

    label: str
    job: str
    params: dict[str, Any]


class Block(Struct, frozen=True, tag=str.lower):
    title: str


class Tiles(Block, frozen=True):
    tiles: list[tuple[str, Value, str]]  # a name, a figure and a remark


class Bars(Block, frozen=True):
    bars: list[tuple[Value, float]]
    about: str = ""


class Lines(Block, frozen=True):
    """Figures over time. A terminal leaves them out."""

    lines: Mapping[str, Sequence[float]]
    first: str
    last: str
    about: str = ""
    is_money: bool = False


class Facts(Block, frozen=True):
    facts: list[tuple[str, Value]]
    about: str = ""


class Notes(Block, frozen=True):
    lines: list[Value]
    tone: str = ""


class Listing(Block, frozen=True):
    columns: list[str]
    rows: Sequence[Sequence[Value | Offer]]
    total: int
    empty: str = "None."
    offset: int | None = None  # given if the page's address can ask for the other rows
    is_whole: bool = False  # the console shows every row, however many


class Choice(Struct, frozen=True):
    id: str
    heading: str
    texts: list[tuple[str, Value]]
    facts: list[tuple[str, Value]]
    options: dict[str, str]  # what each does, by the job's parameter that takes the id


class Choices(Block, frozen=True):
    choices: list[Choice]
    offer: Offer
    total: int
    offset: int | None = None


class Confirmation(Struct, frozen=True):
    """Repeats a preview's run with these further parameters: to confirm it, or with `fields` for another preview."""

    label: str
    warning: str = ""
    params: dict[str, Any] = {}
    fields: list[tuple[Value, Cell]] = []  # to type in, each with its name and what it says now


class Page(Struct, kw_only=True):
    title: str
    tenant: str | None = None
    address: Address | None = None
    who: Cell | None = None
    status: Cell | None = None
    about: str = ""
    offers: list[Offer] = field(default_factory=list)
    links: list[Cell] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    confirmation: Confirmation | None = None
    files: dict[str, str] = field(default_factory=dict)  # in the tenant's outbox: each one's URL, by its path
    is_document: bool = False  # to print and file


def as_data(page: Page) -> dict[str, Any]:
    """As XCom and the templates take it, with its lists cut short."""
    parts = list(page.blocks)
    for place, block in enumerate(parts):
        if isinstance(block, Listing) and not block.is_whole:
            parts[place] = replace(block, rows=block.rows[:MAX_ROWS])
        elif isinstance(block, Choices):
            parts[place] = replace(block, choices=block.choices[:MAX_ROWS])
    return dict(json.loads(msgspec.json.encode(replace(page, blocks=parts))))


def references(part: object) -> Iterator[str]:
    """Of a page, or of its data."""
    if isinstance(part, Cell):
        yield from filter(None, [part.private])
    elif isinstance(part, Struct):
        yield from references(astuple(part))
    elif isinstance(part, dict):
        yield from [part["private"]] if "private" in part else references([*part.values()])
    elif isinstance(part, list | tuple):
        for inner in part:
            yield from references(inner)


def link(text: object, page: str, tenant: str, **query: object) -> Cell:
    given = {name: str(value) for name, value in query.items() if value is not None}
    return Cell(f"{text:,}" if isinstance(text, int) else str(text), {"page": page, "tenant": tenant, **given})


def private(kind: str, tenant: str, name: str, instead: str = "", to: Address | None = None) -> Cell:
    return Cell(instead, to, private=f"{kind} {tenant} {name}")


def record(tenant: str, record_id: str | None) -> Value:
    return Cell(record_id, link("", "record", tenant, record=record_id).to, "id") if record_id else ""


def user(tenant: str, key: str | None) -> Value:
    return private("user", tenant, key, f"user {key[:8]}", link("", "user", tenant, user=key).to) if key else "shared"


def status(name: str, tones: Mapping[str, str]) -> Cell:
    return Cell(words(name), tone=tones.get(name, "check"))


def worst(tones: Iterable[str]) -> str:
    return min(tones, key=["failed", "check", "", "ok"].index, default="ok")


def words(name: str) -> str:
    return PLAIN.get(name) or name.replace("_", " ")


def when(moment: datetime | date | None, otherwise: str = "") -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if isinstance(moment, datetime) else str(moment or otherwise)


def counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {words(name)}" for name, count in counts.items()) or "none"


def facts(title: str, given: Mapping[str, Value | None], about: str = "") -> Facts:
    """Those that have a value."""
    return Facts(title, [(name, value) for name, value in given.items() if value is not None and value != ""], about)


def listing(title: str, columns: list[str], rows: Sequence[Sequence[Value | Offer]], empty: str = "None.") -> Listing:
    return Listing(title, columns, rows, len(rows), empty)


def notes(title: str, lines: Iterable[Value], tone: str = "") -> list[Block]:
    """No block where there is nothing to say."""
    return [Notes(title, said, tone)] if (said := list(lines)) else []


def suggestion(similar: Cell | None) -> list[Block]:
    return notes("Did you mean this id? It differs only in letter case", filter(None, [similar]), "check")
