import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from msgspec import Struct

from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.s3 import folder_at
from memory_lifecycle.lake.table import Table


class Number(Struct):
    value: int


def batch(start, end):
    return pa.table({"value": pa.array(range(start, end), pa.int64())})


def write(folder, batches):
    with Table(Number, folder).writing("numbers.parquet") as append:
        for table in batches:
            append(table)


def test_batches_are_written_whole_and_in_order(tmp_path):
    folder = folder_at(str(tmp_path))
    write(folder, [batch(start, start + 500) for start in range(0, 50_000, 500)])
    assert Table(Number, folder).read("numbers.parquet") == batch(0, 50_000)


@pytest.mark.parametrize("failing", [0, 2])
def test_a_file_is_not_published_if_any_batch_could_not_be_written(tmp_path, monkeypatch, failing):
    def write_table(_, table, **options):
        if failing in table["value"].to_pylist():
            raise OSError("No space left on device")

    monkeypatch.setattr(pq.ParquetWriter, "write_table", write_table)
    folder = folder_at(str(tmp_path))
    with pytest.raises(OSError, match="No space"):
        write(folder, [batch(start, start + 1) for start in range(3)])
    assert folder.paths() == []


def test_joined_batches_keep_every_row_and_stay_bounded(monkeypatch):
    monkeypatch.setattr(parquet, "JOINED_BYTES", 8 * 25)
    joined = list(parquet.joined([*(batch(start, start + 10) for start in range(0, 70, 10)), batch(0, 0)]))
    assert joined == [batch(0, 30), batch(30, 60), batch(60, 70)]
    assert list(parquet.joined([batch(0, 0)])) == []


def test_a_row_group_is_neither_tiny_nor_huge(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "SMALL_BYTES", 8 * 10)
    monkeypatch.setattr(parquet, "BATCH_BYTES", 8 * 25)
    write(folder := folder_at(str(tmp_path)), [*(batch(start, start + 1) for start in range(20)), batch(20, 120)])

    assert [len(group) for group in Table(Number, folder).open("numbers.parquet").batches()] == [10, 10, 50, 50]
