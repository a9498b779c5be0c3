"""What MWAA takes: `dags/` with the library and the config, `plugins.zip` with the library, and `requirements.txt`.

Beside them lie the stack's templates, and the scripts that deploy it all.
"""

import hashlib
import io
import json
import os
import re
import zipfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

from memory_lifecycle.bundle import stack
from memory_lifecycle.bundle.merge import merged
from memory_lifecycle.config import Config, load_config
from memory_lifecycle.errors import UsageError
from memory_lifecycle.project import LIBRARY, ROOT

MANIFEST = ".memory-lifecycle-bundle.json"
NOT_FOR_WORKERS = ("_project", "cli", "sandbox")
SETTINGS = r"defaults|(?:tenants|fleets)\.[^.]+(?:\.overrides\.[^.]+)?"
LOCATION = re.compile(rf"\.(lake|usage_logs|(?:(?:{SETTINGS})\.)?trails)(?:\.location)?")

LAGS = {"list_lag_seconds": 150, "extraction_lag_seconds": 1200}  # as reported of the service
Files = dict[str, bytes]


@dataclass(frozen=True)
class Bundle:
    files: Files
    warnings: list[str]


def build(
    config_file: Path, own_airflow: bool = False, stack_name: str = "memory-lifecycle", theirs: Path | None = None
) -> Bundle:
    """While the lake is a local folder, MWAA gets no DAGs: `stack.sh` must move it first."""
    config, warnings = load_config(config_file), list[str]()
    document, local = _with_absolute_folders(config_file)
    if not own_airflow and (unfit := list(_unfit_for_mwaa(config, local))):
        advice = "If the bundle is for an Airflow or a machine of your own, add --own-airflow."
        raise UsageError("\n  ".join(["this config would not be safe on MWAA:", *unfit]) + f"\n{advice}")

    scripts = stack.files(config, config_file, stack_name, own_airflow, warnings)
    files = _for_airflow(config, config_file, warnings) | {"dags/config.yaml": document}
    if theirs:
        files = merged(files, theirs, config.lake)
    return Bundle(scripts if "lake" in local and not own_airflow else scripts | files, warnings)


def _for_airflow(config: Config, config_file: Path, warnings: list[str]) -> Files:
    dags = {path.name: path.read_bytes() for path in (ROOT / "dags").glob("*.py")}
    imported = _under(LIBRARY.name, _read(LIBRARY, NOT_FOR_WORKERS))
    # For the web server, which gets no dags/. Where it lies, no task finds it before the copy that is in dags/.
    plugins = _read(ROOT / "plugins") | _under("memory_lifecycle_page/library", imported)

    modules = {t.scorer.partition(":")[0].partition(".")[0] for t in config.all_settings.values() if ":" in t.scorer}
    for module in sorted(modules - {LIBRARY.name}):
        if f"{module}.py" in dags:
            raise UsageError(f"the scorer's module {module} has the name of a DAG file; rename it")
        if not (found := _module(config_file.parent, module)):
            warnings.append(f"the scorer's module {module} is not beside the config; the workers must have it")
        imported |= found

    # In either of Airflow's syntaxes, these keep it from parsing as DAGs what the DAGs import.
    ignored = sorted({"".join(name.partition("/")[:2]) for name in imported})
    dags |= imported | {".airflowignore": "".join(f"{name}\n" for name in ignored).encode()}
    rest = {"plugins.zip": _zip(plugins), "requirements.txt": (ROOT / "requirements.txt").read_bytes()}
    return _under("dags", dags) | rest


def _unfit_for_mwaa(config: Config, local: list[str]) -> Iterator[str]:
    for key in (key for key in local if key != "lake"):
        yield f"{key} names a local folder, which MWAA's workers neither share nor keep; use s3://"
    for place, settings in config.all_settings.items():
        if settings.probes and not settings.probes.startswith("s3://"):
            yield f"{place}.probes is a local file, which is not bundled; put it under the lake's private/ on S3"
        for key, least in LAGS.items():
            if (seconds := getattr(settings, key)) < least:
                yield f"{place}.{key} is {seconds:g}, and the service can take {least}; leave it out"


def write(files: Files, out: Path) -> None:
    """Replaces or removes only what an earlier bundle wrote there, and nobody has edited since."""
    earlier = _manifest(out)
    ours = {name for name, digest in earlier.items() if _holds(out / name, digest)}
    if foreign := [name for name in sorted(files) if name not in ours and os.path.lexists(out / name)]:
        raise UsageError(
            f"{out / foreign[0]} was edited, or is not from a bundle, so nothing was written; "
            "move it away or name another folder"
        )
    for name in ours:  # a script that is running goes on reading its old self
        (out / name).unlink()
    for name, content in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(content)
    (out / MANIFEST).write_text(json.dumps({name: _digest(files[name]) for name in sorted(files)}, indent=1))


def _with_absolute_folders(config_file: Path) -> tuple[bytes, list[str]]:
    """And the keys that name one. A relative path would name another folder once the config has moved.

    Edits YAML's nodes, because loading and dumping would turn a tenant named `no` or `010` into something else.
    """
    root, local = yaml.compose(config_file.read_bytes(), yaml.SafeLoader), dict[str, None]()

    def absolute(node: yaml.Node, path: str) -> yaml.Node:
        """A copy, since an alias can give one node to keys that mean different things."""
        if isinstance(node, yaml.MappingNode):
            pairs = [(k, absolute(v, path if k.value == "<<" else f"{path}.{k.value}")) for k, v in node.value]
            return yaml.MappingNode(node.tag, pairs, flow_style=node.flow_style)
        if isinstance(node, yaml.SequenceNode):
            return yaml.SequenceNode(
                node.tag, [absolute(item, path) for item in node.value], flow_style=node.flow_style
            )
        if (found := LOCATION.fullmatch(path)) and "://" not in node.value and not node.tag.endswith(":null"):
            local[found[1]] = None
            folder = Path(config_file.parent, Path(node.value.strip()).expanduser()).resolve()
            return yaml.ScalarNode("tag:yaml.org,2002:str", str(folder))
        return node

    assert root
    edited = absolute(root, "")
    return str(yaml.serialize(edited)).encode() if local else config_file.read_bytes(), list(local)


def _module(folder: Path, name: str) -> Files:
    file = folder / f"{name}.py"
    return {file.name: file.read_bytes()} if file.is_file() else _under(name, _read(folder / name))


def _read(folder: Path, without: Collection[str] = ()) -> Files:
    paths = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    return {
        path.as_posix(): (folder / path).read_bytes()
        for path in paths
        if "__pycache__" not in path.parts and path.parts[0] not in without
    }


def _under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def _zip(files: Files) -> bytes:
    """Without timestamps: a changed `plugins.zip` costs a restart of the environment."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _manifest(out: Path) -> dict[str, str]:
    try:
        return dict(json.loads((out / MANIFEST).read_bytes()))
    except FileNotFoundError:
        return {}
    except NotADirectoryError:
        raise UsageError(f"{out} is not a folder") from None
    except (ValueError, TypeError):
        raise UsageError(f"{out / MANIFEST} is damaged; name another folder") from None


def _holds(path: Path, digest: str) -> bool:
    return path.is_file() and not path.is_symlink() and _digest(path.read_bytes()) == digest


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
