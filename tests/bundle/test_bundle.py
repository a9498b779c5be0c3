import os
import subprocess
import sys
import zipfile

import pytest

from memory_lifecycle.bundle import MANIFEST
from memory_lifecycle.config import load_config
from memory_lifecycle.project import ROOT


@pytest.fixture
def out(site):
    site.configure_all(
        lake="s3://example-lake/memory", trails=["s3://example-trail"], defaults={"list_lag_seconds": 150}
    )
    return site.folder / "out"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_bundle_holds_the_dags_with_all_that_they_import(site, out):
    result = site.cli("bundle", "--out", out, "--json")

    assert (result.status, result.json()["warnings"]) == (0, [])
    assert {path.name for path in out.glob("dags/*.py")} == {path.name for path in ROOT.glob("dags/*.py")}
    assert (out / "dags/config.yaml").read_bytes() == site.config_file.read_bytes()
    assert (out / "dags/.airflowignore").read_text() == "memory_lifecycle/\n"
    assert not [name for name in result.json()["files"] if "sandbox" in name or name.endswith(".pyc")]
    assert {"memory_lifecycle_plugin.py", "memory_lifecycle_page/library/memory_lifecycle/pages/lake.py"} < set(
        zipfile.ZipFile(out / "plugins.zip").namelist()
    )
    where = "from memory_lifecycle.config import config_path; print(config_path())"
    found = subprocess.check_output([sys.executable, "-c", where], env=os.environ | {"PYTHONPATH": str(out / "dags")})
    assert found.decode().strip() == str(out / "dags/config.yaml")


def test_the_requirements_leave_mwaas_own_constraints_on():
    text = (ROOT / "requirements.txt").read_text()
    assert not [flag for flag in ("-c ", "--constraint ") if flag in text]


def test_local_folders_stay_the_same_folders_in_ones_own_airflow(site, out):
    site.configure_all(lake="lake", trails=["trail", "s3://example-trail"])
    site.config_file.write_text(site.config_file.read_text().replace("acme:", "010:"))

    assert site.cli("bundle", "--out", out, "--own-airflow").status == 0

    assert load_config(out / "dags/config.yaml") == site.config
    assert list(site.config.tenants) == ["010"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"trails": ["trail"]}, "trails names a local folder"),
        ({"defaults": {"list_lag_seconds": 3}}, "tenants.acme.list_lag_seconds is 3"),
        ({"defaults": {"extraction_lag_seconds": 0}}, "tenants.acme.extraction_lag_seconds is 0"),
    ],
)
def test_what_suits_only_a_sandbox_is_refused(site, out, settings, cause):
    site.configure_all(**settings)

    result = site.cli("bundle", "--out", out)

    assert (result.status, cause in result.err, out.exists()) == (2, True, False)
    assert site.cli("bundle", "--out", out, "--own-airflow").status == 0


def test_narrowed_trails_and_those_of_tenants_and_fleets_keep_their_folders_and_keys(site, out):
    narrowed = {"location": "trail", "accounts": ["011122223333"], "regions": ["eu-west-1"]}
    own = {"trails": ["c1"], "scorer": "mine:score", "probes": "probes.yaml"}
    site.configure_all(trails=[narrowed], fleets={"shops": {"memory_names": "shop_{tenant}", "overrides": {"c1": own}}})
    site.configure(trails=[narrowed, "s3://example-trail"])  # written as an alias
    (site.folder / "mine.py").write_text("def score(signals): ...")

    _, *refusals, _ = site.cli("bundle", "--out", out).err.splitlines()
    site.cli("bundle", "--out", out, "--own-airflow")

    bundled, override = load_config(out / "dags/config.yaml"), "fleets.shops.overrides.c1"
    assert (bundled.trails, bundled.tenants) == (site.config.trails, site.config.tenants)
    assert bundled.all_settings[override].trails[0].location == str(site.folder / "c1")
    places = ["trails", "tenants.acme.trails", f"{override}.trails", f"{override}.probes"]
    assert [refusal.split()[0] for refusal in refusals] == places
    assert (out / "dags/mine.py").exists()


def test_a_scorer_beside_the_config_goes_along_until_it_is_no_longer_used(site, out):
    (site.folder / "mine.py").write_text("def score(signals): ...")
    (site.folder / "ours").mkdir()
    (site.folder / "ours/ages.py").write_text("def score(signals): ...")
    site.configure(scorer="mine:score")
    site.add_tenant("globex", scorer="ours.ages:score")
    site.add_tenant("initech", scorer="elsewhere:score")

    [warning] = site.cli("bundle", "--out", out, "--json").json()["warnings"]

    assert "elsewhere is not beside the config" in warning
    assert {"dags/mine.py", "dags/ours/ages.py"} < contents(out).keys()
    assert (out / "dags/.airflowignore").read_text().split() == ["memory_lifecycle/", "mine.py", "ours/"]

    site.configure(scorer="decay")
    assert site.cli("bundle", "--out", out).status == 0
    assert not (out / "dags/mine.py").exists()


def test_bundling_again_gives_the_same_bytes_and_keeps_other_files(site, out):
    site.cli("bundle", "--out", out)
    (out / "dags/my_own_dag.py").write_text("mine")
    before = contents(out)
    site.wait(days=1)

    assert site.cli("bundle", "--out", out).status == 0
    assert contents(out) == before


def test_a_new_config_leaves_the_plugins_as_they_are(site, out):
    site.cli("bundle", "--out", out)
    before = contents(out)

    site.configure(mode="live"), site.cli("bundle", "--out", out)

    assert {name for name, content in contents(out).items() if content != before[name]} == {
        MANIFEST,
        "dags/config.yaml",
    }


@pytest.mark.parametrize("bundled_before", [False, True], ids=["foreign", "edited"])
def test_a_file_that_it_did_not_write_is_never_replaced(site, out, bundled_before):
    out.mkdir()
    if bundled_before:
        site.cli("bundle", "--out", out)
    (out / "requirements.txt").write_text("scikit-learn\n")
    site.configure(mode="live")
    before = contents(out)

    result = site.cli("bundle", "--out", out)

    assert result.status == 2
    assert str(out / "requirements.txt") in result.err
    assert contents(out) == before


def test_a_bad_config_or_destination_writes_nothing(site, out):
    assert "is not a folder" in site.cli("bundle", "--out", site.config_file).err
    site.configure(mode="loud")
    assert site.cli("bundle", "--out", out).status == 2
    assert not out.exists()
