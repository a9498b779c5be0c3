"""One user: what the catalog has of theirs, and what people have asked about them."""

from collections import Counter

import pyarrow.compute as pc
from msgspec.structs import replace

from memory_lifecycle.analysis.explain import last_scores
from memory_lifecycle.catalog.overrides import all_holds
from memory_lifecycle.catalog.packs import Stock
from memory_lifecycle.governance.restore.selection import may_be_of
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import UNPACKED
from memory_lifecycle.pages import blocks, records, registers
from memory_lifecycle.pages.audit import action_list
from memory_lifecycle.pages.blocks import Block, Notes, Offer, Page, Tiles, Value, link
from memory_lifecycle.pages.query import Query
from memory_lifecycle.pages.reveal import actors_by_key
from memory_lifecycle.policy.packing import Forecast

EXPORT = "Conversations and logged searches are not listed here. An export gathers them too, from the service."


def page(tables: Tables, query: Query) -> Page:
    name, key = tables.name, query.user
    actor = actors_by_key(tables, [key]).get(key)
    sealed = tables.lake.sealed(actor) if actor else None
    one, several = ({"actor": sealed}, {"actors": [sealed]}) if sealed else ({}, {})
    parts: list[Block] = []
    if actor:
        theirs = records.catalogued(tables, replace(query, state="any"))
        counts = {s: len(theirs.filter(records.STATES[s])) for s in ("live", "archived", "gone")}
        doubtful = sorted(set(may_be_of(tables, actor)).difference(theirs["record_id"].to_pylist()))
        names = {"live": "In the store", "archived": "In the archive", "gone": "Gone, with no copy"}
        tiles = [(names[s], link(n, "records", name, user=key, state=s), "") for s, n in counts.items()]
        parts += [
            Tiles("In all", [*tiles, *_packing(tables, actor, key)]),
            records.listed(tables, "Records", theirs, query.offset),
        ]
        if doubtful:
            rows = [[blocks.record(name, record_id)] for record_id in doubtful]
            parts.append(blocks.listing("Possibly theirs: these lie where nothing proves it", ["Record"], rows))
    else:
        parts.append(
            Notes("", ["No night has listed a record of this user. An id is matched exactly, letter case too."])
        )
    if holds := [(tables, h) for h in all_holds(tables) if h.scope == "tenant" or (actor and h.actor == actor)]:
        parts.append(registers.hold_list(holds))
    if erasures := [(tables, erasure) for erasure in tables.erasures.all() if erasure.subject == key]:
        parts.append(registers.erasure_list(erasures))
    if requests := tables.actions.where((pc.field("subject") == key) & pc.field("record_id").is_null())[::-1]:
        parts.append(action_list(tables, "Requests about this user", requests, len(requests)))
    return Page(
        title="User",
        tenant=name,
        who=blocks.private("user", name, key, key[:8]),
        about=EXPORT,
        offers=[
            Offer("Export", "export", {"tenant": name, **one}),
            Offer("Hold", "hold", {"tenant": name, **one}),
            Offer("Restore", "restore", {"tenant": name, **one}),
            Offer("Erase", "erase", {"tenant": name, **several}),
        ],
        blocks=parts,
    )


def _packing(tables: Tables, actor: str, key: str) -> list[tuple[str, Value, str]]:
    """As of the last night."""
    catalog, packing = tables.catalog(), tables.settings.packing
    entries = catalog.entries(pc.field("actor") == actor)
    lines = [entry for entry in entries if entry.packed and not entry.gone]
    unpacked = [entry.gone for entry in entries if entry.gone and entry.gone_reason == UNPACKED and not entry.lines]
    if not (packing or lines or unpacked):
        return []
    saving = records.saving(tables, Stock(len({line.pack for line in lines}), len(lines)))
    tiles: list[tuple[str, Value, str]] = [
        ("Packed", link(len(lines), "records", tables.name, user=key, state="packed"), saving)
    ]
    if packing:
        loose = {entry.record_id: entry for entry in entries if not (entry.gone or entry.packed)}
        bundles = Counter(loose[name].namespace for name, score in last_scores(tables, loose).items() if score.packable)
        waiting = Forecast.of(bundles.values(), packing).records
        tiles.append(("Waiting to be packed", waiting, f"of a user who is away for {packing.after_days} days"))
    if unpacked:
        last = max(unpacked).date()
        tiles.append(("Unpacked", sum(at.date() == last for at in unpacked), f"on {last}"))
    return tiles
