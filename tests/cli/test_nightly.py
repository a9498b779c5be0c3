import pytest

from tests.site import ago


def test_run_prints_what_it_did_and_why(site):
    site.add("The user lived in Oslo.", 400)
    site.add("The user speaks Basque.", 1)
    site.watch()

    result = site.cli("run")

    assert result.status == 0
    assert "acme (soft): 2 records before, 1 after" in result.out
    assert "1 expired" in result.out
    assert "Oslo" not in result.out + result.err


def test_a_failed_tenant_gives_status_1_and_the_others_still_run(site):
    other = site.add_tenant("globex")
    other.add("The user lived in Oslo.", created=ago(400))
    site.watch()
    site.sandbox.fail("GetMemory", "AccessDeniedException", site.memory.id)

    result = site.cli("run", "--json")

    assert result.status == 1
    assert {name: row["outcome"] for name, row in result.json()["tenants"].items()} == {
        "acme": "failed",
        "globex": "success",
    }
    assert not other.records


def test_a_past_date_only_scores(site):
    record = site.add("The user lived in Oslo.", 400)
    site.watch()

    assert site.cli("run", "--as-of", ago(2).date()).status == 0

    assert site.scores("replay", ago(2).date())[record].reason == "ttl"
    assert site.sandbox.changing_calls() == []


def test_ingest_includes_both_days_and_names_a_file_that_it_cannot_read(site):
    for age in (1, 2, 3, 4):
        broken = site.log("GetMemoryRecord", age, record_id="mem-1")
    broken.write_text("not a log")

    assert site.cli("ingest", "--from", ago(3).date(), "--to", ago(2).date(), "--json").json()["events"] == 2
    result = site.cli("ingest", "--from", ago(4).date(), "--to", ago(4).date())

    assert result.status == 1
    assert broken.name in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--tenant", "acne"], "there is no tenant 'acne'; the config has: acme"),
        (["run", "--as-of", "2999-01-01"], "in the future"),
        (["run", "--as-of", "10/03/2027"], "YYYY-MM-DD"),
        (["ingest", "--from", "2027-03-02", "--to", "2027-03-01"], "is after"),
    ],
)
def test_bad_usage_gives_status_2(site, arguments, message):
    result = site.cli(*arguments)

    assert result.status == 2
    assert message in result.err


def test_a_bad_config_gives_status_2_with_the_key(site):
    site.configure(kinds={"fact": {"ttl_days": 0}})

    result = site.cli("run")

    assert result.status == 2
    assert "tenants.acme.kinds.fact.ttl_days" in result.err
