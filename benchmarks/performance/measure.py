"""Runs a process and says what it cost."""

import json
import subprocess
import sys
from collections.abc import Callable
from typing import NamedTuple

# Linux starts a child's peak at its parent's size, so a small process has to be the parent. It reports only the largest
# process, so the peak of each helper is read while that lives, and added: as if all came at once and shared no library.
LAUNCHER = """
import contextlib, json, resource, subprocess, sys, threading, time
helpers = {}

def watch():
    while not time.sleep(0.05):
        with contextlib.suppress(OSError, IndexError):
            for pid in open(f"/proc/{process.pid}/task/{process.pid}/children").read().split():
                status = open(f"/proc/{pid}/status").read()
                # A child that is seen only once may not have started its own program, and shows its parent's size.
                helpers[pid] = int(status.split("VmHWM:")[1].split()[0]) if pid in helpers else 0

began = time.perf_counter()
process = subprocess.Popen(sys.argv[1:], stdout=sys.stderr)
threading.Thread(target=watch, daemon=True).start()
if process.wait():
    sys.exit(1)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
kilobytes = used.ru_maxrss + sum(helpers.values())
print(json.dumps([time.perf_counter() - began, used.ru_utime + used.ru_stime, kilobytes * 1024 / 1e6]))
"""


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.cpu:.2f} s of CPU, {self.megabytes:.0f} MB"


def measure(module: str, *arguments: object) -> Cost:
    command = [sys.executable, "-c", LAUNCHER, sys.executable, "-m", module, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{module} {arguments} failed:\n{done.stderr[-3000:]}")
    return Cost(*json.loads(done.stdout))


def median(run: Callable[[], Cost], times: int = 3) -> Cost:
    return sorted(run() for _ in range(times))[times // 2]


def at_least(what: str, value: float, target: float) -> str:
    return f"{what}: {value:,.2f} (target: at least {target:g}) {'met' if value >= target else 'MISSED'}"


def at_most(what: str, value: float, target: float) -> str:
    return f"{what}: {value:,.2f} (target: at most {target:g}) {'met' if value <= target else 'MISSED'}"


def require(condition: object, what: str) -> None:
    if not condition:
        raise RuntimeError(f"not true, so nothing is timed: {what}")
