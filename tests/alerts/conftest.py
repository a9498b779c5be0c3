import json
from collections import defaultdict

import boto3
import pytest
from moto.cloudwatch.models import cloudwatch_backends
from moto.core import DEFAULT_ACCOUNT_ID


class Inbox:
    """A topic, a dead-letter queue and a metrics namespace in moto, and what has arrived in them."""

    def __init__(self):
        sns, self._sqs = boto3.client("sns"), boto3.client("sqs")
        self._mail, queue = (self._sqs.create_queue(QueueName=name)["QueueUrl"] for name in ("mail", "dead"))
        topic = sns.create_topic(Name="night")["TopicArn"]
        sns.subscribe(TopicArn=topic, Protocol="sqs", Endpoint=f"arn:aws:sqs:us-east-1:{DEFAULT_ACCOUNT_ID}:mail")
        self.settings = {"metrics_namespace": "Memory", "topic_arn": topic, "queue_url": queue}

    def new_messages(self):
        return [notification["Message"] for notification in self._receive(self._mail)]

    def new_letters(self):
        return self._receive(self.settings["queue_url"])

    def metrics(self, tenant="acme"):
        """Every value by metric name; with no tenant, those without a dimension."""
        values = defaultdict(list)
        for datum in cloudwatch_backends[DEFAULT_ACCOUNT_ID]["us-east-1"].metric_data:
            if (datum.namespace, [d.value for d in datum.dimensions]) == ("Memory", [tenant] if tenant else []):
                values[datum.name].append(datum.value)
        return dict(values)

    def _receive(self, queue):
        reply = self._sqs.receive_message(QueueUrl=queue, MaxNumberOfMessages=10, VisibilityTimeout=3600)
        return [json.loads(message["Body"]) for message in reply.get("Messages", [])]


@pytest.fixture
def inbox(site, moto):
    inbox = Inbox()
    site.configure_all(alerts=inbox.settings, defaults={"prune_days": 7, "min_idle_days": 3})
    site.watch(8)
    return inbox
