"""The parts of a page. A page goes into XCom, so it holds no text and no user id: only references, for `reveal`."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Any

from msgspec import Struct, field

ROWS = 25  # of a list that has further pages
MAX_ROWS = 200  # of a job's result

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
    """Repeats a preview's run with `confirm` and these further parameters. A `key` among them asks for a text."""

    label: str
    params: dict[str, Any]
    warning: str = ""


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
    report: str = ""  # a page of its own, in HTML
    is_document: bool = False  # to print and file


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


def words(name: str) -> str:
    return name.replace("_", " ")


def when(moment: datetime | date | None, otherwise: str = "") -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if isinstance(moment, datetime) else str(moment or otherwise)


def counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {words(name)}" for name, count in counts.items()) or "none"


def plural(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def facts(title: str, given: Mapping[str, Value | None], about: str = "") -> Facts:
    """Those that have a value."""
    return Facts(title, [(name, value) for name, value in given.items() if value is not None and value != ""], about)


def listing(title: str, columns: list[str], rows: Sequence[Sequence[Value | Offer]], empty: str = "None.") -> Listing:
    return Listing(title, columns, rows[:MAX_ROWS], len(rows), empty)
