"""A task of the fleet `shop`, as a worker has it: python -m benchmarks.performance.fleet_task STEP [SHARD]"""

import runpy
import sys
from importlib import import_module

from memory_lifecycle import clock
from memory_lifecycle.model.run import Run
from memory_lifecycle.project import ROOT


def main(step: str, shard: str = "0") -> None:
    import_module("airflow.sdk.execution_time.task_runner")
    runpy.run_path(str(ROOT / "dags/memory_lifecycle_nightly.py"))
    from memory_lifecycle.fleet import audit, choose, discover
    from memory_lifecycle.fleet.shard import Shard
    from memory_lifecycle.orchestration import context

    registry, run = context.registry, Run("night", clock.today(), clock.now(), "benchmark")
    if step == "discover":
        discover.discover(registry(), "shop", context.memory_of, run)
    elif step in ("score", "act"):
        config = context.load_config()
        getattr(Shard(config, "shop", int(shard), context.memory_of, run, context.open_s3(config)), step)()
    else:
        {"choose": choose.choose, "audit": audit.audit}[step](registry(), "shop", run)


main(*sys.argv[1:])
