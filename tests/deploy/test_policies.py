"""Every AWS call of a story, S3's too, is held against the template's policies, and every grant against the calls."""

import re
from collections import namedtuple

import boto3
import botocore.handlers
import pytest

from memory_lifecycle import agent
from memory_lifecycle.config.models import NOVA, foundation
from memory_lifecycle.config.tenant import Consolidation
from memory_lifecycle.night.alert import alert
from memory_lifecycle.sandbox.identity import memory_arn
from tests.deploy.stack import ACCOUNT, TEMPLATE, TENANT_ROLE, Stack, allows
from tests.site import ago
from tests.stories import ALIKE

Request = namedtuple("Request", "action resource context")

BEDROCK = "arn:aws:bedrock:us-east-1"
HAIKU, TITAN = "anthropic.claude-haiku-4-5-20251001-v1:0", "amazon.titan-embed-text-v2:0"
IAM_NAMES = {"Converse": "InvokeModel"}
S3_ACTIONS = {
    "GET": "GetObject",
    "HEAD": "GetObject",
    "PUT": "PutObject",
    "POST": "PutObject",
    "DELETE": "DeleteObject",
}
# S3 and SNS call KMS on the caller's behalf, and only a failed upload of a large file is aborted.
UNSEEN = {"kms:Decrypt", "kms:GenerateDataKey", "s3:AbortMultipartUpload"}


def request_of(model, params):
    service = model.service_model.signing_name.replace("monitoring", "cloudwatch")
    action = f"{service}:{IAM_NAMES.get(model.name, model.name)}"
    match params:
        case {"memoryId": memory_id}:
            resource = memory_arn(memory_id)
        case _ if model.name == "GetFoundationModelAvailability":  # IAM knows no resource for it
            resource = "*"
        case {"modelId": name} if name.startswith("us."):
            resource = f"{BEDROCK}:{ACCOUNT}:inference-profile/{name}"
        case {"modelId": name} | {"modelIdentifier": name}:
            resource = f"{BEDROCK}::foundation-model/{name}"
        case {"guardrailIdentifier": name}:
            resource = f"{BEDROCK}:{ACCOUNT}:guardrail/{name}"
        case {"QueueUrl": url}:
            resource = f"arn:aws:sqs:us-east-1:{ACCOUNT}:{url.rpartition('/')[2]}"
        case _:
            resource = params.get("TopicArn", "*")
    return Request(action, resource, {"cloudwatch:namespace": params.get("Namespace", "")})


def s3_requests_of(sent):
    """A bulk delete is authorised key by key."""
    bucket = f"arn:aws:s3:::{sent.bucket}"
    if "delete" in sent.query:
        objects = re.findall(r"<Key>(.*?)</Key>(<VersionId>)?", sent.body.decode())
        assert len(objects) > 1
        return [Request(f"s3:DeleteObject{'Version' * bool(old)}", f"{bucket}/{key}", {}) for key, old in objects]
    if not sent.key:
        assert sent.method in ("GET", "HEAD")
        return [Request(f"s3:ListBucket{'Versions' * ('versions' in sent.query)}", bucket, {})]
    action = "RestoreObject" if "restore" in sent.query else S3_ACTIONS[sent.method]
    return [Request(f"s3:{action}{'Version' * ('versionId' in sent.query)}", f"{bucket}/{sent.key}", {})]


@pytest.fixture
def stack(site, moto):
    """The site, moved into what the stack would have made."""
    stack = Stack(
        MemoryArns=[memory_arn(site.memory.id)],
        ModelArns=[
            *(f"{BEDROCK}:{ACCOUNT}:inference-profile/us.{model}" for model in (HAIKU, NOVA)),
            *(f"arn:aws:bedrock:*::foundation-model/{model}" for model in (HAIKU, NOVA)),
            f"{BEDROCK}::foundation-model/{TITAN}",
        ],
        MakeTrail="reads",
        GuardrailArns=[f"{BEDROCK}:{ACCOUNT}:guardrail/sandbox"],
    )
    s3, outputs = boto3.client("s3"), stack.outputs
    for bucket in ("stack-lake", "stack-trail"):
        s3.create_bucket(Bucket=bucket)
    s3.put_bucket_versioning(Bucket="stack-lake", VersioningConfiguration={"Status": "Enabled"})
    site.watch(3)
    for file in site.trail.rglob("*.gz"):
        s3.put_object(Bucket="stack-trail", Key=str(file.relative_to(site.trail)), Body=file.read_bytes())
    site.configure_all(
        lake=outputs["Lake"],
        trails=[outputs["Trail"]],
        usage_logs=[outputs["UsageLogs"]],
        alerts={
            "metrics_namespace": outputs["MetricsNamespace"],
            "topic_arn": boto3.client("sns").create_topic(Name="night")["TopicArn"],
            "queue_url": boto3.client("sqs").create_queue(QueueName="dead")["QueueUrl"],
        },
        defaults={"prune_days": 2, "extraction_lag_seconds": 0, "screening": {"guardrail_id": "sandbox"}},
    )
    return stack


@pytest.fixture
def requests(stack, wire, monkeypatch):
    """S3's as they arrive. The others from every botocore session made from here on."""
    seen = []

    def note(model, params, **_):
        if model.service_model.signing_name != "s3":
            seen.append(request_of(model, params))

    wire.answer = lambda sent: seen.extend(s3_requests_of(sent) if sent.signer[2] == "s3" else [])
    handlers = [*botocore.handlers.BUILTIN_HANDLERS, ("before-parameter-build", note)]
    monkeypatch.setattr(botocore.handlers, "BUILTIN_HANDLERS", handlers)
    return seen


def denied(requests, stack, *policies):
    statements = stack.statements(*policies)
    return {request[:2] for request in requests if not any(allows(statement, *request) for statement in statements)}


def unused(requests, stack, policy):
    return {
        action
        for statement in stack.statements(policy)
        for action in statement["Action"]
        if not any(request.action == action and allows(statement, *request) for request in requests)
    } - UNSEEN


def succeeds(site, *arguments):
    result = site.cli(*arguments)
    assert result.status == 0, result.out + result.err


def test_shadow_and_agent(site, stack, requests):
    site.configure(mode="shadow", scorer="four_signal", consolidation={"embedding_model_id": TITAN})
    (site.folder / "probes.yaml").write_text("[{query: tea, namespace: /facts/ana/, expect: tea}]")
    site.configure(probes="probes.yaml")
    for text in ALIKE:
        site.add(text, 1)
    site.add("Either ana's, or a user ana/s1's.", 1, kind="other", namespace="/episodes/ana/s1/")
    site.memory.add_event("ana", "s1", "Hello.")
    session = boto3.Session()
    agent.flush()  # forgets the untracked searches of earlier tests
    agent.track(session, stack.outputs["UsageLogs"], queries_to=stack.outputs["Lake"])
    search = {"namespace": "/facts/ana/", "searchCriteria": {"searchQuery": "tea"}}
    session.client("bedrock-agentcore").retrieve_memory_records(memoryId=site.memory.id, **search)
    assert agent.flush()
    assert denied(requests[1:], stack, "AgentPolicy") == unused(requests, stack, "AgentPolicy") == set()
    requests.clear()

    succeeds(site, "run", "--preview-merges")
    site.configure_all(fleets={"sites": {"memory_names": "site_{tenant}"}})
    succeeds(site, "run", "--as-of", ago(1).date())
    succeeds(site, "doctor")
    succeeds(site, "hold", "add", "--tenant", "acme", "--reason", "case 7", "--owner", "legal")
    alert(site.deployment, site.run(), {}, ["catch_up"])

    assert denied(requests, stack, "ShadowPolicy") == set()
    assert unused(requests, stack, "ShadowPolicy") == {"sqs:SendMessage"}  # only a night that acts has dead letters


def test_acting(site, stack, requests):
    site.configure(archive_days=1)
    merged, _ = (site.add(text, 1) for text in ALIKE)
    site.add("The user lived in Oslo.", 400, actor="ben")
    succeeds(site, "run")
    succeeds(site, "restore", "--tenant", "acme", "--record", merged, "--yes")
    succeeds(site, "forget", "--tenant", "acme", "--record", site.add("Wrong.", 1), "--yes")
    succeeds(site, "correct", "--tenant", "acme", "--record", site.add("Off.", 1), "--text", "Right.", "--yes")
    site.configure(archive={"storage_class": "glacier"})
    frozen = site.add("The user owns a canoe.", 400, actor="cy")
    site.sandbox.fail_item(site.add("The user had a cat.", 400, actor="cy"), code=403)
    site.wait(hours=25)
    assert site.cli("run").status == 1
    succeeds(site, "restore", "--tenant", "acme", "--record", frozen, "--yes")

    assert denied(requests, stack, "ShadowPolicy", "ActingPolicy") == set()
    assert unused(requests, stack, "ActingPolicy") == set()
    assert "sqs:SendMessage" in {request.action for request in requests}
    beyond_shadow = {action for action, _ in denied(requests, stack, "ShadowPolicy")}
    assert beyond_shadow == {action for statement in stack.statements("ActingPolicy") for action in statement["Action"]}


def test_erasing(site, stack, requests):
    site.configure(archive={"storage_class": "glacier"}, consolidation={"enabled": False})
    held, _ = site.add("The user lived in Oslo.", 400), site.add("The user owns a canoe.", 400)
    _, vanishing = site.add("The user speaks Basque.", 1), site.add("The user has a cat.", 1)
    site.add("The user plays chess.", 400, actor="ben")
    for actor in ("ana", "ben", "cy"):
        site.memory.add_event(actor, "s1", "Hello.", ago(1))
    succeeds(site, "run"), site.memory.vanish(vanishing), site.wait(minutes=1), succeeds(site, "run")
    succeeds(site, "hold", "add", "--tenant", "acme", "--record", held, "--reason", "case 7", "--owner", "legal")
    site.configure(mode="shadow")
    site.sandbox.fail("DeleteEvent", "AccessDeniedException")
    requests.clear()

    succeeds(site, "export", "--tenant", "acme", "--actor", "cy")
    site.cli("erase", "--tenant", "acme", "--actor", "ana", "--actor", "ben", "--actor", "cy", "--yes")
    site.sandbox.heal()
    site.cli("erase", "--tenant", "acme", "--sweep", "--yes")

    assert (site.texts(), site.memory.events) == ([], [])
    assert denied(requests, stack, "ShadowPolicy", "ErasingPolicy") == set()
    assert unused(requests, stack, "ErasingPolicy") == set()


@pytest.mark.parametrize("path", [TEMPLATE, TENANT_ROLE])
@pytest.mark.parametrize("region", ["us-east-1", "eu-west-1", "ap-southeast-2"])
def test_a_stack_left_at_its_defaults_allows_the_default_models(path, region):
    models = Consolidation().model_ids(region)
    arns = [f"{region}::foundation-model/{foundation(model)}" for model in models]
    arns += [f"{region}:{ACCOUNT}:inference-profile/{model}" for model in models if model != foundation(model)]
    calls = [Request("bedrock:InvokeModel", f"arn:aws:bedrock:{arn}", {}) for arn in arns]
    given = {"MemoryArns": [memory_arn("ours-0123456789")], "ExecutionRoleArn": "arn:aws:iam::111122223333:role/mwaa"}
    assert denied(calls, Stack(path, **given), "ShadowPolicy") == set()
    assert len(denied(calls, Stack(path, **given, ModelArns=[""]), "ShadowPolicy")) == len(calls) > 2


def test_no_policy_reaches_another_memory_deletes_the_audit_or_shows_an_auditor_what_is_private():
    stack, lake = Stack(MemoryArns=[memory_arn("ours-0123456789")]), "arn:aws:s3:::stack-lake"
    pipeline = [
        Request("bedrock-agentcore:ListMemoryRecords", memory_arn("theirs-0123456789"), {}),
        Request("bedrock:InvokeModel", f"{BEDROCK}::foundation-model/{TITAN}", {}),
        Request("s3:DeleteObject", f"{lake}/lake/actions/tenant=acme/date=2027-03-10/a.parquet", {}),
    ]
    auditor = [
        Request("s3:GetObject", f"{lake}/lake/private/secret", {}),
        Request("s3:ListBucket", lake, {"s3:prefix": "lake/private/"}),
        Request("s3:GetObject", f"{lake}/lake/runs/tenant=acme/a.parquet", {}),
    ]

    assert len(denied(pipeline, stack, "ShadowPolicy", "ActingPolicy", "ErasingPolicy")) == 3
    assert denied(auditor, stack, "AuditorPolicy") == {request[:2] for request in auditor[:2]}


def test_a_reviewer_reads_the_outbox_and_nothing_else():
    stack, private = Stack(MemoryArns=[memory_arn("ours-0123456789")]), "arn:aws:s3:::stack-lake/lake/private"
    outbox = [f"outbox/tenant=acme/date=2027-03-10/anyone/a.{kind}" for kind in ("txt", "html", "json", "key")]
    calls = [Request("s3:GetObject", f"{private}/{path}", {}) for path in [*outbox, "secret", "registry.json"]]

    assert denied(calls, stack, "ReviewerPolicy") == {request[:2] for request in calls[3:]}
