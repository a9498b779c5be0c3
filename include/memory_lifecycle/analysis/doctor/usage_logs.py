"""Do the agents' usage logs arrive, and can they be read?"""

from collections.abc import Collection

from memory_lifecycle.analysis.doctor.finding import Result
from memory_lifecycle.analysis.doctor.storage import RECENT_DAYS, RECENT_FILES, parse, recent_files
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.usage.sources import UsageLog

TRACK = "Give the agent's `track` this location and the client that really searches; see docs/agent.md."


def usage_log(location: str, folder: Folder, memory_ids: Collection[str]) -> Result:
    """It is read until a line names one of the memories."""
    log = UsageLog(location, folder)
    if not (files := recent_files(log)):
        return Result("warning", f"no file was written in {RECENT_DAYS} days, so searches are blind", TRACK)
    for read, parsed in enumerate(in_parallel(lambda file: parse(log, file), files[:RECENT_FILES], 4), 1):
        if not parsed:
            fix = "Allow s3:GetObject and kms:Decrypt. `memory-lifecycle ingest` names each file."
            return Result("failed", f"1 of {read} files tried is unreadable", fix)
        if parsed.malformed:
            return Result("warning", f"a file has malformed lines: {parsed.causes[0]}", "docs/usage.md has the format.")
        if any(access.memory_id in memory_ids for access in parsed.accesses):
            return Result("ok", f"{len(files):,} files in {RECENT_DAYS} days; read {read:,}")
    return Result("warning", "no recent line names a memory of these tenants, so their searches are blind", TRACK)
