from datetime import timedelta

import pytest

from memory_lifecycle import clock
from memory_lifecycle.night.inventory import inventory
from memory_lifecycle.sandbox import trail
from memory_lifecycle.sandbox.world import populate
from memory_lifecycle.usage.ingest import catch_up
from memory_lifecycle.usage.totals import UsageCounter
from tests.site import ago

GET, LIST, RETRIEVE = "GetMemoryRecord", "ListMemoryRecords", "RetrieveMemoryRecords"
STS, IAM = "arn:aws:sts::111122223333", "arn:aws:iam::111122223333"


def meter(site, name="acme"):
    tables = site.tables(name)
    return UsageCounter(tables, tables.settings, tables.catalog())


def usage(site, name="acme", as_of=None, checkpoint="live"):
    """By record id, after a fresh inventory."""
    inventory(*site.opened(name), site.run())
    records = site.tables(name).catalog().columns("record_id", "key", "moved")
    return meter(site, name).usage(as_of or clock.now(), checkpoint).join(records).set_index("record_id")


def counts(site, **options):
    return usage(site, **options).access_count.to_dict()


def test_counts_equal_the_generators_truth_after_a_rerun(site, ingest):
    world = populate(site.sandbox, site.trail, site.folder / "logs", clock.now())
    site.configure_all(usage_logs=["logs"])
    for name, memory_id in world.tenants.items():
        site.configure(name, memory_id=memory_id)
    ingest(50)
    ingest(101)
    assert ingest(101).files == 0

    found = {row.Index: row for name in world.tenants for row in usage(site, name).itertuples()}
    truth, month_ago = world.accesses, ago(30)
    assert {id_: row.access_count for id_, row in found.items()} == {id_: len(at) for id_, at in truth.items()}
    assert {id_: row.last_accessed_at for id_, row in found.items() if row.access_count} == {
        id_: at[-1] for id_, at in truth.items() if at
    }
    assert {id_: row.recent_accesses for id_, row in found.items()} == {
        id_: sum(moment >= month_ago for moment in at) for id_, at in truth.items()
    }


EVERYONE = {"ana", "ana/kid", "anabel", "old", "likes"}


@pytest.mark.parametrize(
    ("operation", "scope", "reached"),
    [
        (RETRIEVE, {"namespace": "/facts/ana/"}, {"ana", "old", "ana/kid"}),
        (LIST, {"namespace": "facts/ana"}, {"ana", "old", "ana/kid"}),
        (LIST, {"namespace": "/facts/ana/kid/"}, {"ana/kid"}),
        (LIST, {"namespace": "/facts/"}, EVERYONE - {"likes"}),
        (LIST, {"path": "/facts/ana/"}, {"ana", "old", "ana/kid"}),
        (LIST, {"path": "/facts/ana"}, {"ana", "old", "ana/kid", "anabel"}),
        (RETRIEVE, {"namespace": "/facts/anab*"}, {"anabel"}),
        (RETRIEVE, {"namespace": "/facts/bo/"}, set()),
        (RETRIEVE, {"path": "/", "strategy_id": "preference"}, {"likes"}),
        (LIST, {"path": "/facts/", "strategy_id": "preference"}, set()),
        (LIST, {"namespace": "/"}, EVERYONE),
        (RETRIEVE, {"namespace": trail.HIDDEN}, EVERYONE),
        (RETRIEVE, {"requestParameters": None}, EVERYONE),
        (GET, {"record_id": trail.HIDDEN}, EVERYONE),
    ],
)
def test_a_blind_search_counts_for_all_it_could_have_returned(site, ingest, operation, scope, reached):
    ids = {actor: site.add("A fact.", 9, actor=actor) for actor in ("ana", "ana/kid", "anabel")}
    ids["old"] = site.add("From before the slashes.", 9, namespace="facts/ana")
    ids["likes"] = site.add("Tea.", 9, kind="preference")
    ids["too young"] = site.add("Made after the search.", 0.5)
    if "strategy_id" in scope:
        scope = scope | {"strategy_id": site.memory.strategies[scope["strategy_id"]].id}
    site.log(operation, 1, **scope)
    trail.deliver(site.trail, [trail.event(LIST, "another-AbCdEf1234", ago(1), path="/")])
    ingest(1)
    assert counts(site) == {id_: int(name in reached) for name, id_ in ids.items()}


CALLERS = {
    "monday": f"{STS}:assumed-role/dashboard/monday",
    "tuesday": f"{STS}:assumed-role/dashboard/tuesday",
    "agent": f"{STS}:assumed-role/agent/monday",
    "sam": f"{IAM}:user/sam",
    "kim": f"{STS}:federated-user/kim",
    "lee": f"{STS}:federated-user/lee",
}


@pytest.mark.parametrize(
    ("pattern", "ignored"),
    [
        (f"{IAM}:role/dashboard", {"monday", "tuesday"}),
        (f"{IAM}:role/service-role/dashboard", {"monday", "tuesday"}),
        (f"{STS}:assumed-role/dashboard/*", {"monday", "tuesday"}),
        ("arn:aws:sts::*:assumed-role/dashboard/*", {"monday", "tuesday"}),
        ("*:role/dash*", {"monday", "tuesday"}),
        (f"{IAM}:role/dash", set()),
        (CALLERS["monday"], {"monday"}),
        (CALLERS["sam"], {"sam"}),
        (CALLERS["kim"], {"kim"}),
    ],
)
def test_an_ignored_principals_calls_are_not_usage(site, ingest, pattern, ignored):
    ids = {name: site.add(name, 9) for name in [*CALLERS, "nobody"]}
    for name, arn in CALLERS.items():
        site.log(GET, 1, record_id=ids[name], principal=arn)
    site.log(GET, 1, record_id=ids["nobody"], userIdentity=None)
    ingest(1)
    site.configure(ignore_principals=[pattern])
    assert counts(site) == {id_: int(name not in ignored) for name, id_ in ids.items()}


def test_the_principals_that_shield_most_records_are_named(site):
    for actor in ("ana", "bo", "cy"):
        site.add("A fact.", 9, actor=actor)
    site.log(LIST, 1, path="/", principal=CALLERS["monday"])
    site.log(RETRIEVE, 1, namespace="/facts/bo/", principal=CALLERS["agent"])
    row = site.night()
    assert (row.shielding, row.blind_share) == ({f"{IAM}:role/dashboard": 3, f"{IAM}:role/agent": 1}, 1)


def test_a_replay_sees_only_what_happened_before_its_date_began(site):
    record, day = site.add("A fact.", 20), ago(5).date()
    midnight = clock.midnight(day)
    for at in (midnight - timedelta(seconds=1), midnight, ago(1)):
        trail.deliver(site.trail, [trail.event(GET, site.memory.id, at, record_id=record)])
    site.night()
    site.night(date=day)
    score = site.scores("replay", day)[record]
    assert (score.as_of, score.access_count, site.scores()[record].access_count) == (midnight, 1, 3)


def test_usage_follows_a_record_to_each_new_id(site, ingest):
    record = site.add("A fact.", 9)
    site.log(GET, 2, record_id=record)
    ingest()
    for _ in range(2):
        counts(site)
        site.wait(days=1)
        record = site.memory.reissue(record)
    assert counts(site)[record] == 1


class TestStoredTotals:
    @pytest.fixture
    def record(self, site, ingest):
        record = site.add("A fact.", 90)
        for age in (50, 40, 31, 30, 29, 2):
            site.log(RETRIEVE, age, namespace="/facts/ana/")
        ingest(60)
        assert counts(site) == {record: 6}
        return record

    def test_spare_the_next_night_the_old_files(self, site, record):
        site.wait(days=3)
        [old] = site.folder.glob(f"lake/access/date={ago(53).date()}/*")
        old.write_bytes(bytes(old.stat().st_size))  # it would fail if it were read
        assert counts(site) == {record: 6}

    def test_equal_a_count_from_scratch_after_a_late_file(self, site, ingest, record):
        site.wait(days=1)
        trail.deliver(site.trail, [trail.event(GET, site.memory.id, ago(45), record_id=record)], day=clock.today())
        ingest()
        assert usage(site).equals(usage(site, checkpoint="scratch"))
        assert counts(site) == {record: 7}

    def test_give_way_to_a_backdated_record(self, site, record):
        backdated = site.add("Another fact.", 45)
        assert counts(site) == {record: 6, backdated: 5}

    def test_give_way_to_a_new_list_of_ignored_principals(self, site, record):
        site.configure(ignore_principals=["*:role/agent-runtime"])
        assert counts(site) == {record: 0}

    def test_are_not_used_for_an_earlier_moment(self, site, record):
        assert counts(site, as_of=ago(35)) == {record: 2}


def test_usage_comes_with_the_ledger_as_it_was_before_counting(site):
    site.watch(3)
    early = meter(site)
    catch_up(site.deployment, site.run())
    assert [counter.coverage(clock.now(), 3).share for counter in (early, meter(site))] == [0, 1]


def test_an_iam_user_named_by_an_email_address_is_keyed_and_can_still_be_ignored(site):
    arn = "arn:aws:iam::111122223333:user/staff/dana@example.com"
    record = site.add("The user owns a canoe.", 5)
    site.log(LIST, 1, path="/", principal=arn)

    [shown] = site.night().shielding

    assert (shown.startswith("arn:aws:iam::111122223333:user/staff/"), site.files_holding("dana")) == (True, [])
    for pattern in (arn, shown, "*:user/staff/dana@example.com"):
        site.configure(ignore_principals=[pattern]), site.night()
        assert site.scores()[record].access_count == 0
