"""The pieces that the steps' stories share."""

import gzip
import json
import uuid
from itertools import combinations, islice

from memory_lifecycle import clock
from memory_lifecycle.aws.clients import Aws, from_environment
from memory_lifecycle.aws.memory import Memory
from memory_lifecycle.night.sequence import STEPS
from memory_lifecycle.sandbox.identity import resource_id
from memory_lifecycle.sandbox.memory import Strategy
from memory_lifecycle.usage.ingest import catch_up

LIST, CREATE, DELETE = "ListMemoryRecords", "BatchCreateMemoryRecords", "BatchDeleteMemoryRecords"
EXPIRED, UNUSED = 400, 30  # a fact's age in days: past its TTL, or old enough to be pruned if nobody read it
ALIKE = ("The user drinks green tea every morning at home.", "The user drinks green tea every morning at work.")


class Killed(BaseException):
    """Like a task's timeout or Ctrl-C, it passes every `except Exception`."""


def add_many(site, count, age):
    return [site.add(f"Fact {number} of age {age}.", age) for number in range(count)]


def vague(site, count, age=100, **details):
    """Records that differ, in words that all of them share."""
    topics = islice(combinations(["orders", "prices", "refunds", "parcels", "plans", "bills"], 4), count)
    return [site.add(f"The user asked about {', '.join(some)}.", age, **details) for some in topics]


def take_steps(site, run, *names):
    """As Airflow does: each step starts afresh, with only the lake to go on."""
    for name in names:
        STEPS[name].take(*site.opened(), run)


def scored(site, **details):
    """A run that has its plan and has changed nothing yet."""
    run = site.run(**details)
    catch_up(site.deployment, run)
    take_steps(site, run, "inventory", "score")
    return run


def catalog(site, tenant="acme"):
    entries = site.tables(tenant).catalog().batches()
    return {row["record_id"]: row for batch in entries for row in batch.to_pylist()}


def outcomes(site, **wanted):
    return sorted((row.record_id, row.action, row.status, row.reason) for row in site.actions(**wanted))


def archived_ids(site):
    return sorted(record.record_id for record in site.archived())


def batch_sizes(site):
    return [len(call.params["records"]) for call in site.sandbox.changing_calls()]


def kill_after(site, operation):
    """The process dies when the service has answered, before it can note the answer."""

    def die(**_):
        raise Killed

    tables = site.tables()
    memory = Memory(Aws(from_environment(None), site.config.rates), tables.settings)  # with clients of its own
    memory.aws.client("bedrock-agentcore").meta.events.register(f"after-call.*.{operation}", die)
    return tables, memory


def templated(site, **templates):
    """Gives the memory these strategies and no other, by kind. A pair has the template of reflections too."""
    types = {"fact": "SEMANTIC", "preference": "USER_PREFERENCE", "summary": "SUMMARIZATION", "episode": "EPISODIC"}
    site.memory.strategies = {
        kind: Strategy(resource_id(kind, "acme"), types[kind], *([given] if isinstance(given, str) else given))
        for kind, given in templates.items()
    }


def add_namesakes(site, actor):
    """Two tenants of one memory each get a record of this actor id, whose text is the tenant's name."""
    for name in ("acme", "beta"):
        site.configure(name, memory_id=site.memory.id, namespace=name, namespace_templates=[f"/{name}/{{actorId}}/"])
        site.add(name, 1, kind="other", namespace=f"/{name}/{actor}/")


def log_query(site, scope, text):
    query = {
        "request_id": uuid.uuid4().hex,
        "at": clock.now().isoformat(),
        "scope": scope,
        "is_path": True,
        "text": text,
    }
    folder = site.lake / f"private/queries/memory={site.memory.id}"
    folder.write(f"{query['request_id']}.jsonl.gz", gzip.compress(json.dumps(query).encode()))


def hold(site, *arguments):
    done = site.cli("hold", "add", "--tenant", "acme", "--reason", "Case 7", "--owner", "legal", "--json", *arguments)
    assert done.status == 0, done.err
    return done.json()["hold"]["id"]
