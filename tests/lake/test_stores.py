from datetime import UTC, date, datetime, timedelta

import pytest
from msgspec.structs import replace

from memory_lifecycle.changes import copies
from memory_lifecycle.config import Config
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.catalog import Header
from memory_lifecycle.lake.layout import FORMAT_VERSION, Lake
from memory_lifecycle.lake.registers import Approval
from memory_lifecycle.lake.s3 import folder_at
from memory_lifecycle.lake.table import among
from memory_lifecycle.model.rows import Action, Entry, Record, RunRow, record_key

NOW = datetime(2027, 3, 10, 2, 0, 0, 123456, tzinfo=UTC)
DAY = NOW.date()


@pytest.fixture
def lake(root):
    return Lake.open(root)


def tables_of(root, name="acme", **settings):
    tenants = {name: {"memory_id": f"{name}-0123456789", **settings}}
    return Deployment(Config.model_validate({"lake": root.url(), "trails": ["trail"], "tenants": tenants})).tables(name)


@pytest.fixture
def tables(root):
    return tables_of(root)


def record(record_id, actor="ana"):
    return Record(
        record_id=record_id,
        key=record_key(record_id),
        namespace=f"/facts/{actor}/",
        strategy_id=None,
        record_type="BASE",
        kind="fact",
        actor=actor,
        **dict.fromkeys(["created", "origin", "stated", "first_seen"], NOW),
        content_hash="c",
        fingerprint="f",
        size=9,
        text="住在东京 🙂\n\0",
        metadata='{"topic": {"stringValue": "home"}}',
    )


def test_a_lake_keeps_its_secret_and_no_other_has_it(lake, tmp_path):
    hashed = lake.keyed("ana")
    assert Lake.open(lake.root).keyed("ana") == hashed != lake.keyed("bo")
    assert Lake.open(folder_at(str(tmp_path / "other"))).keyed("ana") != hashed


def test_opening_writes_nothing_and_first_use_states_the_format(lake):
    assert lake.root.paths() == []
    lake.keyed("ana")
    assert lake.root.read("format.json") == b'{"version": 1}'


def test_a_newer_format_is_refused(root):
    root.write("format.json", b'{"version": %d}' % (FORMAT_VERSION + 1))
    with pytest.raises(RefusedError, match=f"has format {FORMAT_VERSION + 1}; this release reads up to"):
        Lake.open(root)


@pytest.mark.parametrize("content", [b"", b"{}", b'{"version": "two"}'])
def test_a_damaged_format_file_is_named(root, content):
    root.write("format.json", content)
    with pytest.raises(RefusedError, match=r"format\.json is damaged"):
        Lake.open(root)


def test_a_lost_secret_is_not_replaced(lake):
    lake.keyed("ana")
    lake.root.delete(["private/secret"])
    with pytest.raises(RefusedError, match="private/secret is missing"):
        Lake.open(lake.root).keyed("ana")


def test_an_archived_record_comes_back_whole(tables):
    archive, records = tables.archive, [record("a"), record("b")]
    path = archive.path(records[0], DAY, "batch")
    copies.store(tables, path, records)
    assert archive.read(path) == records
    copies.store(tables, path, [])
    assert archive.folder.paths() == []


def test_each_owner_has_a_shelf_that_does_not_name_them(tables):
    archive, shelf = tables.archive, f"owner={tables.lake.keyed('ana')}/"
    ana, bo = (archive.path(record("a", actor), DAY, "batch") for actor in ("ana", "../bo"))
    assert ana.startswith(shelf)
    assert not bo.startswith(shelf)
    assert "ana" not in ana
    assert ".." not in bo


def test_a_copy_in_glacier_is_encrypted_and_read_only_after_thawing(s3_root):
    tables = tables_of(s3_root, archive={"storage_class": "glacier", "kms_key_id": "key-1"})
    archive = tables.archive
    copies.store(tables, "copy.parquet", [record("a")])
    head = archive.folder.call("head_object", "copy.parquet")
    assert (head["StorageClass"], head["SSEKMSKeyId"]) == ("GLACIER", "key-1")
    assert archive.read("copy.parquet") is None
    assert archive.read("copy.parquet", thaw=True) is None
    assert archive.read("copy.parquet") == [record("a")]


@pytest.fixture
def catalog(root):
    with tables_of(root).catalog().replacing(Header(NOW, NOW)) as append:
        for name in "ab":
            append(parquet.to_table(Entry, [record(name)]))
    return lambda tenant="acme": tables_of(root, tenant).catalog()


def test_a_catalog_is_one_tenants_and_holds_no_text(catalog, lake):
    assert (catalog().header, catalog().columns("record_id").record_id.tolist()) == (
        Header(NOW, NOW, revision=1),
        ["a", "b"],
    )
    assert (catalog("globex").header, len(catalog("globex").columns("record_id"))) == (Header(), 0)
    assert "text" not in next(catalog().batches()).column_names


def test_amending_a_catalog_twice_is_amending_it_once(catalog):
    for _ in range(2):
        catalog().amend({"a": {"gone": NOW, "heir": "c"}, "c": {"inherits_delete": True}}, [record("c")])
    entries = sorted(catalog().entries(among("record_id", "abc")), key=lambda entry: entry.record_id)
    assert [(e.record_id, e.gone, e.heir, e.inherits_delete) for e in entries] == [
        ("a", NOW, "c", False),
        ("b", None, None, False),
        ("c", None, None, True),
    ]
    assert catalog().header == Header(NOW, NOW, revision=3)


def test_a_replacement_that_fails_halfway_leaves_the_old_catalog(catalog):
    def replace_half():
        with catalog().replacing(Header()) as append:
            append(parquet.to_table(Entry, [record("z")]))
            raise ConnectionError

    with pytest.raises(ConnectionError):
        replace_half()
    assert catalog().columns("record_id").record_id.tolist() == ["a", "b"]


def test_a_retry_cannot_rewrite_or_repeat_an_action(tables):
    actions = tables.actions
    first = Action(
        record_id="a",
        action="archive",
        status="done",
        reason="ttl",
        run_id="r",
        policy_version="p",
        operator="",
        at=NOW,
    )
    actions.append(DAY, "batch", [first])
    actions.append(DAY, "batch", [replace(first, status="failed")])
    actions.append(date(2027, 3, 11), "batch", [replace(first, record_id="b", at=NOW + timedelta(days=1))])
    assert parquet.to_rows(Action, actions.during(DAY, DAY)) == [first]
    assert actions.during()["record_id"].to_pylist() == ["a", "b"]


def test_the_live_runs_can_be_read_backwards(tables):
    runs = tables.runs
    for days, source in enumerate(["live", "live", "live", "replay"]):
        at = NOW + timedelta(days=days)
        labels = dict.fromkeys(["outcome", "mode", "scorer", "policy_version"], "")
        row = RunRow(run_id=str(days), started_at=at, finished_at=at, decisions={"fact/keep/recent": days}, **labels)
        runs.write(at.date(), source, "run", row)
    assert [row.decisions for row in runs.backwards()] == [{"fact/keep/recent": n} for n in (2, 1, 0)]


def test_a_register_sees_what_another_process_changed(root):
    ours, theirs = tables_of(root).approvals, tables_of(root).approvals
    approval = Approval(id="1", at=NOW, operator="sam", ceiling=5, policy_version="p")
    theirs.put(approval)
    assert ours.all() == [approval]
    theirs.put(used := replace(approval, used_by="run"))
    assert ours.all() == [used]
