from tests.dags.conftest import airflow, empty_database, site  # noqa: F401


def test_the_dag_retries_a_failed_alert_without_repeating_the_others(site, inbox, airflow, moto):  # noqa: F811
    site.configure_all(alerts={"queue_url": inbox.settings["queue_url"] + "-deleted"})
    site.sandbox.fail_item(site.add("The user lived in Oslo.", 400), code=403)
    site.add("The user owns a canoe.", 400)
    airflow.environment["AWS_ENDPOINT_URL"] = moto

    assert airflow.test("memory_lifecycle") == "failed"

    assert airflow.query("select state, try_number from task_instance where task_id = 'verdict'") == [("failed", 2)]
    assert (
        "failed: acme.audit, acme.expire; alerts.queue_url: SendMessage failed"
        in (airflow.home / "commands.log").read_text()
    )
    assert airflow.states()["report"] == "success"
    [message] = inbox.new_messages()
    assert "failed in: acme.expire\n" in message
    assert inbox.metrics()["ExpiryCount"] == [1]
