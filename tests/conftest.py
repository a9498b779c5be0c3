import gzip
import json
import os
import socket
import urllib.request
import uuid
from datetime import timedelta
from types import SimpleNamespace

import boto3
import pytest
import time_machine
from moto.server import ThreadedMotoServer

from memory_lifecycle import clock
from memory_lifecycle.aws import clients
from memory_lifecycle.sandbox import Sandbox, trail
from tests.site import START, Site, ago
from tests.wire import Wire

for name in [name for name in os.environ if name.startswith(("AWS_", "MEMORY_LIFECYCLE_"))]:
    del os.environ[name]
os.environ |= {
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": "testing",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "AWS_MAX_ATTEMPTS": "1",
}


@pytest.fixture(autouse=True, scope="session")
def loopback_only():
    resolve = socket.getaddrinfo

    def resolve_loopback(host, *args, **kwargs):
        assert host in ("127.0.0.1", "localhost"), f"a test tried to reach {host}"
        return resolve(host, *args, **kwargs)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", resolve_loopback)
        yield


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)


@pytest.fixture(autouse=True)
def no_waiting_to_try_again(monkeypatch):
    monkeypatch.setattr(clients, "time", SimpleNamespace(sleep=lambda _: None))


@pytest.fixture(autouse=True)
def clients_of_its_own(monkeypatch):
    """A process keeps its clients for as long as these variables stay."""
    monkeypatch.setenv("AWS_TEST", uuid.uuid4().hex)


@pytest.fixture(scope="session")
def moto_server():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def moto_url(moto_server):
    return "http://{}:{}".format(*moto_server.get_host_and_port())


@pytest.fixture
def wire(moto, moto_server, monkeypatch):
    monkeypatch.setattr(moto_server._server, "app", wire := Wire(moto_server._server.app))
    return wire


@pytest.fixture
def moto(moto_url, monkeypatch):
    """Sends every service that the sandbox does not serve to an empty moto."""
    urllib.request.urlopen(f"{moto_url}/moto-api/reset", b"").close()
    monkeypatch.setenv("AWS_ENDPOINT_URL", moto_url)
    return moto_url


@pytest.fixture
def bucket(moto):
    name = f"lake-{uuid.uuid4().hex[:8]}"
    boto3.client("s3").create_bucket(Bucket=name)
    return name


@pytest.fixture
def present_site(tmp_path, monkeypatch):
    """A site on the real clock, for tests that start other processes."""
    with Sandbox(trail=tmp_path / "trail") as sandbox:
        for name, value in sandbox.environment().items():
            monkeypatch.setenv(name, value)
        yield Site(tmp_path, sandbox)


@pytest.fixture
def site(present_site):
    """One tenant, `acme`, in soft mode, with its lake in a folder. The clock starts at 02:00 and can be moved."""
    with time_machine.travel(START) as present_site.clock:
        yield present_site


@pytest.fixture
def s3_site(site, bucket):
    site.configure_all(lake=f"s3://{bucket}/memory")
    return site


@pytest.fixture(params=["site", "s3_site"], ids=["folder", "s3"])
def any_site(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def waiting_moves_the_clock(site, monkeypatch):
    monkeypatch.setattr(clock, "sleep_until", lambda moment: site.clock.shift(max(moment - clock.now(), timedelta(0))))


@pytest.fixture
def quick_site(site, waiting_moves_the_clock):
    """A week of history is enough, and no model is asked."""
    site.configure_all(defaults={"prune_days": 7, "min_idle_days": 3, "consolidation": {"enabled": False}})
    site.watch(8)
    return site


@pytest.fixture
def write_line(site):
    def write_line(age, operation, ids, request_id=None, **more):
        call = {"request_id": request_id or uuid.uuid4().hex, "at": ago(age).isoformat(), "memory_id": site.memory.id}
        file = site.folder / f"logs/{ago(age):%Y/%m/%d}/{uuid.uuid4().hex}.jsonl.gz"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(gzip.compress(json.dumps(call | {"operation": operation, "record_ids": ids} | more).encode()))

    return write_line


@pytest.fixture
def search(site, write_line):
    """On each of these days ago, a search that the trail and a usage log both show."""

    def search(ages, hits=(), scores=None, **scope):
        for age in ages:
            request_id, details = uuid.uuid4().hex, scope or {"namespace": "/facts/ana/"}
            event = trail.event("RetrieveMemoryRecords", site.memory.id, ago(age), request_id=request_id, **details)
            trail.deliver(site.trail, [event])
            write_line(age, "retrieve", list(hits), request_id, scores=scores)

    return search
