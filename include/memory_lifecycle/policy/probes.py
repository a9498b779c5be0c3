"""Puts a tenant's probes to the service's own search. They bear the pipeline's user agent, and so are not usage."""

from typing import NamedTuple

import pyarrow.compute as pc

from memory_lifecycle.aws.memory import Memory, Stored
from memory_lifecycle.config.probes import Probe, parse_probes
from memory_lifecycle.errors import ConfigError, describe
from memory_lifecycle.lake.s3 import default_s3 as default_s3
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import VANISHED
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.text.content import prose
from memory_lifecycle.text.words import plain


class Answer(NamedTuple):
    probe: Probe
    number: int  # its place in the file, by which a message names it
    hits: list[str]
    matches: list[str]  # those that have the expected text


def ask_all(tables: Tables, memory: Memory) -> list[Answer]:
    """A search can go on returning a record that we have removed, so the catalog has the last word."""
    probes = _load(tables)
    found = list(in_parallel(lambda probe: memory.search(probe.namespace, probe.query, probe.top_k), probes, 4))
    named = among("record_id", {hit.record_id for hits in found for hit in hits})
    removed = tables.catalog().columns("record_id", "gone_reason", where=named & (pc.field("gone_reason") != VANISHED))
    gone = set(removed.record_id)
    there = ([hit for hit in hits if hit.record_id not in gone] for hits in found)
    return [
        Answer(probe, number, [hit.record_id for hit in hits], [hit.record_id for hit in hits if _has(hit, probe)])
        for number, (probe, hits) in enumerate(zip(probes, there, strict=True), 1)
    ]


def _load(tables: Tables) -> list[Probe]:
    url = str(tables.settings.probes)
    parent, _, name = url.rpartition("/")
    try:
        data = tables.lake.elsewhere(parent).read(name)
    except OSError as error:
        raise ConfigError(f"the probes in {url} cannot be read: {error.strerror or describe(error)}") from None
    return parse_probes(data, url, tables.settings.paths)


def _has(hit: Stored, probe: Probe) -> bool:
    return any(_folded(probe.expect) in _folded(text) for text in (hit.text, prose(hit.text)))


def _folded(text: str) -> str:
    return " ".join(plain(text).casefold().split())
