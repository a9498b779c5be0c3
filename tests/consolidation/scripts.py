"""Models that say what a test tells them to, and records for them to say it about."""

import json

from memory_lifecycle.sandbox.model import second_opinion

OLD_JOB = "The user works at Northwind as a senior data engineer."
NEW_JOB = "The user works at Northwind in Lisbon as a data engineer."
WHOLE_JOB = "The user works at Northwind in Lisbon as a senior data engineer."


def claiming(outcome, summary=None, confidence=0.9, **changed):
    """Makes one claim about all the records that it is shown."""

    def model(prompt):
        ids = [record["id"] for record in json.loads(prompt)["records"]]
        keep = None if summary is not None else ids[-1]
        claim = {"outcome": outcome, "records": ids, "keep": keep, "summary": summary, "confidence": confidence}
        return json.dumps({"changes": [claim | changed]})

    return model


def naming(*claims):
    """Makes each claim whose records it is shown. Each is an outcome, two texts, and perhaps a summary."""

    def model(prompt):
        ids, changes = {record["text"]: record["id"] for record in json.loads(prompt)["records"]}, []
        for outcome, older, newer, *summary in claims:
            if older in ids and newer in ids:
                named = {"records": [ids[older], ids[newer]], "keep": ids[newer], "summary": "".join(summary)}
                changes.append({"outcome": outcome, "confidence": 0.9, **named})
        return json.dumps({"changes": changes})

    return model


def answering(relation):
    """A second opinion that passes the controls, and gives this answer, or this function's, to all else."""
    return lambda prompt: second_opinion(prompt, relation if callable(relation) else lambda a, b: relation)


def yes_man(relation):
    """One that gives the same answer to the controls too."""
    return lambda prompt: json.dumps(
        {"answers": [{"id": question["id"], "relation": relation} for question in json.loads(prompt)["questions"]]}
    )


def requests(site, part):
    """The `records` of each call for a first opinion, or the `questions` of each for a second."""
    calls = [call for call in site.sandbox.calls if call.operation == "Converse"]
    sent = [json.loads(call.params["messages"][0]["content"][0]["text"]) for call in calls]
    return [request[part] for request in sent if part in request]


def prompts(site):
    """The texts in each call for a first opinion."""
    return [[record["text"] for record in records] for records in requests(site, "records")]


def converse_reply(stop_reason, *blocks):
    usage = {"inputTokens": 1, "outputTokens": 1, "totalTokens": 2}
    return {"output": {"message": {"role": "assistant", "content": blocks}}, "stopReason": stop_reason, "usage": usage}


def add_pairs(site, users, age):
    for user in range(users):
        site.add(OLD_JOB, age + 1, actor=f"user-{user}"), site.add(NEW_JOB, age, actor=f"user-{user}")


def episode(situation):
    return json.dumps({"situation": situation, "assessment": "Yes"})
