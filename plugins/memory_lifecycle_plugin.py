"""Adds the console to Airflow: in its navigation, as a tab on each run, and as a link from our DAGs' tasks."""

import sys
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from airflow.plugins_manager import AirflowPlugin
from airflow.sdk import BaseOperatorLink, conf

from memory_lifecycle_page import PREFIX, addresses

addresses.root = urlsplit(conf.get("api", "base_url", fallback="")).path.rstrip("/")

NAME = "Memory lifecycle"
ICON = (
    "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24' fill='none' stroke='{}' stroke-width='2' "
    "stroke-linecap='round'><rect x='5' y='5' width='14' height='14' rx='3'/>"
    "<path d='M9 2v3m6-3v3M9 19v3m6-3v3M2 9h3m-3 6h3m14-6h3m-3 6h3M9.5 10h5m-5 4h3'/></svg>"
)


async def serve(scope: Any, receive: Any, send: Any) -> None:
    # Every task loads the plugins, and none should pay for importing the web server.
    from memory_lifecycle_page.app import app

    await app(scope | {"airflow": scope["app"]}, receive, send)


def on_start(app: Any) -> Any:
    """Airflow has no other hook for the start of its web server than the making of a middleware."""
    from memory_lifecycle_page.access import declare_permission

    sys.path.append(str(Path(addresses.__file__).with_name("library")))  # a bundle's, since MWAA gives it no dags/
    declare_permission()
    return app


class RunPageLink(BaseOperatorLink):
    """For roles that may not list plugins, and so get no tab."""

    name = NAME

    def get_link(self, operator: Any, *, ti_key: Any) -> str:
        return addresses.run(ti_key.dag_id, ti_key.run_id) if ti_key.dag_id.startswith("memory_") else ""


class MemoryLifecyclePlugin(AirflowPlugin):
    name = "memory_lifecycle"
    fastapi_apps = [{"name": NAME, "app": serve, "url_prefix": PREFIX}]  # noqa: RUF012
    fastapi_root_middlewares = [{"name": NAME, "middleware": on_start}]  # noqa: RUF012
    external_views = [  # noqa: RUF012
        {
            "name": "Memory",
            "href": addresses.page(""),
            "destination": "nav",
            "nav_top_level": True,
            "url_route": "memory",
            "icon": f"data:image/svg+xml,{quote(ICON.format('#8094b4'))}",
            "icon_dark_mode": f"data:image/svg+xml,{quote(ICON.format('#e2e8f0'))}",
        },
        {
            "name": NAME,
            "href": addresses.page("dags/{DAG_ID}/runs/{RUN_ID}"),
            "destination": "dag_run",
            "url_route": "memory-lifecycle",
        },
    ]
    global_operator_extra_links = [RunPageLink()]  # noqa: RUF012
