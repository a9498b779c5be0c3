"""A folder on S3: odd keys, failures, regions and credentials."""

import gzip
import ssl
import threading
from io import BytesIO

import boto3
import pytest
from werkzeug import Response
from werkzeug.serving import make_server, make_ssl_devcert

from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake.s3 import S3, folder_at
from tests.wire import refusal


@pytest.fixture
def root(s3_root, wire):
    """Past its first call."""
    s3_root.write("first", b"1")
    wire.sent.clear()
    return s3_root


def keys(bucket):
    return [entry["Key"] for entry in boto3.client("s3").list_objects_v2(Bucket=bucket).get("Contents", [])]


def test_each_common_call_is_one_request(root, wire):
    root = folder_at(root.url())
    root.write("a/b", b"2")
    root.upload("a/b", BytesIO(b"3"), root.version("a/b"))
    assert (root.create("c", b"4"), root.create("c", b"5"), root.exists("d")) == (True, False, False)
    assert (root.read("a/b"), root.load("d", int)) == (b"3", None)
    assert (root.names(), root.paths("a")) == (["a", "c", "first"], ["a/b"])
    assert len(wire.s3) == 10


@pytest.mark.parametrize("name", ["t=a", "50%", "%41", "a#b", "a b+c", "é?*[x]~&<", "a//b", "a\tb"])
def test_an_odd_name_is_the_same_object_to_both_clients(root, bucket, name):
    s3 = boto3.client("s3")
    s3.put_object(Bucket=bucket, Key=f"memory/{name}/theirs {name}", Body=b"theirs")
    root.write(f"{name}/ours {name}", b"ours")

    assert s3.get_object(Bucket=bucket, Key=f"memory/{name}/ours {name}")["Body"].read() == b"ours"
    assert {path: root.read(path) for path in root.paths(name)} == {
        f"{name}/{whose} {name}": whose.encode() for whose in ("ours", "theirs")
    }
    root.clear(name)
    assert keys(bucket) == ["memory/first"]


def test_a_folders_marker_is_no_file_and_an_empty_file_is_one(root, bucket):
    for key in ("memory/a/", "memory/a/b/", "memory/a/empty"):
        boto3.client("s3").put_object(Bucket=bucket, Key=key)
    assert (root.paths("a"), root.names("a")) == (["a/empty"], ["b", "empty"])


def test_a_file_that_is_marked_as_gzipped_arrives_as_it_was_stored(root, bucket):
    boto3.client("s3").put_object(
        Bucket=bucket, Key="memory/a", Body=(data := gzip.compress(b"1")), ContentEncoding="gzip"
    )
    assert root.read("a") == data


def test_a_missing_bucket_is_not_an_empty_one(root, bucket):
    root.clear()
    boto3.client("s3").delete_bucket(Bucket=bucket)
    for folder in (root, folder_at("s3://mistyped/memory")):
        for call in (folder.names, folder.files, lambda folder=folder: folder.load("a", int)):
            with pytest.raises(RefusedError, match=r"^the bucket \S+ does not exist$") as failure:
                call()
            assert isinstance(failure.value, OSError)


@pytest.mark.parametrize(
    ("status", "code", "kind"),
    [(403, "AccessDenied", PermissionError), (400, "ExpiredToken", PermissionError), (500, "InternalError", OSError)],
)
def test_a_failure_is_an_os_error_with_its_code_and_without_its_message(root, bucket, wire, status, code, kind):
    wire.answer = lambda _: refusal(status, code)
    with pytest.raises(OSError, match=code) as failure:
        root.read("first")
    assert (type(failure.value), failure.value.strerror) == (kind, f"GetObject failed for the bucket {bucket}: {code}")


def test_a_write_over_another_version_is_refused(root):
    stale = root.version("first")
    root.write("first", b"2")
    for version in (stale, ""):
        with pytest.raises(OSError, match="PreconditionFailed"):
            root.upload("first", BytesIO(b"3"), version)
    assert root.read("first") == b"2"


def test_writes_that_crossed_are_tried_again_and_never_taken_for_a_file_that_exists(root, wire):
    wire.answer = lambda _: len(wire.sent) < 3 and refusal(409, "ConditionalRequestConflict")
    assert (root.create("a", b"1"), root.read("a")) == (True, b"1")

    wire.answer = lambda _: refusal(409, "ConditionalRequestConflict")
    with pytest.raises(OSError, match="ConditionalRequestConflict"):
        root.create("b", b"1")


def test_a_body_that_breaks_off_is_fetched_again(root, wire):
    wire.answer = lambda _: len(wire.sent) < 3 and Response(iter([b"half"]), headers={"Content-Length": "9"})
    assert root.read("first") == b"1"


def test_a_plain_write_leaves_encryption_to_the_bucket_and_a_named_key_is_used(root, bucket, wire):
    root.write("plain", b"1")
    assert root.store("own", b"2", "STANDARD", "tenants-key")

    assert [sent.headers.get("X-Amz-Server-Side-Encryption") for sent in wire.s3] == [None, "aws:kms", None]
    assert boto3.client("s3").head_object(Bucket=bucket, Key="memory/own")["SSEKMSKeyId"] == "tenants-key"


def test_several_files_go_in_one_request_and_one_that_stays_is_an_error(root, wire):
    for name in "abc":
        root.write(name, b"1")
    wire.sent.clear()
    root.delete(["a", "b", "missing"])
    assert (len(wire.s3), root.paths()) == (1, ["c", "first"])

    partly = Response("<DeleteResult><Error><Key>memory/c</Key><Code>AccessDenied</Code></Error></DeleteResult>")
    wire.answer = lambda sent: partly if sent.method == "POST" else refusal(403, "AccessDenied")
    with pytest.raises(PermissionError):
        root.delete(["c", "first"])


def test_a_bucket_in_another_region_is_found_once(bucket, wire):
    moved = refusal(301, "PermanentRedirect", **{"x-amz-bucket-region": "eu-west-1"})
    wire.answer = lambda sent: sent.signer[1] != "eu-west-1" and moved
    root = folder_at(f"s3://{bucket}")
    root.write("a", b"1")
    assert root.read("a") == b"1"
    assert [sent.signer[1] for sent in wire.s3[-3:]] == ["us-east-1", "eu-west-1", "eu-west-1"]


def test_the_clients_endpoint_and_credentials_outrank_the_environments(bucket, moto, wire, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL_S3", f"{moto}/elsewhere")
    monkeypatch.setenv("AWS_SESSION_TOKEN", "the environment's")
    session = boto3.Session("connection", "secret")
    s3 = S3(lambda service, config: session.client(service, endpoint_url=moto, config=config))
    root = folder_at(f"s3://{bucket}", lambda: s3)
    root.write("a", b"1")

    assert root.read("a") == b"1"
    sent = wire.s3[-1]
    assert (sent.signer[0], sent.headers.get("X-Amz-Security-Token")) == ("connection", None)


def test_without_credentials_nothing_is_sent(root, wire, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    with pytest.raises(PermissionError, match="Unable to locate credentials"):
        folder_at(root.url()).read("first")
    assert wire.sent == []


def test_a_private_certificate_authority_is_trusted_only_if_it_is_named(root, wire, tmp_path, monkeypatch):
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(
        *make_ssl_devcert(tmp_path / "s3", "localhost")
    )
    server = make_server("127.0.0.1", 0, wire, threaded=True, ssl_context=context)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("AWS_ENDPOINT_URL_S3", f"https://localhost:{server.port}")
    try:
        with pytest.raises(ConnectionError, match="SSL validation failed"):
            folder_at(root.url()).read("first")
        monkeypatch.setenv("AWS_CA_BUNDLE", str(tmp_path / "s3.crt"))
        assert [folder_at(root.url()).read("first") for _ in range(2)] == [b"1", b"1"]
    finally:
        server.shutdown()


def test_small_files_are_skimmed_by_presigned_urls_until_one_fails(root, wire):
    root.write("50% a+b", data := gzip.compress(b"1"))
    wire.sent.clear()
    assert (list(root.skim(["50% a+b", "first"])), wire.s3) == ([data, b"1"], [])

    assert list(root.skim(["missing", "first"])) == [None, b"1"]
    assert list(root.skim(["first"])) == []
