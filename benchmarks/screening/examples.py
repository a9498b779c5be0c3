"""Labelled texts, read from a YAML file that lists them under their labels, or under `none`.

A text names a secret as `<<kind>>`. It is made up when the file is read, so that the repository holds nothing that
looks like a key.
"""

import random
import re
import string
from dataclasses import dataclass
from pathlib import Path

import yaml

from memory_lifecycle.text.screen import SENSITIVE, VOLATILE

LABELS = [*sorted(SENSITIVE), VOLATILE]
ALPHABETS = {
    "A": string.ascii_uppercase + "234567",
    "m": string.ascii_letters + string.digits,
    "h": "0123456789abcdef",
    "d": string.digits,
}
# `{m36}` stands for 36 random characters of the alphabet `m`.
SECRETS = {
    "aws_id": "AKIA{A16}",
    "aws_secret": "{m20}/{m19}",
    "github": "ghp_{m36}",
    "gitlab": "glpat-{m20}",
    "slack": "xoxb-{d12}-{d12}-{m24}",
    "stripe": "sk_live_{m24}",
    "model_key": "sk-proj-{m48}",
    "google": "AIza{m35}",
    "jwt": "eyJ{m33}.eyJ{m60}.{m43}",
    "pem": "-----BEGIN RSA PRIVATE{m0} KEY----- {m64}",
    "hex": "{h32}",
    "random": "{m28}",
    "password": "{m7}{d2}!",
    "word": "marmalade",
}


@dataclass(frozen=True)
class Example:
    text: str
    labels: frozenset[str]


def load(path: Path) -> list[Example]:
    examples = []
    for heading, texts in yaml.load(path.read_text(encoding="utf-8"), yaml.BaseLoader).items():
        labels = frozenset(heading.split()) - {"none"}
        if unknown := labels.difference(LABELS):
            raise ValueError(f"{path} has labels that the screen does not give: {', '.join(sorted(unknown))}")
        examples += [Example(with_secrets(text), labels) for text in texts]
    return examples


def with_secrets(text: str) -> str:
    chance = random.Random(text)
    shaped = re.sub(r"<<(\w+)>>", lambda kind: SECRETS[kind[1]], text)
    return re.sub(r"\{([Amhd])(\d+)\}", lambda run: "".join(chance.choices(ALPHABETS[run[1]], k=int(run[2]))), shaped)
