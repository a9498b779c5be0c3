"""The overview, and the pages that come from the lake."""

from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import HTMLResponse

from memory_lifecycle.pages.blocks import ROWS
from memory_lifecycle.pages.query import PAGES
from memory_lifecycle_page import INSPECT, NIGHTLY, Row, attention, database, figures, lake, overview
from memory_lifecycle_page.access import Reader
from memory_lifecycle_page.render import render
from memory_lifecycle_page.routes.runs import causes_of

router = APIRouter(default_response_class=HTMLResponse)

Offset = Annotated[int, Query(ge=0, le=10**9)]


@router.get("/")
def home(person: Reader, q: str = "", offset: Offset = 0) -> str:
    lake.look()
    reports, latest = [report for report in database.reports() if report["source"] == "live"], database.last_night()
    values: dict[str, Any] = {"section": "overview", "latest": latest, "person": person}
    if not reports:
        return render("welcome.html", **values)
    report, trend, today = reports[-1], figures.trend(reports), datetime.now(UTC).date()
    everyone = overview.lines(trend[-1])
    matching = [line for line in everyone if q.strip().lower() in line["name"].lower()]
    shown = matching[offset : offset + ROWS]
    return render(
        "overview.html",
        **values,
        report=report,
        trend=trend,
        night=trend[-1],
        days_ago=(today - datetime.fromisoformat(report["date"]).date()).days,
        concerns=attention.concerns(report, causes_of(report)),
        everyone=everyone,
        lines=shown,
        sizes={line["name"]: overview.sizes(reports, line["name"]) for line in shown},
        total=len(matching),
        q=q,
        offset=offset,
    )


@router.get("/replays")
def replays(person: Reader, offset: Offset = 0) -> str:
    found, total = database.replays(offset, ROWS)
    is_going = any(run.is_going for run in found)
    values = {"follow": is_going, "is_paused": is_going and database.is_paused(NIGHTLY), "person": person}
    return render("replays.html", section="jobs", replays=found, total=total, offset=offset, **values)


@router.get("/{name}")
def from_the_lake(request: Request, person: Reader, name: str) -> str:
    if name not in PAGES:
        raise HTTPException(404, "The console has no such page.")
    query = {field: value for field, value in request.query_params.items() if value.strip()}
    values: dict[str, Any] = {"section": name, "tenant": query.get("tenant"), "person": person, "query": query}
    if name == "audit" and "tenant" not in query:
        return render("choose_audit.html", **values, lines=last_lines())
    values |= _last_night(query.get("tenant")) if name == "tenant" else {"last": None}
    try:
        page = lake.call(lambda web: web.page(name, query))
    except lake.OutOfReachError as error:
        if lake.look().is_empty and not database.sealing_key():
            return render("welcome.html", **values, latest=database.last_night())
        return render("afar.html", **values, why=str(error), may_fetch=person.may_start(INSPECT))
    return render("lake.html", **values | {"tenant": page["tenant"]}, page=page, sees_text=person.sees_text)


def _last_night(tenant: str | None) -> dict[str, Any]:
    """Airflow also knows of a failure that could not be written to the lake."""
    reports = database.reports()[-1:]
    lines = overview.lines(figures.trend(reports)[0]) if reports else []
    last = next((line for line in lines if line["name"] == tenant), None)
    return {"last": last, "concerns": attention.failures_of(reports[0], causes_of(reports[0]), last) if last else {}}


def last_lines() -> list[Row]:
    reports = database.reports()
    return overview.lines(figures.trend(reports[-1:])[0]) if reports else []
