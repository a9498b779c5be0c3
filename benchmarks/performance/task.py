"""A night's step, or a request, in a process of its own: python -m benchmarks.performance.task STEP RUN_ID DATE

With --airflow it first loads what a worker has loaded by then: the task runner, the DAG file and the provider's hooks.
"""

import runpy
import sys
from datetime import date
from importlib import import_module

from memory_lifecycle import clock
from memory_lifecycle.model.run import Run
from memory_lifecycle.parallel import share_the_worker
from memory_lifecycle.project import ROOT


def main(step: str, run_id: str, day: str, *flags: str) -> None:
    share_the_worker()
    from memory_lifecycle.deployment import Deployment
    from memory_lifecycle.governance.erase import erase
    from memory_lifecycle.governance.export import export
    from memory_lifecycle.night.audit import audit
    from memory_lifecycle.night.sequence import STEPS
    from memory_lifecycle.usage.ingest import catch_up

    deployment, run = Deployment.load(), Run(run_id, date.fromisoformat(day), clock.now(), "benchmark")
    if "--airflow" in flags:
        import_module("airflow.sdk.execution_time.task_runner")
        runpy.run_path(str(ROOT / "dags/memory_lifecycle_nightly.py"))
        deployment = import_module("memory_lifecycle.orchestration.context").deployment()
    if step == "catch_up":
        catch_up(deployment, run).raise_failures()
    elif step == "export":
        export(*deployment.tenant("acme"), run, "user-1").to_html()
    elif step == "erase":
        erase(*deployment.tenant("acme"), run, ["user-1"], confirm=True)
    elif step == "audit":
        audit(*deployment.tenant("acme"), run)
    else:
        STEPS[step].take(*deployment.tenant("acme"), run)


if __name__ == "__main__":
    main(*sys.argv[1:])
