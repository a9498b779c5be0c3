"""Keeps the two large tables small: merges the files of `access`, and drops the days past their retention."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby, product

import pyarrow as pa

from memory_lifecycle import clock
from memory_lifecycle.clock import DAY
from memory_lifecycle.config.fleet import can_overlap
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.folder import File, Folder
from memory_lifecycle.lake.registry import Registry
from memory_lifecycle.lake.table import ParquetFile, day_of
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Access
from memory_lifecycle.model.run import ACTING_WINDOW, Run
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.usage import bases
from memory_lifecycle.usage import history as merged
from memory_lifecycle.usage.bases import Bases
from memory_lifecycle.usage.history import History
from memory_lifecycle.usage.ledger import Ledger

log = logging.getLogger(__name__)

DENIED = "this role may not delete under {}, so the table stays as it is; update the stack"
MERGED_ROWS = 100_000  # a reader loads a file whole
FILES_A_RUN = 2000


@dataclass
class Tidied:
    merged: int = 0  # files
    dropped: int = 0  # days
    notes: list[str] = field(default_factory=list)  # what was put off, and why


def tidy(deployment: Deployment, run: Run) -> Tidied:
    """All of it is housekeeping of `access`: what cannot be done is noted, and waits for a later run."""
    result = Tidied()
    if not run.is_live:
        return result
    config, registry = deployment.config, deployment.registry
    with registry.lake.root.leased("ingest"):
        history = History(registry.lake, Ledger(registry.lake))
        merging, days = list(due(history, run.date)), config.retention.access_days
        if (merging or history.replaced or days) and _may_delete(history, result):
            history.folder.delete(history.replaced)
            for files in merging:
                try:
                    merge(history.folder, files)
                    result.merged += len(files)
                except DamagedError as error:
                    result.notes.append(str(error))
            if days:
                registry.reload()
                _drop_days(registry, history, result)
                if day := history.next_horizon(run.date, days):
                    _move_horizon(registry, history, day, result)
    log.info("access: %d files merged, %d days dropped", result.merged, result.dropped)
    for note in result.notes:
        log.warning("access: %s", note)
    return result


def drop_old_scores(tables: Tables, run: Run) -> list[str]:
    """Under each name that the tenant has had. Returns what was put off, and why."""
    days, scores = tables.registry.config.retention.scores_days, tables.scores
    if not (days and run.is_live):
        return []
    try:
        for day in scores.days(last=run.date - (days + 1) * clock.DAY):
            for folder in (scores.folder, *scores.earlier):
                folder.clear(f"date={day}")
    except PermissionError:
        return [DENIED.format(scores.folder.url())]
    return []


def _may_delete(history: History, result: Tidied) -> bool:
    """Asked first, since other readers would count a merged file and those that it replaces for good."""
    try:
        history.folder.delete([".probe"])
    except PermissionError:
        result.notes.append(DENIED.format(history.folder.url()))
        return False
    return True


def _move_horizon(registry: Registry, history: History, day: date, result: Tidied) -> None:
    tenants, fingerprint = registry.tenants, history.fingerprint(day)
    names = [name for name in tenants if registry.has_nights(name) or _is_being_handed_over(registry, name)]
    ready = in_parallel(lambda name: Bases(registry.lake, tenants[name].id).is_ready(day, fingerprint), names)
    waiting = [name for name, is_ready in zip(names, ready, strict=True) if not is_ready]
    waiting += [name for name in registry.config.tenants if name not in tenants]
    waiting += [name for name in registry.config.fleets if not registry.members(name)]
    if any(damaged <= day for damaged in history.damaged):
        result.notes.append(f"the days before {day} stay until the files that `access` has lost are back")
    elif waiting:
        some = ", ".join(waiting[:10])
        result.notes.append(f"the days before {day} stay until a night of {len(waiting)} tenants counts them: {some}")
    else:
        counted = {found.id for found in tenants.values() if not found.is_resting}
        history.folder.save(bases.horizon_path(day), bases.Horizon(clock.now(), counted))


def _is_being_handed_over(registry: Registry, name: str) -> bool:
    """It has left the config, and its records wait for a `tenant move`."""
    if name in registry.configured or not (scope := registry.tenants[name].scope):
        return False
    patterns = [p for f in registry.config.fleets.values() if f.memory_id == scope.memory_id for p in f.namespaces]
    return bool(registry.disagreement(name)) or any(can_overlap(*pair) for pair in product(scope.paths, patterns))


def _drop_days(registry: Registry, history: History, result: Tidied) -> None:
    """Once every night that began under an earlier horizon is over. Its file goes last, as the sign of work left."""
    if not (history.dropped or history.horizons[1:]):
        return
    *earlier, day = history.horizons
    if clock.now() < (found := bases.load_horizon(history.folder, day)).set_at + ACTING_WINDOW:
        return
    bases.keep_spare(registry.lake, day, found)
    list(in_parallel(lambda name: Bases(registry.lake, name).drop_before(day), found.tenants))
    for dropped in sorted(history.dropped):
        history.folder.clear(f"date={dropped}")
    history.folder.delete(map(bases.horizon_path, earlier))
    result.dropped = len(history.dropped)


def due(history: History, today: date) -> Iterator[list[File]]:
    """One run's work, by day and kind of evidence. The newest days come first, since every night reads those."""
    left = FILES_A_RUN
    for family, group in groupby(reversed(history.listed), lambda file: merged.family(file.path)):
        files, day = list(group), day_of(family)
        small = [file for file in files if merged.can_merge(file)][:left]
        # Even a single one: beside a merged file, it makes every reader ask whether it has been replaced.
        least = 1 if any(merged.is_merged(file.path) for file in files) else 2
        if day and day < today - DAY and day not in history.damaged and len(small) >= least:
            left -= len(small)
            yield small


def merge(folder: Folder, files: Sequence[File]) -> None:
    """Needs the ingest lease."""
    parts: dict[File, pa.Table] = {}
    rows = 0
    for file, data in zip(files, in_parallel(lambda file: folder.read(file.path), files, 8), strict=True):
        table = parquet.conform(Access, ParquetFile(Access, pa.BufferReader(data), folder.damaged(file.path)).read())
        if parts and rows + len(table) > MERGED_ROWS:
            _replace(folder, parts)
            parts, rows = {}, 0
        parts[file], rows = table, rows + len(table)
    _replace(folder, parts)


def _replace(folder: Folder, parts: dict[File, pa.Table]) -> None:
    merged.write_merged(folder, parts)
    folder.delete([file.path for file in parts])
