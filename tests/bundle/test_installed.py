"""The package as a user installs it, far from the checkout. `make test-install` runs this; it needs a package index."""

import json
import os
import subprocess
import sys

import pytest

from memory_lifecycle.project import ROOT
from tests.bundle.mwaa import Mwaa


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    return folder / "bin"


@pytest.fixture(params=["wheel", "git"])
def installed(request, programs, tmp_path):
    """Runs the installed command. The git URL gives the last commit, not the working tree."""

    def run(program, *arguments):
        environment = os.environ | {"PYTHONPATH": ""}
        return subprocess.check_output([programs / program, *arguments], cwd=tmp_path, env=environment)

    source = f"git+file://localhost{ROOT}"  # older pips refuse a URL without a host
    if request.param == "wheel":
        run("pip", "wheel", "--quiet", "--no-deps", ROOT)
        source = next(tmp_path.glob("*.whl")).as_uri()
    run("pip", "install", "--quiet", "--constraint", ROOT / "constraints.txt", f"memory-lifecycle[pipeline] @ {source}")
    yield lambda *arguments: json.loads(run("memory-lifecycle", *arguments, "--json"))
    run("pip", "uninstall", "--quiet", "--yes", "memory-lifecycle")


def test_the_demo_runs_and_the_bundle_runs_a_night_in_an_empty_airflow(installed, present_site):
    tenants = installed("demo")["tenants"]
    assert {row["outcome"] for row in tenants.values()} == {"success"}
    assert tenants["acme"]["records_after"] < tenants["acme"]["records_before"]

    site = present_site
    (site.folder / "by_age.py").write_text("def score(signals):\n    return 1 / (1 + signals.age_days / 10)\n")
    site.configure(scorer="by_age:score")
    for text, age in {"The user lived in Oslo.": 400, "The user owns a canoe.": 30, "The user is tall.": 1}.items():
        site.add(text, age)
    site.watch()
    installed("bundle", "--config", site.config_file, "--out", "out", "--own-airflow")

    airflow = Mwaa(site.folder / "airflow", site.sandbox.environment())
    assert subprocess.run([airflow.python, "-c", "import memory_lifecycle"], env=airflow.environment).returncode
    airflow.unpack(site.folder / "out")
    assert "No data found" in airflow.command("dags", "list-import-errors").stdout
    assert "/memory-lifecycle" in airflow.command("plugins", "--output", "json").stdout
    airflow.command("dags", "test", "memory_lifecycle")

    assert site.texts() == ["The user is tall."]
    [row] = site.runs()
    assert (row.scorer, row.expired, row.pruned) == ("by_age:score", 1, 1)
