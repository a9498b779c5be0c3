"""A file that ingest has seen and not stored leaves its day in doubt, whatever becomes of the run or the file."""

import shutil

import pytest

from memory_lifecycle.sandbox import trail
from memory_lifecycle.usage.sources import Reader
from tests.site import ago
from tests.stories import Killed
from tests.usage.test_compaction import history
from tests.usage.test_counting import GET


@pytest.fixture
def killed(ingest, monkeypatch):
    def die(*_):
        raise Killed

    def killed():
        with monkeypatch.context() as patch:
            patch.setattr(Reader, "read", die)
            with pytest.raises(Killed):
                ingest()

    return killed


@pytest.fixture
def second_trails_file(site, ingest):
    """Of a day that `access` has lost."""
    site.configure_all(trails=["trail", "second"])
    site.watch(3, alone=True)
    file = trail.deliver(site.folder / "second", [trail.event(GET, site.memory.id, ago(2), record_id="mem-1")])
    ingest()
    shutil.rmtree(site.folder / f"lake/access/date={ago(2).date()}")
    return file


def test_a_file_that_goes_before_a_killed_run_is_finished_leaves_a_gap(site, ingest, coverage, killed):
    site.watch(3, alone=True)
    ingest()
    late = site.log(GET, 2, record_id="mem-1")
    killed()
    late.unlink()
    ingest()
    assert coverage().lost == (ago(2).date(),)


def test_a_rebuilt_day_is_a_gap_if_one_trail_has_lost_its_part(site, ingest, coverage, second_trails_file):
    second_trails_file.unlink()
    assert (ingest().failures, history(site).damaged, coverage().lost) == ([], [], (ago(2).date(),))


def test_a_day_stays_damaged_until_a_rebuild_ends_well(site, ingest, coverage, killed, second_trails_file):
    killed()
    assert history(site).damaged == [ago(2).date()]

    hidden = (site.folder / "second").rename(site.folder / "hidden")
    assert (len(ingest().failures), history(site).damaged) == (1, [ago(2).date()])

    hidden.rename(site.folder / "second")
    assert (ingest().events, history(site).damaged, coverage().share) == (1, [], 1)


def test_a_file_that_is_set_aside_lets_a_rebuild_end(site, ingest, coverage, second_trails_file):
    second_trails_file.write_bytes(b"broken")
    failures = [len(ingest(run=site.run()).failures) for _ in range(4)]
    assert (failures, history(site).damaged, coverage().lost) == ([1, 1, 1, 0], [], (ago(2).date(),))
