"""The forms, and the buttons that start DAG runs. The console itself changes nothing."""

import hashlib
import json
import re
import secrets
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from memory_lifecycle.jobs import JOBS
from memory_lifecycle.jobs.erase import Offboard
from memory_lifecycle.jobs.job import Job, MistakesError
from memory_lifecycle.jobs.night import Backfill
from memory_lifecycle.jobs.review import Answer
from memory_lifecycle.pages.blocks import ROWS
from memory_lifecycle.pages.query import PAGES
from memory_lifecycle.sealing import seal
from memory_lifecycle_page import Conf, Page, addresses, database, forms, lake, rest
from memory_lifecycle_page.access import Anyone, Person, Reader
from memory_lifecycle_page.database import Run
from memory_lifecycle_page.forms import MAX_CHARACTERS, Typed
from memory_lifecycle_page.render import render
from memory_lifecycle_page.routes import runs
from memory_lifecycle_page.routes.pages import Offset, last_lines

router = APIRouter(default_response_class=HTMLResponse)


async def _posted(request: Request) -> Typed:
    return forms.typed((await request.form(max_fields=5000)).multi_items())


Posted = Annotated[Typed, Depends(_posted)]


@router.get("/jobs")
def index(person: Reader, offset: Offset = 0) -> str:
    found, total = database.requests([dag for dag in runs.DAGS if person.may_read(dag)], offset, ROWS)
    recent = [(run, runs.job_of(run)) for run in found]
    return render("jobs.html", section="jobs", person=person, recent=recent, total=total, offset=offset)


@router.get("/jobs/{name}")
def form(request: Request, person: Reader, name: str, like: str = "") -> HTMLResponse:
    job = _job(name)
    if like:
        person.require(job.dag)
        return _form(person, job, forms.filled_in(job, runs.found(job.dag, like).conf, database.sealing_key()))
    public = {field.name for field in job.fields("form") if not field.ask.is_private}
    return _form(person, job, forms.typed(item for item in request.query_params.multi_items() if item[0] in public))


@router.post("/jobs/{name}")
def submit(request: Request, person: Reader, given: Posted, name: str) -> Response:
    """An offer on another page leads straight to a preview, if it has all that is needed."""
    job, is_offer = _job(name), "offer" in given
    person.require_start(job.dag)
    try:
        asked = forms.read(job, given)
        if is_offer and not job.has_preview():
            return _form(person, job, given)
        if isinstance(asked, Backfill):
            return _backfill(request, asked)
        conf = forms.sealed(job, asked.conf(), database.sealing_key())
        response = _start(request, person, job, given, conf)
    except MistakesError as error:
        return _form(person, job, given, {} if is_offer else error.by_field)
    except HTTPException as refusal:
        if refusal.status_code not in (400, 409):
            raise
        return _form(person, job, given, {"": refusal.detail})
    if isinstance(asked, Answer):
        waiting = database.open_questions(asked.tenant, asked.terms)
        for question, choice in asked.answers:
            if question in waiting and "changes" not in given:
                rest.answer_question(request, *waiting[question], choice)
    return response


@router.post("/dags/{dag_id}/runs/{run_id:path}")
def confirm(request: Request, person: Anyone, given: Posted, dag_id: str, run_id: str) -> Response:
    """With the preview's own parameters, so that what is done is what was shown. Anything new is previewed first."""
    person.require(dag_id)
    person.require_start(dag_id)
    page = runs.result(preview := runs.found(dag_id, run_id), database.states(preview))
    if not (page and page["confirmation"]) or runs.is_stale(preview):
        raise HTTPException(409, "This run is not a preview that can still be confirmed. Preview it again.")
    if given.get("shown") != [runs.fingerprint(page)]:
        raise HTTPException(409, "The preview has run again since you opened it, so nothing was done. Reload it.")
    job, conf = runs.job_of(preview), preview.conf | page["confirmation"]["params"]
    if forms.CHOICE in given:
        return submit(request, person, given, job.name())
    if page["confirmation"].get("fields"):
        return _preview_typed(request, person, given, preview, page)
    rest.start(request, dag_id, run_id + runs.CONFIRMED, conf | {"confirm": True})
    if job is Offboard:
        for place in database.open_questions(page["tenant"]).values():
            rest.withdraw_question(request, *place)
    return _see(addresses.run(dag_id, run_id + runs.CONFIRMED))


@router.post("/fetch/{name}")
def fetch(request: Request, person: Reader, given: Posted, name: str) -> Response:
    """A page of the lake, by way of a worker."""
    if name not in PAGES:
        raise HTTPException(404, "The console has no such page.")
    where = {field: values[0] for field, values in given.items() if field != "once"}
    conf = {"what": name, "tenant": where.pop("tenant", None), "where": where}
    return _start(request, person, JOBS["fetch"], given, conf)


@router.post("/find")
def find(request: Request, person: Reader, given: Posted) -> Response:
    """A POST, which keeps a user's id out of the address and so out of the server's log."""
    tenant, wanted = (given.get(name, [""])[0].strip() for name in ("tenant", "wanted"))
    if not wanted or re.fullmatch(r"mem-[\w-]{36,46}", wanted):
        return _see(addresses.page("record" if wanted else "records", tenant=tenant, record=wanted))
    if re.fullmatch(r"(mem|hold|erasure)-[0-9a-f]{8}", wanted):
        page, query = {
            "mem": ("records", {"record": wanted, "state": "any"}),
            "hold": ("holds", {}),
            "erasure": ("receipt", {"receipt": wanted}),
        }[wanted.partition("-")[0]]
        return _see(addresses.page(page, tenant=tenant, **query))
    person.views([f"search {tenant} for a user"])
    if not lake.obstacle():
        return _see(addresses.page("user", tenant=tenant, user=lake.call(lambda web: web.key_of(wanted))))
    conf = forms.sealed(JOBS["fetch"], {"what": "user", "tenant": tenant, "actor": wanted}, database.sealing_key())
    return _start(request, person, JOBS["fetch"], given, conf)


def _job(name: str) -> type[Job]:
    if not (name in JOBS and (JOBS[name].menu or JOBS[name] is Answer)):
        raise HTTPException(404, "The console has no such job.")
    return JOBS[name]


def _form(person: Person, job: type[Job], given: Typed, mistakes: dict[str, str] | None = None) -> HTMLResponse:
    page = render(
        "form.html",
        section="jobs",
        person=person,
        job=job,
        given=given,
        mistakes=mistakes or {},
        names=sorted(line["name"] for line in last_lines()),
        sees_text=person.sees_text and not lake.obstacle(),
    )
    return HTMLResponse(page, 400 if mistakes else 200)


def _start(request: Request, person: Person, job: type[Job], given: Typed, conf: Conf) -> Response:
    """The run's id follows from the page's token and what was typed there, so a double click starts one run."""
    sent = json.dumps([given.get("once") or secrets.token_hex(), given], sort_keys=True)
    run_id = f"{conf.get('what', job.name())}__{hashlib.sha256(sent.encode()).hexdigest()[:16]}"
    if "write_text" in job.__struct_fields__ and person.sees_text and lake.obstacle():
        conf = conf | {"write_text": True}
    rest.start(request, job.dag, run_id, conf)
    return _see(addresses.run(job.dag, run_id))


def _backfill(request: Request, asked: Backfill) -> Response:
    try:
        rest.backfill(request, asked)
    except HTTPException:
        if not database.is_backfilling(asked.first, asked.last):  # else this was the second of a double click
            raise
    return _see(addresses.page("replays"))


def _preview_typed(request: Request, person: Person, given: Typed, preview: Run, page: Page) -> Response:
    fields, params = page["confirmation"]["fields"], page["confirmation"]["params"]
    texts = ["\n".join(given.get(f"field-{place}", [])) for place in range(len(fields))]
    if not 0 < sum(map(len, texts)) <= MAX_CHARACTERS:
        mistake = f"A correction has 1 to {MAX_CHARACTERS:,} characters."
        return HTMLResponse(runs.render_job(person, preview, mistake=mistake), 400)
    conf = preview.conf | params | {"sealed_fields": seal(params["key"], json.dumps(texts))}
    return _start(request, person, runs.job_of(preview), given, conf)


def _see(address: str) -> Response:
    return RedirectResponse(address, 303)
