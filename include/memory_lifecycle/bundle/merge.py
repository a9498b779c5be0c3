"""An MWAA environment has one `plugins.zip`, `requirements.txt` and `.airflowignore`, which other teams share."""

import io
import json
import re
import zipfile
from contextlib import suppress
from pathlib import Path, PurePosixPath

import yaml
from packaging.requirements import InvalidRequirement, Requirement

from memory_lifecycle.errors import UsageError

OURS = "# memory-lifecycle"  # ends each of our lines, so that a later bundle can replace them
OWNED = ".memory-lifecycle"  # lists our names in dags/


def merged(files: dict[str, bytes], theirs: Path, lake: str) -> dict[str, bytes]:
    """A bundle's files, with all that the environment's own in the folder `theirs` have beside ours."""
    found = {path.name: path.read_bytes() for path in theirs.iterdir() if path.is_file()}
    if "config.yaml" in found and _lake_of(found["config.yaml"]) != lake:
        raise UsageError(
            "the environment's dags/config.yaml is not for this lake. If it is ours, add your tenants to the config "
            "that it came from; if not, rename it"
        )
    names = sorted({name.split("/")[1] for name in files if name.startswith("dags/")})
    if clashes := _foreign(found).intersection(names) - {".airflowignore", OWNED}:
        raise UsageError(f"the environment has a dags/{min(clashes)} of its own, which ours would replace; rename one")
    ignored = [*_lines(found.get(".airflowignore", b"")), *_lines(files["dags/.airflowignore"])]
    return files | {
        f"dags/{OWNED}": _text(sorted({*names, *_lines(found.get(OWNED, b""))})),
        "dags/.airflowignore": _text(list(dict.fromkeys(ignored))),
        "requirements.txt": _requirements(files["requirements.txt"], found.get("requirements.txt", b"")),
        "plugins.zip": _plugins(files["plugins.zip"], found.get("plugins.zip")),
    }


def _foreign(found: dict[str, bytes]) -> set[str]:
    """What lies directly in its dags/, and is not ours. A bundle that was uploaded by hand left no list."""
    if "config.yaml" in found and OWNED not in found:
        return set()
    keys = (key for part in json.loads(found.get("listing.json") or "[]") or [] for key in part or [])
    return {PurePosixPath(key).name for key in keys}.difference(_lines(found.get(OWNED, b"")))


def _lake_of(config: bytes) -> str | None:
    with suppress(yaml.YAMLError, TypeError, KeyError):
        return str(yaml.safe_load(config)["lake"]).rstrip("/")
    return None


def _requirements(ours: bytes, theirs: bytes) -> bytes:
    """MWAA only logs a conflict, and then installs nothing for anyone."""
    pins = dict(line.split("==") for line in _lines(ours) if not line.startswith("#"))
    kept = [line for line in _lines(theirs) if not line.endswith(OURS)]
    for line in (re.sub(r"(^|\s)#.*|\\$", "", line) for line in kept):
        if "--hash" in line:
            raise UsageError("the environment's requirements.txt has hashes, so pip would refuse our lines")
        with suppress(InvalidRequirement):
            wanted = Requirement(line)
            if (version := pins.get(wanted.name.lower())) and version not in wanted.specifier:
                raise UsageError(f"the environment's requirements.txt has {wanted}, and this needs {version}")
    return _text([*kept, *(f"{name}=={version}  {OURS}" for name, version in pins.items())])


def _plugins(ours: bytes, theirs: bytes | None) -> bytes:
    if not theirs:
        return ours
    try:
        with zipfile.ZipFile(buffer := io.BytesIO(ours), "a") as both, zipfile.ZipFile(io.BytesIO(theirs)) as other:
            for entry in other.infolist():
                if not entry.filename.startswith(("memory_lifecycle_page/", "memory_lifecycle_plugin.py")):
                    both.writestr(entry, other.read(entry))
    except zipfile.BadZipFile:
        raise UsageError("the environment's plugins.zip is not a zip file") from None
    return buffer.getvalue()


def _lines(data: bytes) -> list[str]:
    try:
        return data.decode("utf-8-sig").splitlines()
    except UnicodeError:
        raise UsageError("the environment's requirements.txt or .airflowignore is not UTF-8; save it so") from None


def _text(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
