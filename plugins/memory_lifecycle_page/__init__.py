"""The console. MWAA's web server may reach neither the library nor S3, so only `lake` needs more than Airflow."""

from typing import Any

PREFIX = "/memory-lifecycle"
NIGHTLY, INGEST, REVIEW, INSPECT = "memory_lifecycle", "memory_access_ingest", "memory_review", "memory_inspect"
REQUESTS = (
    "memory_erase",
    "memory_export",
    "memory_forget",
    "memory_hold",
    "memory_repair",
    "memory_restore",
    "memory_tenant",
    INSPECT,
)
DAGS = (NIGHTLY, INGEST, REVIEW, *REQUESTS)

Report = dict[str, Any]  # what the `report` task returns
Row = dict[str, Any]  # a tenant's row of `runs`, within a report
Page = dict[str, Any]  # as `memory_lifecycle.console.blocks` has it
Conf = dict[str, Any]  # a run's parameters
