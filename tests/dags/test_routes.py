"""The console under a real web server that has no config file, as on MWAA. No scheduler runs what it starts."""

import json
import re
from html import unescape

import httpx
import pytest

from memory_lifecycle.project import ROOT
from memory_lifecycle.sealing import SEALED, unseal
from tests.site import ago

CASE = {"tenant": "acme", "reason": "Case 7", "owner": "legal"}
SOURCE = "".join(file.read_text() for file in (ROOT / "plugins/memory_lifecycle_page/routes").glob("*.py"))


class Browser:
    def __init__(self, airflow, user, site="same-origin"):
        headers = {"Sec-Fetch-Site": site}
        if user:
            reply = airflow.fetch("POST", "/auth/token", {"username": user, "password": airflow.password})
            headers["Authorization"] = f"Bearer {json.loads(reply)['access_token']}"
        client = httpx.Client(base_url=f"{airflow.url}/memory-lifecycle", headers=headers, trust_env=False, timeout=60)
        self.request, self.get, self.post = client.request, client.get, client.post

    def send(self, address, form, **more):
        """The form of a page that has this action or id, as it is filled in and with `more`."""
        page = self.get(address).text
        start, body = next(pair for pair in re.findall(r"(?s)(<form[^>]*>)(.*?)</form>", page) if form in pair[0])
        kept = re.findall(r'<input type="(?:hidden|checkbox)" name="([^"]*)" value="([^"]*)"', body)
        data = {name: [unescape(value) for own, value in kept if own == name] for name, _ in kept}
        action = unescape(re.search(r'action="/memory-lifecycle([^"]*)"', start + body)[1])
        return [self.post(action, data=data | more) for _ in ("a double", "click")][-1]


def started(airflow):
    """The parameters of each run that waits for a scheduler, which are then forgotten."""
    found = airflow.query("select conf from dag_run where state = 'queued' order by id")
    airflow.query("update dag_run set state = 'failed' where state = 'queued'")
    return [json.loads(conf) for (conf,) in found]


def at(dag_id, run):
    return f"/dags/{dag_id}/runs/{run.id}"


@pytest.fixture
def served(site, airflow):
    (airflow.home / "passwords.json").write_text(json.dumps(dict.fromkeys(["admin", "viewer"], airflow.password)))
    people = {"AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": "admin:admin,viewer:viewer"}
    site.configure_all(lake=str(site.folder / "lake"), trails=[str(site.trail)])  # as a bundle has them
    airflow.command("dags", "reserialize")
    with airflow.web_server(**people, MEMORY_LIFECYCLE_CONFIG=str(site.folder / "nowhere.yaml")):
        yield airflow


def test_each_route_as_an_admin_a_viewer_nobody_and_another_site(site, served, send):
    people = [Browser(served, "admin"), Browser(served, "viewer"), Browser(served, None)]
    people.append(Browser(served, "admin", "same-site"))
    served.until(lambda: "No night has" in people[0].get("/holds").text)  # the first answer waits for pandas
    record = site.add("The user lived in Zanzibar.", 1, actor="canary")
    site.watch()
    night, preview = send("memory_lifecycle"), send("memory_forget", tenant="acme", records=[record])
    [path, _] = send("memory_export", tenant="acme", actor="canary", confirm=True).page["files"]
    shown = re.search(r'name="shown" value="(\w+)"', people[0].get(at("memory_forget", preview)).text)[1]
    reading, text, starting = [200, 200, 401, 200], [200, 403, 401, 200], [303, 403, 401, 403]
    routes = {
        ("get", "/"): ("/", {}, reading),
        ("get", "/{name}"): ("/records?tenant=acme", {}, reading),
        ("get", "/replays"): ("/replays", {}, reading),
        ("get", "/jobs"): ("/jobs", {}, reading),
        ("get", "/jobs/{name}"): ("/jobs/erase", {}, reading),
        ("get", "/dags/{dag_id}/runs/{run_id:path}"): (at("memory_lifecycle", night), {}, reading),
        ("get", "/file"): (f"/file?tenant=acme&path={path}", {}, text),
        ("post", "/reveal"): ("/reveal", {"json": [f"record acme {record}"]}, [200, 403, 401, 403]),
        ("post", "/find"): ("/find", {"data": {"tenant": "acme", "wanted": "canary"}}, starting),
        ("post", "/fetch/{name}"): ("/fetch/holds", {}, starting),
        ("post", "/jobs/{name}"): ("/jobs/erase", {"data": {"tenant": "acme", "actors": "canary"}}, starting),
        ("post", "/dags/{dag_id}/runs/{run_id:path}"): (
            at("memory_forget", preview),
            {"data": {"shown": shown}},
            starting,
        ),
    }
    assert routes.keys() == set(re.findall(r'@router\.(\w+)\("([^"]*)"', SOURCE))
    started(served)

    for (method, route), (address, body, wanted) in routes.items():
        replies = [person.request(method, address, **body) for person in people]
        assert [reply.status_code for reply in replies] == wanted, (route, replies[0].text[-600:])
        has_text = ["Zanzibar" in reply.text or "canary" in reply.text + str(reply.headers) for reply in replies]
        assert has_text == [route in ("/file", "/reveal") and status == 200 for status in wanted], route

    assert [conf.get("confirm", False) for conf in started(served)] == [False, False, True]


def test_what_a_page_starts_is_what_it_showed(site, served, send):
    admin, note = Browser(served, "admin"), site.add("A note.", 1, kind="other")
    site.add("The user lived in Oslo.", 400), site.add("Ana's.", 1), site.watch()
    night = send("memory_lifecycle")
    started(served)

    admin.send("/jobs/night", "jobs/night")
    assert started(served) == [{}]

    admin.send(at("memory_lifecycle", night), "jobs/restore", offer="1")
    assert started(served) == [{"tenant": "acme", "runs": [night.id]}]

    hold = send("memory_hold", actor="ana", **CASE)
    changing = f"/jobs/hold?like={hold.id}"
    assert changing.replace(":", "%3A").replace("+", "%2B") in admin.get(at("memory_hold", hold)).text
    changing = changing.replace("+", "%2B")
    admin.send(changing, "jobs/hold", tenant="acme", owner="counsel")
    [changed] = started(served)
    assert (unseal(site.tables().lake.sealing_key, changed["actor"]), changed["owner"]) == ("ana", "counsel")
    assert "The whole tenant" in admin.send(changing, "jobs/hold", **CASE, actor="").text
    assert started(served) == []

    address = at("memory_erase", send("memory_erase", tenant="acme", actors=["ana"]))
    page = admin.get(address).text
    offered = dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page))
    assert '<button form="choices" formaction' in page
    admin.post(address, data=offered | {f"choice:{note}": "include"})
    [again] = started(served)
    assert (again["include"], again["actors"][0].startswith(SEALED), "confirm" in again) == ([note], True, False)

    days = {"first": str(ago(4).date()), "last": str(ago(3).date())}
    assert admin.send("/jobs/backfill", "jobs/backfill", **days).headers["location"].endswith("/replays")
    assert re.findall(r'data-label="Date"><a[^>]*>([^<]*)', admin.get("/replays").text) == [days["last"], days["first"]]
