import gzip
import multiprocessing
import os
import subprocess
import sys

import pytest

from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.project import LIBRARY
from memory_lifecycle.usage import sources
from memory_lifecycle.usage.ledger import Ledger
from memory_lifecycle.usage.logfile import Helper, UnreadableError, unpack
from tests.site import ago


@pytest.fixture
def helped(monkeypatch):
    """No file is too small for the helper, which gets at least each day's first. Returns those that it got."""
    given, give = [], Helper.give
    for name, value in {"HELPED_FILE": 0, "HELPED_WORK": 1, "_cores": lambda: 2}.items():
        monkeypatch.setattr(sources, name, value)
    monkeypatch.setattr(Helper, "give", lambda helper, job, data: (given.append(job.url), give(helper, job, data)))
    return given


def test_the_helper_gives_the_same_rows_and_failures(site, ingest, stored, coverage, request):
    site.log("GetMemoryRecord", 1, record_id="mem-1")
    site.log("RetrieveMemoryRecords", 3, namespace="/facts/ana/")
    site.log("GetMemoryRecord", 2).write_bytes(b"broken")

    def outcome():
        site.lake.clear("access"), site.lake.clear("ingest")
        return ingest(), sorted(stored(), key=lambda row: row.event_id), coverage().share

    alone, given = outcome(), request.getfixturevalue("helped")
    assert outcome() == alone
    assert (len(given), alone[0].events, len(alone[0].failures)) == (3, 2, 1)


def test_a_helpers_death_is_a_failure_and_its_files_stay_unread(site, ingest, coverage, helped, monkeypatch):
    site.watch(1, alone=True)
    with monkeypatch.context() as patch:
        patch.setattr(Helper, "give", lambda helper, job, _: (helper.backlog.append(job), helper._process.kill()))
        with pytest.raises(LifecycleError, match="parses log files ended with -9"):
            ingest()
    assert (Ledger(site.tables().lake).files(ago(1).date()).read, coverage(1).share) == (set(), 0)
    assert (ingest().files, coverage(1).share) == (1, 1)


def test_a_daemonic_process_can_have_a_helper(site, ingest, stored, helped):
    site.log("GetMemoryRecord", 1, record_id="mem-1")
    task = multiprocessing.get_context("fork").Process(
        target=lambda: os._exit(ingest().events + len(helped)), daemon=True
    )
    task.start(), task.join()
    assert (task.exitcode, len(stored())) == (2, 1)


def test_the_helper_finds_the_library_by_its_parents_path_stays_small_and_ends_with_its_parent(tmp_path):
    (tmp_path / LIBRARY.name).symlink_to(LIBRARY)
    (tmp_path / "probe.py").write_text(
        "import sys\n"
        "def parse(_):\n"
        "    heavy = [name for name in ('pandas', 'numpy', 'botocore', 'pydantic') if sys.modules.get(name)]\n"
        "    return OSError(sys.modules['memory_lifecycle'].__file__, heavy)"
    )
    code = (
        "import sys; sys.path.insert(0, sys.argv[1])\n"
        "import probe; from memory_lifecycle.usage.logfile import Helper\n"
        "helper = Helper(probe.parse); helper.give(0, b'1'); print(*helper.take()[1].args, flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as task:
        assert task.stdout.readline().decode() == f"{tmp_path}/memory_lifecycle/__init__.py []\n"
        task.kill()
        assert task.communicate(timeout=60)[0] == b""  # the helper has this pipe open for as long as it lives


def test_gzip_files_that_were_joined_are_unpacked_whole_or_refused():
    one, other = gzip.compress(b"first"), gzip.compress(b"other")
    assert unpack(one + other) == unpack(one + other + gzip.compress(b"")) == b"firstother"
    for damaged in (one + other[:-9], one + b"\x09\0\0\0", one[:-4] + b"\x09\0\0\0", one + other[:14] + b"\x09\0\0\0"):
        with pytest.raises(UnreadableError):
            unpack(damaged)
