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
    from memory_lifecycle.night.fleet import audit, choose, discover
    from memory_lifecycle.night.fleet.shard import Shard
    from memory_lifecycle.orchestration import context

    deployment, run = context.deployment(), Run("night", clock.today(), clock.now(), "benchmark")
    if step in ("score", "act"):
        getattr(Shard(deployment, "shop", int(shard), run), step)()
    else:
        {"discover": discover.discover, "choose": choose.choose, "audit": audit.audit}[step](deployment, "shop", run)


if __name__ == "__main__":
    main(*sys.argv[1:])
