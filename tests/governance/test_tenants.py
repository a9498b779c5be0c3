"""A tenant's name, memory or path changes in the config."""

from contextlib import suppress
from itertools import count

import pytest

from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake.local import DiskFolder
from memory_lifecycle.night.remove import expire
from tests.site import ago
from tests.stories import DELETE, EXPIRED, Killed, log_query, scored

CASE = ("--reason", "case 7", "--owner", "legal")
PERIOD = ("--from", "2027-03-01", "--to", "2029-01-01")


def succeeds(site, *arguments):
    done = site.cli(*arguments, "--json")
    assert done.status == 0, done.out + done.err
    return done.json()


def statuses(site):
    return {tenant["tenant"]: tenant["status"] for tenant in succeeds(site, "tenant", "list")}


def archived_texts(site, tenant="acme"):
    return sorted(record.text for record in site.archived(tenant))


@pytest.fixture
def renamed(any_site):
    site = any_site
    site.add("Held.", EXPIRED, actor="bo"), site.add("Ana lived in Oslo.", EXPIRED)
    succeeds(site, "hold", "add", "--tenant", "acme", "--actor", "bo", *CASE)
    site.night()
    site.configure("acme-corp", **site.drop_tenant("acme"))
    return site


def test_a_renamed_tenant_is_refused_until_tenant_rename_which_carries_everything(renamed):
    site, corp = renamed, ("--tenant", "acme-corp")
    night, erasure = site.cli("run"), site.cli("erase", *corp, "--actor", "ana", "--yes")
    assert (night.status, erasure.status, site.texts()) == (1, 2, ["Held."])
    assert all("`memory-lifecycle tenant rename acme acme-corp`" in said for said in (night.out, erasure.err))

    succeeds(site, "tenant", "rename", "acme", "acme-corp")
    assert statuses(site) == {"acme-corp": "refused", "acme": "refused"}
    for _ in range(2):
        succeeds(site, "tenant", "rename", "acme", "acme-corp", "--yes")

    row = site.next_night(tenant="acme-corp")
    assert (row.problems, row.opening, site.texts(), statuses(site)) == ([], 1, ["Held."], {"acme-corp": "ok"})
    assert [action["action"] for action in succeeds(site, "audit", "export", *PERIOD)] == ["hold", "archive", "rename"]
    assert site.lake.names("runs") == ["tenant=acme", "tenant=acme-corp"]
    succeeds(site, "erase", *corp, "--actor", "ana", "--yes")
    assert site.files_holding("Oslo") == []


@pytest.mark.parametrize("any_site", ["site"], indirect=True)
def test_a_former_name_leads_back_to_its_tenant_and_to_no_other(renamed):
    site = renamed
    succeeds(site, "tenant", "rename", "acme", "acme-corp", "--yes")
    site.configure(memory_id=site.sandbox.add_memory("newcomer").id)
    assert "choose another name" in site.cli("run", "--tenant", "acme").out
    assert site.cli("tenant", "move", "acme", "--yes").status == 2

    site.configure("acme", **site.drop_tenant("acme-corp"))
    assert "tenant rename acme-corp acme" in site.cli("run").out
    succeeds(site, "tenant", "rename", "acme-corp", "acme", "--yes")
    assert (site.next_night().problems, site.texts()) == ([], ["Held."])


def test_a_rename_does_not_overwrite_a_tenant_that_has_a_history(site):
    site.add_tenant("globex")
    site.night(), site.night("globex"), site.drop_tenant("acme")

    assert "has a history under globex" in site.cli("tenant", "rename", "acme", "globex", "--yes").err


@pytest.fixture
def whole(site):
    """One tenant at `/`, with two customers who each have a user `ana`."""
    site.configure_all(defaults={"namespace_templates": ["/acme/{actorId}/", "/globex/{actorId}/"]})
    for customer in ("acme", "globex"):
        site.add(f"Archived at {customer}.", EXPIRED, namespace=f"/{customer}/ana/")
    site.add("Live at acme.", 1, namespace="/acme/ana/")
    site.held = site.add("Held at globex.", EXPIRED, namespace="/globex/ana/")
    succeeds(site, "hold", "add", "--tenant", "acme", "--record", site.held, *CASE)
    site.night()
    return site


def split(site):
    site.configure(namespace="/acme/")
    site.configure("globex", memory_id=site.memory.id, namespace="/globex/")


def assert_each_has_its_own(site):
    assert [site.next_night(tenant=name).problems for name in ("acme", "globex")] == [[], []]
    assert (archived_texts(site), archived_texts(site, "globex")) == (["Archived at acme."], ["Archived at globex."])
    assert site.texts() == ["Held at globex.", "Live at acme."]
    assert [path for path in site.files_holding("/globex/ana") if "tenant=acme" in path] == []


def test_a_split_gives_each_tenant_its_own_records_copies_and_holds(whole):
    site, erase = whole, ("erase", "--actor", "ana", "--yes", "--tenant")
    split(site)
    assert all("tenant move acme" in site.cli(*erase, name).err for name in ("acme", "globex"))
    files = site.lake.files()
    [_, globex] = succeeds(site, "tenant", "move", "acme")["tenants"]
    assert globex["receives"] == [{"giver": "acme", "records": 1, "copies": 1, "holds": 1, "erasures": 0}]
    assert site.lake.files() == files

    succeeds(site, "tenant", "move", "acme", "--yes")

    assert_each_has_its_own(site)
    succeeds(site, *erase, "acme")
    assert (site.texts(), archived_texts(site, "globex")) == (["Held at globex."], ["Archived at globex."])
    succeeds(site, "restore", "--tenant", "globex", "--actor", "ana", "--yes")
    assert site.texts() == ["Archived at globex.", "Held at globex."]


def test_a_move_that_is_killed_at_any_write_is_finished_by_the_next(whole, monkeypatch):
    site, place, left = whole, DiskFolder._place, 0
    split(site)

    def failing_place(*arguments):
        nonlocal left
        if (left := left - 1) < 0:
            raise Killed
        place(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(DiskFolder, "_place", failing_place)
        for attempts in count():
            left = attempts
            with suppress(Killed):
                succeeds(site, "tenant", "move", "globex", "--yes")
                break
            assert statuses(site) == {"acme": "refused", "globex": "refused"}

    assert attempts > 3
    assert_each_has_its_own(site)


def test_a_tenant_that_takes_a_path_later_gets_its_holds_but_no_later_erasure(whole):
    site = whole
    site.configure(namespace="/acme/")
    succeeds(site, "tenant", "move", "acme", "--yes")
    site.add("Bo's, at globex.", 1, namespace="/globex/bo/"), site.add("Bo's, at acme.", 1, namespace="/acme/bo/")
    succeeds(site, "erase", "--tenant", "acme", "--actor", "bo", "--yes")

    split(site)
    assert statuses(site) == {"acme": "refused", "globex": "refused"}
    succeeds(site, "tenant", "move", "globex", "--yes")

    assert site.next_night(tenant="globex").problems == []
    assert site.texts() == ["Bo's, at globex.", "Held at globex.", "Live at acme."]


def test_two_tenants_can_become_one_again(whole):
    site = whole
    split(site), succeeds(site, "tenant", "move", "acme", "--yes")
    site.drop_tenant("globex"), site.configure(namespace="/")

    succeeds(site, "tenant", "move", "acme", "--yes")

    assert (site.next_night().problems, statuses(site)) == ([], {"acme": "ok", "globex": "departed"})
    assert (site.held in site.memory.records, len(site.archived()), site.archived("globex")) == (True, 2, [])


def test_one_memorys_text_is_never_restored_into_another_but_is_still_erased(site):
    site.add("Ana lived in Oslo.", EXPIRED), site.add("Stays behind.", 1), site.night()
    other = site.sandbox.add_memory("other")
    site.configure(memory_id=other.id)
    restore = ("restore", "--tenant", "acme", "--actor", "ana", "--yes")
    assert "tenant move acme" in site.cli(*restore).err

    succeeds(site, "tenant", "move", "acme", "--yes")

    assert ("no longer has" in site.cli(*restore).out, other.records) == (True, {})
    assert site.next_night().problems == []
    erase, [behind] = ("erase", "--tenant", "acme", "--actor", "ana", "--yes"), site.memory.records
    for _ in range(2):  # the second time, the lake no longer knows the record
        [receipt] = site.cli(*erase, "--json").json()["receipts"]
        assert (receipt["status"], [left["id"] for left in receipt["leftovers"]]) == ("incomplete", [behind])
    assert (site.files_holding("/ana/"), site.texts()) == ([], ["Stays behind."])
    assert "outside this tenant" in site.cli(*erase, "--include", behind).err
    assert succeeds(site, *erase, "--dismiss", behind)["receipts"][0]["status"] == "erased"


def test_a_move_can_be_taken_back(site):
    site.add("Ana lived in Oslo.", EXPIRED), site.add("Stays.", 1), site.night()
    for memory in (site.sandbox.add_memory("other"), site.memory):
        site.configure(memory_id=memory.id)
        succeeds(site, "tenant", "move", "acme", "--yes")

    assert site.next_night().problems == []
    succeeds(site, "restore", "--tenant", "acme", "--actor", "ana", "--yes")
    assert site.texts() == ["Ana lived in Oslo.", "Stays."]


def test_a_step_that_began_before_a_move_does_not_act_after_it(whole):
    site = whole
    site.add("Old at globex.", EXPIRED, namespace="/globex/bo/")
    run, opened = scored(site), site.opened()
    split(site), succeeds(site, "tenant", "move", "acme", "--yes")

    with pytest.raises(RefusedError, match="renamed or moved after this run began"):
        expire(*opened, run)
    assert "Old at globex." in site.texts()


def test_a_path_is_not_given_up_while_a_delete_in_it_is_in_doubt(whole):
    site = whole
    site.add("Old at globex.", EXPIRED, namespace="/globex/bo/"), site.sandbox.fail(DELETE), site.next_night()
    split(site)

    assert "may still take effect" in site.cli("tenant", "move", "acme", "--yes").err
    site.wait(days=2, minutes=1)
    succeeds(site, "tenant", "move", "acme", "--yes")


def test_a_mistyped_memory_needs_no_move(site):
    site.configure(memory_id="mistyped-0123456789")
    assert site.night().failed_steps == ["inventory"]

    site.configure(memory_id=site.memory.id)
    assert site.night().problems == []


@pytest.fixture(params=["left the config", "lost its memory"])
def orphaned(request, site):
    site.add("Ana lived in Oslo.", EXPIRED), site.add("Bo lived in Bern.", EXPIRED, actor="bo"), site.add("Ana's.", 1)
    site.add("Cy lived in Cork.", EXPIRED, actor="cy"), site.night()
    succeeds(site, "hold", "add", "--tenant", "acme", "--actor", "cy", *CASE)
    site.add_tenant("globex")
    if request.param == "left the config":
        site.drop_tenant("acme")
    else:
        site.sandbox.memories.pop(site.memory.id).records.clear()
    return site


def test_such_a_tenant_is_still_erased_lapsed_and_audited(orphaned):
    site = orphaned

    [receipt] = succeeds(site, "erase", "--tenant", "acme", "--actor", "ana", "--yes")["receipts"]
    assert (receipt["status"], site.texts(), site.files_holding("/ana/")) == ("erased", [], [])
    assert ("Only the lake was cleared" in receipt["not_erased"][0]) == (site.memory.id not in site.sandbox.memories)

    site.wait(days=366), site.cli("run")
    assert archived_texts(site) == ["Cy lived in Cork."]
    exported = [(row["tenant"], row["action"], row["reason"]) for row in succeeds(site, "audit", "export", *PERIOD)]
    assert exported[-1] == ("acme", "lapse", "archive_days")


def test_an_open_erasure_that_comes_with_a_path_spares_a_namesake_outside_it(whole):
    site = whole
    split(site), succeeds(site, "tenant", "move", "acme", "--yes")
    site.cli("erase", "--tenant", "globex", "--actor", "ana", "--yes")  # it stays open for the held record
    site.memory.add_event("ana", "s1", "Said at acme.", ago(1))
    site.drop_tenant("globex"), site.configure(namespace="/")
    succeeds(site, "tenant", "move", "acme", "--yes")

    [hold] = succeeds(site, "hold", "list", "--tenant", "acme")["acme"]
    succeeds(site, "hold", "release", hold["id"], "--tenant", "acme")
    site.next_night()

    assert (site.texts(), archived_texts(site), len(site.memory.events)) == (
        ["Live at acme."],
        ["Archived at acme."],
        1,
    )


@pytest.mark.parametrize(("has_spoken_since", "status", "events"), [(False, "erased", 0), (True, "incomplete", 2)])
def test_a_user_whom_a_split_divides_in_mid_erasure_is_not_their_own_namesake(whole, has_spoken_since, status, events):
    site, erase = whole, ("erase", "--tenant", "acme", "--yes")
    site.memory.add_event("ana", "s1", "Said before the split.", ago(1))
    site.sandbox.fail("DeleteEvent", "AccessDeniedException")
    site.cli(*erase, "--actor", "ana"), site.sandbox.heal()
    split(site), succeeds(site, "tenant", "move", "acme", "--yes"), site.wait(days=1)
    if has_spoken_since:
        site.memory.add_event("ana", "s1", "Said to either tenant.")
    request = ["--actor", "ana"] if has_spoken_since else ["--sweep"]

    [receipt] = site.cli(*erase, *request, "--json").json()["receipts"]

    assert (receipt["status"], len(site.memory.events)) == (status, events)


def test_an_open_erasure_follows_its_path_when_two_tenants_swap(whole):
    site = whole
    split(site), succeeds(site, "tenant", "move", "acme", "--yes")
    site.cli("erase", "--tenant", "globex", "--actor", "ana", "--yes")
    site.configure_all(tenants={"acme": {"namespace": "/globex/"}, "globex": {"namespace": "/acme/"}})

    succeeds(site, "tenant", "move", "acme", "--yes")

    assert [site.next_night(tenant=name).problems for name in ("acme", "globex")] == [[], []]
    assert (site.texts(), archived_texts(site, "globex")) == (
        ["Held at globex.", "Live at acme."],
        ["Archived at acme."],
    )


def test_a_hold_comes_back_with_its_path_although_the_taker_has_released_its_own_copy(whole):
    site = whole
    split(site), succeeds(site, "tenant", "move", "acme", "--yes")
    [hold] = succeeds(site, "hold", "list")["acme"]
    succeeds(site, "hold", "release", hold["id"], "--tenant", "acme")
    site.drop_tenant("globex"), site.configure(namespace="/")

    succeeds(site, "tenant", "move", "acme", "--yes")

    assert (site.next_night().problems, site.held in site.memory.records) == ([], True)


def test_a_records_hold_goes_where_the_record_goes_and_nowhere_else(whole):
    site = whole
    copies = {copy.text: copy.record_id for copy in site.archived()}
    succeeds(site, "hold", "add", "--tenant", "acme", "--record", copies["Archived at acme."], *CASE)
    site.configure(namespace="/acme/"), succeeds(site, "tenant", "move", "acme", "--yes")
    succeeds(site, "hold", "add", "--tenant", "acme", "--record", copies["Archived at globex."], *CASE)

    split(site), succeeds(site, "tenant", "move", "globex", "--yes")

    held = [hold["record_id"] for hold in succeeds(site, "hold", "list")["globex"]]
    assert held == [site.held, copies["Archived at globex."]]
    assert "has no record" in site.cli("hold", "add", "--tenant", "acme", "--record", site.held, *CASE).err


def test_a_move_to_a_memory_that_does_not_exist_is_refused(site):
    site.night(), site.configure(memory_id="mistyped-0123456789")

    assert "there is no memory mistyped" in site.cli("tenant", "move", "acme", "--yes").err


@pytest.mark.parametrize("paths", [{"acme": "/globex/", "globex": "/acme/"}, {"acme": "/"}])
def test_an_erasure_spares_a_path_that_was_given_away_before_it_and_comes_back(whole, paths):
    site = whole
    site.add("Live at globex.", 1, namespace="/globex/ana/"), site.memory.add_event("ana", "s1", "To either.", ago(1))
    log_query(site, "/globex/ana/", "Asked at globex.")
    split(site), succeeds(site, "tenant", "move", "acme", "--yes"), site.wait(days=1)
    site.cli("erase", "--tenant", "acme", "--actor", "ana", "--yes")  # it stays open for the event
    if "globex" not in paths:
        site.drop_tenant("globex")
    site.configure_all(tenants={name: {"namespace": path} for name, path in paths.items()})
    succeeds(site, "tenant", "move", "acme", "--yes")

    for name in paths:
        site.cli("erase", "--tenant", name, "--sweep", "--yes")

    assert (site.texts(), len(site.memory.events)) == (["Held at globex.", "Live at globex."], 1)
    assert [bool(site.files_holding(f"{what} at globex.")) for what in ("Archived", "Asked")] == [True, True]


def test_an_erasure_takes_the_queries_of_a_path_that_a_split_gave_to_nobody(whole):
    site = whole
    site.configure_all(defaults={"namespace_templates": [f"/{n}/{{actorId}}/" for n in ("acme", "globex", "initech")]})
    log_query(site, "/initech/ana/", "Asked at initech."), log_query(site, "/globex/ana/", "Asked at globex.")
    split(site), succeeds(site, "tenant", "move", "acme", "--yes")

    site.cli("erase", "--tenant", "acme", "--actor", "ana", "--yes")

    assert [bool(site.files_holding(f"Asked at {name}.")) for name in ("initech", "globex")] == [False, True]
