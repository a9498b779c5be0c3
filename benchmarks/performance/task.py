"""One step of a tenant's night in a process of its own: python -m benchmarks.performance.task STEP RUN_ID DATE

With --airflow it first loads what a worker has loaded by then: the task runner, the DAG file and the provider's hooks.
"""

import runpy
import sys
from datetime import date
from importlib import import_module

from memory_lifecycle import clock
from memory_lifecycle.config import load_config
from memory_lifecycle.project import ROOT
from memory_lifecycle.steps.audit import audit
from memory_lifecycle.steps.context.run import Run
from memory_lifecycle.steps.context.workspace import Workspace
from memory_lifecycle.steps.ingest import catch_up
from memory_lifecycle.steps.night import STEPS

step, run_id, day, *flags = sys.argv[1:]
if "--airflow" in flags:
    import_module("airflow.sdk.execution_time.task_runner")
    runpy.run_path(str(ROOT / "dags/memory_lifecycle_nightly.py"))
    workspace = import_module("memory_lifecycle.orchestration.nightly").workspace_of("acme")
else:
    workspace = Workspace(load_config(), "acme")

run = Run(run_id, date.fromisoformat(day), clock.now(), "benchmark")
if step == "catch_up":
    catch_up(workspace.config, run).raise_failures()
else:
    (STEPS | {"audit": audit})[step](workspace, run)
