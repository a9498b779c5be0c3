"""The run page. MWAA's web server may reach neither the library nor S3, so this needs only Airflow and its database."""

from typing import Any

NIGHTLY = "memory_lifecycle"

Report = dict[str, Any]  # what the `report` task returns
Row = dict[str, Any]  # a tenant's row of `runs`, within a report
