import subprocess
import sys

PROGRAM = """
import sys, threading, msgspec
from memory_lifecycle.decoding import decode

sys.setswitchinterval(1e-6)
for _ in range(100):
    inner = msgspec.defstruct("Inner", [("at", "int")])
    kind = msgspec.defstruct("Outer", [(name, list[inner]) for name in "abcde"])
    data, start = msgspec.json.encode({name: [{"at": 1}] for name in "abcde"}), threading.Barrier(8)
    threads = [threading.Thread(target=lambda: (start.wait(), decode(data, kind))) for _ in range(8)]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
"""


def test_threads_can_be_the_first_to_decode_a_type_all_at_once():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
