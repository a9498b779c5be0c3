"""python -m benchmarks [NAME ...]: the benchmarks named, or all."""

import compileall
import sys
import tempfile
from pathlib import Path

from benchmarks import packing
from benchmarks.forgetting import junk, locomo, trace
from benchmarks.forgetting.data import MissingDataError
from benchmarks.performance import age, calls, console, fleet, footprint, ingest, jobs, scan, scoring
from memory_lifecycle.project import LIBRARY

BENCHMARKS = {
    "first-search": packing.first_search,
    "visits": packing.visits,
    "packing": packing.large_tenant,
    "absent": locomo.absent,
    "locomo": locomo.budget,
    "trace": trace.lost_reads,
    "junk": junk.rules,
    "value": scoring.value,
    "ingest": ingest.large_files,
    "small-files": ingest.small_files,
    "score": scoring.million,
    "history": scoring.long_history,
    "age": age.years,
    "backfill": scoring.backfill,
    "whatif": scoring.whatif,
    "footprint": footprint.tenants,
    "fleet": fleet.customers,
    "thousands": fleet.ten_thousand,
    "long-records": footprint.long_records,
    "millions": footprint.millions_by_value,
    "namespace": footprint.one_namespace,
    "rights": footprint.one_user,
    "scan": scan.large_memory,
    "console": console.pages,
    "jobs": jobs.timed,
    "calls": calls.removal,
    "consolidate": calls.consolidation,
    "opinions": calls.opinions,
    "parse": calls.parsing,
}


def main() -> None:
    if unknown := set(sys.argv[1:]) - BENCHMARKS.keys():
        sys.exit(f"no benchmark {min(unknown)!r}; there are: {', '.join(BENCHMARKS)}")
    compileall.compile_dir(LIBRARY, quiet=1)  # as an installed package is, and as the peers' libraries are
    not_run = []
    for name in sys.argv[1:] or BENCHMARKS:
        print(f"\n{name}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            try:
                for line in BENCHMARKS[name](Path(folder)):
                    print(f"  {line}", flush=True)
            except MissingDataError as error:
                print(f"  NOT RUN: {error}", flush=True)
                not_run.append(name)
    sys.exit(f"\nnot run for lack of data: {', '.join(not_run)}" if not_run else 0)


if __name__ == "__main__":
    main()
