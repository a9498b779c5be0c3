"""Stands in for the `aws` command. The folder `$ACCOUNT` has its calls, its stacks, an MWAA environment and its bucket.

It shows what the scripts ask for, and nothing of how AWS would answer.
"""

import json
import os
import shutil
import sys
from pathlib import Path

HOME = Path(os.environ["ACCOUNT"])
words = [part for word in sys.argv[1:] for part in (word.split("=", 1) if word.startswith("--") else [word])]
state = json.loads((HOME / "state.json").read_text())
state["calls"].append(words)


def option(name):
    return words[words.index(name) + 1]


def place(word):
    return HOME / word.removeprefix("s3://") if word.startswith("s3://") else Path(word)


match words[:2]:
    case ["sts", _]:
        print(f"arn:aws:iam::{state['account']}:user/sam")
    case ["cloudformation", "list-stacks"]:
        print(*(name for name in state["stacks"] if f"'{name}'" in option("--query")))
    case ["cloudformation", "deploy"]:
        assert Path(option("--template-file")).is_file()
        given = dict(word.split("=", 1) for word in words[words.index("--parameter-overrides") + 1 :])
        state["stacks"].setdefault(option("--stack-name"), {}).update(given)
    case ["cloudformation", "describe-stacks"]:
        print(state["stacks"][option("--stack-name")][option("--query").split("'")[1]])
    case ["s3api", "list-objects-v2"]:
        print(json.dumps([[f"dags/{path.name}" for path in (HOME / "mwaa/dags").iterdir()] or None, None]))
    case ["mwaa", "get-environment"]:
        print(state["environment"].get(option("--query").removeprefix("Environment.")))
    case ["mwaa", "update-environment"]:
        state["environment"] |= {f"{n}S3Path": option(f"--{n.lower()}-s3-path") for n in ("Plugins", "Requirements")}
    case ["s3api", "get-object"]:
        shutil.copy(HOME / option("--bucket") / option("--key"), words[-1])
    case ["s3api", "put-object"]:
        (file := HOME / option("--bucket") / option("--key")).parent.mkdir(exist_ok=True)
        shutil.copy(option("--body"), file)
        print("v2")
    case ["s3", _]:
        source, target = (place(word) for word in words if word.startswith(("s3://", "/")))
        if source.is_file():
            shutil.copy(source, target)
        elif source.exists():
            shutil.copytree(source, target, dirs_exist_ok=True)
    case _:
        sys.exit(f"unknown: {words}")
(HOME / "state.json").write_text(json.dumps(state))
