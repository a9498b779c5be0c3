"""Do the service's time filters find what a full listing does? A night trusts them to show every recent edit."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice

from memory_lifecycle import clock
from memory_lifecycle.analysis.doctor.finding import Result
from memory_lifecycle.analysis.doctor.memory import SAMPLE
from memory_lifecycle.aws.memory import Memory, Stored, when

ENDS = 500  # an index that was added later would lack the oldest records, and one that lags the newest
MARGIN = timedelta(seconds=1)
FIX = "Set `full_listings: true`, and report it with the output of `selftest`."


def time_filters(memory: Memory) -> Result:
    if memory.settings.full_listings:
        return Result("skipped", "`full_listings` is on, so nothing relies on them")
    settled = clock.now() - memory.settings.list_lag
    records = [record for record in islice(memory.records(), SAMPLE) if record.updated <= settled]
    if not records:
        return Result("skipped", "there are no records to compare")
    compared = set[str]()
    for field in ("createdAt", "updatedAt"):
        records.sort(key=lambda record: _time(record, field))
        for some in filter(None, (records[:ENDS], records[ENDS:][-ENDS:])):
            first, last = _time(some[0], field) - MARGIN, _time(some[-1], field) + MARGIN
            unseen = {record.record_id: record for record in some}
            for found in memory.records("/", when(field, "AFTER", first), when(field, "BEFORE", last)):
                if not first - MARGIN <= _time(found, field) <= last + MARGIN:
                    return Result("warning", f"a filter on {field} lets other records through, so nights are slow", FIX)
                unseen.pop(found.record_id, None)
            if missed := list(_unchanged(memory, unseen)):
                detail = f"a filter on {field} misses {len(missed):,} of {len(some):,} records that a full listing has"
                return Result("failed", detail, FIX)
            compared.update(record.record_id for record in some)
    return Result("ok", f"filtered and full listings agree on {len(compared):,} records")


def _time(record: Stored, field: str) -> datetime:
    return record.created if field == "createdAt" else record.updated


def _unchanged(memory: Memory, records: dict[str, Stored]) -> Iterator[Stored]:
    """The service may have edited or deleted some between the two listings."""
    again = memory.records_in({record.namespace for record in records.values()})
    return (record for record in again if records.get(record.record_id) == record)
