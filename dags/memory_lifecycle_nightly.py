"""
### Nightly memory lifecycle

Lists each tenant's AgentCore Memory records, scores them, and acts on the decisions. Tenants fail and retry alone.

| Task | Does |
|---|---|
| `catch_up` | Reads the logs that the hourly DAG has not. If it fails, TTLs still apply. |
| `inventory` | Follows up open erasures, then lists and screens the store into the catalog. |
| `score` | Writes `scores` and the night's plan. |
| `choose` | Checks the limits, and branches to the first step with work. |
| `expire` | Removes records past their TTL, and archive copies past `archive_days`. |
| `consolidate` | Merges, supersedes and distils through Bedrock. |
| `archive`, `delete` | Remove low-scoring records, once consolidation has not failed. |
| `audit` | Writes the tenant's row in `runs`. |
| `request_review` | Starts `memory_review` if there are new questions. |
| `report`, `verdict` | Sum up all tenants; `verdict` sends the alerts, and fails if any task did. |

A run may change the store for 20 hours after it was due. Backfills, runs with an older logical date and runs cleared
later than that only write scores.

#### When a run is red

Any task can be cleared with its downstream tasks at any time: none repeats a change.

| Red task | Cause | Do |
|---|---|---|
| `catch_up` | A log file or trail is unreadable; the log names it. | Fix access or the file. Its day keeps records. |
| `inventory` | The memory cannot be described or listed. | Fix the permission, then clear. |
| `choose` | The plan is over the tenant's limit. | Read the counts, then trigger a run with `approve`. |
| `consolidate` | Bedrock failed, so nothing was pruned by score. | Fix model access, then clear. |
| `expire`, `archive`, `delete` | Some records failed; `actions` lists them. | Clear. The next night also retries. |
| `audit` | Lost coverage, a vanished held record, an open erasure, the guardrail, or the books. | Read its log. |
| `verdict` alone | An alert could not be sent. The night's work stands. | Fix access, then clear. |
"""

from datetime import UTC, datetime, timedelta

from airflow.providers.standard.operators.python import BranchPythonOperator, PythonOperator
from airflow.sdk import DAG, CronTriggerTimetable, Param, TaskGroup, TriggerRule, chain

from memory_lifecycle.config import load_config
from memory_lifecycle.orchestration.wiring import ACCESS_HISTORY, AUDIT_TABLES, REVIEW_QUEUE, TAGS, default_args, lazily

config = load_config()


def step(tenant: str, name: str, hours: int, rule: TriggerRule = TriggerRule.NONE_FAILED) -> PythonOperator:
    return PythonOperator(
        task_id=name,
        python_callable=lazily("nightly.step"),
        op_args=[tenant, name],
        trigger_rule=rule,
        execution_timeout=timedelta(hours=hours),
    )


with DAG(
    "memory_lifecycle",
    description="Score, consolidate and remove AgentCore Memory records",
    doc_md=__doc__,
    schedule=CronTriggerTimetable(config.schedule.cron, timezone="UTC"),
    start_date=datetime(2025, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    max_active_tasks=config.rates.max_active_tasks,
    default_args=default_args(config),
    tags=TAGS,
    params={
        "approve": Param(
            {},
            type=["object", "null"],
            additionalProperties={"type": "integer", "minimum": 0},
            propertyNames={"enum": list(config.tenants)},
            description='Lets a plan that is over its limit remove up to this many records, such as {"acme": 5000}.',
        ),
        "preview_merges": Param(
            False, type="boolean", description="Tenants in shadow mode ask the model, and record what it would merge."
        ),
    },
) as dag:
    catch_up = PythonOperator(
        task_id="catch_up",
        python_callable=lazily("ingest.catch_up"),
        execution_timeout=timedelta(hours=3),
        inlets=[ACCESS_HISTORY],
    )
    report = PythonOperator(
        task_id="report",
        python_callable=lazily("nightly.report"),
        trigger_rule=TriggerRule.ALL_DONE,
        show_return_value_in_logs=False,
        outlets=[AUDIT_TABLES],
    )
    request_review = PythonOperator(
        task_id="request_review", python_callable=lazily("review.request"), outlets=[REVIEW_QUEUE]
    )
    verdict = PythonOperator(
        task_id="verdict", python_callable=lazily("nightly.verdict"), trigger_rule=TriggerRule.ALL_DONE
    )

    for tenant in config.tenants:
        with TaskGroup(tenant, tooltip=f"{config.tenants[tenant].mode} mode"):
            inventory = step(tenant, "inventory", hours=11, rule=TriggerRule.ALL_DONE)
            score = step(tenant, "score", hours=4)
            choose = BranchPythonOperator(
                task_id="choose",
                python_callable=lazily("nightly.choose"),
                op_args=[tenant],
                trigger_rule=TriggerRule.NONE_FAILED,
            )
            changes = [step(tenant, name, hours=4) for name in ("expire", "consolidate", "archive", "delete")]
            audit = PythonOperator(
                task_id="audit",
                python_callable=lazily("nightly.audit"),
                op_args=[tenant],
                trigger_rule=TriggerRule.ALL_DONE,
                execution_timeout=timedelta(hours=4),
            )
        chain(catch_up, inventory, score, choose, *changes, audit, report)
        choose >> [*changes[1:], audit]

    report >> request_review >> verdict
