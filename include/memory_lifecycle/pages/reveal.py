"""The one way from a page's references to text and user ids. Whoever calls it checks the permission, and logs it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from memory_lifecycle.aws.events import Directory
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.catalog.copies import Copies
from memory_lifecycle.catalog.overrides import all_holds
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import LifecycleError, describe
from memory_lifecycle.governance import review
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Proposal
from memory_lifecycle.night.consolidate import previewed
from memory_lifecycle.pages.blocks import Cell, Page, as_data, private, references
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.sealing import unseal
from memory_lifecycle.text.content import fields_of, readable


class Shown(NamedTuple):
    text: str
    is_missing: bool = False  # `text` says why


Found = dict[str, Shown]
GONE = Shown("no longer kept", True)


def reveal(deployment: Deployment, wanted: Iterable[str]) -> Found:
    groups = defaultdict[tuple[str, str], set[str]](set)
    for reference in wanted:
        kind, _, rest = reference.partition(" ")
        tenant, _, name = rest.partition(" ")
        groups[kind, tenant].add(name)
    shown: Found = {}
    for (kind, tenant), names in groups.items():
        try:
            tables = deployment.tables(deployment.registry.present_name(tenant))
            found = READERS[kind](tables, deployment.memory(tables.settings), names) if kind in READERS else {}
        except (LifecycleError, OSError) as error:
            found = dict.fromkeys(names, _unreadable(error))
        shown |= {f"{kind} {tenant} {name}": found.get(name, GONE) for name in names}
    return shown


def transcript(deployment: Deployment, page: Page) -> str:
    """All that a page would reveal, as a file. It is empty if the page has nothing private."""
    names = list(dict.fromkeys(references(as_data(page))))
    shown = reveal(deployment, names)
    texts = {name: f"({found.text})" if found.is_missing else found.text for name, found in shown.items()}
    return "\n".join(f"== {name[:200]} ==\n{texts[name]}\n" for name in names)


def given(tables: Tables, value: str, instead: str = "") -> Cell:
    """What the lake may not know, such as the id of a user who has been erased."""
    return private("parameter", tables.name, tables.lake.sealed(value), instead)


def similar(tables: Tables, memory: Memory, actors: Collection[str]) -> dict[str, Cell]:
    """For each id that matched nobody, those that differ only in letter case. A shared memory's list has strangers."""
    if not actors:
        return {}
    known = tables.catalog().actors()
    if tables.settings.paths == ("/",):
        with suppress(LifecycleError):
            known |= Directory(memory).actors
    alike = defaultdict[str, set[str]](set)
    for actor in known:
        alike[actor.casefold()].add(actor)
    found = {actor: " or ".join(sorted(alike[actor.casefold()] - {actor})) for actor in actors}
    return {actor: given(tables, others, "an id in another letter case") for actor, others in found.items() if others}


def actors_by_key(tables: Tables, keys: Collection[str]) -> dict[str, str]:
    """Of the users whom the catalog or a hold names."""
    actors = {*tables.catalog().actors(), *(hold.actor for hold in all_holds(tables))}
    return {key: actor for actor in actors if actor and (key := tables.lake.keyed(actor)) in keys}


def proposal_name(tables: Tables, proposal: Proposal) -> str:
    return tables.lake.keyed(repr(proposal))[:12]


def _records(tables: Tables, memory: Memory, names: set[str]) -> Found:
    return {name: own._replace(text=readable(own.text)) for name, own in _texts(tables, memory, names).items()}


def _fields(tables: Tables, memory: Memory, names: set[str]) -> Found:
    """Each is named for its record, its place there, and `name` or `text`. Plain text is one field."""
    found = {}
    for record_id, own in _texts(tables, memory, {name.partition(" ")[0] for name in names}).items():
        for place, (name, text) in enumerate((fields_of(own.text) or {"": own.text}).items()):
            found[f"{record_id} {place} name"] = Shown(name, own.is_missing)
            found[f"{record_id} {place} text"] = Shown(text, own.is_missing)
    return found


def _texts(tables: Tables, memory: Memory, names: set[str]) -> Found:
    """From the store while a record is there by itself, and else from its copy."""
    known, copies = tables.catalog().by_id(names), Copies(tables)
    copied = {name: entry for name, entry in known.items() if entry.gone or entry.packed}
    found = {copy.record_id: Shown(copy.text) for copy in copies.of(copied.values())}
    found |= dict.fromkeys(copies.frozen, Shown("its copy is in Glacier", True))
    found |= {name: Shown(why, True) for name, why in copies.unreadable.items()}
    live = [name for name in names if tables.scope and name not in copied]

    def stored(name: str) -> str:
        if not (record := memory.get(name)):
            raise LifecycleError("the store no longer has it")
        return record.text

    return found | _each(stored, live)


def _questions(tables: Tables, memory: Memory, names: set[str]) -> Found:
    """Only a text that the answer would bind to."""
    asked = {question.id: question for question in review.pending(tables)}
    if names - asked.keys():
        asked |= {question.id: question for question in review.answered(tables)}
    return _each(
        lambda name: readable(review.texts(tables, memory, asked[name])[str(asked[name].record_id)]),
        [name for name in names if name in asked and asked[name].record_id],
    )


def _each(read: Callable[[str], str], names: list[str]) -> Found:
    def attempt(name: str) -> Shown:
        try:
            return Shown(read(name))
        except LifecycleError as error:
            return _unreadable(error)

    return dict(zip(names, in_parallel(attempt, names, 8), strict=True))


def _namespaces(tables: Tables, _: Memory, names: set[str]) -> Found:
    return {name: Shown(entry.namespace) for name, entry in tables.catalog().by_id(names).items() if entry.namespace}


def _users(tables: Tables, _: Memory, keys: set[str]) -> Found:
    return {key: Shown(actor) for key, actor in actors_by_key(tables, keys).items()}


def _reasons(tables: Tables, _: Memory, names: set[str]) -> Found:
    return {hold.id: Shown(hold.reason) for hold in all_holds(tables) if hold.id in names}


def _merges(tables: Tables, _: Memory, names: set[str]) -> Found:
    named = partial(proposal_name, tables)
    return {named(p): Shown(readable(p.text)) for p in previewed(tables) if p.text and named(p) in names}


def _parameters(tables: Tables, _: Memory, values: set[str]) -> Found:
    return {value: Shown(unseal(tables.lake.sealing_key, value)) for value in values}


def _corrections(tables: Tables, _: Memory, names: set[str]) -> Found:
    """Each is named for its key, and has its text sealed for that."""
    paths = {name: tables.outbox.find(f"{name.partition(' ')[0]}.key") for name in names}
    keys = {name: tables.outbox.folder.read(path) for name, path in paths.items() if path}
    return {name: Shown(unseal(key, name.partition(" ")[2])) for name, key in keys.items()}


def _unreadable(error: Exception) -> Shown:
    return Shown(describe(error), True)


READERS: dict[str, Callable[[Tables, Memory, set[str]], Found]] = {
    "record": _records,
    "field": _fields,
    "correction": _corrections,
    "question": _questions,
    "namespace": _namespaces,
    "user": _users,
    "hold": _reasons,
    "merge": _merges,
    "parameter": _parameters,
}
