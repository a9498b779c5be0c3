"""The console. MWAA's web server may have neither pandas nor a route to S3, so only `lake` needs those."""

from typing import Any

PREFIX = "/memory-lifecycle"
NIGHTLY, REVIEW, INSPECT = "memory_lifecycle", "memory_review", "memory_inspect"

Report = dict[str, Any]  # what the `report` task returns
Row = dict[str, Any]  # a tenant's row of `runs`, within a report
Page = dict[str, Any]  # as `memory_lifecycle.pages.blocks` has it
Conf = dict[str, Any]  # a run's parameters
