import pytest

from tests.stories import DELETE, EXPIRED, add_many, hold


def test_a_held_user_outlives_the_ttl_until_the_hold_is_released(site):
    site.add("Held.", EXPIRED, actor="user-1")
    site.add("A longer id.", EXPIRED, actor="user-10"), site.add("A child.", EXPIRED, actor="user-1/child")
    site.memory.add_event("user-1/child", "s1", "Hello.")
    name = hold(site, "--actor", "user-1", "--operator", "kim")

    site.night()
    assert site.texts() == ["Held."]
    assert "Case 7" in site.cli("hold", "list").out

    site.cli("hold", "release", name, "--tenant", "acme", "--operator", "lee")
    site.next_night()
    assert site.texts() == []
    assert site.cli("hold", "list", "--json").json() == {"acme": []}
    rows = site.actions(detail=name)
    assert [(row.action, row.reason, row.operator) for row in rows] == [
        ("hold", "user", "kim"),
        ("release", "user", "lee"),
    ]


def test_a_hold_includes_its_last_day(site):
    hold(site, "--record", site.add("Held.", EXPIRED), "--until", "2027-03-11")

    assert [site.next_night().expired for _ in range(2)] == [0, 1]


def test_a_hold_placed_during_a_night_stops_the_next_batch(site):
    site.configure(limits={"max_share": 1})
    add_many(site, 150, EXPIRED)
    site.sandbox.before = lambda call: call.operation == DELETE and hold(site)

    site.night()

    assert len(site.memory.records) == len(site.actions(status="skipped", detail="legal_hold")) == 50


def test_a_held_copy_outlasts_the_recovery_window(site):
    site.configure(archive_days=5)
    held = site.add("Held.", EXPIRED)
    site.add("Free.", EXPIRED)
    site.night()
    hold(site, "--record", held)

    site.next_night(days=6)

    assert [record.text for record in site.archived()] == ["Held."]
    assert len(site.actions(action="lapse")) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--record", "mem-" + "0" * 36], "has no record"),
        (["--actor", ""], "it is blank"),
        (["--actor", "ana", "--actor", "bo"], "`--actor`: give it once"),
        (["--until", "2020-01-01"], "expired already"),
    ],
)
def test_a_hold_that_would_hold_nothing_is_refused(site, arguments, message):
    done = site.cli("hold", "add", "--tenant", "acme", "--reason", "x", "--owner", "y", *arguments)

    assert (done.status, site.tables().holds.all()) == (2, [])
    assert message in done.err


def test_a_hold_follows_a_record_that_is_reissued_before_any_inventory(site):
    record = site.add("Held.", 1)
    site.cli("hold", "add", "--tenant", "acme", "--record", record, "--reason", "Case 7", "--owner", "legal")
    reissued = site.memory.reissue(record)

    assert site.cli("forget", "--tenant", "acme", "--record", reissued, "--yes").status == 1
    site.night(), site.memory.edit(site.memory.reissue(reissued), metadata={"topic": "law"}), site.next_night()
    assert (site.next_night(days=EXPIRED).expired, site.texts()) == (0, ["Held."])
