"""All tenants' rows as one summary, small enough for XCom and free of personal data."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from memory_lifecycle.model.rows import RunRow
from memory_lifecycle.model.run import Run


def report(run: Run, rows: Mapping[str, RunRow | None], problems: Sequence[str] = ()) -> dict[str, Any]:
    """`problems` are those that belong to no tenant."""
    failed = [name for name, row in rows.items() if row and row.outcome == "failed"]
    return {
        "run_id": run.id,
        "date": run.date.isoformat(),
        "source": "live" if run.is_live else "replay",
        "outcome": "failed" if failed or problems else "success",
        "problems": list(problems),
        "tenants": {name: msgspec.to_builtins(row) for name, row in rows.items() if row},
    }
