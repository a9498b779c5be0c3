"""
### Nightly memory lifecycle

Lists each tenant's AgentCore Memory records, scores them, and acts on the decisions. Tenants fail and retry alone.

| Task | Does |
|---|---|
| `catch_up` | Reads the logs that the hourly DAG has not. If it fails, TTLs still apply. |
| `sweep` | Follows up open erasures, and destroys archive copies past `archive_days`. |
| `inventory` | Lists and screens the store into the catalog. |
| `score` | Writes `scores` and the night's plan. |
| `choose` | Checks the limits, and branches to the first step with work. |
| `expire` | Removes records past their TTL. |
| `unpack` | Gives users who have returned their own records back. |
| `consolidate` | Merges, supersedes, revises and distils, where two opinions from Bedrock agree. |
| `archive`, `delete` | Remove junk, records over a user's budget and low-scoring ones, unless consolidation failed. |
| `pack` | Where `packing` is on: joins absent users' records, and checks by searches that they are found. |
| `probe` | Where a tenant has `probes`: tries them again, and restores what a broken one needs. |
| `audit` | Writes the tenant's row in `runs`, and is red if any of its steps was. |
| `_departed` | Sweeps for the tenants that have left the config, and tidies `access`. |
| `request_review` | Starts `memory_review` if there are new questions. |
| `report`, `verdict` | Sum up all tenants; `verdict` sends the alerts, and fails if any task did. |

A fleet's customers take the same steps, inside five tasks. A shard's retry takes only its customers that failed.

| Task | Does |
|---|---|
| `discover` | Finds the customers, and lists a shared memory once for all of them. |
| `score`, by shard | `sweep`, `inventory` and `score`. A customer with nothing to change ends here. |
| `choose` | Holds all their plans together against `fleet_limits`. |
| `act`, by shard | From each customer's `choose` to its `audit`. |
| `audit` | Sums them up. |

A run may change the store for 20 hours after it was due. Backfills, runs with an older logical date and runs cleared
later than that only write scores.

#### When a run is red

The run's **Memory lifecycle** tab names each cause, and links to its task or form.
Clear a task with its downstream tasks, or the run's failed tasks, at any time: none repeats a change.

| Red task | Cause | Do |
|---|---|---|
| `catch_up` | A log file or trail is unreadable; the log names it. | Fix access or the file. Its day keeps records. |
| Most of a tenant's | Its name, memory or path has changed. | Tell the lake with `memory_tenant`. |
| Any | A file of the lake is damaged, or was put back. | Run `memory_repair`, then clear. |
| `sweep`, `_departed` | An erasure, or ending old copies, failed. The night goes on. | Fix access, then clear. |
| `inventory` | The memory cannot be described or listed. | Fix the permission, then clear. |
| `choose` | The plan is over the tenant's or fleet's limit. | Read the counts, then trigger a run with `approve`. |
| `score` or later | The plan is stale: a later run has its own. | Nothing. |
| `consolidate` | Bedrock failed, so nothing was pruned by score. | Fix model access, then clear. |
| `expire`, `unpack`, `archive`, `delete`, `pack` | Some records failed. | Clear. The next night also retries. |
| `probe` | The probes cannot be read or tried, or a restore failed. | Fix the cause, then clear. |
| `audit` | A broken probe, lost usage or held records, an open erasure, a damaged file, the books. | Read its log. |
| `audit` | The models failed their controls, disagreed or were unusable. | Run the exam. Change a model, or approve. |
| `audit` | Packing has stopped: packs were not found, or were rewritten. | Check `min_read_score`; run `selftest`. |
| A fleet's `score` or `act` | The log names the customers that failed. The rest went on. | Fix, then clear. |
| A fleet's `discover` | Known customers list their own records; new ones wait. | Fix the permission, then clear. |
| `verdict` alone | An alert could not be sent. The night's work stands. | Fix access, then clear. |
"""

from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.sdk import DAG, CronTriggerTimetable, Param, TaskGroup, TriggerRule, chain, task

from memory_lifecycle.config import load_config
from memory_lifecycle.model.run import SHARD_TIME
from memory_lifecycle.night.sequence import CHANGES, CHOOSE, PACK, PROBE, STEPS, Step
from memory_lifecycle.orchestration.wiring import (
    ACCESS_HISTORY,
    AUDIT_TABLES,
    REVIEW_QUEUE,
    TAGS,
    params_of,
    pooled,
    refusals_are_final,
)

config = load_config()


@task(execution_timeout=timedelta(hours=3), inlets=[ACCESS_HISTORY], multiple_outputs=False)
@refusals_are_final
def catch_up() -> dict[str, Any]:
    from memory_lifecycle.orchestration import nightly

    return nightly.catch_up()


@refusals_are_final
def take(step: str, tenant: str) -> str:
    from memory_lifecycle.orchestration import nightly

    return nightly.take(step, tenant)


def task_of(step: Step) -> Any:
    kind: Any = task.branch if step is CHOOSE else task
    rule = TriggerRule.ALL_DONE if step.is_always_taken else TriggerRule.NONE_FAILED
    return kind(task_id=step.name, trigger_rule=rule, execution_timeout=step.time)(take)


@task(trigger_rule=TriggerRule.ALL_DONE, execution_timeout=timedelta(hours=4))
@refusals_are_final
def audit(tenant: str) -> None:
    from memory_lifecycle.orchestration import nightly

    nightly.audit(tenant)


@task(trigger_rule=TriggerRule.ALL_DONE, execution_timeout=SHARD_TIME)
@refusals_are_final
def of_fleet(step: str, name: str, shard: int | None = None) -> Any:
    from memory_lifecycle.orchestration import fleet

    return getattr(fleet, step)(*[name] if shard is None else [name, shard])


def fleet_task(name: str, step: str) -> Any:
    own = of_fleet.override(task_id=step)
    if step in ("score", "act"):
        return own.partial(step=step, name=name).expand(shard=list(range(config.shards)))
    return own(step, name)


# No tenant's name can start with an underscore, so none can collide with this id.
@task(task_id="_departed", execution_timeout=timedelta(hours=4))
@refusals_are_final
def departed() -> None:
    from memory_lifecycle.orchestration import nightly

    nightly.departed()


@task(
    trigger_rule=TriggerRule.ALL_DONE, show_return_value_in_logs=False, outlets=[AUDIT_TABLES], multiple_outputs=False
)
@refusals_are_final
def report() -> dict[str, Any]:
    from memory_lifecycle.orchestration import nightly

    return nightly.report()


@task(outlets=[REVIEW_QUEUE])
@refusals_are_final
def request_review() -> None:
    from memory_lifecycle.orchestration import review

    review.request()


@task(trigger_rule=TriggerRule.ALL_DONE)
@refusals_are_final
def verdict() -> None:
    from memory_lifecycle.orchestration import nightly

    nightly.verdict()


with DAG(
    "memory_lifecycle",
    description="Score, consolidate and remove AgentCore Memory records",
    doc_md=__doc__,
    schedule=CronTriggerTimetable(config.schedule.cron, timezone="UTC"),
    start_date=datetime(2025, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    max_active_tasks=config.nightly_tasks,
    default_args=pooled(config),
    tags=TAGS,
) as dag:
    caught_up, reported = catch_up(), report()
    makers = {step: task_of(step) for step in STEPS.values()}
    for name, settings in config.tenants.items():
        with TaskGroup(name, tooltip=f"{settings.mode} mode"):
            is_wanted = {PACK: settings.packing, PROBE: settings.probes}
            tasks = {step: makers[step](step.name, name) for step in makers if is_wanted.get(step, True)}
            audited = audit(name)
        chain(caught_up, *tasks.values(), audited, reported)
        chain(tasks[CHOOSE], [*(tasks[step] for step in CHANGES[1:] if step in tasks), audited])
    for name, settings_of_fleet in config.fleets.items():
        with TaskGroup(name, tooltip=f"a fleet in {settings_of_fleet.mode} mode"):
            steps = [fleet_task(name, step) for step in ("discover", "score", "choose", "act", "audit")]
        chain(caught_up, *steps, reported)
    chain(departed(), reported, request_review(), verdict())

# Last, because every task takes deep copies of the parameters that its DAG has by then, with all the tenants' names.
dag.params["approve"] = Param(
    {},
    type=["object", "null"],
    additionalProperties={"type": "integer", "minimum": 0},
    propertyNames={
        "anyOf": [{"enum": [*config.tenants, *config.fleets]}, *({"pattern": f"^{name}[.]"} for name in config.fleets)]
    },
    description='Lets a plan remove this many records beyond its limit, such as {"acme": 5000}.',
)
dag.params.update(params_of("memory_lifecycle"))
