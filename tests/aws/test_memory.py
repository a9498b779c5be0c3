import pytest

from memory_lifecycle.aws.writes import ItemResult, create_records, delete_records
from memory_lifecycle.catalog.describe import describe_record
from memory_lifecycle.catalog.ownership import Ownership
from memory_lifecycle.lake.catalog import Header
from memory_lifecycle.model.namespaces import Strategies


def test_a_listing_takes_full_pages_to_the_end(site):
    ids = [site.add(f"Fact {number}.") for number in range(201)]

    assert [record.record_id for record in site.opened()[1].records()] == ids
    assert site.sandbox.count("ListMemoryRecords") == 3


def test_a_tenant_reads_nothing_outside_its_path(site):
    site.configure(namespace="/north")
    ours = site.add("Ours.", namespace="north/ana")
    theirs = site.add("Theirs.", namespace="/northwest/ana/")
    memory = site.opened()[1]

    assert [record.record_id for record in memory.records()] == [ours]
    assert list(memory.records("/northwest/")) == []
    assert (memory.get(ours).text, memory.get(theirs)) == ("Ours.", None)


def test_each_item_of_a_batch_has_its_own_result_in_order(site):
    stuck, gone, fine = (site.add(f"Fact {number}.") for number in range(3))
    site.sandbox.fail_item(stuck)
    memory = site.opened()[1]
    records = [memory.get(name) for name in (stuck, gone, fine)]
    site.memory.vanish(gone)

    assert delete_records(memory, records) == [ItemResult(None, 500), ItemResult(None, 404), ItemResult(fine)]
    assert memory.get(gone) is None


def test_a_record_can_be_written_back_as_it_was_read(site):
    memory = site.opened()[1]
    original = memory.get(site.add("A note.", kind="other", metadata={"tags": ["a", "b"], "rank": 2.5}))

    [created] = create_records(
        memory, [describe_record(site.tables().lake, memory.strategies, original, original.created)]
    )

    copy = memory.get(created.record_id)
    assert (copy.text, copy.namespace, copy.metadata) == (original.text, original.namespace, original.metadata)


def strategies(site, **described):
    return Strategies(
        {"strategies": [{"strategyId": "s-1", **described}]}, site.config.tenant("acme").strategy_kinds, ()
    )


@pytest.mark.parametrize(
    ("override", "kind"),
    [
        ("SEMANTIC_OVERRIDE", "fact"),
        ("SUMMARY_OVERRIDE", "summary"),
        ("USER_PREFERENCE_OVERRIDE", "preference"),
        ("EPISODIC_OVERRIDE", "episode"),
        ("SELF_MANAGED", "other"),
    ],
)
def test_a_custom_strategy_has_the_kind_that_it_overrides(site, override, kind):
    assert strategies(site, type="CUSTOM", configuration={"type": override}).kind("s-1") == kind


def test_a_tenant_can_map_a_strategy_to_a_kind_but_a_reflection_stays_one(site):
    site.configure(strategy_kinds={"s-1": "summary"})
    known = strategies(site, type="EPISODIC")

    assert [known.kind("s-1"), known.kind("s-1", "REFLECTION"), known.kind("s-2")] == ["summary", "reflection", "other"]


@pytest.mark.parametrize(
    ("template", "namespace", "owner"),
    [
        ("/{memoryStrategyId}/{actorId}/{sessionId}/", "/s-1/org/ana/monday/", "org/ana"),
        ("/facts/{actorId}-{sessionId}/", "/facts/ana-b-monday/", None),
        ("/shared/", "/shared/", None),
    ],
    ids=["proved", "ambiguous", "shared"],
)
def test_a_record_has_an_owner_only_where_its_template_proves_one(site, template, namespace, owner):
    memory = site.opened()[1]
    memory.strategies = strategies(site, type="SEMANTIC", namespaces=[template])

    assert Ownership(memory, Header()).of(namespace, "s-1", "BASE", None).actor == owner
