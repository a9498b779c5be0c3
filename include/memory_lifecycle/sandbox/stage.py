"""A folder with all that the demo needs: a populated sandbox, its logs, and a config that points at them."""

import pickle
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from memory_lifecycle import clock
from memory_lifecycle.errors import UsageError
from memory_lifecycle.lake.s3 import folder_at
from memory_lifecycle.sandbox import Sandbox
from memory_lifecycle.sandbox.memory import Memory
from memory_lifecycle.sandbox.world import businesses, populate
from memory_lifecycle.sandbox.world.businesses import SMALL_TALK

MARKER, MEMORIES = ".memory-lifecycle-demo", "memories.pickle"
LAG_SECONDS = 2  # AWS's is about two minutes, which the demo would have to wait out
DEFAULTS = {
    "list_lag_seconds": LAG_SECONDS + 1,
    "extraction_lag_seconds": 0,  # the sandbox extracts nothing
    "namespace_templates": ["/notes/{actorId}/"],
    "packing": {"after_days": 30, "lines": 6},
    "min_read_score": 0,
}
POLICIES: dict[str, dict[str, object]] = {
    "acme": {"mode": "live", "prune_days": 14, "kinds": {"episode": {"disposal": "delete"}}},
    "globex": {"mode": "soft", "max_records_per_user": 22, "holdout": 0.15, "probes": "probes.yaml"},
    "initech": {"mode": "shadow", "prune_days": 14},
}


@contextmanager
def staged(folder: Path, host: str = "127.0.0.1", port: int = 0, days_ago: int = 0) -> Iterator[Sandbox]:
    """Starts afresh in `folder`, and writes `config.yaml` and `env.sh` there, for a first night so long ago."""
    _empty(folder)
    with Sandbox(trail=folder / "trail", host=host, port=port) as sandbox:
        world = populate(sandbox, folder / "trail", folder / "usage-logs", clock.now())
        for memory in sandbox.memories.values():
            _converse(memory)
        config = {
            "lake": "lake",
            "trails": ["trail"],
            "usage_logs": ["usage-logs"],
            "schedule": {"retry_delay_seconds": 5},
            "defaults": DEFAULTS,
            "tenants": {name: {"memory_id": world.tenants[name], **policy} for name, policy in POLICIES.items()},
        }
        (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        (folder / "probes.yaml").write_text(
            yaml.safe_dump(_probes(sandbox.memories[world.tenants["globex"]], days_ago))
        )
        with _playing(sandbox, folder):
            yield sandbox


@contextmanager
def resumed(folder: Path) -> Iterator[Sandbox]:
    """As it was when it last stopped."""
    with Sandbox(trail=folder / "trail") as sandbox:
        sandbox.memories |= pickle.loads((folder / MEMORIES).read_bytes())
        with _playing(sandbox, folder):
            yield sandbox


def save(sandbox: Sandbox, folder: Path) -> None:
    folder_at(str(folder)).write(MEMORIES, pickle.dumps(sandbox.memories))


@contextmanager
def _playing(sandbox: Sandbox, folder: Path) -> Iterator[None]:
    sandbox.lag_seconds, sandbox.edits_lag = LAG_SECONDS, True
    exports = (f"export {name}={shlex.quote(value)}\n" for name, value in environment(sandbox, folder).items())
    (folder / "env.sh").write_text("".join(exports))
    try:
        yield
    finally:
        save(sandbox, folder)


def environment(sandbox: Sandbox, folder: Path) -> dict[str, str]:
    return {**sandbox.environment(), "MEMORY_LIFECYCLE_CONFIG": str(folder / "config.yaml")}


def _converse(memory: Memory) -> None:
    """So that an export and an erasure have events to find."""
    for user in businesses.ACTIVE + businesses.DEPARTED:
        for line in ("Hello, I need help with my account.", "Thank you, that is all for today."):
            memory.add_event(
                user, f"session-of-{user}", line, clock.now() - businesses.DAYS_SINCE_DEPARTURE * clock.DAY
            )


def _probes(memory: Memory, days_ago: int) -> list[dict[str, str]]:
    """For the newest facts of that day: one's first words must find its last."""
    older = (record for record in memory.records.values() if record.created < clock.now() - days_ago * clock.DAY)
    facts = [record for record in older if record.namespace.startswith("/facts/")]
    newest = sorted((fact for fact in facts if fact.text not in SMALL_TALK), key=lambda fact: fact.created)[-3:]
    return [
        {"query": query, "namespace": fact.namespace, "expect": expect.rstrip(".")}
        for fact in newest
        for query, _, expect in [fact.text.rpartition(" ")]
    ]


def _empty(folder: Path) -> None:
    contents = list(folder.glob("*"))
    if contents and not (folder / MARKER).exists():
        raise UsageError(f"{folder} holds files that are not the demo's; name an empty folder")
    for path in contents:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).touch()
