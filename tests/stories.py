"""The pieces that the steps' stories share."""

from memory_lifecycle.nightly.night import steps
from memory_lifecycle.usage.ingest import catch_up

LIST, CREATE, DELETE = "ListMemoryRecords", "BatchCreateMemoryRecords", "BatchDeleteMemoryRecords"
EXPIRED, UNUSED = 400, 30  # a fact's age in days: past its TTL, or old enough to be pruned if nobody read it
ALIKE = ("The user drinks green tea every morning at home.", "The user drinks green tea every morning at work.")


class Killed(BaseException):
    """Like a task's timeout or Ctrl-C, it passes every `except Exception`."""


def add_many(site, count, age):
    return [site.add(f"Fact {number} of age {age}.", age) for number in range(count)]


def take_steps(site, run, *names):
    """As Airflow does: each step starts afresh, with only the lake to go on."""
    for name in names:
        steps(site.config.trails)[name](*site.opened(), run)


def scored(site, **details):
    """A run that has its plan and has changed nothing yet."""
    run = site.run(**details)
    catch_up(site.config, run)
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

    tables, memory = site.opened()
    memory.aws.client("bedrock-agentcore").meta.events.register(f"after-call.*.{operation}", die)
    return tables, memory
