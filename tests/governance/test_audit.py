import csv
import io
import shutil

import pytest

from memory_lifecycle import api
from tests.stories import EXPIRED, hold

PERIOD = ("--from", "2027-03-10", "--to", "2027-12-31")


def test_an_export_has_the_periods_actions_and_no_formula(site):
    record = site.add("Old.", EXPIRED)
    site.night(operator='=HYPERLINK("x")')

    [row] = csv.DictReader(io.StringIO(site.cli("audit", "export", *PERIOD).out))

    assert (row["tenant"], row["record_id"], row["operator"]) == ("acme", record, '\'=HYPERLINK("x")')
    assert site.cli("audit", "export", *PERIOD, "--json").json()[0]["operator"] == '=HYPERLINK("x")'
    assert site.cli("audit", "export", "--from", "2027-03-11", "--to", "9999-12-31", "--json").json() == []


def test_overdue_records_come_with_the_reason(site):
    site.configure(mode="shadow")
    held, free = site.add("Held.", EXPIRED, metadata={"legal_hold": "true"}), site.add("Free.", EXPIRED)
    site.add("Young.", 1)
    site.night()

    rows = site.cli("audit", "overdue", "--json").json()

    assert {row["record_id"]: (row["why"], row["days"]) for row in rows} == {
        held: ("legal_hold", 35),
        free: ("shadow_mode", 35),
    }


def test_the_books_balance_until_audit_rows_go_missing(site):
    old, vanishing = site.add("Old.", EXPIRED), site.add("Vanishing.", 1)
    site.night()
    site.memory.vanish(vanishing)
    site.cli("restore", "--tenant", "acme", "--record", old, "--yes")
    site.next_night()

    nights = site.cli("audit", "reconcile", *PERIOD, "--json").json()
    assert [list(night.values())[2:] for night in nights] == [[0, 2, 1, 0, 1, True], [1, 1, 0, 1, 1, True]]

    api.erase("acme", "ana", operator="kim", confirm=True, config=site.config_file)
    shutil.rmtree(site.folder / "lake/actions")
    assert "the books do not balance" in site.next_night().problems[0]
    assert site.cli("audit", "reconcile", *PERIOD).status == 1


@pytest.mark.parametrize("lost", [["actions"], ["actions", "chain", "private/chain"]])
def test_the_books_do_not_balance_once_every_actions_file_is_deleted(site, lost):
    site.add("Old.", EXPIRED), site.night()
    assert site.cli("audit", "reconcile", *PERIOD).status == 0
    for folder in lost:
        shutil.rmtree(site.folder / "lake" / folder)

    done = site.cli("audit", "reconcile", *PERIOD, "--json")

    assert (done.status, [night["balances"] for night in done.json()]) == (1, [False])


@pytest.mark.parametrize("command", [["overdue"], ["reconcile", *PERIOD], ["attest"]], ids=lambda command: command[0])
@pytest.mark.parametrize("nights", ["none has run", "none runs", "each fails to list"])
def test_there_is_no_all_clear_without_nights(site, command, nights):
    site.add("Young.", 1)
    if nights != "none has run":
        site.night()
        assert site.cli("audit", *command).status == 0
    if nights == "each fails to list":
        site.sandbox.fail("ListMemoryRecords", "AccessDeniedException"), site.next_night(), site.next_night()
    site.wait(days=100 * (nights == "none runs"))

    done = site.cli("audit", *command)

    assert (done.status, "Overdue records\n  none" in done.out) == (1, False)


def test_a_night_is_missing_only_if_the_schedule_had_one(site):
    site.night(), site.next_night(days=7), site.wait(days=3)

    assert "2027-03-11 to 2027-03-16, 2027-03-18 to 2027-03-19" in site.cli("audit", "reconcile", *PERIOD).err
    site.configure_all(schedule={"cron": "0 2 * * 3"})
    assert [site.cli("audit", *command).status for command in (["reconcile", *PERIOD], ["overdue"])] == [0, 0]


def test_an_attestation_covers_nights_lateness_holds_erasures_and_the_chain(site):
    late = site.add("Late.", 370)
    site.add("Held.", EXPIRED, actor="canary-id"), site.add("Bo's.", 1, actor="bo")
    name = hold(site, "--actor", "canary-id")
    site.night(), site.next_night(days=2)
    api.erase("acme", ["bo", "canary-id"], operator="kim", confirm=True, config=site.config_file)

    done = site.cli("audit", "attest", *PERIOD, "--json")

    found = done.json()["tenants"]["acme"]
    assert (found["nights_run"], found["nights_missed"], found["overdue"]) == (2, ["2027-03-11"], {"legal_hold": 1})
    assert (found["latest_removal"]["record_id"], found["latest_removal"]["days"]) == (late, 5)
    assert [(each["id"], each["ended"]) for each in found["holds"]] == [(name, None)]
    assert [erasure["state"] for erasure in found["erasures"]] == ["completed", "open"]
    assert (done.status, len(found["exceptions"]), found["chain"]["findings"]) == (1, 2, [])
    assert "canary-id" not in done.out + site.cli("audit", "attest", *PERIOD).out


def test_an_erasure_that_the_register_has_lost_is_an_exception(site):
    site.add("Mine.", 1), site.night(), site.cli("erase", "--tenant", "acme", "--actor", "ana", "--yes")
    assert site.cli("audit", "attest").status == 0

    site.tables().private("erasures").clear()

    done = site.cli("audit", "attest")
    assert (done.status, "missing from the register" in done.out) == (1, True)


def test_books_whose_chain_has_gone_are_not_clear(site):
    site.night(), site.lake.clear("chain"), site.tables().private("chain").clear()

    done = site.cli("audit", "reconcile", *PERIOD)

    assert (done.status, "missing" in done.err) == (1, True)
