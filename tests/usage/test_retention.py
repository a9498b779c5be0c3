"""Dropping old days changes no count and no score, and an answer that needs them is refused."""

import shutil
from contextlib import suppress
from datetime import date, timedelta
from itertools import count
from random import Random

import pytest
from msgspec.structs import asdict

from memory_lifecycle import clock
from memory_lifecycle.lake.local import DiskFolder
from memory_lifecycle.sandbox import trail
from memory_lifecycle.usage.tidy import drop_old_scores, tidy
from tests.site import ago
from tests.stories import Killed
from tests.usage.test_agent_logs import line, write
from tests.usage.test_compaction import history
from tests.usage.test_counting import GET, IAM, RETRIEVE, counts, meter

HORIZON = date(2026, 12, 7)  # the last Monday that is 90 days before the site's first day
KEEP = {"access_days": 90}


def tidied(site):
    return tidy(site.deployment, site.run())


def drop(site):
    """The two nights that it takes."""
    assert site.night().problems == []
    tidied(site)
    site.wait(days=1), site.watch(2)
    return tidied(site)


def base(site, tenant="acme"):
    return site.folder / f"lake/private/totals/tenant={tenant}/base-{HORIZON}.parquet"


def recount(site, name="acme"):
    site.lake.delete([f"private/totals/tenant={name}/live.parquet"])
    return counts(site, name=name)


@pytest.fixture
def record(site, request, ingest):
    """Read three times before the horizon, and once after it."""
    if "any_site" in request.fixturenames:
        request.getfixturevalue("any_site")
    site.configure_all(
        retention=KEEP,
        defaults={"mode": "shadow", "prune_days": 7, "min_idle_days": 3, "consolidation": {"enabled": False}},
    )
    record = site.add("Owns a red bicycle.", 130)
    for age in (110, 105, 100, 60):
        trail.deliver(site.trail, [trail.event(GET, site.memory.id, ago(age), record_id=record)], day=clock.today())
    site.watch(9)
    return record


def test_two_lakes_give_the_same_scores_over_weeks_of_which_one_merges_and_drops(site, ingest):
    site.configure_all(usage_logs=["logs"], defaults={"mode": "shadow", "scorer": "value", "prune_days": 7})
    site.configure(consolidation={"enabled": False})
    random, serial = Random(1), count()
    records = [site.add(f"Fact number {n}.", 150 - 9 * n, actor=("ana", "bo")[n % 2]) for n in range(8)]

    def search(at, delivered=None, **details):
        name, actor = f"r{next(serial)}", random.choice(["ana", "bo"])
        event = trail.event(RETRIEVE, site.memory.id, at, namespace=f"/facts/{actor}/", request_id=name, **details)
        trail.deliver(site.trail, [event], day=delivered)
        if actor == "ana" and not details:  # bo's agent keeps no log; ana's clock is on the other side of midnight
            hits = random.sample(records[:6:2], 1)
            write(site, line(site, hits, at - timedelta(seconds=2), name), (clock.today() - at.date()).days)

    def live(days):
        for age in range(days):
            search(clock.midnight(ago(age).date()) + timedelta(seconds=1))

    def night(lake, retention, first=False):
        site.configure_all(lake=lake, retention=retention)
        if first:
            ingest(111)
        row = site.night()
        varying = ["as_of", "run_id", "content_hash", "score", "activation"]
        scores = {name: asdict(found) for name, found in site.scores().items()}
        exact = {name: found | dict.fromkeys(varying) for name, found in scores.items()}
        return (row.problems, row.coverage, exact), {name: found["score"] for name, found in scores.items()}

    live(110)
    for turn in range(8):
        match turn:
            case 1:  # late, for a day that the next base has counted already
                search(ago(95), clock.today(), principal=f"{IAM}:role/late")
            case 3:
                search(ago(50), clock.today(), principal=f"{IAM}:role/late")
                search(ago(40), clock.today(), principal=f"{IAM}:role/batch")
                records[0] = site.memory.reissue(records[0])
            case 5:
                site.configure(ignore_principals=["*:role/batch"])
            case 6:
                records.append(site.add("A backdated fact.", 70, actor="bo"))
        whole, whole_scores = night("whole", {"access_days": None}, turn == 0)
        small, small_scores = night("small", KEEP if turn < 7 else {"access_days": None}, turn == 0)
        assert (small, small_scores) == (whole, pytest.approx(whole_scores, abs=1e-4))
        if turn:
            tidied(site)
        site.wait(days=3), live(3)

    assert whole[:2] == ([], 1)
    assert all(any(row[name] for row in whole[2].values()) for name in ("reads", "missed_days", "access_count"))
    assert (history(site).horizon, site.lake.names("access")[2]) == (date(2026, 12, 28), "date=2026-12-20")
    assert site.lake.names("private/totals/tenant=acme")[0] == "base-2026-12-21.parquet"


def test_days_go_a_night_after_the_horizon_and_are_no_loss(any_site, record):
    site = any_site
    site.night()
    early = meter(site)
    assert (tidied(site).dropped, history(site).horizon, len(history(site).dropped)) == (0, HORIZON, 3)
    assert early.usage(clock.now(), "scratch").total.reads.count.tolist() == [4]
    site.wait(days=1), site.watch(2)

    assert (tidied(site).dropped, history(site).dropped, history(site).damaged) == (3, set(), [])
    assert (site.night().problems, recount(site)) == ([], {record: 4})


def test_an_event_from_before_the_horizon_is_not_stored_again(site, record, ingest):
    drop(site), ingest()
    shutil.rmtree(site.folder / "lake/ingest/files")
    assert (ingest().events, history(site).dropped, recount(site)) == (0, set(), {record: 4})


def test_the_horizon_waits_for_each_tenant_that_has_nights(site, record):
    site.add_tenant("globex")
    site.tables("globex").enrol()
    assert drop(site).notes[0].endswith("1 tenants counts them: globex")
    assert history(site).horizon is None
    site.drop_tenant("globex")
    assert (tidied(site).notes, history(site).horizon) == ([], HORIZON)


def test_the_horizon_waits_for_a_late_file_to_be_counted(site, record, ingest):
    site.night()
    trail.deliver(site.trail, [trail.event(GET, site.memory.id, ago(101), record_id=record)], day=clock.today())
    ingest()
    assert "acme" in tidied(site).notes[0]
    assert (drop(site).dropped, recount(site)) == (4, {record: 5})


def test_no_base_and_no_horizon_passes_a_damaged_day(site, record, ingest):
    ingest()
    shutil.rmtree(site.folder / f"lake/access/date={ago(105).date()}")
    site.night()
    assert (base(site).exists(), "has lost" in tidied(site).notes[0], history(site).horizon) == (False, True, None)


def test_a_kill_at_any_write_changes_no_count(site, record, monkeypatch):
    drop(site)
    site.log(GET, 2, record_id=record), site.night()
    site.next_night(40)
    lake, saved, left = site.folder / "lake", site.folder / "saved", [0]
    shutil.copytree(lake, saved)

    def fused(call):
        def guarded(*arguments):
            left[0] -= 1
            if left[0] == -1:
                raise Killed
            return call(*arguments)

        return guarded

    for name in ("write", "delete", "clear"):
        monkeypatch.setattr(DiskFolder, name, fused(getattr(DiskFolder, name)))
    for writes in count():
        shutil.rmtree(lake), shutil.copytree(saved, lake)
        left[0], began = writes, clock.now()
        with suppress(Killed):
            tidied(site), site.wait(days=1), tidied(site)
            break
        assert (recount(site), history(site).damaged, meter(site).lost) == ({record: 5}, [], None)
        site.clock.move_to(began)
    assert (writes > 5, history(site).horizons, base(site).exists()) == (True, [date(2027, 1, 18)], False)


@pytest.mark.parametrize("harm", [lambda file: file.unlink(), lambda file: file.write_bytes(b"")])
def test_a_lost_base_is_red_and_keeps_every_record_until_it_is_back_or_accepted(site, record, harm):
    unused = site.add("Worked in Oslo.", 130)
    drop(site)
    assert site.night().problems == []
    assert site.scores()[unused].reason == "low_score"
    whole = base(site).read_bytes()
    harm(base(site))

    [problem] = site.night().problems

    assert (base(site).name in problem, site.scores()[unused].reason) == (True, "usage_unknown")
    assert base(site).name in site.cli("whatif", "--tenant", "acme", "--from", "2027-03-01", "--to", "2027-03-02").err
    base(site).write_bytes(whole)
    assert (site.night().problems, site.scores()[record].access_count) == ([], 4)
    harm(base(site))
    (site.folder / problem.rpartition(" ")[2]).touch()
    assert (site.night().problems, recount(site)[record]) == ([], 1)


def test_a_lost_horizon_is_put_back(site, record):
    drop(site)
    site.lake.delete([f"access/_horizon-{HORIZON}.json"])
    assert len(history(site).damaged) == 3
    assert (site.night().problems, history(site).horizon, recount(site)) == ([], HORIZON, {record: 4})


def test_a_day_before_the_horizon_does_not_come_to_look_covered(site, record, ingest, coverage):
    drop(site)
    site.watch(110)
    site.log(GET, 103, record_id=record)

    assert max(ingest(110).too_old) == HORIZON - clock.DAY
    assert (coverage(110).last_gap_end, recount(site)) == (clock.midnight(HORIZON), {record: 4})


def test_a_tenant_that_begins_later_counts_from_the_horizon(site, record):
    other = site.add("Plays chess.", 130, actor="bo")
    for age in (100, 60):
        trail.deliver(site.trail, [trail.event(GET, site.memory.id, ago(age), record_id=other)], day=clock.today())
    site.configure(namespace="/facts/ana/")
    drop(site)
    site.configure("globex", memory_id=site.memory.id, namespace="/facts/bo/")
    assert (site.night("globex").problems, counts(site, name="globex")) == ([], {other: 1})


def test_a_tenant_that_comes_back_after_its_days_have_gone_is_red(site, record):
    drop(site)
    site.add_tenant("globex")
    settings = site.drop_tenant("acme")
    site.next_night(40, tenant="globex"), tidied(site)
    site.configure(**settings)
    assert "base-2027-01-18.parquet is missing" in site.night().problems[0]


def test_records_that_are_handed_over_keep_their_counts(site, record):
    drop(site)
    site.configure(namespace="/facts/bo/")
    site.configure("globex", memory_id=site.memory.id, namespace="/facts/ana/")
    whole = base(site).read_bytes()
    base(site).unlink()
    assert base(site).name in site.cli("tenant", "move", "globex", "--yes").err
    base(site).write_bytes(whole)

    assert site.cli("tenant", "move", "globex", "--yes").status == 0

    assert (site.night("globex").problems, counts(site, name="globex")) == ([], {record: 4})
    base(site, "globex").unlink()
    assert site.night("globex").outcome == "failed"


def test_a_handover_makes_the_takers_next_base_count_again(site, record):
    site.configure(namespace="/facts/ana/")
    site.configure("globex", memory_id=site.memory.id, namespace="/prefs/")
    site.night(), site.night("globex")
    site.drop_tenant("acme"), site.configure("globex", namespace="/")
    assert site.cli("tenant", "move", "globex", "--yes").status == 0
    assert "globex" in tidied(site).notes[0]


def test_replays_and_whatif_count_the_same_or_are_refused(site, record):
    def whatif(day):
        return site.cli("whatif", "--tenant", "acme", "--from", day, "--to", day, "--json")

    day = HORIZON + timedelta(days=70)
    site.night()
    before = whatif(day).json()["policies"]
    drop(site)

    site.night(date=day)
    assert (site.scores("replay", day)[record].access_count, whatif(day).json()["policies"]) == (4, before)
    early = HORIZON + timedelta(days=29)
    assert "Choose a date from 2027-01-06 on" in site.night(date=early).problems[0]
    assert "Choose a date from 2027-01-06 on" in whatif(early).err


def test_restoring_only_what_is_kept_is_refused_without_the_base(site, record):
    site.configure(mode="soft")
    expired = site.add("Worked in Oslo.", 400)
    site.log(GET, 1, record_id=record)
    drop(site)
    base(site).unlink()
    [action] = site.actions(record_id=expired)
    refused = site.cli("restore", "--tenant", "acme", "--run", action.run_id, "--only-kept")
    assert (bool(refused.status), base(site).name in refused.err) == (True, True)


class TestScores:
    @pytest.fixture
    def expired(self, site, request):
        if "any_site" in request.fixturenames:
            request.getfixturevalue("any_site")
        site.configure_all(retention={"scores_days": 2}, defaults={"consolidation": {"enabled": False}})
        site.add("Owns a red bicycle.", 1)
        return site.add("Worked in Oslo.", 400)

    def test_go_by_whole_days_under_each_name_and_only_in_a_live_run(self, any_site, expired):
        site = any_site
        site.night(), site.next_night()
        site.configure("corp", **site.drop_tenant("acme"))
        site.cli("tenant", "rename", "acme", "corp", "--yes")
        site.wait(days=2)
        tables = site.tables("corp")

        drop_old_scores(tables, site.run(backfill=True))
        assert len(tables.scores.days()) == 2
        site.night("corp")
        assert tables.scores.days() == [ago(2).date(), clock.today()]

    def test_are_not_taken_for_never_written(self, site, expired):
        site.configure(scorer="retention")
        first, day = site.night(), clock.today()
        site.next_night(3)
        site.configure_all(retention={"scores_days": None})

        explained = site.cli("explain", expired, "--tenant", "acme").out
        assert ("no longer kept" in explained, "not been scored" in explained) == (True, False)
        for said in (
            site.night(date=day).problems[0],
            site.cli("whatif", "--tenant", "acme", "--from", day, "--to", day).err,
            site.cli("restore", "--tenant", "acme", "--run", first.run_id, "--only-kept").err,
        ):
            assert "`retention.scores_days`" in said

    def test_are_not_needed_to_replay_a_night_that_measured_no_text(self, site, expired):
        site.night(), site.next_night(3)
        drop_old_scores(site.tables(), site.run())
        assert site.night(date=ago(3).date()).problems == []
