"""Erasure in bulk."""

import pytest

from memory_lifecycle.jobs.erase import Erase
from memory_lifecycle.jobs.job import MistakesError
from tests.site import ago
from tests.stories import hold

ERASE = ("erase", "--tenant", "acme")


@pytest.fixture
def erase(site):
    for actor in ("ana", "bo", "cy"):
        site.add(f"Of {actor}.", 1, actor=actor)

    def erase(content, *more):
        (file := site.folder / "list.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return site.cli(*ERASE, "--actors-from", file, *more)

    return erase


@pytest.mark.parametrize(
    "content",
    [
        "ana\nbo",
        "\ufeffana \r\n\r\n bo\r\nana\r\n",
        "actor\rana\rbo\r",
        '\ufeffTicket,"User ID",Name\r\n7,ana,"Lee, Ana"\r\n,,\r\n8,"bo",cy\r\n',
        "Nr;Name;actor_id\r\n1;M\xfcller, A;ana\r\n2;B;bo\r\n".encode("cp1252"),
        "user\tactor\ncy\tana\ncy\tbo\n",
        "ana,,\nbo,,\n",
        "\tactor\n1\tana\n2\tbo\n",
    ],
)
def test_a_list_is_taken_as_it_was_saved(site, erase, content):
    done = erase(content, "--yes", "--json")

    assert (done.status, len(done.json()["receipts"]), site.texts()) == (0, 2, ["Of cy."])


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("ana, bo", "several columns"),
        ("id,name\nana,bo\n", "several columns"),
        ("Requests of May,\nactor,name\nana,A\n", "with no title above"),
        ("ana,user\nbo,cy\n", "several columns"),
        ("Actor,Action,User ID\ncy,erase,ana\n", "two columns"),
        ("user\nana\n", "line 1 could be a heading or an id"),
        ("actor\n", "has no id"),
        ("ticket,actor\n", "has no id"),
        ("actor,Actor ID\nana,bo\n", "two columns"),
        ("actor,name\nana,A\n,B\n", "line 3 has no id"),
        ("actor\nana\nbo,cy\n", "line 3 has more cells"),
        ("actor\nana\n1.23457E+15\n", "line 3 has a number that the spreadsheet has rounded"),
        ("ana\nBo Lee\n", "line 2 cannot be an id"),
        ('ana\n"bo\ncy\n', "not valid CSV"),
        ("ana\nbo".encode("utf-16"), "save it as CSV UTF-8"),
        ("ana\nm\xfcller".encode("cp1252"), "line 2 has an id that is not UTF-8"),
        ("\n", "has no id"),
        ("a\n" * (3 << 20), "larger than 4 MiB"),
    ],
    ids=lambda value: value if len(value) < 50 else "large",
)
def test_a_list_that_could_mean_something_else_erases_nobody(site, erase, content, why):
    done = erase(content, "--yes")

    assert (done.status, why in done.err, len(site.texts())) == (2, True, 3), done.err


def test_each_user_has_one_row_that_names_them(site, erase):
    users = [f"u{number}" for number in range(40)]
    for user in users:
        site.add("Theirs.", 1, actor=user)
    site.watch(), site.night(), hold(site, "--actor", "bo")

    done = erase("\n".join([*users, "Ana", "bo"]), "--yes", "--reference", "DSR-12")

    rows = {line.split()[1]: " ".join(line.split()) for line in done.out.splitlines() if "erasure-" in line}
    assert (list(rows), len(done.out.splitlines()) < 70) == ([*users, "Ana", "bo"], True)
    assert ("no match" in rows["Ana"], rows["Ana"].endswith("DSR-12 ana"), "kept by a hold" in rows["bo"]) == (
        True,
    ) * 3
    assert "Records in the store 40" in " ".join(done.out.split())
    assert {receipt["reference"] for receipt in site.cli(*ERASE, "--receipts", "--json").json()["receipts"]} == {
        "DSR-12"
    }


def test_a_second_list_is_refused_and_not_taken_for_the_first(site, erase):
    (other := site.folder / "other.csv").write_text("bo")

    done = erase("ana", "--actors-from", other, "--yes")

    assert (done.status, "give it once" in done.err, len(site.texts())) == (2, True, 3)


def test_a_form_reads_a_list_as_a_file_is_read():
    given = {"tenant": ["acme"], "actors": ["\tactor\tnote\n1\tana\t\n2\tbo\t"]}

    assert Erase.of(given, "form").actors == ["ana", "bo"]
    with pytest.raises(MistakesError, match="has a user's id"):
        Erase.of(given | {"reference": ["For bo"]}, "form")


def test_a_user_who_was_erased_twice_counts_once(site, erase):
    site.configure(extraction_lag_seconds=0)
    erase("ana", "--yes"), site.next_night(), erase("ana", "--yes")

    filed = " ".join(site.cli(*ERASE, "--receipts").out.split())

    assert (filed.count("erasure-") >= 2, "Records in the store 1 " in filed) == (True, True), filed


@pytest.mark.parametrize("reference", ["Ticket of Ana, 12", "With bo's"])
def test_a_reference_must_not_put_a_user_on_a_receipt(site, erase, reference):
    site.night()

    done = erase("ana", "--yes", "--reference", reference)

    assert (done.status, len(site.texts()), site.tables().erasures.all()) == (2, 3, [])


def test_a_page_matches_each_row_to_its_user_only_for_those_who_may_see_ids(site, erase, console):
    site.memory.add_event("bo", "s1", "Hello.", ago(1))

    done = console.do("erase", actors=["ana", "BO"])

    assert sorted(done.texts) == ["BO", "ana", "bo"]
    assert not {'"ana"', '"BO"', '"bo"'} & set(str(done.data).replace("'", '"').replace(",", " ").split())
