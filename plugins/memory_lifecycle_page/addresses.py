"""Where the console's pages are, and Airflow's own."""

from collections.abc import Mapping
from urllib.parse import quote, urlencode

from memory_lifecycle_page import NIGHTLY, PREFIX

root = ""  # the path under which Airflow is served. The plugin sets it, so that drawing a page needs no Airflow.


def page(path: str, /, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")})
    return f"{root}{PREFIX}/{path}?{given}" if given else f"{root}{PREFIX}/{path}"


def of(address: Mapping[str, str], **changes: object) -> str:
    """Of a cell's `to`."""
    if dag_id := {"night": NIGHTLY, "request": "memory_erase"}.get(address["page"]):
        return run(dag_id, address["run"])
    return page(quote(address["page"], safe=""), **{k: v for k, v in address.items() if k != "page"} | changes)


def run(dag_id: str, run_id: str) -> str:
    return page(f"dags/{dag_id}/runs/{quote(run_id, safe='')}")


def in_airflow(dag_id: str, run_id: str = "", task: str = "") -> str:
    """A mapped task is named `task[index]`, and all of its instances `task[]`."""
    name, is_mapped, index = task.removesuffix("]").partition("[")
    parts = ["dags", dag_id]
    if run_id:
        parts += ["runs", run_id]
    if task:
        parts += ["tasks", name]
    if is_mapped:
        parts += ["mapped", index] if index else ["mapped"]
    return f"{root}/" + "/".join(quote(part, safe="") for part in parts)
