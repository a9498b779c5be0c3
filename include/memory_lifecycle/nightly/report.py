"""All tenants' rows as one summary, small enough for XCom and free of personal data."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from memory_lifecycle.config import Config
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.lake.folder import OpenS3, default_s3
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import RunRow
from memory_lifecycle.model.run import Run


def report(
    run: Run, rows: Mapping[str, RunRow | None], problems: Sequence[str] = (), heads: Mapping[str, str] = {}
) -> dict[str, Any]:
    """`problems` are those that belong to no tenant."""
    failed = [name for name, row in rows.items() if row and row.outcome == "failed"]
    return {
        "run_id": run.id,
        "date": run.date.isoformat(),
        "source": "live" if run.is_live else "replay",
        "outcome": "failed" if failed or problems else "success",
        "problems": list(problems),
        "tenants": {name: msgspec.to_builtins(row) for name, row in rows.items() if row},
        "audit_heads": dict(heads),
    }


def audit_heads(config: Config, tenants: Iterable[str], open_s3: OpenS3 = default_s3) -> dict[str, str]:
    """The head of each audit chain that can be read. Kept outside the lake, it shows if the chain is rewritten."""
    heads = {}
    for name in tenants:
        with suppress(LifecycleError, OSError):  # the tenant's own row says what is wrong with its lake
            if head := Tables.open(config, name, open_s3).chain.head():
                heads[name] = head.digest
    return heads
