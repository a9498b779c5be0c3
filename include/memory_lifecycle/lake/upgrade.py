"""What earlier releases stored, in today's terms. It is converted on load, so a role that may only read can open it."""

from contextlib import suppress
from itertools import groupby
from typing import Any

import pyarrow.compute as pc

from memory_lifecycle.clock import EPOCH
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake.audit import Actions, is_live
from memory_lifecycle.lake.catalog import Catalog
from memory_lifecycle.lake.layout import Lake
from memory_lifecycle.lake.registers import Policies
from memory_lifecycle.lake.table import Table, day_of
from memory_lifecycle.model.rows import RunRow
from memory_lifecycle.model.scopes import Former, Scope

EVERY_TRAIL = "*"


def registration(lake: Lake, name: str) -> dict[str, Any] | None:
    """The fields of a tenant that the registry lacks. 0.1 had none, but kept the settings of each run."""
    if not (policies := Policies(lake.private("policies", name)).all()):
        return None
    runs, rows = Table(RunRow, lake.root / f"runs/tenant={name}"), list[RunRow]()
    if len(policies) > 1:
        with suppress(DamagedError):  # its night will name the file
            for _, paths in groupby(filter(is_live, runs.newest_first()), day_of):
                rows += (row for path in paths for row in runs.rows(path) if row.policy_version in policies)
                if any(not row.failed_steps for row in rows):
                    break
    rows.sort(key=lambda row: row.finished_at, reverse=True)
    longest = max(policies, key=lambda version: policies[version].archive_days)
    last = rows[0].policy_version if rows else longest
    accepted = next((row.policy_version for row in rows if not row.failed_steps), longest)
    scopes = {version: Scope.of(own.memory_id, own.paths) for version, own in policies.items()}
    return {
        "names": [name],
        "scope": scopes[last],
        "former": [Former(earlier, EPOCH) for earlier in set(scopes.values()) - {scopes[last]}],
        "policy_version": last,
        "accepted_version": accepted,
        "archive_days": policies[longest].archive_days,  # a shorter window takes an approval
    }


def note_former_memories(catalog: Catalog, actions: Actions, policies: Policies) -> None:
    """0.1 did not say which memory a copy came from, but the policy of its removal does."""
    settings, removals = policies.all(), actions.where(pc.field("action") == "archive")
    known = (row for row in removals if row.policy_version in settings)
    catalog.amend({str(row.record_id): {"memory_id": settings[row.policy_version].memory_id} for row in known})


def ledger_day(stored: dict[str, Any]) -> dict[str, Any]:
    """0.1 did not note in which trail it saw a search or an unread file, nor the size of the day's partition.

    A day with several trails therefore proves nothing about any one of them until it is read again.
    """
    if "unread" not in stored:  # as today's have not
        return stored
    if stored.get("unread_in") is None:
        stored["unread_in"] = {EVERY_TRAIL: stored["unread"]} if stored["unread"] else {}
    if stored.get("searched") and not stored.get("is_retraced"):
        listed = [name for name in stored["listed"] if not name.startswith("usage log ")]
        if len(trails := stored.get("searched_trails") or listed) == 1:
            stored.setdefault("searched_in", {})[trails[0]] = stored["searched"]
        else:
            stored["is_stale"] = True
    if stored.get("stored_bytes", -1) < 0:
        stored |= {"stored_bytes": 0, "is_unsized": bool(stored.get("searched"))}
    return stored
