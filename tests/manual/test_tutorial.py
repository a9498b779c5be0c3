"""The tutorial, as a reader follows it: its commands in a shell, its edit, and its output."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from memory_lifecycle.project import ROOT

BLOCKS = re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text())
SHELL_STATE = ("cd ", "source ", "export ")


@pytest.fixture
def terminal(tmp_path):
    """The environment of the second one. The first runs the sandbox."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"HOME": str(tmp_path), "PATH": path, "COLUMNS": "200", "PYTHONUNBUFFERED": "1"}
    command = ["bash", "-c", f"exec {BLOCKS[0][1].splitlines()[-1]}"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as sandbox:
        try:
            assert "The sandbox is at" in sandbox.stdout.readline()
            yield environment
        finally:
            sandbox.terminate()


def as_pattern(shown):
    """The lines in their order, with any others between them."""
    lines = (" +".join(map(re.escape, line.split())).replace(r"\.\.\.", ".*") for line in shown if line != "...")
    return "(?m)" + r"(?s:.*?)".join(rf"^ *{line} *$" for line in lines)


def test_the_tutorial_leads_from_a_scan_to_a_report(terminal, tmp_path):
    state, record_id, output = [], None, ""
    for language, block in BLOCKS[1:]:
        if language == "diff":
            config = tmp_path / "first-hour/my.yaml"
            old, new = ("".join(line[1:] for line in block.splitlines(True) if line[0] == sign) for sign in "-+")
            config.write_text(config.read_text().replace(old, new))
            continue
        for command, *shown in map(str.splitlines, re.split(r"(?m)^\$ ", block)[1:]):
            if command.startswith(SHELL_STATE):
                state.append(command)
                continue
            if "RECORD_ID" in command:
                record_id = record_id or re.search(r"mem-[\w-]+", output)[0]
                command = command.replace("RECORD_ID", record_id)
            script = " && ".join([*state, command])
            done = subprocess.run(["bash", "-c", script], env=terminal, capture_output=True, text=True)
            output = done.stdout
            assert done.returncode == 0, f"{command}\n{done.stderr}"
            assert re.search(as_pattern(shown), output), f"{command}\n{output}"

    assert record_id
    assert "<svg" in (tmp_path / "first-hour/report.html").read_text()
