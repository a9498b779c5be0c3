"""The default policy record by record, for facts on covered days: the lake's Parquet in, scores out."""

import hashlib
import math
import sys
from bisect import bisect_left
from collections import defaultdict
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

DAY = 86_400
lake, as_of, last_gap_end = Path(sys.argv[1]), int(sys.argv[3]), int(sys.argv[4])
secret, rate = (lake / "private/secret").read_bytes(), -math.log(0.3) / 45


def decay(age: float, idle: float, accesses: int) -> float:
    return 0.40 * math.exp(-rate * age) + 0.35 * math.exp(-rate * idle) + 0.25 * min(accesses / 50, 1)


def rows(path: Path, *names: str) -> zip:  # type: ignore[type-arg]
    columns = pq.ParquetFile(path).read(names).columns
    return zip(*((c.cast("int64") if pa.types.is_timestamp(c.type) else c).to_pylist() for c in columns), strict=True)


reads, searches = defaultdict(list), defaultdict(list)
for file in sorted(lake.glob("access/*/*.parquet")):
    for at, record_id, scope in rows(file, "at", "record_id", "scope"):
        if (second := at // 1_000_000) < as_of:
            (reads[record_id] if record_id else searches[scope]).append(second)
for times in searches.values():
    times.sort()

scores = []
catalog = lake / "private/catalog/tenant=acme/catalog.parquet"
for record_id, namespace, created, origin, held in rows(
    catalog, "record_id", "namespace", "created", "origin", "legal_hold"
):
    if created / 1e6 >= as_of:
        continue
    searched = searches[hashlib.blake2b(namespace.encode(), key=secret, digest_size=16).hexdigest()]
    accesses = reads[record_id] + searched[bisect_left(searched, created // 1_000_000) :]
    age = (as_of - origin / 1e6) / DAY
    idle = min(age, (as_of - max(accesses, default=0)) / DAY)
    score = decay(age, idle, len(accesses))
    if held:
        decision, reason = "keep", "legal_hold"
    elif age > 365:
        decision, reason = "expire", "ttl"
    elif idle < 14:
        decision, reason = "keep", "recent"
    elif score >= 0.3:
        decision, reason = "keep", "useful"
    elif origin / 1e6 <= last_gap_end and decay(age, min(idle, (as_of - last_gap_end) / DAY), len(accesses) + 1) >= 0.3:
        decision, reason = "keep", "usage_unknown"
    else:
        decision, reason = "prune", "low_score"
    recent = sum(second >= as_of - 30 * DAY for second in accesses)
    scores.append((record_id, score, len(accesses), recent, decision, reason))

names = ["record_id", "score", "access_count", "recent_accesses", "decision", "reason"]
pq.write_table(pa.table(list(zip(*scores, strict=True)), names), sys.argv[2], compression="zstd")
