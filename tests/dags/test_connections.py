import json
import subprocess
import sys

import boto3

from memory_lifecycle.sandbox import trail
from tests.site import ago

PROGRAM = """
from memory_lifecycle.model.run import Run
from memory_lifecycle.orchestration.context import deployment
from memory_lifecycle.usage.ingest import catch_up

result = catch_up(deployment(), Run.by_hand("test", "sam"), 1)
print("events:", result.events, *result.failures)
for name, tenant in deployment().config.tenants.items():
    try:
        print(name, list(deployment().memory(tenant).records()))
    except Exception as error:
        print(name, type(error).__name__, error)
"""


def test_each_place_is_reached_through_its_own_connection_and_an_unknown_one_is_refused(site, airflow, moto, wire):
    file, s3 = site.log("GetMemoryRecord", 1, record_id="mem-1"), boto3.client("s3")
    for bucket in ("lake", "shared", "own"):
        s3.create_bucket(Bucket=bucket)
    for bucket, logged in (("shared", file), ("own", trail.deliver(site.trail, [trail.noise(ago(1))]))):
        s3.put_object(Bucket=bucket, Key=str(logged.relative_to(site.trail)), Body=logged.read_bytes())
    site.configure_all(lake="s3://lake", trails=["s3://shared"], aws_conn_id="home", defaults={"prune_days": 1})
    site.add_tenant("globex", aws_conn_id="abroad", role_arn="arn:aws:iam::444455556666:role/r", trails=["s3://own"])
    site.add_tenant("initech", aws_conn_id="mistyped", trails=["s3://other"])
    extra = {"service_config": {service: {"endpoint_url": moto} for service in ("s3", "sts")}}
    connections = {
        f"AIRFLOW_CONN_{name.upper()}": json.dumps({"conn_type": "aws", "login": name, "password": "x", "extra": extra})
        for name in ("home", "abroad")
    }
    environment = airflow.environment | connections | {"AWS_ENDPOINT_URL": f"{moto}/elsewhere"}
    wire.sent.clear()

    out = subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment, text=True).splitlines()

    refusal = "Airflow has no connection 'mistyped'; add it, or correct `aws_conn_id`"
    assert {f"events: 1 s3://other ({refusal})", "acme []", "globex []", f"initech RefusedError {refusal}"} <= set(out)
    [role] = {sent.signer[0] for sent in wire.s3} - {"home"}
    assert {(sent.bucket, sent.signer[0]) for sent in wire.s3} == {("lake", "home"), ("shared", "home"), ("own", role)}
    assert [sent.signer[0] for sent in wire.sent if sent.signer[2] == "sts"] == ["abroad"]
