"""The lake's pages: one record's as a command, and any of them from a worker, where the web server cannot read."""

from typing import Annotated, Any

from memory_lifecycle.jobs.fields import DAG, Actor, AnyTenant, Ask, Tenant, WriteText
from memory_lifecycle.jobs.job import Call, Job, Period, Result
from memory_lifecycle.pages.query import Query


class Explain(Job, kw_only=True):
    """Tells a record's life: origin, usage, score, decision, actions and what comes next."""

    title, command = "A record's page", "explain"

    tenant: Tenant
    record: Annotated[str, Ask("Its id", option="record_id")]

    def do(self, call: Call) -> Result:
        from memory_lifecycle.analysis.explain import explain
        from memory_lifecycle.pages.story import story

        tables = call.opened(self.tenant)[0]
        life = explain(tables, *call.whole_ids(self.tenant, [self.record]))
        return Result([story(tables, life)], life)


class Fetch(Period, kw_only=True):
    """Makes a page of the console."""

    title, dag = "Fetch a page", "memory_inspect"

    what: Annotated[str, Ask("What to show", only=DAG)]
    tenant: AnyTenant = None
    record: Annotated[str | None, Ask("A record's id")] = None
    actor: Actor = None
    where: Annotated[dict[str, Any], Ask('Narrows a list: {"kind": "fact"}', only=DAG, is_hidden=True)] = {}
    write_text: WriteText = False

    def do(self, call: Call) -> Result:
        from memory_lifecycle.pages import lake

        user = self.actor and call.deployment.lake.keyed(self.actor)
        given = {"tenant": self.tenant, "record": self.record, "first": self.first, "last": self.last, "user": user}
        query = Query.of(self.where | {name: str(value) for name, value in given.items() if value})
        return Result([lake.page(call.deployment, self.what, query)])
