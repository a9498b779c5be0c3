"""What users say. Each statement has a marker of its own, to follow it wherever it goes."""

import json
import re

USERS = ("user-1", "user-10", "user-1/child")
ABSENT = "user-11"
SIDES = ("east", "west")  # one tenant has both, until it is split
MARKER = re.compile(r"\b7\d{3}x\b")
PERSONAL = re.compile(rf"{MARKER.pattern}|harbour|user-1")


def markers(*texts):
    return set(MARKER.findall(" ".join(texts)))


def namespace(side, user):
    return f"/{side}/facts/{user}/"


def owner(path):
    return path.split("/", 3)[3].rstrip("/")


def plain(marker):
    return f"Locker {marker}."


def is_pack(record):
    return "\n" in record.text


def mergeable(*found):
    return f"The user asks about late deliveries to the old harbour warehouse, such as {', '.join(found)}."


def merge_the_two_newest(prompt):
    """The model's part."""
    pair = [record for record in json.loads(prompt)["records"] if "harbour" in record["text"]][-2:]
    older, newer = [markers(record["text"]) for record in pair] if len(pair) == 2 else (None, None)
    if older == newer:
        return json.dumps({"changes": []})
    claim = {"outcome": "merge", "summary": mergeable(*sorted(older | newer))}
    return json.dumps({"changes": [claim | {"records": [record["id"] for record in pair], "confidence": 1}]})
