"""The commands of the pages on cron, leaving and going live, taken from those pages."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from memory_lifecycle import jobs
from memory_lifecycle.project import ROOT
from tests.alerts.conftest import Inbox
from tests.packing.shop import away
from tests.stories import ALIKE, EXPIRED


def blocks(page, language):
    return re.findall(rf"(?ms)^ *```{language}\n(.*?)^ *```", (ROOT / "docs" / page).read_text())


def commands(page):
    lines = (line.strip() for block in blocks(page, "sh") for line in block.splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("memory-lifecycle")]


def test_the_cron_line_runs_a_night_with_nothing_but_credentials_and_tells_of_a_failure(present_site, moto):
    site, inbox = present_site, Inbox()
    site.configure_all(alerts=inbox.settings, trails=[])
    site.add("The user lived in Oslo.", EXPIRED)
    variable, entry = blocks("running.md", "cron")[0].splitlines()
    line = entry.split(maxsplit=5)[5].replace("/opt/memory-lifecycle/.venv/bin", str(Path(sys.executable).parent))
    line = line.replace("/etc/memory-lifecycle.yaml", str(site.config_file))
    role = {name: value for name, value in os.environ.items() if name.startswith("AWS_") and "REGION" not in name}
    environment = role | dict([variable.split("=")]) | {"HOME": str(site.folder), "PATH": "/usr/bin:/bin"}

    def night():
        return subprocess.run(["/bin/sh", "-c", line], env=environment, cwd="/", stdin=subprocess.DEVNULL).returncode

    assert (night(), site.texts(), inbox.new_messages()) == (0, [], [])
    site.sandbox.fail("ListMemoryRecords", "AccessDeniedException")
    assert (night(), inbox.metrics()["Failed"]) == (1, [0, 1])
    assert "acme: inventory: ListMemoryRecords failed" in inbox.new_messages()[0]
    assert "Oslo" not in (site.folder / "nights.log").read_text()


def test_a_containers_user_needs_no_name(site, monkeypatch):
    for name in ("LOGNAME", "USER", "LNAME", "USERNAME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(os, "getuid", lambda: 54321)
    site.configure_all(trails=[]), site.add("The user lived in Oslo.", EXPIRED)

    assert site.cli("run").status == 0
    assert {row.operator for row in site.actions()} == {"uid 54321"}


@pytest.mark.usefixtures("waiting_moves_the_clock")
def test_leaving_gives_every_record_back_but_those_that_people_had_removed(site):
    policy = {"packing": {}, "min_read_score": 0, "scorer": "value", "extraction_lag_seconds": 0}
    site.configure_all(trails=[], defaults=policy | {"limits": {"max_share": 1}})
    site.sandbox.model, stand_in = (
        (lambda prompt: stand_in(prompt) if "tea" in prompt else '{"changes": []}'),
        site.sandbox.model,
    )
    for user in range(12):
        away(site, f"away{user}")
    for text, age in {ALIKE[0]: 2, ALIKE[1]: 1, "The user lived in Oslo.": EXPIRED, "The user said hello.": 20}.items():
        site.add(text, age)
    wanted = site.texts()
    forgotten, _ = site.add("The user owes Bo money.", 1), site.add("Bo rows.", 1, actor="bo")
    away(site, "cy", ["Cy keeps bees.", "Cy keeps hens."])
    row = site.night()
    assert (row.packed, row.created, row.expired, row.pruned) == (146, 1, 1, 1)
    site.memory.vanish(next(name for name, record in site.memory.records.items() if "Cy keeps" in record.text))
    site.cli("forget", "--tenant", "acme", "--record", forgotten, "--yes")
    site.cli("erase", "--tenant", "acme", "--actor", "bo", "--yes")
    site.configure(limits={"max_share": 0.2}, **yaml.safe_load(blocks("leaving.md", "yaml")[0]))
    site.wait(days=1)

    unpack, *others = (words[:-2] if ">" in words else words for words in commands("leaving.md"))
    assert any("In packs" not in site.cli(*unpack).out for _ in range(10))
    results = [site.cli(*words) for words in others]

    assert ([result.status for result in results], site.texts()) == ([0] * 5, wanted)
    assert [receipt["status"] for receipt in results[3].json()["receipts"]] == ["erased"]


@pytest.mark.parametrize("page", sorted(path.name for path in (ROOT / "docs").glob("*.md")))
def test_each_command_has_the_options_that_a_page_gives_it(page):
    for words in (words for words in commands(page) if words[0] != "sandbox"):
        own = jobs.of_command(" ".join(words[:2])) or jobs.of_command(words[0])
        known = {field.option for job in own for field in job.fields("command")} | {"--json", "--config"}
        known |= {f"--{job.mark[0].replace('_', '-')}" for job in own if job.mark}
        assert own
        assert {word for word in words if word.startswith("--")} <= known, words
