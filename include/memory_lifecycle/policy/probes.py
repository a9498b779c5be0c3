"""Puts a tenant's probes to the service's own search. Their file can hold personal data, so no message quotes it."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow.compute as pc
import yaml

from memory_lifecycle.aws.memory import Memory, Stored
from memory_lifecycle.config.file import MAX_BYTES, TextLoader
from memory_lifecycle.errors import ConfigError, describe
from memory_lifecycle.lake.s3 import default_s3 as default_s3
from memory_lifecycle.lake.table import among
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.namespaces import normal
from memory_lifecycle.model.rows import VANISHED
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.text.content import prose
from memory_lifecycle.text.words import plain

MAX_PROBES = 1000
TEXTS = {"query": 10_000, "namespace": 1024, "expect": 16_000}  # the service's limits, in characters
TOP_K = range(1, 101)
Pairs = Sequence[tuple[Any, Any]]


@dataclass(frozen=True)
class Probe:
    query: str
    namespace: str
    expect: str
    top_k: int = 10


def parse_probes(data: bytes, url: str, paths: tuple[str, ...]) -> list[Probe]:
    if len(data) > MAX_BYTES:
        raise ConfigError(f"{url}: larger than 1 MiB")
    kind, read = ("JSON", _json) if url.lower().endswith(".json") else ("YAML", _yaml)
    try:
        given = read(data)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else getattr(error, "lineno", None)
        raise ConfigError(f"{url}: not {kind}" + (f", at line {line}" if line else "")) from None
    if not 0 < len(given) <= MAX_PROBES:
        raise ConfigError(f"{url}: must be a list of 1 to {MAX_PROBES:,} probes")
    return [_probe(pairs, f"{url}, {place}", paths) for place, pairs in given.items()]


def _json(data: bytes) -> dict[str, Pairs]:
    """By their place in the file. Numbers stay text, as in YAML."""
    root = json.loads(data, object_pairs_hook=tuple, parse_int=str, parse_float=str)
    items = enumerate(root if isinstance(root, list) else [], 1)
    return {f"probe {number}": item if isinstance(item, tuple) else () for number, item in items}


def _yaml(data: bytes) -> dict[str, Pairs]:
    def text(node: yaml.Node) -> str | None:
        return node.value if isinstance(node, yaml.ScalarNode) and not node.tag.endswith(":null") else None

    root = yaml.compose(data, TextLoader)
    return {
        f"probe {number}, line {node.start_mark.line + 1}": [
            (text(key), text(value)) for key, value in (node.value if isinstance(node, yaml.MappingNode) else ())
        ]
        for number, node in enumerate(root.value if isinstance(root, yaml.SequenceNode) else [], 1)
    }


def _probe(pairs: Pairs, where: str, paths: tuple[str, ...]) -> Probe:
    given = {key: value.strip() for key, value in pairs if isinstance(value, str)}
    if len(given) < len(pairs) or given.keys() - {"top_k"} != TEXTS.keys():
        raise ConfigError(
            f"{where}: a probe has one text each for query, namespace and expect, may have top_k, and has no null"
        )
    for key, longest in TEXTS.items():
        if not 0 < len(given[key]) <= longest:
            raise ConfigError(f"{where}: `{key}` must have 1 to {longest:,} characters")
    if given.setdefault("top_k", str(Probe.top_k)) not in map(str, TOP_K):
        raise ConfigError(f"{where}: `top_k` must be a whole number from 1 to {TOP_K[-1]}")
    if not (namespace := normal(given["namespace"])).startswith(paths) or re.search("[*{]", namespace):
        own = " or ".join(paths)
        raise ConfigError(
            f"{where}: `namespace` must be a path under the tenant's, {own}, with no wildcard or variable"
        )
    return Probe(given["query"], namespace, given["expect"], int(given["top_k"]))


class ProbeResult(NamedTuple):
    probe: Probe
    number: int  # its place in the file, by which a message names it
    hits: list[str]
    matches: list[str]  # those that have the expected text


def ask_all(tables: Tables, memory: Memory) -> list[ProbeResult]:
    """They bear the pipeline's user agent, and so are not usage.

    A search can go on returning a record that we have removed, so the catalog has the last word.
    """
    probes = _load(tables)
    found = list(in_parallel(lambda probe: memory.search(probe.namespace, probe.query, probe.top_k), probes, 4))
    named = among("record_id", {hit.record_id for hits in found for hit in hits})
    removed = tables.catalog().columns("record_id", "gone_reason", where=named & (pc.field("gone_reason") != VANISHED))
    gone = set(removed.record_id)
    there = ([hit for hit in hits if hit.record_id not in gone] for hits in found)
    return [
        ProbeResult(probe, number, [hit.record_id for hit in hits], [hit.record_id for hit in hits if _has(hit, probe)])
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
