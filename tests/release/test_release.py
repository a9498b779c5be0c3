"""What each release stored, and what it named, still works."""

import json
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import yaml

from memory_lifecycle import clock
from memory_lifecycle.lake import parquet
from memory_lifecycle.model.rows import Access, Action, RunRow, Score
from memory_lifecycle.project import ROOT
from memory_lifecycle.sandbox.local_airflow import LocalAirflow
from memory_lifecycle.sandbox.memory import Record
from memory_lifecycle.usage.coverage import TrailView, measure
from memory_lifecycle.usage.ledger import Ledger
from tests.site import A_YEAR
from tests.stories import ALIKE, catalog, templated

HERE = Path(__file__).parent
RELEASE = HERE / "format-1"
WORLD = json.loads((RELEASE / "world.json").read_text())
IDS = WORLD["ids"]
SECOND = HERE / "format-1-fleet"
SECOND_WORLD = json.loads((SECOND / "world.json").read_text())
LAKES = ["folder", pytest.param("s3", marks=pytest.mark.slow)]


def install(request, site, release, now):
    site.settings = yaml.safe_load((release / "config.yaml").read_text())
    site.configure_all(**{"lake": f"s3://{request.getfixturevalue('bucket')}/memory"} if request.param == "s3" else {})
    site.clock.move_to(datetime.fromisoformat(now))
    lake = site.lake
    for file in filter(Path.is_file, (release / "lake").rglob("*")):
        content = file.read_bytes()
        content = content.replace(b"SITE", bytes(site.folder)) if "ingest" in file.parts else content
        lake.write(str(file.relative_to(release / "lake")), content)


def fill(memory, records):
    memory._random.seed(f"ids that the release has not used in {memory.id}")
    for fields in records:
        times = {name: datetime.fromisoformat(fields[name]) for name in ("created", "updated")}
        memory.insert(Record(**fields | times))


@pytest.fixture(params=LAKES)
def released(request, site):
    """The site as the first release left it, with the changelog's step to keep its policy. See `write_lake.py`."""
    install(request, site, RELEASE, WORLD["now"])
    site.configure_all(defaults={"scorer": "decay", "kinds": A_YEAR})
    fill(site.memory, WORLD["records"])
    site.watch(2)
    return site


@pytest.fixture(params=LAKES)
def with_a_fleet(request, site):
    """As the second release left it, with its config unchanged. See `write_fleet_lake.py`."""
    support, site.memory = site.memory, site.sandbox.add_memory("shop")
    templated(site, fact="/facts/{customer}/{actorId}/", preference="/prefs/{customer}/{actorId}/")
    site.shop, site.memory = site.memory, support
    install(request, site, SECOND, SECOND_WORLD["now"])
    for memory_id, records in SECOND_WORLD["records"].items():
        fill(site.sandbox.memories[memory_id], records)
    site.watch(2)
    return site


on_a_folder = pytest.mark.parametrize("released", ["folder"], indirect=True)


def succeeds(site, *arguments):
    done = site.cli(*arguments, "--json")
    assert done.status == 0, done.out + done.err
    return done.json()


def test_the_lake_runs_a_night_restores_and_erases(released):
    site, acme = released, ("--tenant", "acme")
    backlog = [site.add(f"Hal owned car {number}.", 400, actor="hal") for number in range(9)]

    row = site.next_night(approve=9, operator="kim")

    assert (row.problems, row.pending_reviews) == ([], 1)
    assert {IDS[name] for name in ("held", "of_a_held_user", "sensitive")} < site.memory.records.keys()
    assert site.scores()[IDS["read"]].access_count == 1
    assert {site.actions(record_id=name)[0].detail for name in backlog} == {"approved by kim"}
    assert [(action.action, action.status) for action in site.actions(record_id=IDS["in_flight"])] == [
        ("archive", "done")
    ]
    assert ("Fay sells honey." in site.texts(), site.files_holding("/fay/")) == (False, [])

    for name in ("archived", "in_flight", "source"):
        succeeds(site, "restore", *acme, "--record", IDS[name], "--yes")
    assert {"Ana lived in Oslo.", "Gil sold his boat.", *ALIKE} < set(site.texts())
    assert " ".join(ALIKE) not in site.texts()

    [receipt] = succeeds(site, "erase", *acme, "--actor", "ana", "--yes")["receipts"]
    assert (receipt["status"], receipt["counts"]["records"], receipt["counts"]["archive"]) == ("erased", 1, 2)
    assert site.files_holding("/ana/") == []
    assert site.next_night().problems == []


@on_a_folder
def test_the_batch_that_the_release_left_unfinished_is_settled(released):
    row = released.night()

    assert row.problems == []
    assert [action.run_id[:22] for action in released.actions(record_id=IDS["in_flight"])] == ["cli__2027-03-11T020002"]


@on_a_folder
def test_reading_changes_nothing_and_finds_everything(released):
    site, files = released, released.lake.files()

    assert len(succeeds(site, "hold", "list")["acme"]) == 2
    assert [question["record_id"] for question in succeeds(site, "review", "list")["acme"]] == [IDS["sensitive"]]
    assert len(succeeds(site, "audit", "export", "--from", "2027-03-10", "--to", "2027-03-10")) == 6
    assert succeeds(site, "explain", "--tenant", "acme", IDS["source"])["record"]["gone_reason"] == "merged"
    assert [tenant["status"] for tenant in succeeds(site, "tenant", "list")] == ["ok"]
    assert site.lake.files() == files


@on_a_folder
def test_a_tenant_that_is_renamed_along_with_the_upgrade_is_recognised(released):
    released.configure("acme-corp", **released.drop_tenant("acme"))

    assert "tenant rename acme acme-corp" in released.cli("run").out
    succeeds(released, "tenant", "rename", "acme", "acme-corp", "--yes")
    assert released.next_night(tenant="acme-corp").problems == []
    assert IDS["held"] in released.memory.records


@on_a_folder
def test_a_secret_that_was_altered_before_the_upgrade_is_refused(released):
    released.lake.write("private/secret", bytes(32))
    shutil.rmtree(released.folder / "lake/private/erasures")
    before = catalog(released)[IDS["read"]]

    assert "private/secret is not the one" in released.next_night().problems[0]
    assert (catalog(released)[IDS["read"]], released.sandbox.changing_calls()) == (before, [])


@on_a_folder
def test_a_copy_from_a_memory_that_the_tenant_left_under_the_release_is_not_restored(released):
    site, other = released, released.sandbox.add_memory("other")
    site.configure(memory_id=other.id)
    settings = site.config.tenant("acme")
    # What a night of the release would have added: its policy, and its row.
    site.lake.write(f"private/policies/tenant=acme/{settings.policy_version}.json", settings.model_dump_json().encode())
    [night] = (site.folder / "lake/runs").rglob("*.parquet")
    rows = pq.ParquetFile(night).read()
    column = rows.schema.get_field_index("policy_version")
    pq.write_table(rows.set_column(column, "policy_version", [[settings.policy_version]]), night)

    assert site.cli("restore", "--tenant", "acme", "--record", IDS["archived"], "--yes").status == 1
    assert other.records == {}


@pytest.mark.parametrize(
    ("table", "row"), {"access": Access, "actions": Action, "runs": RunRow, "scores": Score}.items()
)
def test_the_public_tables_keep_their_columns_and_types(table, row):
    released = pq.read_schema(next((RELEASE / "lake" / table).rglob("*.parquet")))

    assert [field for field in released if field.type != parquet.schema(row).field(field.name).type] == []


def test_every_released_name_is_still_there(tmp_path):
    command, environment = [sys.executable, "-m", "tests.release.surface"], LocalAirflow(tmp_path, {}).environment
    today = subprocess.check_output(command, env=environment, cwd=ROOT, text=True).splitlines()
    released = (HERE / "surface.txt").read_text().splitlines()

    assert [line for line in released if line not in today and line.removesuffix(" required") not in today] == []
    known = tuple(f"{line.rpartition(' -')[0]} -" for line in released if line.startswith("command") and " -" in line)
    assert [
        line for line in today if line.endswith(" required") and line.startswith(known) and line not in released
    ] == []


@on_a_folder
def test_usage_that_was_lost_before_the_upgrade_is_read_again(released):
    shutil.rmtree(released.folder / "lake/access")
    released.log("GetMemoryRecord", 2, record_id=IDS["read"])
    ledger = released.folder / "lake/ingest/files/2027-03-09.json"
    ledger.write_text(json.dumps({"read": [str(file) for file in released.trail.rglob("*.gz")]}))

    released.next_night()

    assert released.scores()[IDS["read"]].access_count == 1


@on_a_folder
def test_the_chain_starts_from_what_the_release_stored(released):
    assert "there is no chain" in released.cli("audit", "verify").out
    released.next_night()
    succeeds(released, "audit", "verify")

    (file := released.folder / "lake/actions/tenant=acme/date=2027-03-10/hold-hold-0a2ab541.parquet").unlink()

    assert f"{file.name}: missing" in released.cli("audit", "verify").out


@on_a_folder
def test_the_ledger_covers_the_days_that_it_did_and_an_unread_file_still_costs_its_day(released):
    days = released.lake.load("ingest/days.json", dict)
    days["2027-03-05"]["unread"] = 1
    released.lake.save("ingest/days.json", days)
    trails = released.config.trails_of(released.config.tenant("acme"))

    coverage = measure(TrailView(Ledger(released.tables().lake).days, trails, released.memory.id), clock.now(), 10)

    assert (coverage.share, [str(day) for day in coverage.lost]) == (0.8, ["2027-03-05"])


def test_the_second_lake_is_read_whole(with_a_fleet):
    site, ids, files = with_a_fleet, SECOND_WORLD["ids"], with_a_fleet.lake.files()

    tenants = {own["tenant"]: (own["status"], own["former_names"]) for own in succeeds(site, "tenant", "list")}
    assert tenants == {"acme-corp": ("ok", ["acme"]), "shop.c1": ("ok", []), "shop.c2": ("ok", [])}
    assert {name: len(own) for name, own in succeeds(site, "hold", "list").items() if own} == {
        "acme-corp": 1,
        "shop.c2": 1,
    }
    [receipt] = succeeds(site, "erase", "--tenant", "acme-corp", "--receipts")["receipts"]
    assert (receipt["status"], receipt["counts"]["records"]) == ("erased", 1)
    life = succeeds(site, "explain", "--tenant", "acme-corp", ids["archived"])
    assert (life["scorer"], life["record"]["gone_reason"]) == ("decay", "ttl")
    succeeds(site, "audit", "verify")
    assert site.cli("audit", "attest", "--json").json()
    assert site.lake.files() == files


def test_the_second_lake_runs_a_night_under_the_new_defaults_and_restores_and_erases(with_a_fleet):
    site, ids = with_a_fleet, SECOND_WORLD["ids"]
    site.wait(days=1)
    site.watch(2)

    night = succeeds(site, "run")

    assert {name: row["scorer"] for name, row in night["tenants"].items()} == {"acme-corp": "value", "shop": "value"}
    assert (ids["extracted_late"] in site.shop.records, site.files_holding("/kai/")) == (False, [])
    assert site.scores(tenant="shop.c2")[ids["held_of_c2"]].reason == "legal_hold"

    succeeds(site, "restore", "--tenant", "shop.c1", "--record", ids["archived_of_c1"], "--yes")
    succeeds(site, "restore", "--tenant", "acme-corp", "--record", ids["source"], "--record", ids["read"], "--yes")
    assert "Ida rented a bike." in [record.text for record in site.shop.records.values()]
    assert set(ALIKE) < set(site.texts())

    site.wait(days=40)
    site.watch(41)
    succeeds(site, "run")
    assert "Ana is allergic to penicillin." in site.texts()
    scores = site.scores(tenant="acme-corp").values()
    assert {score.reason for score in scores} == {"restored", "legal_hold"}
    assert sum(score.reads for score in scores) == 2  # from a compacted file

    succeeds(site, "erase", "--tenant", "acme-corp", "--actor", "ana", "--yes")
    assert site.files_holding("/ana/") == []
    succeeds(site, "audit", "verify")
