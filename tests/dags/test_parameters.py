"""Every parameter of every job, through its real DAG, with what it should do."""

import json

from memory_lifecycle import clock
from memory_lifecycle.jobs import JOBS
from memory_lifecycle.sealing import seal
from tests.site import ago
from tests.stories import ALIKE

TODAY = str(clock.today())


class Requests:
    def __init__(self, send):
        self._send = send

    def ask(self, dag, state="success", **params):
        run = self._send(f"memory_{dag}", **{"tenant": "acme"} | params)
        assert run.state == state, run.xcoms.get("problem")
        return run.page

    def do(self, dag, state="success", **params):
        preview = self.ask(dag, **params, write_text=True)
        return self.ask(dag, state, **params | preview["confirmation"]["params"], confirm=True)


def status(page):
    return page["status"]["text"]


def test_every_parameter_of_every_job_goes_through_its_dag(site, airflow, send):
    site.configure(extraction_lag_seconds=0)
    site.add_tenant("shade", mode="shadow").add(ALIKE[0], created=ago(9))
    site.add_tenant("tight", limits={"max_records": 0}).add("The user lived in Oslo.", created=ago(400))
    old = [site.add(f"The user lived in town {n}.", 400, actor=actor) for n, actor in enumerate(["ana", "bo", "cy"])]
    risky = [site.add(f"The user has {what}.", 40, metadata={"risk": "high"}) for what in ("asthma", "gout")]
    notes = [site.add(f"Note {number}.", 1, kind="other", actor="dee") for number in range(2)]
    tea, kite = site.add('{"preference": "Likes tea", "context": "Said so"}', 1), site.add("Owns a kite.", 1)
    site.add("Eve's.", 1, actor="eve"), site.watch()
    night, stopped, requests = site.night(), site.night("tight"), Requests(send)
    ask, do = requests.ask, requests.do
    assert stopped.told("choose/over_limit")

    ingested = send("memory_access_ingest", first=str(ago(2).date()), last=TODAY, retry_set_aside=True)
    assert (ingested.state, ingested.xcoms["return_value"]["failures"]) == ("success", 0)

    [plan] = site.cli("review", "list", "--tenant", "tight", "--json").json()["tight"]
    for choice in ("reject", "approve"):
        assert status(ask("review", tenant="tight", **{choice: [plan["id"]]})) == "1 recorded"
    shown = ask("inspect", what="review")["blocks"][0]["offer"]["params"]
    assert status(ask("review", **shown, keep=risky[:1], remove=risky[1:])) == "2 recorded"

    assert status(do("restore", record=old[0])) == "1 restored"
    assert status(do("restore", actor="bo", run=night.run_id, since=TODAY)) == "1 restored"
    assert "not kept" in status(ask("restore", runs=[night.run_id], only_kept=True))

    case = {"reason": "Case 7", "owner": "legal"}
    do("hold", actor="eve", until=TODAY, **case), do("hold", record=kite, **case)
    assert status(do("erase", actors=["eve"], reference="DSR-1")) == "kept by a hold"
    for hold in site.tables().holds.all():
        assert status(do("hold", release=hold.id)) == "released"
    assert status(do("erase", sweep=True)) == "erased"

    assert status(do("forget", records=[kite], destroy=True)) == "1 forgotten"
    correction = {"records": [tea], "correct": True}
    correction |= ask("forget", **correction)["confirmation"]["params"]
    typed = seal(correction["key"], json.dumps(["Likes coffee", "Said so"]))
    assert status(do("forget", **correction, sealed_fields=typed)) == "1 corrected"
    assert '{"preference": "Likes coffee", "context": "Said so"}' in site.texts()

    assert len(do("export", actor="dee", include=notes[:1])["files"]) == 2
    assert status(do("erase", actors=["dee"], include=notes[:1], dismiss=notes[1:])) == "erased"
    assert (set(notes) & site.memory.records.keys(), site.files_holding("a kite")) == (set(notes[1:]), [])

    assert ask("inspect", "failed", what="doctor", tenant="shade", exam=True)["blocks"][0]["rows"][0][1] == "exam"
    head = site.tables().chain.head().digest
    assert ask("inspect", "failed", what="attest", first=TODAY, last=TODAY, head=head)["title"] == "Attestation"
    assert "lax" in str(ask("inspect", what="whatif", policies="lax: {threshold: 0.01}"))
    assert ask("inspect", what="record", record=tea, write_text=True)["files"]
    assert ask("inspect", what="user", actor="ana")["blocks"][0]["type"] == "tiles"
    assert ask("inspect", what="records", where={"kind": "other"})["title"] == "1 record"
    assert ask("repair", confirm=True)["blocks"][0]["rows"] == []

    ran = send("memory_lifecycle", approve={"tight": 1}, preview_merges=True)
    assert (ran.state, site.runs("tight")[-1].expired, "The user has gout." in site.texts()) == ("success", 1, False)

    site.configure("apex", **site.drop_tenant("shade"))
    assert "shade is now apex" in do("tenant", tenant="apex", renamed_from="shade")["about"]
    site.configure("apex", namespace="/facts/")
    assert status(do("tenant", tenant="apex")) == "moved"
    assert status(do("erase", offboard=True)) == "erased"

    for job in (job for job in JOBS.values() if job.dag):
        assert {field.name for field in job.fields("dag")} <= send.sent[job.dag], job
