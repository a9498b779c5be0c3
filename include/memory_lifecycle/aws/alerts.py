"""CloudWatch metrics, SNS messages and SQS dead letters."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from memory_lifecycle.aws.clients import Aws

MAX_MESSAGE_CHARACTERS = 60_000  # SNS takes 256 KiB, and a character can need four bytes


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
