"""The only routes that give text or user ids. Each checks the permission and logs the view, before it reads."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Response

from memory_lifecycle_page import lake
from memory_lifecycle_page.access import Reader

router = APIRouter()

INERT = "sandbox; default-src 'none'; style-src 'unsafe-inline'"
TYPES = {"html": "text/html", "json": "application/json"}


@router.post("/reveal")
def reveal(person: Reader, references: Annotated[list[str], Body(max_length=100)]) -> Any:
    person.views(references)
    return lake.call(lambda web: web.reveal(references))


@router.get("/file")
def file(person: Reader, tenant: str, path: str, download: bool = False) -> Response:
    person.views([f"file {tenant} {path}"])
    content, name = lake.call(lambda web: web.file(tenant, path)), path.rpartition("/")[2]
    headers = {"Content-Security-Policy": INERT} | (
        {"Content-Disposition": f'attachment; filename="{name}"'} if download else {}
    )
    return Response(content, headers=headers, media_type=TYPES.get(name.rpartition(".")[2], "text/plain"))
