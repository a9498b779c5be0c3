"""The console as an application: its routes, its errors as pages, and the headers of every answer."""

from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException

from memory_lifecycle.errors import UsageError
from memory_lifecycle_page.lake import OutOfReachError
from memory_lifecycle_page.render import render_notice
from memory_lifecycle_page.routes import jobs, pages, runs, text

TITLES = {401: "Log in to Airflow first", 403: "You may not do this", 404: "There is no such page"}
HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "SAMEORIGIN",
}

app = FastAPI(openapi_url=None)
for module in (runs, jobs, text, pages):
    app.include_router(module.router)


@app.middleware("http")
async def with_headers(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    response = await answer(request)
    response.headers.update(HEADERS)
    return response


@app.exception_handler(HTTPException)
def refused(_: Request, error: HTTPException) -> HTMLResponse:
    return HTMLResponse(
        render_notice(TITLES.get(error.status_code, "That did not work"), [error.detail]), error.status_code
    )


@app.exception_handler(RequestValidationError)
def malformed(_: Request, error: RequestValidationError) -> HTMLResponse:
    lines = [f"`{problem['loc'][-1]}`: {problem['msg']}" for problem in error.errors()]
    return HTMLResponse(render_notice("That did not work", lines), 400)


@app.exception_handler(UsageError)
def mistaken(_: Request, error: UsageError) -> HTMLResponse:
    return HTMLResponse(render_notice("That did not work", [str(error)]), 400)


@app.exception_handler(OutOfReachError)
def out_of_reach(_: Request, error: OutOfReachError) -> HTMLResponse:
    return HTMLResponse(render_notice("The web server cannot read the lake", [str(error)]), 503)
