"""Something in the lake, the trail or the store is not as it was left."""

import shutil

import pytest

from memory_lifecycle import clock
from tests.site import ago
from tests.stories import EXPIRED, UNUSED


@pytest.fixture
def site(quick_site):
    return quick_site


@pytest.fixture
def searched(site):
    """A record that would be pruned, but for the searches of each of the last days. Returns their files."""
    site.add("Searched daily.", UNUSED)
    return [site.log("RetrieveMemoryRecords", age, namespace="/facts/ana/") for age in range(1, 9)]


def access_files(site):
    return sorted((site.folder / "lake/access").rglob("*.parquet"))


DAMAGE = {
    "access is deleted": lambda site: shutil.rmtree(site.folder / "lake/access"),
    "recent days are deleted": lambda site: [file.unlink() for file in access_files(site)[1:]],
    "an old day is deleted": lambda site: access_files(site)[0].unlink(),
    "a file is cut short": lambda site: access_files(site)[-1].write_bytes(b"PAR1"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_lost_access_files_are_red_and_stop_pruning_but_not_ttl(site, searched, damage):
    site.night()
    DAMAGE[damage](site)
    site.add("Old.", EXPIRED, actor="bo"), site.add("Unread, as far as we know.", UNUSED, actor="bo")

    for row in (site.night(), site.next_night()):
        assert "`access` has lost files" in row.problems[0]
    assert site.texts() == ["Searched daily.", "Unread, as far as we know."]
    assert "`access` has lost files" in site.cli("doctor").out


def test_ingesting_the_lost_days_again_mends_them(site, searched):
    site.night(), DAMAGE["access is deleted"](site)
    site.add("Unread.", UNUSED, actor="bo")
    command = site.night().problems[0].split("`")[-2].split()[1:]

    assert site.cli(*command).status == 0

    assert (site.night().problems, site.texts()) == ([], ["Searched daily."])


def test_lost_days_that_the_trail_no_longer_has_become_a_gap(site, searched):
    site.night(), DAMAGE["access is deleted"](site)
    for file in site.trail.rglob("*.gz"):
        file.unlink()

    site.cli("ingest", "--from", ago(9).date(), "--to", clock.today())

    assert (site.night().coverage, site.texts()) == (0, ["Searched daily."])


@pytest.mark.parametrize("secret", [bytes(32), b"", None], ids=["altered", "emptied", "deleted with format.json"])
def test_another_secret_is_red_and_nothing_is_pruned(site, searched, secret):
    site.night()
    site.lake.delete(["private/secret", "format.json"]) if secret is None else site.lake.write("private/secret", secret)

    done = site.cli("run")

    assert (done.status, "private/secret is" in done.out, site.texts()) == (1, True, ["Searched daily."])


def test_trail_files_of_no_bytes_are_red_and_nothing_is_pruned(site, searched):
    for file in searched:
        file.write_bytes(b"")

    done = site.cli("run")

    assert (done.status, searched[0].name in done.out, site.texts()) == (1, True, ["Searched daily."])


FILES = ["runs", "actions", "private/catalog", "private/holds", "private/erasures"]


@pytest.mark.parametrize("table", FILES)
def test_a_damaged_file_is_named_and_stops_no_other_tenant(site, table):
    site.configure(consolidation={"enabled": True})
    other = site.add_tenant("globex")
    site.add("Old.", EXPIRED), site.add("Risky.", 40, metadata={"risk": "high"}), site.add("New.", 1)
    site.cli("hold", "add", "--tenant", "acme", "--actor", "cy", "--reason", "x", "--owner", "y")
    site.cli("erase", "--tenant", "acme", "--actor", "dee", "--yes"), site.cli("run")
    files = (site.folder / "lake" / table / "tenant=acme").rglob("*")
    file = next(path for path in files if path.is_file() and path.name != "index")  # which is made anew
    file.write_bytes(file.read_bytes()[:20])
    other.add("Old.", created=ago(EXPIRED))

    done = site.cli("run", "--json")

    acme, globex = done.json()["tenants"].values()
    assert (done.status, globex["problems"], other.records) == (1, [], {})
    assert f"{file} is damaged" in " ".join(acme["problems"])


def test_a_damaged_runs_file_is_red_once_and_a_listing_goes_on_without_its_tenant(site):
    site.add_tenant("globex"), site.cli("run")
    [file] = (site.folder / "lake/runs/tenant=acme").rglob("*.parquet")
    file.write_bytes(b"")

    assert [site.next_night().outcome for _ in range(2)] == ["failed", "success"]
    done = site.cli("audit", "reconcile", "--from", ago(9).date(), "--to", clock.today(), "--json")
    assert (done.status, file.name in done.err, [night["tenant"] for night in done.json()]) == (1, True, ["globex"])


def test_without_its_catalog_a_tenant_with_copies_is_refused(site):
    site.add("Old.", EXPIRED), site.night()
    site.tables().private("catalog").clear()

    assert "catalog.parquet is missing" in site.cli("run").out


def test_a_hold_whose_file_is_lost_stops_its_tenant_until_a_person_releases_it(site):
    site.add("Held.", EXPIRED)
    hold = site.cli("hold", "add", "--tenant", "acme", "--reason", "x", "--owner", "y", "--json").json()["hold"]["id"]
    site.tables().private("holds").clear()

    assert (f"{hold}.json is missing" in site.night().problems[0], site.texts()) == (True, ["Held."])
    assert site.cli("hold", "release", hold, "--tenant", "acme").status == 0
    assert (site.night().problems, site.texts()) == ([], [])


def test_a_lost_registry_does_not_accept_settings_that_were_refused(site):
    site.add("Old.", EXPIRED), site.night(), site.configure(archive_days=1), site.next_night(days=2)
    site.lake.delete(["private/registry.json", "private/registry.spare.json"])
    assert (site.next_night().failed_steps, len(site.archived())) == (["choose"], 1)


def test_a_damaged_copy_that_cannot_lapse_stops_nothing_else(site):
    held, _ = site.add("Held.", EXPIRED), site.add("Old.", EXPIRED)
    site.night(), site.cli("hold", "add", "--tenant", "acme", "--record", held, "--reason", "x", "--owner", "y")
    [file] = (site.folder / "lake/private/archive").rglob("*.parquet")
    file.write_bytes(b"PAR1")
    site.wait(days=366), site.watch(8), site.add("Bo's.", EXPIRED, actor="bo")

    row = site.night()

    assert (row.failed_steps, f"{file} is damaged" in row.problems[0], site.texts()) == (["sweep"], True, [])


def test_the_books_pass_over_a_night_on_which_they_could_not_be_checked(site):
    site.add("Stays.", 0, kind="other"), site.add("Old.", EXPIRED), site.night()
    [file] = (site.folder / "lake/actions").rglob("*.parquet")
    backup = file.read_bytes()
    file.write_bytes(b"")
    assert "the books could not be checked" in site.next_night().problems[0]

    file.write_bytes(backup)
    assert site.next_night().problems == []
