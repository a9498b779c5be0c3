"""From a YAML file to a `Config`, or to a message that names each wrong key."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from memory_lifecycle.config.fields import overlay
from memory_lifecycle.config.settings import Config
from memory_lifecycle.config.tenant import Tenant
from memory_lifecycle.errors import ConfigError
from memory_lifecycle.project import CONFIG

MAX_BYTES = 1 << 20
MAX_VALUES = 500_000
CATALOGUED = {"memory_id", "namespace", "namespaces", "strategy_kinds", "namespace_templates", "screening"}
SCORERS_OWN = {"weights", "threshold", "consolidate_below"}


class TextLoader(yaml.SafeLoader):
    """Leaves scalars as text for the settings to interpret. YAML would read 010 as 8 and `no` as false."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


def config_path() -> Path:
    """`$MEMORY_LIFECYCLE_CONFIG`, else the `config.yaml` beside the library, in `include/` or in a bundle."""
    return Path(os.environ.get("MEMORY_LIFECYCLE_CONFIG") or CONFIG)


def load_config(path: str | Path | None = None) -> Config:
    path = Path(path or config_path())
    with _naming(path):
        return _validate(_read(path, "lake and tenants"), path.parent)


def parse_config(data: bytes) -> Config:
    """A bundle's, in which no path is relative."""
    with _naming("config.yaml"):
        return _validate(_parse(data, "lake and tenants"), Path("/"))


def load_policies(path: Path, tenant: Tenant) -> dict[str, Tenant]:
    """A file of candidates by name, each laid over what the config says of the tenant."""
    with _naming(path):
        return _policies(_read(path, "named policies"), tenant)


def parse_policies(text: str, tenant: Tenant) -> dict[str, Tenant]:
    """The same, as typed into a form."""
    with _naming("policies"):
        return _policies(_parse(text.encode(), "named policies"), tenant)


def _policies(document: dict[str, Any], tenant: Tenant) -> dict[str, Tenant]:
    return {str(name): candidate(name, changes, tenant) for name, changes in document.items()}


@contextmanager
def _naming(path: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from None
    except RecursionError:
        raise ConfigError(f"{path}: nested too deeply") from None
    except (ConfigError, ValueError, yaml.YAMLError) as error:
        raise ConfigError(f"{path}: {error}") from None


def _read(path: Path, contents: str) -> dict[str, Any]:
    with path.open("rb") as file:
        return _parse(file.read(MAX_BYTES + 1), contents)


def _parse(data: bytes, contents: str) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        raise ConfigError("larger than 1 MiB")
    loader = TextLoader(data)
    root = loader.get_single_node()
    if not isinstance(root, yaml.MappingNode):
        raise ConfigError(f"must be a mapping with {contents}")
    if _expanded_size(root, {}) > MAX_VALUES:
        raise ConfigError(f"its aliases and merge keys expand to more than {MAX_VALUES:,} values")
    _refuse_repeats(root, "", set())
    document: dict[str, Any] = loader.construct_document(root)
    return document


def _expanded_size(node: yaml.Node, known: dict[int, int]) -> int:
    """A few lines of aliases can stand for billions of values."""
    if id(node) not in known:
        inner = chain.from_iterable(node.value) if isinstance(node, yaml.MappingNode) else node.value
        known[id(node)] = 1 if isinstance(node, yaml.ScalarNode) else 1 + sum(_expanded_size(n, known) for n in inner)
    return known[id(node)]


def _refuse_repeats(mapping: yaml.MappingNode, path: str, visited: set[int]) -> None:
    visited.add(id(mapping))
    seen = set()
    for key, value in mapping.value:
        if str(key.value) in seen:
            raise ConfigError(f"{path}{key.value}: repeated on line {key.start_mark.line + 1}")
        seen.add(str(key.value))
        if isinstance(value, yaml.MappingNode) and id(value) not in visited:
            _refuse_repeats(value, f"{path}{key.value}.", visited)


def _validate(document: dict[str, Any], folder: Path) -> Config:
    defaults = document.pop("defaults", None) or {}
    if not isinstance(defaults, dict):
        raise ConfigError("defaults: must be a mapping of tenant settings")
    given, own, fleets = document, document.get("tenants"), document.get("fleets")
    document = {key: value for key, value in document.items() if value is not None}
    if isinstance(own, dict):
        document["tenants"] = {name: overlay(defaults, settings) for name, settings in own.items()}
    if isinstance(fleets, dict):
        document["fleets"] = {name: _over_defaults(defaults, settings) for name, settings in fleets.items()}
    try:
        return Config.model_validate(document, context={"folder": folder})
    except ValidationError as error:
        real = [problem for problem in error.errors() if problem["type"] != "default_factory_not_called"]
        lines = dict.fromkeys(_explain(problem, defaults, given) for problem in real)
        raise ConfigError("not valid\n  " + "\n  ".join(lines)) from None


def _over_defaults(defaults: dict[str, Any], fleet: Any) -> Any:
    """A fleet's place is its own, but for a memory that all share."""
    unfit = {"namespace", "namespaces"}
    if isinstance(fleet, dict) and "memory_names" in fleet:
        unfit.add("memory_id")
    return overlay({key: value for key, value in defaults.items() if key not in unfit}, fleet)


def candidate(name: str, changes: Any, tenant: Tenant) -> Tenant:
    if not isinstance(changes, dict) or name == "current":
        raise ConfigError(f"{name}: must be a mapping of tenant settings, under a name other than `current`")
    if fixed := changes.keys() & CATALOGUED:
        raise ConfigError(f"{name}.{min(fixed)}: the records were listed with this setting, so a replay cannot vary it")
    given = tenant.model_dump(exclude_unset=True, exclude=SCORERS_OWN if "scorer" in changes else None)
    try:
        return Tenant.model_validate(overlay(given, changes))
    except ValidationError as error:
        real = [problem for problem in error.errors() if problem["type"] != "default_factory_not_called"]
        raise ConfigError("; ".join(f"{name}.{_explain(problem, {}, {})}" for problem in real)) from None


def _explain(problem: Mapping[str, Any], defaults: Any, document: Any) -> str:
    path = [part for part in problem["loc"] if part != "[key]"]
    if path[:1] == ["fleets"] and path[2:3] == ["overrides"] and path[4:] and not _has(document, path):
        del path[2:4]  # it has the fleet's own mistake
    if path[2:] and path[0] in ("tenants", "fleets") and _has(defaults, path[2:]) and not _has(document, path):
        path = ["defaults", *path[2:]]
    message = "unknown key" if problem["type"] == "extra_forbidden" else problem["msg"].removeprefix("Value error, ")
    given = f" (got {problem['input']!r})" if isinstance(problem["input"], str) and message != "unknown key" else ""
    return f"{'.'.join(map(str, path))}: {message}{given}".removeprefix(": ")


def _has(document: Any, path: list[Any]) -> bool:
    if not path or isinstance(document, list):
        return True
    return isinstance(document, dict) and path[0] in document and _has(document[path[0]], path[1:])
