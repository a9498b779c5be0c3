"""A tenant's file of probes. It can hold personal data, so no message quotes it."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from memory_lifecycle.config.file import MAX_BYTES, TextLoader
from memory_lifecycle.errors import ConfigError
from memory_lifecycle.model.namespaces import normal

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
