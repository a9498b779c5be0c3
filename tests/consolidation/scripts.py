"""Models that say what a test tells them to, and records for them to say it about."""

import json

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


def prompts(site):
    """The texts in each request to the model."""
    calls = [call for call in site.sandbox.calls if call.operation == "Converse"]
    requests = [json.loads(call.params["messages"][0]["content"][0]["text"]) for call in calls]
    return [[record["text"] for record in request["records"]] for request in requests]


def episode(situation):
    return json.dumps({"situation": situation, "assessment": "Yes"})
