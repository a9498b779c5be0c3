"""The seven promises, under seeded schedules of faults. To see one seed's story, run `play(seed)` in a test."""

import pytest

from memory_lifecycle.lake.s3 import default_s3 as default_s3
from tests.promises.model.packing import draw

SCHEDULES, PER_TEST = 2000, 50
ON_MOTO = 1619


@pytest.mark.parametrize("seed", range(8))
def test_the_promises_hold_under_a_schedule(play, seed):
    if story := play(seed):
        pytest.fail(story, pytrace=False)


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, SCHEDULES, PER_TEST))
def test_the_promises_hold_under_many_schedules(play, first):
    if stories := list(filter(None, map(play, range(first, first + PER_TEST)))):
        pytest.fail("\n\n".join(stories), pytrace=False)


def test_the_promises_hold_on_moto(bucket, world_on):
    world = world_on(default_s3(), bucket)
    world.live_a_week()
    world.begin(ON_MOTO, world.facts)

    assert not world.play(draw(ON_MOTO)), world.story()
    assert "lost leases/" in world.story(), "choose a seed in which a lease lapses"
