import os
from datetime import UTC, date, datetime

import pytest
from msgspec import Struct, field

from memory_lifecycle.errors import DamagedError
from memory_lifecycle.lake import parquet, s3
from memory_lifecycle.lake.table import Table
from memory_lifecycle.lake.tables import PRIVATE
from tests.stories import EXPIRED


class Old(Struct):
    record_id: str


class New(Old):
    rank: int = 7
    seen: datetime | None = None
    tags: list[str] = field(default_factory=list)


def test_an_older_file_reads_with_defaults_and_a_newer_one_without_its_extras(root):
    Table(Old, root).save("old.parquet", [Old("a")])
    Table(New, root).save("new.parquet", [New("b", 1, datetime(2027, 1, 1, tzinfo=UTC), ["x"])])
    table = Table(New, root)

    assert (table.rows("old.parquet"), Table(Old, root).rows("new.parquet")) == ([New("a")], [Old("b")])
    assert [batch.to_pylist() for batch in table.open("old.parquet").batches(["rank"])] == [[{"rank": 7}]]


def test_a_file_that_is_cut_short_or_lacks_a_required_column_is_named(root):
    root.write("cut.parquet", parquet.encode(parquet.to_table(Old, [Old("a")]))[:-9])
    root.write("other.parquet", parquet.encode(parquet.to_table(New, [New("a")]).drop("record_id")))

    for name in ("cut", "other"):
        with pytest.raises(DamagedError, match=f"{name}.parquet is damaged"):
            Table(Old, root).rows(f"{name}.parquet")


def write_noise(table, rows, **options):
    names = [os.urandom(500).hex() for _ in range(rows)]
    with table.writing("large.parquet", **options) as append:
        append(parquet.to_table(Old, list(map(Old, names))))
    return names


def test_an_open_file_stays_the_version_that_was_opened(root, monkeypatch):
    monkeypatch.setattr(s3, "PART_BYTES", 5 << 20)  # the least that S3 takes, so this file has two parts
    table = Table(Old, root)
    names, opened = write_noise(table, 12_000), table.open("large.parquet")

    write_noise(table, 10)

    assert [name for batch in opened.batches() for name in batch["record_id"].to_pylist()] == names


def test_on_s3_a_replacement_fails_if_another_writer_came_first(s3_root):
    table = Table(Old, s3_root)
    write_noise(table, 1, replacing="")
    version = table.open("large.parquet").version
    theirs = write_noise(table, 1, replacing=version)

    for outdated in (version, ""):
        with pytest.raises(OSError, match="PreconditionFailed"):
            write_noise(table, 1, replacing=outdated)
    assert table.rows("large.parquet") == [Old(theirs[0])]


def test_only_the_days_asked_for_are_read_and_strays_are_passed_over(root):
    table = Table(Old, root)
    for path in ("date=2027-03-01/a", "date=2027-03-02/b", "date=2027-13-45/c", "notes/d"):
        table.save(f"{path}.parquet", [])
    root.write("date=2027-03-02/README", b"")

    assert table.period(first=date(2027, 3, 2)) == ["date=2027-03-02/b.parquet"]


def export(site, day):
    return site.cli("audit", "export", "--from", day, "--to", day, "--json")


def test_a_one_day_export_reads_that_days_actions_wherever_they_lie_and_no_others(quick_site):
    site = quick_site
    site.add("Held.", 1), site.add("Old.", EXPIRED, actor="bo"), site.night()
    [first_day] = (site.folder / "lake/actions").glob("*/*")
    site.next_night()
    hold = site.cli("hold", "add", "--tenant", "acme", "--reason", "x", "--owner", "y", "--json").json()["hold"]["id"]
    (
        site.cli("erase", "--tenant", "acme", "--actor", "ana", "--yes"),
        site.cli("hold", "release", hold, "--tenant", "acme"),
    )
    site.next_night(days=5)  # the erasure's end is filed under the day of its request

    expected = export(site, "2027-03-16").json()
    assert [row["action"] for row in expected] == ["erase", "erasure"]
    site.tables().private("late").clear()  # as the first release left it
    assert export(site, "2027-03-16").json() == expected
    site.next_night()
    for file in first_day.iterdir():
        file.write_bytes(b"would fail if it were read")
    assert export(site, "2027-03-16").json() == expected


def test_erasure_walks_every_table_that_can_hold_a_users_data(site):
    tables = site.tables()
    scrubbed = {table.folder.root.split("/")[-2] for table in tables.personal()}

    assert {name for name, is_personal in PRIVATE.items() if is_personal} - scrubbed == {
        *("archive", "catalog", "embeddings", "holds", "intents"),  # each has its own step in `scrub`
        "outbox",  # dropped as the erasure concludes
    }
