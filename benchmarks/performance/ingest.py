"""CloudTrail files to finished Parquet."""

import os
import random
import shutil
import subprocess
import sys
import urllib.request
import uuid
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.performance.measure import Cost, at_least, at_most, measure, median, require
from benchmarks.performance.scene import scene
from memory_lifecycle import clock
from memory_lifecycle.sandbox import trail

DAY = clock.today() - clock.DAY
COMPARED = pa.schema(
    {"event_id": "string", "at": pa.timestamp("us", "UTC"), "operation": "string", "record_id": "string"}
)


def large_files(folder: Path) -> Iterator[str]:
    with scene(folder) as stage:
        yield _generate(folder / "trail", stage.memory.id, files=500, events=2000)
        peers = {name: f"benchmarks.performance.peers.{name}" for name in ("loop", "duck", "gunzip")}

        def peer(name: str) -> Cost:
            return measure(peers[name], folder / "trail", folder / f"{name}.parquet")

        _ours(folder)
        for name in ("loop", "duck"):
            peer(name)
            require(_rows(folder / f"{name}.parquet") == _rows(folder / "lake/access"), f"{name} gives our rows")
        pairs = [(_ours(folder), peer("duck")) for _ in range(3)]  # in turns, since the machine's speed drifts
        costs = {"ours": sorted(ours for ours, _ in pairs)[1], "duck": sorted(duck for _, duck in pairs)[1]}
        costs |= {name: median(partial(peer, name)) for name in ("loop", "gunzip")}
        yield from (f"{name}: {cost}" for name, cost in costs.items())
        yield at_least("times the loop's speed", costs["loop"].seconds / costs["ours"].seconds, 2)
        yield from (at_least("times DuckDB's speed", duck.seconds / ours.seconds, 1.25) for ours, duck in pairs)
        yield at_most("times the floor's CPU", costs["ours"].cpu / costs["gunzip"].cpu, 4)
        yield at_most("MB with the helper", costs["ours"].megabytes, 400)
        shutil.rmtree(folder / "lake")
        yield at_most(
            "MB as an Airflow task, with the helper", stage.task("catch_up", "night", airflow=True).megabytes, 400
        )


def small_files(folder: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "benchmarks.performance.slow_s3", folder / "trail"]
    with scene(folder) as stage:
        yield _generate(folder / "trail", stage.memory.id, files=5000, events=5)
        config = folder / "config.yaml"
        config.write_text(config.read_text().replace("- trail", "- s3://trail"))
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                os.environ["AWS_ENDPOINT_URL_S3"] = url = server.stdout.readline().strip() if server.stdout else ""

                def gets() -> int:
                    return int(urllib.request.urlopen(f"{url}/gets").read())

                _ours(folder)
                first = gets()
                measure("memory_lifecycle.cli", "ingest", "--from", DAY, "--to", DAY)
                again = gets() - first
                peer = measure("benchmarks.performance.peers.loop", "s3://trail", folder / "loop.parquet")
                require(_rows(folder / "loop.parquet") == _rows(folder / "lake/access"), "the loop gives our rows")
                ours = median(lambda: _ours(folder))
            finally:
                server.kill()
    yield f"ours: {ours}"
    yield f"one at a time: {peer}"
    yield at_least("times the speed", peer.seconds / ours.seconds, 15)
    yield at_most("GETs a file", first / 5000, 1)
    yield at_most("GETs on a rerun", again, 0)


def _ours(folder: Path) -> Cost:
    shutil.rmtree(folder / "lake", ignore_errors=True)
    return measure("memory_lifecycle.cli", "ingest", "--from", DAY, "--to", DAY)


def _rows(path: Path) -> pa.Table:
    return pq.read_table(path, columns=COMPARED.names).cast(COMPARED).sort_by("event_id")


def _generate(root: Path, memory_id: str, files: int, events: int) -> str:
    chance, unpacked = random.Random(1), 0

    def random_id() -> str:
        return str(uuid.UUID(int=chance.getrandbits(128)))

    def event(second: float) -> dict[str, object]:
        at, draw = clock.midnight(DAY) + timedelta(seconds=second), chance.random()
        if draw < 0.3:
            made = trail.noise(at)
        elif draw < 0.5:
            made = trail.event("GetMemoryRecord", memory_id, at, record_id=f"mem-{random_id()}")
        else:
            made = trail.event(
                "RetrieveMemoryRecords", memory_id, at, namespace=f"/facts/user-{chance.randrange(20_000)}/"
            )
        network = {"vpcEndpointId": "vpce-0123456789abcdef0", "vpcEndpointAccountId": "111122223333"}
        signing = {"SignatureVersion": "SigV4", "AuthenticationMethod": "AuthHeader", "bytesTransferredIn": 0}
        return made | network | {"additionalEventData": signing, "eventID": random_id(), "requestID": random_id()}

    for file in range(files):
        batch = [event((file + number / events) * 86_400 / files) for number in range(events)]
        unpacked += int.from_bytes(trail.deliver(root, batch).read_bytes()[-4:], "little")
    packed = sum(path.stat().st_size for path in root.rglob("*.gz"))
    total = files * events
    return f"{total:,} events of {unpacked / total:.0f} bytes in {files:,} files, {unpacked / packed:.1f}:1 under gzip"
