import json
import re
from dataclasses import replace

import pytest

from memory_lifecycle.sandbox.memory import Strategy
from tests.site import ago

HAIKU = "anthropic.claude-haiku-4-5-20251001-v1:0"


@pytest.fixture
def site(site):
    site.configure(mode="shadow", prune_days=2)
    site.add("The user lived in Oslo.", 400, actor="zelda")
    return site


def examine(site, *arguments):
    """The exit status, and the findings by check."""
    result = site.cli("doctor", "--json", *arguments)
    findings = result.json()["checks"]
    assert all(finding["fix"] for finding in findings if finding["status"] in ("failed", "warning"))
    assert not any(private in result.out + result.err for private in ("zelda", "Oslo"))
    return result.status, {finding["check"]: finding for finding in findings}


def having(status, findings):
    return {check for check, finding in findings.items() if finding["status"] == status}


def test_a_sound_installation_passes_every_check_and_is_left_as_it_was(any_site):
    site = any_site
    site.configure(consolidation={"embedding_model_id": "amazon.titan-embed-text-v2:0"})
    site.watch(3)
    site.night()
    files = site.tables().lake.root.files()

    status, findings = examine(site)

    assert (status, having("ok", findings)) == (0, findings.keys())
    assert list(findings) == [
        *("config", "credentials", "lake", "trail", "memory", "strategies", "native ttl", "templates"),
        *("ownership", "events", "history", "model", "model region", "model access", "model lifecycle"),
        *("second model", "second model region", "second model access", "second model lifecycle"),
        *("embeddings", "embeddings access", "embeddings lifecycle"),
    ]
    assert (site.tables().lake.root.files(), site.sandbox.changing_calls()) == (files, [])


def test_before_the_first_night_it_warns_and_makes_no_lake(site):
    site.watch(1)

    status, findings = examine(site)

    assert (status, having("warning", findings)) == (0, {"history"})
    assert not (site.folder / "lake").exists()


def test_no_failure_hides_another(site, moto):
    site.configure_all(lake="s3://no-such-bucket/memory")
    site.configure(scorer="nowhere:score")
    site.sandbox.fail("GetMemory", "AccessDeniedException")
    site.sandbox.fail("Converse", "AccessDeniedException")
    site.sandbox.legacy_models.add(HAIKU)

    status, findings = examine(site)

    assert status == 1
    assert having("failed", findings) == {
        "lake",
        "trail",
        "scorer",
        "memory",
        "events",
        "history",
        "model",
        "model lifecycle",
        "second model",
    }
    assert having("skipped", findings) == {"strategies", "native ttl", "templates", "ownership"}
    assert findings["model lifecycle"]["detail"] == f"{HAIKU} is LEGACY"


def test_a_person_sees_each_failure_with_its_fix_and_the_other_tenants(site):
    site.add_tenant("globex")
    site.watch(1)
    site.sandbox.fail("GetMemory", "AccessDeniedException", site.memory.id)

    result = site.cli("doctor")

    assert re.search(r"failed +memory +acme +GetMemory failed: AccessDeniedException\n +To fix it: Check", result.out)
    assert re.search("ok +memory +globex", result.out)
    assert (result.status, site.cli("doctor", "--tenant", "globex").status) == (1, 0)
    assert site.cli("doctor", "--tenant", "acne").status == 2


def test_a_config_that_does_not_load_is_the_one_finding(site):
    site.configure(prune_dayz=3)

    status, findings = examine(site)

    assert (status, list(findings)) == (2, ["config"])
    assert "tenants.acme.prune_dayz: unknown key" in findings["config"]["detail"]


def test_missing_credentials(site, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")

    _, findings = examine(site)

    assert (findings["credentials"]["detail"], findings["lake"]["status"]) == ("none were found", "ok")


def test_a_native_ttl_fails_although_botocore_may_not_know_the_field(site):
    fact = site.memory.strategies["fact"] = replace(site.memory.strategies["fact"], expiry_days=31)
    site.watch(1)

    status, findings = examine(site)

    assert (status, having("failed", findings)) == (1, {"native ttl"})
    assert f"{fact.id} after 31 days" in findings["native ttl"]["detail"]


def test_strategies_without_a_kind_and_kinds_without_a_strategy(site):
    site.memory.strategies["own"] = Strategy("own-0123456789", "CUSTOM", "/own/{actorId}/", override="SELF_MANAGED")
    assert examine(site)[1]["strategies"]["status"] == "warning"

    site.configure(strategy_kinds={"own-0123456789": "fact"})
    assert examine(site)[1]["strategies"]["status"] == "ok"

    site.configure(strategy_kinds={"typo": "fact"})
    assert examine(site)[1]["strategies"]["status"] == "failed"


def test_uncovered_namespaces_are_shown_as_shapes(site):
    site.configure(namespace="/facts/")
    site.add("A note.", namespace="/zelda/notes/")
    site.add("A wish.", kind="preference", actor="zelda")
    site.memory.strategies["fact"] = replace(site.memory.strategies["fact"], template="/facts/{actorId}/all/")

    _, findings = examine(site)

    assert findings["templates"]["detail"] == "1 of 1 record fit no template: /facts/*/ (1)"
    assert findings["ownership"]["detail"] == "2 of 3 records belong to no tenant: /*/*/ (1), /preferences/*/ (1)"


def test_a_trail_must_show_this_memorys_searches(site):
    site.add_tenant("globex")
    site.log("GetMemoryRecord", 1, record_id="mem-1")
    site.log("RetrieveMemoryRecords", 5, namespace="/facts/zelda/")
    assert "Gets, but no List or Retrieve" in examine(site, "--tenant", "acme")[1]["events"]["detail"]

    site.log("RetrieveMemoryRecords", 2, namespace="/facts/zelda/")
    assert examine(site, "--tenant", "acme")[1]["events"]["status"] == "ok"
    assert "no event of this memory" in examine(site, "--tenant", "globex")[1]["events"]["detail"]


def test_a_silent_trail_and_a_damaged_file(site):
    site.log("RetrieveMemoryRecords", 5, path="/")
    assert examine(site)[1]["trail"]["detail"] == "no file was delivered in 3 days"

    site.log("RetrieveMemoryRecords", 1, path="/").write_text("not a log")
    site.log("RetrieveMemoryRecords", 2, path="/")
    _, findings = examine(site)
    assert (findings["trail"]["detail"], findings["events"]["status"]) == ("1 of 2 files tried are unreadable", "ok")


def test_a_lake_that_has_lost_its_secret(site):
    site.watch(3)
    site.night()
    (site.folder / "lake/private/secret").unlink()

    status, findings = examine(site)

    assert (status, having("failed", findings)) == (1, {"lake"})
    assert "private/secret is missing" in findings["lake"]["detail"]


def test_without_a_trail_nothing_fails_and_it_says_what_one_would_add(site):
    site.configure_all(trails=[])
    site.night()

    status, findings = examine(site)

    assert (status, having("warning", findings), having("skipped", findings)) == (0, set(), {"events"})
    assert "takes both a trail and your agent's usage logs" in findings["events"]["detail"]


def test_no_check_passes_on_an_empty_memory_for_want_of_records(site):
    site.memory.records.clear()
    (site.folder / "probes.yaml").write_text("[]")
    site.configure(namespace="/facts/", probes="probes.yaml")

    _, findings = examine(site)

    assert having("ok", findings).isdisjoint({"templates", "time filters", "ownership", "probes"})
    assert "each of 0" not in json.dumps(findings)


def test_usage_logs_must_arrive_be_readable_and_name_the_memory(site):
    site.configure_all(usage_logs=["logs"])
    file = site.folder / f"logs/{ago(1):%Y/%m/%d}/a.jsonl"
    line = {"request_id": "r1", "at": ago(1).isoformat(), "operation": "list", "record_ids": []}

    def finding(content):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        return examine(site)[1]["usage log"]

    assert "no file was written" in examine(site)[1]["usage log"]["detail"]
    assert "no recent line names" in finding(json.dumps(line | {"memory_id": "other-0123456789"}).encode())["detail"]
    assert "malformed lines: line 1" in finding(json.dumps(line).encode())["detail"]
    assert finding(b"\x1f\x8b cut short")["status"] == "failed"
    assert finding(json.dumps(line | {"memory_id": site.memory.id}).encode())["status"] == "ok"


def test_a_model_that_answers_for_now_but_lacks_its_agreement_fails(site):
    site.sandbox.closed_models.add(HAIKU)
    findings = examine(site)[1]
    assert (findings["model"]["status"], findings["model access"]["status"]) == ("ok", "failed")
    assert findings["model access"]["detail"] == f"{HAIKU}: its agreement is NOT_AVAILABLE"

    site.sandbox.fail("GetFoundationModelAvailability", "AccessDeniedException")  # as under an older stack
    assert examine(site)[1]["model access"]["status"] == "warning"


def test_a_profile_must_suit_the_region(site):
    site.configure(region_name="eu-west-1")
    assert examine(site)[1]["model region"]["status"] == "ok"

    site.configure(consolidation={"model_id": f"us.{HAIKU}"})
    assert examine(site)[1]["model region"]["status"] == "failed"


def test_a_region_without_default_models_gets_a_warning(site):
    site.configure(region_name="ap-south-1")

    assert (examine(site)[1]["model"]["status"], site.sandbox.count("Converse")) == ("warning", 0)
