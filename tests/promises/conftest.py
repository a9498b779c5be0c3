import gc
from functools import partial

import pyarrow as pa
import pytest
import time_machine

from memory_lifecycle.sandbox import Sandbox
from tests.promises.model.packing import draw
from tests.promises.model.s3 import MemoryS3
from tests.promises.model.world import World
from tests.site import START


@pytest.fixture
def world_on(tmp_path, monkeypatch):
    """Makes the model's world, given its S3."""
    with Sandbox() as sandbox, time_machine.travel(START, tick=False) as clock:
        for name, value in sandbox.environment().items():
            monkeypatch.setenv(name, value)
        yield partial(World, tmp_path, sandbox, clock, monkeypatch)


@pytest.fixture(scope="session")
def pasts():
    return []


@pytest.fixture
def frugal():
    """On tables this small, Arrow's threads and the garbage collector would take a quarter of the time."""
    threads = pa.cpu_count()
    pa.set_cpu_count(1)
    gc.disable()
    yield
    gc.enable()
    pa.set_cpu_count(threads)


@pytest.fixture
def play(world_on, pasts, frugal):
    """Plays a seed's schedule, from a past that is lived only once. Returns its story if it broke a promise."""
    world = world_on(MemoryS3())
    if not pasts:
        world.live_a_week()
        pasts.append(world.save())

    def play(seed):
        world.load(pasts[0], seed)
        gc.collect(1)
        return f"seed {seed}\n{world.story()}" if world.play(draw(seed)) else None

    return play
