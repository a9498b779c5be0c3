import json
import re
import subprocess
import sys

import pyarrow as pa
import pytest

from memory_lifecycle.config import Config
from memory_lifecycle.lake import parquet
from memory_lifecycle.model.rows import Access, Action, RunRow, Score
from memory_lifecycle.project import ROOT
from tests.deploy.stack import TEMPLATE, Stack

HIVE = {
    "string": "string",
    "int64": "bigint",
    "double": "double",
    "bool": "boolean",
    "timestamp[us, tz=UTC]": "timestamp",
}


def hive_type(arrow):
    if pa.types.is_map(arrow):
        return f"map<{hive_type(arrow.key_type)},{hive_type(arrow.item_type)}>"
    return f"array<{hive_type(arrow.value_type)}>" if pa.types.is_list(arrow) else HIVE[str(arrow)]


def test_it_passes_cfn_lint():
    lint = [sys.executable, "-c", "from cfnlint.runner import main; main()", "--include-checks=I", "-t", TEMPLATE]
    done = subprocess.run(lint, capture_output=True, text=True)

    assert (done.returncode, done.stdout) == (0, "")


def test_the_glue_tables_are_the_public_ones_with_their_parquet_columns():
    tables = [table["TableInput"] for table in Stack().resources("AWS::Glue::Table").values()]

    assert {t["Name"]: [(c["Name"], c["Type"]) for c in t["StorageDescriptor"]["Columns"]] for t in tables} == {
        name: [(field.name, hive_type(field.type)) for field in parquet.schema(row)]
        for name, row in {"access": Access, "scores": Score, "actions": Action, "runs": RunRow}.items()
    }


def test_alarms_and_dashboard_watch_the_metrics_that_the_page_lists():
    stack = Stack()
    listed = set(re.findall(r"^\| `(\w+)` \| (?:Count|Seconds|Percent)", (ROOT / "docs/alerts.md").read_text(), re.M))
    alarms = stack.resources("AWS::CloudWatch::Alarm").values()
    widgets = json.loads(stack.resources("AWS::CloudWatch::Dashboard")["Dashboard"]["DashboardBody"])["widgets"]

    searches = [widget["properties"]["metrics"][0][0]["expression"] for widget in widgets[1:]]
    assert {re.search(r'\{"memory",Tenant\} MetricName="(\w+)"', search)[1] for search in searches} == listed
    assert {(alarm["Namespace"], alarm["MetricName"]) for alarm in alarms} <= {("memory", name) for name in listed}
    assert all(alarm["Period"] * alarm["EvaluationPeriods"] <= 7 * 86400 for alarm in alarms)


def test_its_outputs_make_a_config():
    outputs = Stack().outputs
    names = {"metrics_namespace": "MetricsNamespace", "topic_arn": "TopicArn", "queue_url": "QueueUrl"}

    config = Config(
        lake=outputs["Lake"],
        trails=[outputs["Trail"]],
        alerts={key: outputs[name] for key, name in names.items()},
        tenants={"acme": {"memory_id": "support-AbCdEf1234"}},
    )

    rules = Stack().resources("AWS::S3::Bucket")["Lake"]["LifecycleConfiguration"]["Rules"]
    assert f"s3://stack-lake/{rules[0]['Prefix']}" == f"{config.lake}/private/archive/"


@pytest.mark.parametrize(
    ("access", "attached"),
    [("shadow", ["Shadow"]), ("acting", ["Shadow", "Acting"]), ("erasing", ["Shadow", "Acting", "Erasing"])],
)
def test_the_role_gets_only_the_policies_of_its_access(access, attached):
    policies = Stack(Access=access).resources("AWS::IAM::ManagedPolicy")

    assert [name.removesuffix("Policy") for name, policy in policies.items() if policy.get("Roles")] == attached


def test_an_existing_trail_is_read_and_none_is_made():
    stack = Stack(ExistingTrailBucket="org-trail")

    assert (list(stack.resources("AWS::S3::Bucket")), stack.resources("AWS::CloudTrail::Trail")) == (["Lake"], {})
    [reading] = [statement for statement in stack.statements("ShadowPolicy") if statement["Sid"] == "ReadTheTrail"]
    assert reading["Resource"] == ["arn:aws:s3:::org-trail", "arn:aws:s3:::org-trail/*AWSLogs/*"]


def test_the_locked_bucket_gets_the_audit_and_nothing_that_erasure_must_destroy():
    assert Stack().resources("AWS::S3::Bucket").keys() == {"Lake", "TrailBucket"}

    buckets = Stack(AuditLockDays=400).resources("AWS::S3::Bucket")

    rules = buckets["Lake"]["ReplicationConfiguration"]["Rules"]
    assert [rule["Filter"]["Prefix"] for rule in rules] == [
        "lake/actions/",
        "lake/runs/",
        "lake/chain/",
        "lake/receipts/",
    ]
    assert "ObjectLockEnabled" not in buckets["Lake"]
    assert buckets["LockedAudit"]["ObjectLockConfiguration"]["Rule"]["DefaultRetention"]["Days"] == 400
