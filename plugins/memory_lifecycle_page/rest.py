"""Calls Airflow's own REST API as the person who is logged in, so that it checks and audits them as usual."""

from typing import Any
from urllib.parse import quote

import httpx
from anyio import from_thread
from fastapi import HTTPException, Request

from memory_lifecycle.jobs.night import Backfill
from memory_lifecycle_page import REVIEW, Conf


def start(request: Request, dag_id: str, run_id: str, conf: Conf) -> None:
    """A second run of one id is not started."""
    body = {"dag_run_id": run_id, "logical_date": None, "conf": conf}
    if (reply := _call(request, "POST", f"dags/{dag_id}/dagRuns", body)).status_code != 409:
        _require_success(reply, dag_id)


def backfill(request: Request, asked: Backfill) -> None:
    days = {"from_date": f"{asked.first}T00:00:00Z", "to_date": f"{asked.last}T23:59:59Z"}
    how = {"reprocess_behavior": "completed" if asked.again else "none", "max_active_runs": 2}
    _require_success(_call(request, "POST", "backfills", {"dag_id": asked.dag, **days, **how}), asked.dag)


def answer_question(request: Request, run_id: str, index: int, choice: str) -> None:
    """Takes it off Required Actions. If that is refused it stays there, and the answer stands all the same."""
    _call(request, "PATCH", f"{_question(run_id, index)}/hitlDetails", {"chosen_options": [choice]})


def withdraw_question(request: Request, run_id: str, index: int) -> None:
    """If it is still open after the next night, it is asked again."""
    _call(request, "PATCH", _question(run_id, index), {"new_state": "skipped"})


def _question(run_id: str, index: int) -> str:
    return f"dags/{REVIEW}/dagRuns/{quote(run_id, safe='')}/taskInstances/question.ask/{index}"


def _require_success(reply: httpx.Response, dag_id: str) -> None:
    if reply.status_code == 403:
        raise HTTPException(403, f"This needs the permission to start runs of {dag_id}.")
    if reply.is_error:
        why = str(reply.json().get("detail")).partition("\n")[0]
        raise HTTPException(reply.status_code, f"Airflow did not start {dag_id}: {why}")


def _call(request: Request, method: str, path: str, body: Any) -> httpx.Response:
    async def call() -> httpx.Response:
        headers = {
            name: request.headers[name] for name in ("authorization", "cookie", "referer") if name in request.headers
        }
        async with httpx.AsyncClient(transport=httpx.ASGITransport(request.scope["airflow"])) as client:
            url = f"{request.url.scheme}://{request.url.netloc}/api/v2/{path}"
            return await client.request(method, url, json=body, headers=headers)

    return from_thread.run(call)
