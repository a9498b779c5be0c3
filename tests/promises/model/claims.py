"""Holds what a job says that it did, and the state after a calm night, against the facts."""

import json
from collections import Counter
from datetime import datetime, timedelta

from tests.promises.model.scheduler import now
from tests.promises.model.statements import ABSENT, markers, owner

DOUBT = timedelta(days=2)
REMOVALS, CREATIONS = ("archive", "delete", "erase"), ("create", "restore")


def judge_night(oracle, writer, row):
    oracle.sees_public(f"the row of {writer}", repr(row))
    oracle.require(7, not any("unexpected" in problem for problem in row.problems), f"{writer} met {row.problems}")
    oracle.require(3, row.balances, f"{writer} says {row.problems}")
    own = [action for action in oracle.facts.rows("actions/") if action["run_id"] == row.run_id]
    failed, done = ({_subject(a) for a in own if a["status"] == status} for status in ("failed", "done"))
    oracle.require(7, row.outcome == "failed" or failed <= done, f"{writer} is green, but {failed - done} failed")


def judge_restore(oracle, writer, outcomes):
    facts = oracle.facts
    for outcome in outcomes:
        if outcome.status in ("restored", "already_restored"):
            oracle.require(7, outcome.new_id in oracle.memory.ids, f"{writer} says {outcome}, but it was never created")
        elif outcome.status == "retired":
            oracle.require(7, outcome.record_id not in oracle.memory.records, f"{writer} says {outcome}")
    if not any(outcome.status in ("failed", "no_copy") for outcome in outcomes):
        theirs = [
            change.record
            for name, change in facts.removed.items()
            if name in facts.copies() and change.at < writer.began and _is_theirs(writer, change.record.namespace)
        ]
        back = [*oracle.memory.records.values(), *(c.record for c in facts.created.values() if c.job == "restore")]
        back += [record for at, record in facts.departures if at > writer.began]
        missing = _markers(theirs) - _markers(back) - facts.erased() - facts.withdrawn.keys() - facts.forgetting
        missing -= markers(*_late_edits(facts, theirs))
        oracle.require(7, not missing, f"{writer} is green, but {sorted(missing)} stayed in the archive")


def judge_forgetting(oracle, writer, record, result):
    """The service may have put its words into a record of its own."""
    facts, found = oracle.facts, markers(record.text)
    if result.status == "forgotten" and not result.note:
        facts.forgotten |= found - facts.rewritten
        left = found & facts.forgotten & _markers(oracle.memory.records.values())
        oracle.require(7, not left or facts.is_raced(found), f"{writer} says forgotten, but {left} is in the store")


def judge_erasure(oracle, writer, receipt):
    facts = oracle.facts
    oracle.sees_public(f"the receipt of {writer}", repr(receipt))
    theirs = {m for m, (path, at) in facts.said.items() if _is_theirs(writer, path) and at < writer.began}
    if receipt.status == "held":
        is_held = any(facts.may_be_held(facts.said[marker][0], writer.began) for marker in theirs)
        oracle.require(7, is_held, f"{writer} says held, but nothing is")
    elif receipt.status != "failed":
        left = _places(oracle, theirs)
        oracle.require(7, not left, f"{writer} says {receipt.status}, but their words are in {left}")


def judge_calm_night(oracle, writer, row):
    facts, path = oracle.facts, writer.settings["namespace"]
    expected = ["usage coverage lost", "`access` has lost"] * bool(facts.usage_lost)
    expected += ["vanished from the store"] * any(facts.may_be_held(r.namespace, at) for at, r in facts.departures)
    # Asked of one tenant after a split, an erasure cannot tell whose the events are.
    expected += ["is incomplete until a person"] * any(erasure.path == path != "/" for erasure in facts.erasures)
    problems = [problem for problem in row.problems if not any(words in problem for words in expected)]
    oracle.require(3, not problems, f"the calm night says {problems}")
    oracle.require(7, (row.outcome == "failed") == bool(row.problems), f"the calm night is a {row.outcome}")
    ttl = timedelta(days=writer.settings["kinds"]["fact"]["ttl_days"])
    overdue = [
        record
        for record in oracle.memory.records.values()
        if record.namespace.startswith(path) and record.updated < writer.began - ttl
        if record.id not in facts.created and not facts.may_be_held(record.namespace, writer.began)
    ]
    oracle.require(3, not overdue, f"the calm night left {sorted(_markers(overdue))} overdue")


def judge_end(oracle):
    """After the calm nights."""
    facts, moment = oracle.facts, now()
    intents = [json.loads(data) for path, data in facts.files.items() if path.startswith("private/intents/")]
    old = [intent["id"] for intent in intents if datetime.fromisoformat(intent["at"]) < moment - DOUBT]
    oracle.require(3, not old, f"intents {old} are still open")
    _judge_audit(oracle)
    _judge_creations(oracle)
    _judge_texts(oracle)
    erased = {marker for marker in facts.erased() if not facts.may_be_held(facts.said[marker][0], moment)}
    left = _places(oracle, erased)
    oracle.require(6, not left, f"erased words are in {left}")


def _judge_texts(oracle):
    """Every text that no rule or person removed is in exactly one live record, unless it was said twice."""
    facts = oracle.facts
    counts = Counter(marker for record in oracle.memory.records.values() for marker in markers(record.text))
    removed = {*facts.withdrawn, *facts.ruled_out, *facts.in_events}
    lost = facts.said.keys() - removed - counts.keys()
    oracle.require(2, not lost, f"{sorted(lost)} is in no record")
    frozen = [hold for hold in facts.holds if not hold.id]  # a hold in its metadata keeps even an unfinished pack
    for marker, count in counts.items():
        if owner(facts.said[marker][0]) == ABSENT and not (frozen or facts.is_raced({marker})):
            oracle.require(
                3, count == 1 or marker in facts.rewritten | facts.mistaken, f"{marker} is in {count} records"
            )
            oracle.require(7, marker not in facts.forgotten, f"{marker} was forgotten, and is in the store")


def _judge_audit(oracle):
    facts = oracle.facts
    done = [row for row in facts.rows("actions/") if row["status"] == "done"]
    removals = [row for row in done if row["action"] in REMOVALS]
    # What befalls a record in a pack takes no call of its own.
    packed = {row["record_id"] for row in removals if row["reason"] == "packed"}
    removals = [row for row in removals if row["record_id"] not in packed or row["reason"] == "packed"]
    counts = Counter(row["record_id"] for row in removals)
    for name, change in facts.removed.items():
        what = f"the removal of {sorted(markers(change.record.text))} ({name})"
        # Two writers' deletes can cross, and each then records its own.
        oracle.require(2, 1 <= counts[name] <= 1 + facts.deleted_again[name], f"{what} has {counts[name]} audit rows")
        reasons = {row["reason"] for row in removals if row["record_id"] == name}
        if "packed" in change.grounds and markers(change.record.text) <= facts.erased():
            reasons -= {"erased"}  # both deletes were in doubt
        is_true = len(reasons - change.grounds) <= facts.deleted_again[name] or not change.grounds
        oracle.require(1 if "low_score" in reasons else 7, is_true, f"{what} says {reasons}, not {set(change.grounds)}")
    still_there = counts.keys() & oracle.memory.records.keys()
    oracle.require(7, not still_there, f"the audit says that {still_there} were removed")
    counts = Counter(row["record_id"] for row in done if row["action"] in CREATIONS)
    for name, change in facts.created.items():
        what = f"the creation of {sorted(markers(change.record.text))} ({name})"
        # One that goes before anybody could have seen it cannot be known of.
        is_unknowable = name not in oracle.memory.records and name not in facts.removed
        is_excused = is_unknowable or markers(change.record.text) & facts.erased()
        oracle.require(3, counts[name] == 1 or (is_excused and not counts[name]), f"{what} has {counts[name]} rows")


def _judge_creations(oracle):
    facts, records = oracle.facts, oracle.memory.records
    ours = [change for name, change in facts.created.items() if records.get(name) == change.record]
    ours = [change for change in ours if not facts.may_be_held(change.record.namespace, now())]
    # A known limit: a create that is in flight from a paused writer can land after another writer has made it again.
    for text, count in Counter(change.record.text for change in ours if not change.is_overtaken).items():
        originals = sum(change.record.text == text for change in facts.removed.values())
        oracle.require(3, count <= max(1, originals), f"{sorted(markers(text))} was created {count} times")
    repeated = _markers(change.record for change in ours if change.job == "night") & facts.taken_back(now())
    oracle.require(2, not repeated, f"a merged record still says {sorted(repeated)}, which was taken back")


def _places(oracle, wanted):
    if not wanted:
        return []
    records = [name for name, record in oracle.memory.records.items() if markers(record.text) & wanted]
    # Once two tenants share the memory, an event may be the other's.
    events = [e.id for e in oracle.memory.events if markers(repr(e.payload)) & wanted and not oracle.facts.paths]
    return records + events + oracle.facts.files_holding(wanted)


def _late_edits(facts, records):
    """The texts that were written too late for their record's copy to have them."""
    return [record.text for record in records if facts.copies()[record.id] != record.text]


def _is_theirs(writer, namespace):
    return namespace.startswith(writer.settings["namespace"]) and owner(namespace) == writer.user


def _markers(records):
    return markers(*(record.text for record in records))


def _subject(action):
    return action["record_id"] if action["action"] not in CREATIONS else tuple(action["consolidated_from"])
