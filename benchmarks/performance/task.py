"""A night's step, or a request, in a process of its own: python -m benchmarks.performance.task STEP RUN_ID DATE

With --airflow it first loads what a worker has loaded by then: the task runner, the DAG file and the provider's hooks.
"""

import runpy
import sys
from datetime import date
from importlib import import_module

from memory_lifecycle import clock
from memory_lifecycle.config import load_config
from memory_lifecycle.model.run import Run
from memory_lifecycle.parallel import share_the_worker
from memory_lifecycle.project import ROOT


def main(step: str, run_id: str, day: str, *flags: str) -> None:
    share_the_worker()
    from memory_lifecycle.aws.memory import Memory
    from memory_lifecycle.governance.erase import erase
    from memory_lifecycle.governance.export import export
    from memory_lifecycle.lake.tables import Tables
    from memory_lifecycle.nightly.audit import audit
    from memory_lifecycle.nightly.night import STEPS
    from memory_lifecycle.usage.ingest import catch_up

    config, run = load_config(), Run(run_id, date.fromisoformat(day), clock.now(), "benchmark")
    memory = Memory.of(config.tenant("acme"), config.rates)
    if "--airflow" in flags:
        import_module("airflow.sdk.execution_time.task_runner")
        runpy.run_path(str(ROOT / "dags/memory_lifecycle_nightly.py"))
        memory = import_module("memory_lifecycle.orchestration.context").memory_of(memory.settings)
    if step == "catch_up":
        catch_up(config, run).raise_failures()
    elif step == "export":
        export(Tables.open(config, "acme"), memory, run, "user-1").to_html()
    elif step == "erase":
        erase(Tables.open(config, "acme"), memory, run, ["user-1"], confirm=True)
    else:
        (STEPS | {"audit": audit})[step](Tables.open(config, "acme"), memory, run)


main(*sys.argv[1:])
