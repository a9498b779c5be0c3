"""Years of history cost no more requests than a month of it. `benchmarks/performance/age.py` measures that."""

import pyarrow.compute as pc
import pytest

from memory_lifecycle.lake.local import DiskFolder
from tests.stories import EXPIRED


@pytest.fixture
def site(quick_site):
    return quick_site


def test_the_catalog_stays_one_row_group(site):
    for _ in range(4):
        site.add("Old.", EXPIRED), site.next_night()

    assert [len(group) for group in site.tables().catalog().batches()] == [4]


def test_the_digest_answers_as_the_audit_files_do_and_without_them(site, monkeypatch):
    monkeypatch.setattr("memory_lifecycle.lake.audit.DIGEST_BYTES", 1)
    for _ in range(4):
        site.add("Old.", EXPIRED), site.next_night(days=9)
    actions, (first, second, *_) = (
        site.tables().actions,
        sorted((site.folder / "lake/private/digest").rglob("*.parquet")),
    )
    rows, everything = site.actions(), pc.scalar(True)

    assert (actions.where(everything), actions.where(everything, rows[2].at.date())) == (rows, rows[2:])
    second.write_bytes(b"PAR1")
    assert actions.where(everything) == rows
    min((site.folder / "lake/actions").rglob("*.parquet")).unlink()
    assert actions.where(everything) == rows
    first.unlink()
    assert actions.where(everything) == rows[1:]


def test_closed_erasures_are_read_from_one_file(site, monkeypatch):
    for actor in ("ana", "bo", "cy"):
        site.add("Mine.", 1, actor=actor), site.cli("erase", "--tenant", "acme", "--actor", actor, "--yes")
    site.next_night()
    register, opened, real = site.tables().erasures, [], DiskFolder.open
    monkeypatch.setattr(DiskFolder, "open", lambda folder, path: opened.append(path) or real(folder, path))

    assert ([erasure.swept for erasure in register.all()], opened) == ([True] * 3, ["index"])
