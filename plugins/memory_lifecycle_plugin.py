"""Adds the run page to Airflow: as a tab on each run, and as a link from the nightly DAG's tasks."""

from typing import Any
from urllib.parse import quote, urlsplit

from airflow.plugins_manager import AirflowPlugin
from airflow.sdk import BaseOperatorLink, conf

from memory_lifecycle_page import NIGHTLY

NAME, PREFIX = "Memory lifecycle", "/memory-lifecycle"


def address(dag_id: str, run_id: str) -> str:
    root = urlsplit(conf.get("api", "base_url", fallback="")).path.rstrip("/")
    return f"{root}{PREFIX}/dags/{dag_id}/runs/{run_id}"


async def serve(scope: Any, receive: Any, send: Any) -> None:
    # Every task loads the plugins, and none should pay for importing the web server.
    from memory_lifecycle_page.app import app

    await app(scope, receive, send)


class RunPageLink(BaseOperatorLink):
    """For roles that may not list plugins, and so get no tab."""

    name = NAME

    def get_link(self, operator: Any, *, ti_key: Any) -> str:
        return address(NIGHTLY, quote(ti_key.run_id, safe="")) if ti_key.dag_id == NIGHTLY else ""


class MemoryLifecyclePlugin(AirflowPlugin):
    name = "memory_lifecycle"
    fastapi_apps = [{"name": NAME, "app": serve, "url_prefix": PREFIX}]  # noqa: RUF012
    external_views = [  # noqa: RUF012
        {
            "name": NAME,
            "href": address("{DAG_ID}", "{RUN_ID}"),
            "destination": "dag_run",
            "url_route": "memory-lifecycle",
        }
    ]
    global_operator_extra_links = [RunPageLink()]  # noqa: RUF012
