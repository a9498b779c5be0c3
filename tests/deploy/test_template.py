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
from memory_lifecycle.usage.cloudtrail import OPERATIONS
from tests.deploy.stack import TEMPLATE, TENANT_ROLE, Stack, allows, template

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


@pytest.mark.parametrize("path", [TEMPLATE, TENANT_ROLE])
def test_it_passes_cfn_lint(path):
    lint = [sys.executable, "-c", "from cfnlint.runner import main; main()", "--include-checks=I", "-t", path]
    done = subprocess.run(lint, capture_output=True, text=True)

    assert (done.returncode, done.stdout) == (0, "")
    assert path.stat().st_size <= 51_200  # a larger one can be deployed only from a bucket


def test_the_glue_tables_are_the_public_ones_with_their_parquet_columns():
    tables = [table["TableInput"] for table in Stack().resources("AWS::Glue::Table").values()]

    assert {t["Name"]: [(c["Name"], c["Type"]) for c in t["StorageDescriptor"]["Columns"]] for t in tables} == {
        name: [(field.name, hive_type(field.type)) for field in parquet.schema(row)]
        for table, row in {"access": Access, "scores": Score, "actions": Action, "runs": RunRow}.items()
        for name in ([table] if row is Access else [table, f"all_{table}"])
    }


def test_alarms_and_dashboard_watch_the_metrics_that_the_page_lists():
    stack = Stack()
    table = (ROOT / "docs/running.md").read_text().partition("| Metric |")[2].partition("\n\n")[0]
    listed = set(re.findall(r"`(\w+)`", table))
    alarms = stack.resources("AWS::CloudWatch::Alarm").values()
    widgets = json.loads(stack.resources("AWS::CloudWatch::Dashboard")["Dashboard"]["DashboardBody"])["widgets"]

    searches = [widget["properties"]["metrics"][0][0]["expression"] for widget in widgets[1:]]
    assert {re.search(r'\{"memory",Tenant\} MetricName="(\w+)"', search)[1] for search in searches} == listed
    assert {(alarm["Namespace"], alarm["MetricName"]) for alarm in alarms} <= {("memory", name) for name in listed}
    assert all(alarm["Period"] * alarm["EvaluationPeriods"] <= 7 * 86400 for alarm in alarms)


def test_its_outputs_make_a_config():
    outputs = Stack(MakeTrail="reads").outputs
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


def permits(stack, action, resource):
    return any(allows(statement, action, resource, {}) for statement in stack.statements("ShadowPolicy"))


@pytest.mark.parametrize("path", [TEMPLATE, TENANT_ROLE])
@pytest.mark.parametrize("others", [[""], ["org-trail"]])
def test_one_parameter_alone_says_whether_there_is_a_trail_and_what_it_logs(path, others):
    def events(choice):
        trails = Stack(path, MakeTrail=choice, ExistingTrailBucket=others, MemoryArns=["a"])
        return [
            [
                own["Equals"]
                for own in trail["AdvancedEventSelectors"][0]["FieldSelectors"]
                if own["Field"] == "eventName"
            ]
            for trail in trails.resources("AWS::CloudTrail::Trail").values()
        ]

    assert (events("none"), events("all"), events("reads")) == ([], [[]], [[list(OPERATIONS)]])
    assert "Default" not in template(path)["Parameters"]["MakeTrail"]


def test_without_a_trail_no_alarm_waits_for_pruning():
    alarms = [Stack(MakeTrail=choice).resources("AWS::CloudWatch::Alarm") for choice in ("none", "reads")]

    assert alarms[1].keys() - alarms[0].keys() == {"NothingPrunedAlarm"}


def test_an_existing_trail_is_read_and_none_is_made():
    stack = Stack(ExistingTrailBucket=["org-trail"])

    assert (list(stack.resources("AWS::S3::Bucket")), stack.resources("AWS::CloudTrail::Trail")) == (["Lake"], {})
    [reading] = [statement for statement in stack.statements("ShadowPolicy") if "Trail" in statement["Sid"]]
    assert reading["Resource"] == ["arn:aws:s3:::org-trail", "arn:aws:s3:::org-trail/*AWSLogs/*"]


def test_several_trails_are_read_beside_the_stacks_own():
    stack = Stack(ExistingTrailBucket=["one", "two", "three"], MakeTrail="all")

    assert list(stack.resources("AWS::CloudTrail::Trail")) == ["Trail"]
    for bucket in ("one", "two", "three", "stack-trail", "stranger"):
        assert permits(stack, "s3:ListBucket", f"arn:aws:s3:::{bucket}") == (bucket != "stranger")
        assert permits(stack, "s3:GetObject", f"arn:aws:s3:::{bucket}/AWSLogs/1/a.gz") == (bucket != "stranger")
        assert not permits(stack, "s3:GetObject", f"arn:aws:s3:::{bucket}/other")


@pytest.mark.parametrize("path", [TEMPLATE, TENANT_ROLE])
def test_a_wildcard_reaches_a_fleets_memories_in_the_policies_and_the_trail(path):
    memory = "arn:aws:bedrock-agentcore:us-east-1:111122223333:memory/{}".format
    given = [memory("support_*"), memory("sales-0123456789")]
    stack, pattern = (
        Stack(path, MemoryArns=given, MakeTrail="all"),
        template(path)["Parameters"]["MemoryArns"]["AllowedPattern"],
    )
    [selector] = stack.resources("AWS::CloudTrail::Trail")["Trail"]["AdvancedEventSelectors"]

    assert [bool(re.fullmatch(pattern, arn)) for arn in (*given, memory("a*b"))] == [True, True, False]
    assert permits(stack, "bedrock-agentcore:ListMemories", "*")
    for name, is_ours in {"support_c1-0123456789": True, "sales-0123456789": True, "hr-0123456789": False}.items():
        assert permits(stack, "bedrock-agentcore:ListMemoryRecords", memory(name)) == is_ours
        assert memory(name).startswith(tuple(selector["FieldSelectors"][2]["StartsWith"])) == is_ours


def test_only_the_named_roles_can_be_assumed():
    role = "arn:aws:iam::444455556666:role/{}".format
    stacks = Stack(TenantRoleArns=[role("ours")]), Stack()
    asked = [permits(stack, "sts:AssumeRole", role(name)) for stack in stacks for name in ("ours", "other")]
    assert asked == [True, False, False, False]


@pytest.mark.parametrize("access", ["shadow", "acting", "erasing"])
def test_another_accounts_role_may_do_to_its_memories_and_models_what_the_main_one_may(access):
    given = {"Access": access, "MemoryArns": ["memory"], "ModelArns": ["model"], "GuardrailArns": ["guardrail"]}

    def grants(stack):
        attached = [name for name, policy in stack.resources("AWS::IAM::ManagedPolicy").items() if policy.get("Roles")]
        return [found for found in stack.statements(*attached) if found["Action"][0].startswith("bedrock")]

    assert grants(Stack(TENANT_ROLE, **given)) == grants(Stack(**given))


@pytest.mark.parametrize(("operators", "trusted"), [([""], "mwaa"), (["kim", "lee"], ["mwaa", "kim", "lee"])])
def test_another_accounts_role_is_open_to_the_pipeline_and_its_operators(operators, trusted):
    stack = Stack(TENANT_ROLE, ExecutionRoleArn="mwaa", OperatorArns=operators)

    [trust] = stack.resources("AWS::IAM::Role")["Role"]["AssumeRolePolicyDocument"]["Statement"]
    assert trust["Principal"] == {"AWS": trusted}


@pytest.mark.parametrize(("existing", "read"), [("", "stack-trail"), ("org-trail", "org-trail")])
def test_another_accounts_role_reads_its_trail_as_ingest_needs(existing, read):
    stack = Stack(TENANT_ROLE, ExistingTrailBucket=[existing], MakeTrail="none" if existing else "reads")

    assert bool(stack.resources("AWS::CloudTrail::Trail")) == (not existing)
    assert permits(stack, "s3:ListBucket", f"arn:aws:s3:::{read}")
    assert permits(stack, "s3:GetObject", f"arn:aws:s3:::{read}/AWSLogs/1/a.gz")


@pytest.mark.parametrize(
    ("tenants", "projection"), [("", ("injected", None)), ("acme,shop.c1", ("enum", "acme,shop.c1"))]
)
def test_athena_needs_no_list_of_tenants(tenants, projection):
    stack = Stack(Tenants=tenants)
    assert re.fullmatch(template()["Parameters"]["Tenants"]["AllowedPattern"], tenants)
    for name in ("ScoresTable", "ActionsTable", "RunsTable"):
        table = stack.resources("AWS::Glue::Table")[name]["TableInput"]
        given, keys = table["Parameters"], [key["Name"] for key in table["PartitionKeys"]]
        assert (given["projection.tenant.type"], given["projection.tenant.values"]) == projection
        folders = "".join(f"{key}=${{{key}}}/" for key in keys)
        assert given["storage.location.template"] == table["StorageDescriptor"]["Location"] + folders


def test_a_shadow_night_may_keep_the_lake_small_and_old_versions_go_soon():
    stack, lake = Stack(), "arn:aws:s3:::stack-lake/lake"
    rules = stack.resources("AWS::S3::Bucket")["Lake"]["LifecycleConfiguration"]["Rules"]
    days = {rule.get("Prefix"): rule.get("NoncurrentVersionExpiration", {}).get("NoncurrentDays") for rule in rules}

    for folder in ("access", "scores", "private/totals", "private/work"):
        assert permits(stack, "s3:DeleteObject", f"{lake}/{folder}/a")
        assert permits(stack, "s3:DeleteObjectVersion", f"{lake}/{folder}/a") == (folder == "private/work")
    assert (days["lake/access/"], days["lake/scores/"]) == (7, 7)


def test_the_locked_bucket_gets_the_audit_and_nothing_that_erasure_must_destroy():
    assert Stack().resources("AWS::S3::Bucket").keys() == {"Lake"}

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
