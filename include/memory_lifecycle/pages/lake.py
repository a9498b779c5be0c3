"""The pages that only read the lake."""

from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import UsageError
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.pages import audit, questions, records, registers, report, story, tenant, user
from memory_lifecycle.pages.blocks import Page
from memory_lifecycle.pages.query import Query

OF_A_TENANT: dict[str, Callable[[Tables, Query], Page]] = {
    "tenant": tenant.page,
    "records": records.page,
    "record": story.page,
    "user": user.page,
    "review": questions.review,
    "merges": questions.merges,
    "receipt": registers.receipt,
    "audit": audit.page,
}
OF_THE_LAKE: dict[str, Callable[[Deployment, Query], Page]] = {
    "report": report.asked,
    "holds": registers.holds,
    "erasures": registers.erasures,
    "registry": registers.tenants,
}


def page(deployment: Deployment, name: str, query: Query) -> Page:
    query = replace(query, tenant=deployment.registry.present_name(query.tenant))
    if name in OF_THE_LAKE:
        made = OF_THE_LAKE[name](deployment, query)
    elif name == "review" and not query.tenant:
        made = questions.everywhere(deployment, query)
    elif query.tenant:
        made = OF_A_TENANT[name](deployment.tables(query.tenant), query)
    else:
        raise UsageError("name a tenant")
    made.address = {"page": name} | {field: str(value) for field, value in msgspec.to_builtins(query).items()}
    return made
