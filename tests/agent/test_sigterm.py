import json
import signal
import socket
import subprocess
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

KILLED = -signal.SIGTERM
START = """
import os, signal, sys, threading, boto3
client = boto3.client("bedrock-agentcore")
def search():
    client.retrieve_memory_records(memoryId=os.environ["MEMORY_ID"], namespace="/", searchCriteria={"searchQuery": "a"})
def wait():
    print("waiting", flush=True)
    sys.stdin.readline()
"""
IMPORT = "from memory_lifecycle.agent import flush, spool, track, tracking\n"
TRACK = "track(client, os.environ['USAGE_LOG'])\n"
EXITS = "signal.signal(signal.SIGTERM, lambda *_: (search(), os._exit(7)))\n"


def in_a_thread(code):
    return f"thread = threading.Thread(target=exec, args=({code!r}, globals())); thread.start(); thread.join()\n"


@pytest.fixture
def start(site, logs, monkeypatch):
    monkeypatch.setenv("MEMORY_ID", site.memory.id)
    monkeypatch.setenv("USAGE_LOG", str(logs))

    @contextmanager
    def start(*arguments, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, *arguments], cwd=site.folder, **pipes, **options) as process:
            try:
                yield process
            finally:
                process.kill()

    return start


@pytest.mark.parametrize(
    ("setup", "status", "searches"),
    [
        (IMPORT + TRACK, KILLED, 1),
        (IMPORT + in_a_thread(TRACK), KILLED, 1),
        (EXITS + IMPORT + TRACK, 7, 2),
        (IMPORT + EXITS + TRACK * 2000, 7, 2),
        (IMPORT + TRACK + "signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))\n", 7, 1),
        (IMPORT + TRACK + "old = signal.signal(signal.SIGTERM, lambda *a: (old(*a), search(), os._exit(7)))\n", 7, 2),
    ],
    ids=["no handler", "tracked in a thread", "earlier handler", "tracked often", "later handler", "passed on"],
)
def test_a_script_writes_its_lines_and_ends_as_it_would_have(start, lines, setup, status, searches):
    with start("-c", START + setup + "search(); wait()") as process:
        assert (process.stdout.readline(), lines()) == ("waiting\n", [])
        process.terminate()
        assert (process.wait(60), len(lines())) == (status, searches)


@pytest.mark.parametrize(
    "script",
    [
        "signal.signal(signal.SIGTERM, signal.SIG_IGN)\n" + IMPORT + TRACK + "signal.raise_signal(signal.SIGTERM)\n",
        in_a_thread(IMPORT + TRACK),
    ],
    ids=["ignored", "imported in a thread"],
)
def test_where_no_handler_can_be_set_the_script_runs_as_ever(start, lines, script):
    with start("-c", START + script + "search()") as process:
        assert (process.wait(60), len(lines())) == (0, 1)


IN_A_WRITE = """
write = spool.LocalFolder.write
def interrupted(*arguments):
    spool.LocalFolder.write = write
    signal.raise_signal(signal.SIGTERM)
spool.LocalFolder.write = interrupted
flush()
"""
WITH_LOCKS_HELD = """
with tracking._spool._adding, tracking._spool._writing:
    signal.raise_signal(signal.SIGTERM)
"""
STUCK = """
spool.LAST_WRITE_SECONDS = 0.01
spool.LocalFolder.write = lambda *_: threading.Event().wait()
signal.raise_signal(signal.SIGTERM)
"""


@pytest.mark.parametrize(
    ("moment", "written"), [(IN_A_WRITE, 1), (WITH_LOCKS_HELD, 1), (STUCK, 0)], ids=["write", "locks", "stuck"]
)
def test_a_signal_at_a_bad_moment_still_ends_the_process(start, lines, moment, written):
    with start("-c", START + IMPORT + TRACK + "search()" + moment) as process:
        assert (process.wait(60), len(lines())) == (KILLED, written)


APP = """
import contextlib
from bedrock_agentcore.runtime import BedrockAgentCoreApp

@contextlib.asynccontextmanager
async def lifespan(app):
    {at_startup}
    yield

app = BedrockAgentCoreApp(lifespan=lifespan)

@app.entrypoint
def invoke(payload):
    {in_request}
    if payload["slow"]:
        wait()
    search()
    return "done"

if __name__ == "__main__":
    app.run(host="127.0.0.1", fd=int(sys.argv[1]))
"""


@pytest.mark.parametrize(
    ("script", "command"),
    [
        (IMPORT + TRACK + APP.format(at_startup="", in_request=""), ["app.py"]),
        (IMPORT + APP.format(at_startup="", in_request=TRACK), ["app.py"]),
        (APP.format(at_startup=IMPORT.strip() + "; " + TRACK, in_request=""), ["app.py"]),
        (IMPORT + APP.format(at_startup="", in_request=TRACK), ["-m", "uvicorn", "app:app", "--no-access-log", "--fd"]),
    ],
    ids=["tracked first", "tracked in a request", "imported at startup", "uvicorn's command"],
)
def test_a_runtime_app_also_writes_the_lines_of_its_graceful_shutdown(site, start, lines, script, command):
    (site.folder / "app.py").write_text(START + script)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address, fd = listener.getsockname(), listener.fileno()

        def invoke(slow):
            body = json.dumps({"slow": slow}).encode()
            with urllib.request.urlopen("http://{}:{}/invocations".format(*address), body, timeout=60) as reply:
                return json.load(reply)

        with ThreadPoolExecutor() as pool, start(*command, str(fd), pass_fds=[fd]) as process:
            idle = socket.create_connection(address, timeout=60)
            assert invoke(slow=False) == "done"
            last = pool.submit(invoke, slow=True)
            assert (process.stdout.readline(), lines()) == ("waiting\n", [])
            process.terminate()
            with idle, suppress(ConnectionError):
                assert idle.recv(1) == b""  # the shutdown has begun
            print(file=process.stdin, flush=True)
            assert (last.result(), process.wait(60), len(lines())) == ("done", KILLED, 2)
