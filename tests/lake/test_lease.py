import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import time_machine

from memory_lifecycle import clock
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.lake import lease
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.lease import leased


def is_free(root, name="acme"):
    try:
        with leased(root, name, patience=0):
            return True
    except LifecycleError as error:
        if f"another run still holds leases/{name}" not in str(error):
            raise
        return False


def test_a_lease_has_one_holder_until_its_block_ends(root):
    with leased(root, "acme"):
        root.write("file", b"")
        assert (is_free(root), is_free(root, "globex")) == (False, True)
    assert is_free(root)


def test_a_failure_releases_the_lease(root):
    with pytest.raises(ZeroDivisionError), leased(root, "acme"):
        raise ZeroDivisionError
    assert is_free(root)


def test_a_second_writer_waits_its_turn(root):
    def write():
        with leased(root, "acme"):
            root.write("last", b"second")

    with ThreadPoolExecutor() as pool, leased(root, "acme"):
        pool.submit(write)
        time.sleep(0.2)
        root.write("last", b"first")
    assert root.read("last") == b"second"


def test_a_killed_process_frees_its_lease_on_a_folder(tmp_path):
    code = (
        "import sys; from memory_lifecycle.lake.lease import Folder, leased\n"
        "with leased(Folder.at(sys.argv[1]), 'acme'): print(flush=True); input()"
    )
    root = Folder.at(str(tmp_path))
    with subprocess.Popen(
        [sys.executable, "-c", code, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        holder.stdout.readline()
        assert not is_free(root)
        holder.kill()
    assert is_free(root)


def test_a_stalled_holder_loses_its_lease_on_s3_and_cannot_free_the_next_holders(s3_root):
    with time_machine.travel(clock.now()) as now:
        stalled = leased(s3_root, "acme")
        stalled.__enter__()
        now.shift(timedelta(seconds=lease.TERM_SECONDS - 20))
        assert not is_free(s3_root)

        now.shift(timedelta(seconds=22))
        with leased(s3_root, "acme", patience=0):
            stalled.__exit__(None, None, None)
            assert not is_free(s3_root)


def test_a_missing_bucket_is_not_taken_for_a_busy_lease(moto):
    with pytest.raises(LifecycleError, match="the bucket of s3://mistyped/memory does not exist"):
        is_free(Folder.at("s3://mistyped/memory"))
