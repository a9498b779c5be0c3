from memory_lifecycle.night.alert import alert
from memory_lifecycle.night.in_process import night
from tests.fleet.shop import Shop
from tests.site import ago
from tests.stories import take_steps


def test_a_good_night_sends_its_metrics_and_no_message(site, inbox):
    site.add("The user lived in Oslo.", 400)
    site.add("The user owns a canoe.", 30)
    site.add("The user plays chess.", 31)
    site.add("The user speaks Basque.", 1)

    result = site.cli("run", "--json")

    assert result.status == 0
    expected = {
        "Failed": [0],
        "ConsolidationCount": [0],
        "ExpiryCount": [1],
        "PruningCount": [2],
        "FailedBatches": [0],
        "ScoringDuration": [result.json()["tenants"]["acme"]["seconds"]["score"]],
        "Records": [1],
        "OverdueRecords": [0],
        "Coverage": [100],
    }
    assert inbox.metrics("acme") == inbox.metrics(None) == expected
    assert inbox.new_messages() == inbox.new_letters() == []


def test_a_shadow_tenant_does_not_count_as_having_pruned_nothing(site, inbox):
    site.configure(mode="shadow")

    site.cli("run")

    assert inbox.metrics("acme")["PruningCount"] == [0]
    assert inbox.metrics("acme").keys() - inbox.metrics(None).keys() == {"PruningCount"}


def test_one_message_names_every_failed_tenant_and_step_and_nothing_personal(site, inbox):
    stuck = site.add("The user lived in Oslo.", 400, actor="zelda")
    site.add("The user owns a canoe.", 400, actor="zelda")
    site.sandbox.fail_item(stuck, code=403)
    site.sandbox.fail("ListMemoryRecords", "AccessDeniedException", site.add_tenant("globex").id)
    site.log("GetMemoryRecord", 20, record_id=stuck).write_text("not a log")

    result = site.cli("run", "--json")

    [message], letters = inbox.new_messages(), inbox.new_letters()
    assert "failed in: acme.expire, catch_up, globex.inventory\n" in message
    assert "globex: inventory: ListMemoryRecords failed: AccessDeniedException" in message
    assert letters == [
        {
            "tenant": "acme",
            "memory_id": site.memory.id,
            "run_id": result.json()["run_id"],
            "action": "archive",
            "reason": "ttl",
            "error": "error 403",
            "record_ids": [stuck],
        }
    ]
    assert not any(private in f"{message}{letters}" for private in ("zelda", "Oslo", "/facts"))
    assert (inbox.metrics()["FailedBatches"], inbox.metrics()["OverdueRecords"]) == ([1], [1])
    assert inbox.metrics("globex")["Failed"] == [1]
    assert "Coverage" not in inbox.metrics("globex")


def test_a_cleared_run_sends_only_what_is_new(site, inbox):
    stuck, flaky, _ = (site.add(text, 400) for text in ("Lived in Oslo.", "Owns a canoe.", "Plays chess."))
    site.sandbox.fail_item(stuck, code=403)
    site.sandbox.fail_item(flaky, code=403, times=1)
    run = site.run()
    first = night(*site.opened(), run)
    assert alert(site.deployment, run, {"acme": first}) == alert(site.deployment, run, {"acme": first}) == []
    assert len(inbox.new_messages()) == 1
    assert [letter["record_ids"] for letter in inbox.new_letters()] == [sorted([stuck, flaky])]
    assert inbox.metrics()["ExpiryCount"] == [1]

    again = night(*site.opened(), run)
    alert(site.deployment, run, {"acme": again})

    assert inbox.new_messages() == inbox.new_letters() == []
    assert sum(inbox.metrics()["ExpiryCount"]) == again.expired == 2

    alert(site.deployment, run, {"acme": again}, ["report"])
    assert len(inbox.new_messages()) == 1


def test_a_record_that_a_retry_removed_is_no_dead_letter(site, inbox):
    stuck, flaky = site.add("Lived in Oslo.", 400), site.add("Owns a canoe.", 400)
    site.sandbox.fail_item(stuck, code=403)
    site.sandbox.fail_item(flaky, code=403, times=1)
    run = site.run()
    night(*site.opened(), run)

    alert(site.deployment, run, {"acme": night(*site.opened(), run)})

    assert [letter["record_ids"] for letter in inbox.new_letters()] == [[stuck]]


def test_a_killed_run_that_the_next_one_finishes_has_its_dead_letters(site, inbox):
    stuck = site.add("The user lived in Oslo.", 400)
    site.sandbox.fail_item(stuck, code=403)
    killed = site.run()
    take_steps(site, killed, "inventory", "score")

    site.cli("run")

    assert [(letter["run_id"], letter["record_ids"]) for letter in inbox.new_letters()] == [(killed.id, [stuck])]


def test_a_replay_sends_nothing_even_when_it_fails(site, inbox):
    site.sandbox.fail("GetMemory", "AccessDeniedException")

    assert site.cli("run", "--as-of", ago(2).date()).status == 1

    assert (inbox.new_messages(), inbox.metrics()) == ([], {})


def test_an_alert_that_fails_is_red_and_hides_neither_the_night_nor_the_other_alerts(site, inbox):
    site.configure_all(alerts={"topic_arn": inbox.settings["topic_arn"] + "-deleted"})
    stuck = site.add("The user lived in Oslo.", 400)
    site.add("The user owns a canoe.", 400)
    site.sandbox.fail_item(stuck, code=403)

    result = site.cli("run")

    assert result.status == 1
    assert "1 expired" in result.out
    assert "alerts.topic_arn: Publish failed: NotFound" in result.out
    assert site.texts() == ["The user lived in Oslo."]
    assert (inbox.metrics()["ExpiryCount"], len(inbox.new_letters())) == ([1], 1)


def test_a_run_that_cannot_use_its_lake_still_raises_the_alarm(site, inbox):
    site.configure_all(lake="s3://no-such-bucket/memory")

    assert site.cli("run").status == 1

    [message] = inbox.new_messages()
    assert "acme: the bucket no-such-bucket does not exist" in message


def test_with_no_alerts_set_nothing_is_written_for_them(site):
    assert site.cli("run").status == 1

    assert "alerts" not in site.tables().lake.root.names()


def test_a_topic_that_is_not_an_arn_is_refused_at_load(site):
    site.configure_all(alerts={"topic_arn": "my-topic"})

    result = site.cli("run")

    assert result.status == 2
    assert "alerts.topic_arn" in result.err


def test_the_message_has_the_audit_head_of_the_report(site, inbox):
    site.sandbox.fail_item(site.add("The user lived in Oslo.", 400), code=403)

    head = site.cli("run", "--json").json()["audit_heads"]["acme"]

    assert f"Audit head of acme: {head}" in inbox.new_messages()[0]


def test_a_fleet_has_one_set_of_metrics_and_dead_letters_by_customer(site, inbox):
    shop = Shop(site)
    shop.fill("c1", "c2")
    site.sandbox.fail_item(stuck := shop.add("c3", "Stuck.", 400), code=403)

    assert site.cli("run").status == 1

    assert (inbox.metrics("shop")["ExpiryCount"], inbox.metrics(None)["Failed"]) == ([2], [1])
    assert inbox.metrics("shop.c1") == {}
    [message] = inbox.new_messages()
    assert "shop: expire: 1 record failed: error 403 (1) (shop.c3)" in message
    assert [(letter["tenant"], letter["record_ids"]) for letter in inbox.new_letters()] == [("shop.c3", [stuck])]
