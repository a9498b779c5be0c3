import os
from io import BytesIO

import boto3
import pytest

from memory_lifecycle.lake.s3 import PART_BYTES, folder_at


def test_an_empty_folder_has_nothing(root):
    root.delete(["a"])
    root.clear("b")
    assert (root.names(), root.files(), root.exists("a")) == ([], [], False)
    with pytest.raises(FileNotFoundError):
        root.read("a")


def test_listing_respects_whole_names_and_passes_over_hidden_files(root):
    for path in ("t=a/x/1", "t=a/2", "t=a/.hidden", "t=ab/3"):
        root.write(path, b"four")
    assert root.names() == ["t=a", "t=ab"]
    assert root.paths("t=a") == ["t=a/2", "t=a/x/1"]
    assert [(file.path, file.size) for file in (root / "t=a").files()] == [("2", 4), ("x/1", 4)]
    assert not root.exists("t=a")


def test_writing_replaces_and_creating_does_not(root):
    root.create("a", b"first")
    root.create("a", b"second")
    assert root.read("a") == b"first"
    before = root.files()
    root.write("a", b"the third")
    assert (root.read("a"), root.paths()) == (b"the third", ["a"])
    assert root.files() != before


def test_another_clients_writes_are_seen_at_once(root):
    root.write("a", b"1")
    assert root.names() == ["a"]
    other = folder_at(root.url())
    other.write("a", b"longer")
    other.write("b", b"2")
    with root.open("a")[0] as stream:
        assert (stream.read(), root.names(), root.exists("b")) == (b"longer", ["a", "b"], True)


def test_clearing_spares_a_neighbour_whose_name_begins_alike(root):
    for path in ("t=a/x/1", "t=a/2", "t=ab/3", "t=ab/4"):
        root.write(path, b"")
    root.clear("t=a")
    root.delete(["t=ab/4"])
    assert root.paths() == ["t=ab/3"]


@pytest.mark.parametrize("size", [1, PART_BYTES + 1])
def test_an_upload_returns_the_version_that_readers_see(root, size):
    first = root.upload("a", BytesIO(b"1" * size), replacing="")
    second = root.upload("a", BytesIO(b"2" * size), replacing=first)
    stream, version = root.open("a")
    with stream:
        assert first != second == version == root.version("a")
        assert stream.read() == b"2" * size


def test_a_file_that_vanishes_during_a_listing_is_left_out(tmp_path, monkeypatch):
    root, scan = folder_at(str(tmp_path)), os.scandir
    root.write("gone", b""), root.write("kept", b"")
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", lambda path: (list(scan(path)), root.delete(["gone"]))[0])
        assert root.paths() == ["kept"]


def test_purging_a_folder_destroys_what_a_killed_writer_left(tmp_path):
    (tmp_path / ".123.draft").write_text("half")
    root = folder_at(str(tmp_path))
    root.write("a", b"whole")
    assert root.purge() == 1
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


def test_purging_a_bucket_destroys_old_versions(s3_root, bucket):
    s3 = boto3.client("s3")
    s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    for path in ("p/kept", "p/kept", "p/deleted", "q/other", "q/other"):
        s3_root.write(path, b"text")
    s3_root.delete(["p/deleted"])
    assert s3_root.purge("p") == 2
    left = [version["Key"] for version in s3.list_object_versions(Bucket=bucket)["Versions"]]
    assert left == ["memory/p/kept", "memory/q/other", "memory/q/other"]


def test_a_listing_goes_on_past_its_first_page(s3_root, monkeypatch):
    monkeypatch.setenv("MOTO_S3_DEFAULT_MAX_KEYS", "2")
    for name in "abcde":
        s3_root.write(name, b"1")
    assert s3_root.paths() == s3_root.names() == list("abcde")


def test_a_range_of_paths_is_listed_without_the_rest(root):
    for path in ("d=1/a", "d=2/a", "d=2/b/c", "d=2/.hidden", "d=3/a", "e"):
        root.write(path, b"1")

    assert [file.path for file in root.between("d=2", "d=3")] == ["d=2/a", "d=2/b/c"]
    assert [file.path for file in root.between("d=3/a")] == ["d=3/a", "e"]
    assert [(child.path, bool(child.version)) for child in root.children("d=2")][1:] == [("a", True), ("b", False)]
