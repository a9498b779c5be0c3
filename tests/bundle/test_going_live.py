"""From a config and a local lake to a stack: the scripts against a stand-in for `aws`, and `connect` against moto."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import boto3
import pytest

from memory_lifecycle.config import load_config
from memory_lifecycle.lake.s3 import S3Folder
from memory_lifecycle.sandbox.identity import memory_arn
from tests.deploy.stack import ACCOUNT, TEMPLATE, TENANT_ROLE, Stack, allows, template
from tests.stories import EXPIRED, Killed

ENVIRONMENT = {
    "AirflowVersion": "3.3.1",
    "ExecutionRoleArn": f"arn:aws:iam::{ACCOUNT}:role/service-role/mwaa-role",
    "SourceBucketArn": "arn:aws:s3:::mwaa",
    "DagS3Path": "dags/",
}


class Account:
    def __init__(self, site):
        self.site, self.home, self.out = site, site.folder / "account", site.folder / "my bundle"
        self.bucket = self.home / "mwaa"
        (self.bucket / "dags").mkdir(parents=True)
        (aws := self.home / "aws").write_text(
            f"#!{sys.executable}\n{Path(__file__).with_name('fake_aws.py').read_text()}"
        )
        aws.chmod(0o755)
        self._save({"account": ACCOUNT, "calls": [], "stacks": {}, "environment": ENVIRONMENT})

    @property
    def state(self):
        return json.loads((self.home / "state.json").read_text())

    def set(self, **changes):
        self._save(self.state | changes)

    def run(self, script, *arguments):
        """A script takes up a changed config by itself."""
        assert self.out.exists() or self.site.cli("bundle", "--out", self.out).status == 0
        path = os.pathsep.join([str(self.home), str(Path(sys.executable).parent), os.environ["PATH"]])
        environment = os.environ | {"PATH": path, "ACCOUNT": str(self.home)}
        return subprocess.run(["sh", self.out / script, *arguments], env=environment, capture_output=True, text=True)

    def stack(self, name="memory-lifecycle", path=TEMPLATE):
        given, kinds = self.state["stacks"][name], template(path)["Parameters"]
        assert given.keys() >= {key for key, own in kinds.items() if "Default" not in own}
        return Stack(path, **{k: v.split(",") if "List" in kinds[k]["Type"] else v for k, v in given.items()})

    def _save(self, state):
        (self.home / "state.json").write_text(json.dumps(state))


def make_stack(**parameters):
    """One that has the template's outputs, and its bucket."""
    outputs = {name: {"Value": value} for name, value in Stack(**parameters).outputs.items()}
    body = {"Resources": {"Lake": {"Type": "AWS::S3::Bucket", "Properties": {"BucketName": "stack-lake"}}}}
    boto3.client("cloudformation").create_stack(
        StackName="memory-lifecycle", TemplateBody=json.dumps(body | {"Outputs": outputs})
    )


def permits(stack, action, resource):
    policies = [name for name, policy in stack.resources("AWS::IAM::ManagedPolicy").items() if policy.get("Roles")]
    return any(allows(statement, action, resource, {}) for statement in stack.statements(*policies))


@pytest.fixture
def site(present_site, moto):
    """After a night on a laptop, which has archived a record, and with a hold."""
    site = present_site
    site.configure_all(trails=[], defaults={"consolidation": {"enabled": False}})
    site.old = site.add("The user lived in Oslo.", EXPIRED)
    site.night()
    site.cli("hold", "add", "--tenant", "acme", "--actor", "bo", "--reason", "case 7", "--owner", "legal")
    site.configure(list_lag_seconds=150)
    site.config_file.write_text(f"# Ours.\n{site.config_file.read_text()}")
    make_stack()
    return site


@pytest.fixture
def account(site):
    return Account(site)


def test_one_script_takes_a_local_lake_and_its_config_to_mwaa_beside_another_teams_files(site, account):
    (account.bucket / "dags/.airflowignore").write_text("drafts/")
    (account.bucket / "theirs.txt").write_bytes(b"\xef\xbb\xbfdbt-core==1.9\r\npandas>=2")
    with zipfile.ZipFile(account.bucket / "theirs.zip", "w") as theirs:
        theirs.writestr("their_plugin.py", "pass")
    account.set(environment=ENVIRONMENT | {"PluginsS3Path": "theirs.zip", "RequirementsS3Path": "theirs.txt"})

    done = account.run("mwaa.sh", "prod", "AlertEmail=ops@example.com")

    assert done.returncode == 0, done.stderr
    stack, uploaded = account.stack(), load_config(account.bucket / "dags/config.yaml")
    assert (uploaded, uploaded.lake, uploaded.alerts.topic_arn) == (
        site.config,
        *map(stack.outputs.get, ["Lake", "TopicArn"]),
    )
    assert site.config_file.read_text().startswith("# Ours.\n")
    ours = f"arn:aws:bedrock-agentcore:us-east-1:{ACCOUNT}:memory/{site.memory.id}"
    assert [permits(stack, "bedrock-agentcore:DeleteEvent", arn) for arn in (ours, f"{ours}x")] == [True, False]
    assert stack.resources("AWS::IAM::ManagedPolicy")["ShadowPolicy"]["Roles"] == ["mwaa-role"]
    assert (stack.resources("AWS::CloudTrail::Trail"), len(stack.resources("AWS::SNS::Subscription"))) == ({}, 1)
    assert (account.bucket / "dags/.airflowignore").read_text() == "drafts/\nmemory_lifecycle/\n"
    assert (account.bucket / "memory-lifecycle/requirements.txt").read_text().startswith("dbt-core==1.9\npandas>=2\n")
    plugins = zipfile.ZipFile(account.bucket / "memory-lifecycle/plugins.zip").namelist()
    assert {"their_plugin.py", "memory_lifecycle_plugin.py"} < set(plugins)
    assert [path.name for path in (site.folder / "lake").rglob("*.*")] == ["format.json"]
    assert site.cli("audit", "verify").status == site.cli("run").status == 0
    assert "case 7" in site.cli("hold", "list", "--json").out
    assert site.cli("restore", "--tenant", "acme", "--record", site.old, "--yes").status == 0

    site.config_file.write_text(site.config_file.read_text().replace("mode: soft", "mode: shadow"))
    account.set(
        calls=[], stacks={"memory-lifecycle": account.state["stacks"]["memory-lifecycle"] | {"MakeTrail": "reads"}}
    )
    assert account.run("mwaa.sh", "prod").returncode == 0
    assert ["mwaa", "update-environment"] not in [call[:2] for call in account.state["calls"]]
    assert load_config(account.bucket / "dags/config.yaml").tenant("acme").mode == "shadow"
    assert account.stack().resources("AWS::CloudTrail::Trail")
    assert permits(account.stack(), "bedrock-agentcore:BatchCreateMemoryRecords", ours)


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("dags/config.yaml", "team: finance", "is not for this lake"),
        ("dags/memory_export.py", "pass", "dags/memory_export.py of its own"),
        ("theirs.txt", "Pandas[excel] == 2.2\t# reports", "and this needs 3."),
        ("theirs.txt", "dbt-core==1.9 \\\n  --hash=sha256:00", "has hashes"),
    ],
)
def test_what_would_break_another_teams_dags_stops_it_before_any_change(site, account, file, content, cause):
    (account.bucket / "theirs.txt").touch(), (account.bucket / file).write_text(content)
    account.set(environment=ENVIRONMENT | {"RequirementsS3Path": "theirs.txt"})

    done = account.run("mwaa.sh", "prod")

    assert (done.returncode, cause in done.stderr, account.state["stacks"]) == (2, True, {})


def test_another_role_takes_the_stack_over_only_if_it_is_named_twice(site, account):
    account.set(stacks={"memory-lifecycle": {"ExecutionRoleName": "prod", "MakeTrail": "none"}})

    refused = account.run("stack.sh", "staging")

    assert (refused.returncode, "serves the role prod" in refused.stderr) == (2, True)
    assert account.run("stack.sh", "staging", "ExecutionRoleName=staging").returncode == 0


def test_a_config_that_was_copied_without_its_lake_is_not_connected(site):
    (site.folder / "elsewhere").mkdir()
    site.config_file = Path(shutil.copy(site.config_file, site.folder / "elsewhere"))

    result = site.cli("connect", "--yes")

    assert (result.status, "there is no lake at" in result.err) == (2, True)


def test_a_stack_that_another_config_uses_is_left_as_it_is(site, account):
    boto3.client("s3").put_object(Bucket="stack-lake", Key="lake/format.json", Body=b'{"version": 1}')

    done = account.run("stack.sh", "cron-role")

    assert (done.returncode, "holds another lake" in done.stderr, account.state["stacks"]) == (1, True, {})
    assert site.cli("connect", "--yes").status == 1
    assert len(site.archived()) == 1


def test_the_policies_hold_hundreds_of_memories_and_each_account_gets_its_role(site, account):
    ids = [f"{team}_{number}-0123456789" for team in ("sales", "support") for number in range(400)]
    role = "arn:aws:iam::{}:role/memory-lifecycle".format
    site.configure_all(
        tenants={f"t{number}": {"memory_id": name} for number, name in enumerate(ids)},
        fleets={f"f{n}": {"memory_names": "shop_{tenant}", "role_arn": role(444455550000 + n)} for n in range(50)},
        defaults={
            "list_lag_seconds": 150,
            "consolidation": {"enabled": True, "embedding_model_id": "cohere.embed-v4:0"},
        },
    )

    assert account.run("stack.sh", "cron-role", "MakeTrail=reads").returncode == 0
    account.set(account="444455550007")
    assert account.run("role.sh", "arn:aws:iam::1:role/cron").returncode == 0

    stack, arn = account.stack(), lambda name: memory_arn(name).replace(memory_arn(name).split(":")[4], ACCOUNT)
    for policy in stack.resources("AWS::IAM::ManagedPolicy").values():
        long_names = json.dumps(policy["PolicyDocument"], separators=",:").replace("stack-lake", "x" * 63)
        assert len(long_names) <= 6144
    assert all(permits(stack, "bedrock-agentcore:GetMemory", arn(name)) for name in ids[::37])
    assert not permits(stack, "bedrock-agentcore:GetMemory", arn("payroll-0123456789"))
    assert permits(stack, "sts:AssumeRole", role(444455550007))
    assert permits(stack, "bedrock:InvokeModel", "arn:aws:bedrock:us-east-1::foundation-model/cohere.embed-v4:0")
    assert "named like" in site.cli("bundle", "--out", account.out).out
    theirs = account.stack("memory-lifecycle-memory-lifecycle", TENANT_ROLE)
    assert theirs.resources("AWS::IAM::Role")["Role"]["RoleName"] == "memory-lifecycle"
    assert permits(theirs, "bedrock-agentcore:GetMemory", arn("shop_c1-0123456789").replace(ACCOUNT, "444455550007"))


def test_no_setting_becomes_a_command(site, account):
    site.configure(screening={"guardrail_id": '"; $(touch owned)'})

    result = site.cli("bundle", "--out", account.out)

    assert (result.status, "GuardrailArns" in result.err, account.out.exists()) == (2, True, False)


def test_a_move_that_is_killed_stops_the_old_lake_and_is_finished_by_the_next(site, monkeypatch):
    create, earlier = S3Folder.create, site.config_file.read_text()
    assert (site.cli("connect").status, site.config_file.read_text()) == (0, earlier)

    def killed(folder, path, data):
        if path.startswith("private/holds"):
            raise Killed
        return create(folder, path, data)

    with monkeypatch.context() as patch, pytest.raises(Killed):  # noqa: PT012
        patch.setattr(S3Folder, "create", killed)
        site.cli("connect", "--yes")

    for command in (["run"], ["repair", "--yes"], ["erase", "--tenant", "acme", "--actor", "bo", "--yes"]):
        result = site.cli(*command)
        assert (result.status, "has moved" in result.out + result.err) == (1, True)
    assert site.cli("connect", "--yes").status == 0
    assert (len(site.archived()), len(site.tables().holds.all())) == (1, 1)

    site.config_file.write_text(earlier)  # a colleague's copy
    assert (site.cli("connect", "--yes").status, site.config.lake) == (0, "s3://stack-lake/lake")


def test_a_lake_that_is_in_use_or_has_strange_files_stays(site):
    with site.tables().leases.tenant():
        assert "another run still holds" in site.cli("connect", "--yes").err
    (site.folder / "lake/taxes.xlsx").touch()

    assert "taxes.xlsx is no part of a lake" in site.cli("connect", "--yes").err
    assert (len(site.archived()), site.config.lake) == (1, str(site.folder / "lake"))


@pytest.mark.parametrize(
    "shared",
    [
        "\ufefflake: 'lake'  # here\r\nalerts:\r\n  # topic_arn: none yet\r\n# Kept.\r\n",
        "---\nalerts:\n  metrics_namespace: memory\n# Kept.\ntrails:\n- s3://org-trail\nlake: lake\n",
    ],
)
def test_a_config_as_people_type_it_keeps_its_comments_and_gains_the_stacks_trail(site, shared):
    boto3.client("cloudformation").delete_stack(StackName="memory-lifecycle")
    make_stack(MakeTrail="reads")
    site.config_file.write_text(f"{shared}tenants: {{acme: {{memory_id: {site.memory.id}}}}}", newline="")

    assert site.cli("connect", "--yes").status == 0

    assert "# Kept.\n" in site.config_file.read_text()
    assert (site.config.trails[-1].location, site.config.usage_logs) == (
        "s3://stack-trail",
        ("s3://stack-lake/usage-logs",),
    )
    assert site.cli("connect", "--json").json()["settings"] == {}
