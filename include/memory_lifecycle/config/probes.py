"""A tenant's file of probes. It can hold personal data, so no message quotes it."""

from dataclasses import dataclass

import yaml

from memory_lifecycle.config.file import MAX_BYTES, TextLoader
from memory_lifecycle.errors import ConfigError
from memory_lifecycle.model.namespaces import normal

MAX_PROBES = 1000
TEXTS = {"query": 10_000, "namespace": 1024, "expect": 16_000}  # the service's limits, in characters
TOP_K = range(1, 101)


@dataclass(frozen=True)
class Probe:
    query: str
    namespace: str
    expect: str
    top_k: int = 10


def parse_probes(data: bytes, url: str, paths: tuple[str, ...]) -> list[Probe]:
    if len(data) > MAX_BYTES:
        raise ConfigError(f"{url}: larger than 1 MiB")
    try:
        root = yaml.compose(data, TextLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise ConfigError(f"{url}: not YAML or JSON" + (f", at line {mark.line + 1}" if mark else "")) from None
    if not isinstance(root, yaml.SequenceNode) or not 0 < len(root.value) <= MAX_PROBES:
        raise ConfigError(f"{url}: must be a list of 1 to {MAX_PROBES:,} probes")
    return [_probe(node, f"{url}, line {node.start_mark.line + 1}", paths) for node in root.value]


def _probe(node: yaml.Node, where: str, paths: tuple[str, ...]) -> Probe:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    given = {key.value: value.value.strip() for key, value in pairs if _is_text(key) and _is_text(value)}
    if len(given) < len(pairs) or given.keys() - {"top_k"} != TEXTS.keys():
        raise ConfigError(f"{where}: a probe has one text each for query, namespace and expect, and may have top_k")
    for key, longest in TEXTS.items():
        if not 0 < len(given[key]) <= longest:
            raise ConfigError(f"{where}: `{key}` must have 1 to {longest:,} characters")
    if given.setdefault("top_k", str(Probe.top_k)) not in map(str, TOP_K):
        raise ConfigError(f"{where}: `top_k` must be a whole number from 1 to {TOP_K[-1]}")
    if not (namespace := normal(given["namespace"])).startswith(paths) or "*" in namespace:
        own = " or ".join(paths)
        raise ConfigError(f"{where}: `namespace` must be a path under the tenant's, {own}, without a wildcard")
    return Probe(given["query"], namespace, given["expect"], int(given["top_k"]))


def _is_text(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode)
