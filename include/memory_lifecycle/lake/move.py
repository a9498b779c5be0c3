"""Moves a lake from a folder to S3. A copy that stayed behind would be out of an erasure's reach."""

from contextlib import ExitStack, suppress
from functools import partial

from memory_lifecycle.errors import LifecycleError, RefusedError, UsageError
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.layout import FORMAT, FORMAT_FILE, FORMAT_VERSION, SEAL, SECRET, Lake, MovedError
from memory_lifecycle.parallel import in_parallel

TABLES = ("access", "actions", "runs", "scores")
FOLDERS = (*TABLES, "alerts", "chain", "ingest", "private", "receipts", "reports", "witness")


def move(source: Folder, target: Folder, confirm: bool) -> int:
    """Returns the number of files. Once it has begun, the source refuses all else; if killed, it can be run again."""
    has_begun, paths = _has_begun(source, target), _contents(source)
    if not has_begun and target.names():
        raise RefusedError(
            f"{target.url()} holds another lake. Add your tenants to the config that uses it, or name another --stack"
        )
    if not confirm:
        return len(paths)
    with ExitStack() as leases:
        for name in source.names("leases"):
            leases.enter_context(source.leased(name, patience=0))
        source.save(FORMAT_FILE, {"version": FORMAT_VERSION, "moved_to": target.url()})
        paths = _contents(source)
        if SECRET in paths:
            _copy(source, target, SECRET)  # first, so that nothing enters another lake
        list(in_parallel(partial(_copy, source, target), paths))
        if target.exists(SECRET):
            target.create(FORMAT_FILE, FORMAT)
        source.delete(paths)
        source.purge()
        if _contents(source):
            raise LifecycleError(f"something wrote to {source.url()} while it was moved; stop that, and run this again")
        for name in FOLDERS:
            with suppress(OSError):  # they are empty, and one may be a link
                source.clear(name)
    return len(paths)


def _has_begun(source: Folder, target: Folder) -> bool:
    try:
        Lake.open(source)
    except MovedError as error:
        if error.place != target.url():
            raise
        return True
    return False


def _contents(source: Folder) -> list[str]:
    names = [name for name in source.names() if not name.startswith(".") and name not in (FORMAT_FILE, "leases")]
    if foreign := [name for name in names if name not in (*FOLDERS, SEAL)]:
        raise UsageError(f"{source.url(foreign[0])} is no part of a lake; move it out of that folder first")
    return [path for path in source.paths() if path.partition("/")[0] in names]


def _copy(source: Folder, target: Folder, path: str) -> None:
    """It replaces nothing: the target may have been used since an earlier try."""
    target.create(path, data := source.read(path))
    if target.read(path) != data:
        raise RefusedError(f"{target.url(path)} differs from {source.url(path)}, so the local lake was kept")
