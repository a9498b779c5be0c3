"""Tells the world outside how a night went. It comes last, and reads only what the public tables hold."""

import json
import logging
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import pyarrow.compute as pc
from msgspec import Struct, field

from memory_lifecycle.aws.clients import Aws
from memory_lifecycle.clock import DAY
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import describe
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Action, RunRow
from memory_lifecycle.model.run import Run
from memory_lifecycle.night.report import audit_heads
from memory_lifecycle.parallel import batched

MAX_MESSAGE_CHARACTERS = 60_000  # SNS takes 256 KiB, and a character can need four bytes
log = logging.getLogger(__name__)

IDS_PER_LETTER = 1000
PROBLEM_CHARACTERS = 500
# These add up over a run's attempts and alarms sum them, so a cleared run sends only what it has added.
RUNNING_TOTALS = ("ConsolidationCount", "ExpiryCount", "PruningCount", "FailedBatches")

Rows = Mapping[str, RunRow | None]


class Metric(NamedTuple):
    name: str
    value: float
    unit: str = "Count"
    tenant: str | None = None


def put_metrics(aws: Aws, namespace: str, metrics: Sequence[Metric]) -> None:
    data = [
        {
            "MetricName": metric.name,
            "Value": metric.value,
            "Unit": metric.unit,
            "Dimensions": [{"Name": "Tenant", "Value": metric.tenant}] if metric.tenant else [],
        }
        for metric in metrics
    ]
    aws.call("cloudwatch", "put_metric_data", None, Namespace=namespace, MetricData=data)


def publish(aws: Aws, topic_arn: str, subject: str, message: str) -> None:
    aws.call("sns", "publish", None, TopicArn=topic_arn, Subject=subject, Message=message[:MAX_MESSAGE_CHARACTERS])


def enqueue(aws: Aws, queue_url: str, letter: dict[str, Any]) -> None:
    aws.call("sqs", "send_message", None, QueueUrl=queue_url, MessageBody=json.dumps(letter))


class Sent(Struct):
    """What has been sent about a run."""

    metrics: dict[str, dict[str, float]] = field(default_factory=dict)  # by tenant and name
    failures: set[str] = field(default_factory=set)
    record_ids: dict[str, set[str]] = field(default_factory=dict)  # by tenant


def alert(deployment: Deployment, run: Run, rows: Rows, failed_tasks: Sequence[str] = ()) -> list[str]:
    """Sends what an earlier call has not, and returns what could not be sent. `failed_tasks` are as the DAG's."""
    if not run.is_live:
        return []
    alerts, unsent = deployment.config.alerts, []
    outbox = _Outbox(deployment, run)
    channels: list[tuple[str, str | None, Callable[[str], None]]] = [
        ("topic_arn", alerts.topic_arn, lambda topic: outbox.announce(topic, rows, failed_tasks)),
        ("metrics_namespace", alerts.metrics_namespace, lambda namespace: outbox.measure(namespace, rows)),
        ("queue_url", alerts.queue_url, lambda queue: outbox.post_dead_letters(queue, rows)),
    ]
    for key, destination, send in channels:
        if destination:
            try:
                send(destination)
            except Exception as error:
                unsent.append(f"alerts.{key}: {describe(error)}")
                log.error("%s", unsent[-1])
            outbox.keep_receipt()
    return unsent


class _Outbox:
    """A broken lake is when an alert matters most, so a receipt that cannot be read or kept only risks a repeat."""

    def __init__(self, deployment: Deployment, run: Run) -> None:
        self._deployment, self._run, self._aws = deployment, run, deployment.aws()
        self._receipt_path = f"alerts/date={run.date}/{run.slug}.json"

    @cached_property
    def _sent(self) -> Sent:
        with suppress(Exception):
            return self._deployment.lake.root.load(self._receipt_path, Sent) or Sent()
        return Sent()

    def keep_receipt(self) -> None:
        try:
            self._deployment.lake.root.save(self._receipt_path, self._sent)
        except Exception as error:
            log.warning("Could not note which alerts were sent, so a retry may repeat them: %s", describe(error))

    def announce(self, topic_arn: str, rows: Rows, failed_tasks: Sequence[str]) -> None:
        failed = {name: row for name, row in rows.items() if row and row.outcome == "failed"}
        steps = {f"{name}.{step}" for name, row in failed.items() for step in row.failed_steps or ["audit"]}
        failures = steps | set(failed_tasks).difference(f"{name}.audit" for name in failed)
        if failures <= self._sent.failures:
            return
        problems = [f"{name}: {text[:PROBLEM_CHARACTERS]}" for name, row in failed.items() for text in row.problems]
        heads = [f"Audit head of {name}: {head}" for name, head in audit_heads(self._deployment, rows).items()]
        paragraphs = [
            f"Run {self._run.id} failed in: {', '.join(sorted(failures))}",
            *map("\n".join, (problems, heads)),
        ]
        publish(
            self._aws,
            topic_arn,
            f"memory-lifecycle: the run of {self._run.date} failed",
            "\n\n".join(filter(None, paragraphs)),
        )
        self._sent.failures |= failures

    def measure(self, namespace: str, rows: Rows) -> None:
        for name, row in rows.items():
            if not row:
                continue
            metrics, sent = _metrics(row), self._sent.metrics.get(name, {})
            values = {metric.name: metric.value for metric in metrics}
            if values == sent:
                continue
            fresh = [
                m._replace(value=max(0, m.value - sent.get(m.name, 0))) if m.name in RUNNING_TOTALS else m
                for m in metrics
            ]
            # An alarm cannot span a dimension's values for more than three hours, so each is also sent without one.
            # A shadow tenant stays out of the count that "nothing pruned" watches.
            overall = [m for m in fresh if not (m.name == "PruningCount" and row.mode == "shadow")]
            put_metrics(self._aws, namespace, [*(m._replace(tenant=name) for m in fresh), *overall])
            self._sent.metrics[name] = values

    def post_dead_letters(self, queue_url: str, rows: Rows) -> None:
        for name, row in rows.items():
            if row and row.failed_records:
                registry = self._deployment.registry
                for member in filter(registry.has_nights, registry.members(name) or [name]):
                    self._post(queue_url, Tables(registry, member), row.run_id)

    def _post(self, queue_url: str, tables: Tables, run_id: str) -> None:
        by_cause = defaultdict(list)
        for record_id, failure in self._last_failures(tables, run_id).items():
            if record_id not in self._sent.record_ids.get(tables.name, ()):
                by_cause[failure.action, failure.reason, failure.detail].append(record_id)
        heading = {"tenant": tables.name, "memory_id": tables.settings.memory_id, "run_id": run_id}
        for (action, reason, error), record_ids in by_cause.items():
            for batch in batched(sorted(record_ids), IDS_PER_LETTER):
                letter = {**heading, "action": action, "reason": reason, "error": error, "record_ids": batch}
                enqueue(self._aws, queue_url, letter)
                self._sent.record_ids.setdefault(tables.name, set()).update(batch)

    def _last_failures(self, tables: Tables, run_id: str) -> dict[str, Action]:
        """By record id, for the records that no attempt of the run has dealt with."""
        # The CLI finishes a run that was killed, which can be yesterday's.
        ours = (pc.field("run_id") == run_id) & pc.field("record_id").is_valid()
        actions = tables.actions.during(self._run.date - DAY, where=ours)
        done = set(actions.filter(pc.field("status") == "done")["record_id"].to_pylist())
        failures = parquet.to_rows(Action, actions.filter(pc.field("status") == "failed"))
        return {row.record_id: row for row in failures if row.record_id and row.record_id not in done}


def _metrics(row: RunRow) -> list[Metric]:
    counts = [
        Metric("Failed", int(row.outcome == "failed")),
        Metric("ConsolidationCount", row.consolidated),
        Metric("ExpiryCount", row.expired),
        Metric("PruningCount", row.pruned),
        Metric("FailedBatches", row.failed_batches),
    ]
    if not row.histogram:  # nothing was scored, so a coverage of 0 would be a guess
        return counts
    return [
        *counts,
        Metric("ScoringDuration", row.seconds["score"], "Seconds"),
        Metric("Records", row.records_after),
        Metric("OverdueRecords", row.overdue),
        Metric("Coverage", round(100 * row.coverage, 1), "Percent"),
    ]
