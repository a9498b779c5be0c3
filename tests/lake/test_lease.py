import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import timedelta
from itertools import count
from types import SimpleNamespace

import pytest
import time_machine

from memory_lifecycle import clock
from memory_lifecycle.errors import LifecycleError
from memory_lifecycle.lake import lease
from memory_lifecycle.lake.s3 import folder_at


def is_free(root, name="acme"):
    try:
        with root.leased(name, patience=0):
            return True
    except LifecycleError as error:
        if f"another run still holds leases/{name}" not in str(error):
            raise
        return False


def test_a_lease_has_one_holder_until_its_block_ends(root):
    with root.leased("acme"):
        root.write("file", b"")
        assert (is_free(root), is_free(root, "globex")) == (False, True)
    assert is_free(root)


def test_a_failure_releases_the_lease(root):
    with pytest.raises(ZeroDivisionError), root.leased("acme"):
        raise ZeroDivisionError
    assert is_free(root)


def test_a_second_writer_waits_its_turn(root):
    def write():
        with root.leased("acme"):
            root.write("last", b"second")

    with ThreadPoolExecutor() as pool, root.leased("acme"):
        pool.submit(write)
        time.sleep(0.2)
        root.write("last", b"first")
    assert root.read("last") == b"second"


def test_a_killed_process_frees_its_lease_on_a_folder(tmp_path):
    code = (
        "import sys; from memory_lifecycle.lake.s3 import folder_at\n"
        "with folder_at(sys.argv[1]).leased('acme'): print(flush=True); input()"
    )
    root = folder_at(str(tmp_path))
    with subprocess.Popen(
        [sys.executable, "-c", code, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        holder.stdout.readline()
        assert not is_free(root)
        holder.kill()
    assert is_free(root)


def test_a_stalled_holder_loses_its_lease_on_s3_and_cannot_free_the_next_holders(s3_root):
    with time_machine.travel(clock.now()) as now:
        stalled = s3_root.leased("acme")
        stalled.__enter__()
        now.shift(timedelta(seconds=lease.TERM_SECONDS - 20))
        assert not is_free(s3_root)

        now.shift(timedelta(seconds=22))
        with s3_root.leased("acme", patience=0):
            stalled.__exit__(None, None, None)
            assert not is_free(s3_root)


def test_a_lease_costs_three_requests(s3_root, wire):
    assert is_free(s3_root)
    assert [sent.method for sent in wire.s3] == ["HEAD", "PUT", "PUT"]


def test_a_missing_bucket_is_not_taken_for_a_busy_lease(moto):
    with pytest.raises(LifecycleError, match="the bucket mistyped does not exist"):
        is_free(folder_at("s3://mistyped/memory"))


def test_a_holder_that_was_paused_goes_on_if_nobody_took_its_lease(s3_root):
    with time_machine.travel(clock.now()) as now, s3_root.leased("acme"):
        now.shift(timedelta(hours=1))
        s3_root.write("file", b"")
        assert not is_free(s3_root)


def test_a_writer_whose_lease_was_taken_writes_nothing_then_or_later(s3_root):
    s3_root.write("kept", b"")
    writes = [
        lambda: s3_root.write("a", b""),
        lambda: s3_root.create("a", b""),
        lambda: (s3_root / "kept").delete([""]),
    ]
    with time_machine.travel(clock.now()) as now, ExitStack() as holding:
        holding.enter_context(s3_root.leased("acme"))
        now.shift(timedelta(seconds=lease.TERM_SECONDS + 2))
        assert is_free(folder_at(s3_root.url()))
        for write in [*writes, lambda: (holding.close(), writes[0]())]:
            with pytest.raises(LifecycleError, match="lost leases/acme"):
                write()
    assert s3_root.paths() == ["kept", "leases/acme"]


def test_a_worker_whose_clock_is_ahead_takes_nobodys_lease(s3_root, monkeypatch):
    with s3_root.leased("acme"), monkeypatch.context() as patch:
        patch.setattr(lease, "time", SimpleNamespace(time=lambda: time.time() + 240, monotonic=time.monotonic))
        assert not is_free(folder_at(s3_root.url()))


@pytest.mark.parametrize("mishap", ["none", "applied, but answered 500", "connection dropped"])
def test_a_living_holder_goes_on_renewing(s3_root, monkeypatch, mishap):
    call, writes, renewed = s3_root.s3.call, count(), threading.Semaphore(0)

    def unreliable(operation, **params):
        is_hit = operation == "put_object" and next(writes) in (1, 2)
        if is_hit and mishap == "connection dropped":
            raise ConnectionError
        reply = call(operation, **params)
        if is_hit and mishap != "none":
            raise OSError("InternalError")
        if operation == "put_object":
            renewed.release()
        return reply

    monkeypatch.setattr(s3_root.s3, "call", unreliable)
    monkeypatch.setattr(lease, "TERM_SECONDS", 0.6)
    with time_machine.travel(clock.now(), tick=False), s3_root.leased("acme"):
        assert all(renewed.acquire(timeout=30) for _ in range(3))
        s3_root.write("file", b"")
