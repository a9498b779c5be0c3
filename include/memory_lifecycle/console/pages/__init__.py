"""The pages that only read the lake."""

from collections.abc import Callable

import msgspec

from memory_lifecycle.console.blocks import Page
from memory_lifecycle.console.pages import audit, questions, records, registers, story, tenant, user
from memory_lifecycle.console.query import Query
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import UsageError
from memory_lifecycle.lake.tables import Tables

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
    "holds": registers.holds,
    "erasures": registers.erasures,
    "registry": registers.tenants,
}


def page(deployment: Deployment, name: str, query: Query) -> Page:
    if name in OF_THE_LAKE:
        made = OF_THE_LAKE[name](deployment, query)
    elif query.tenant:
        made = OF_A_TENANT[name](deployment.tables(query.tenant), query)
    else:
        raise UsageError("name a tenant")
    made.address = {"page": name} | {field: str(value) for field, value in msgspec.to_builtins(query).items()}
    return made
