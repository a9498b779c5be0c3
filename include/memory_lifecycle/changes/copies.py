"""Writes archive copies, and destroys them."""

from collections.abc import Collection, Sequence

from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.lake import parquet
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.rows import Record


def store(tables: Tables, path: str, records: Sequence[Record]) -> None:
    """Makes the file hold exactly these records, and verifies it."""
    folder, storage = tables.archive.folder, tables.settings.archive
    if not records:
        folder.delete([path])
        return
    data = parquet.encode(parquet.to_table(Record, records))
    # A user who returns cannot wait for Glacier.
    storage_class = "standard" if any(record.pack for record in records) else storage.storage_class
    if not folder.store(path, data, storage_class.upper(), storage.kms_key_id):
        raise LifecycleError(f"the archive copy {path} did not read back as it was written")


def destroy(tables: Tables, path: str, record_ids: Collection[str], sharers: int) -> bool:
    """Old versions too. False if the file is frozen and others of its `sharers` stay: it is thawed for a later try.

    The catalog knows no sharers of a stray file, so that is always read.
    """
    records = [] if 0 < sharers <= len(record_ids) else tables.archive.read(path, thaw=True)
    if records is None:
        return False
    store(tables, path, [record for record in records if record.record_id not in record_ids])
    tables.archive.folder.purge(path.rpartition("/")[0])
    return True
