import pytest

from memory_lifecycle import jobs
from memory_lifecycle.jobs import JOBS
from memory_lifecycle.jobs.job import MistakesError
from memory_lifecycle_page import forms

RECORDS = [f"mem-{letter * 36}" for letter in "abc"]
CASE = {"reason": "Case 7", "owner": "legal"}


def read(job, *items, **fields):
    return forms.read(JOBS[job], forms.typed([*items, *({"tenant": "acme"} | fields).items()])).conf()


def test_a_pasted_list_loses_its_blank_lines_spaces_and_repeats():
    pasted = "\ufeff ana \r\n\r\n\u00a0bo\r\nana\r\n"

    assert read("erase", tenant=" acme\t", actors=pasted) == {"tenant": "acme", "actors": ["ana", "bo"]}
    assert read("erase", actors="Ticket\tUser ID\r\n7\tana\r\n8\tbo")["actors"] == ["ana", "bo"]
    assert read("forget", records="{}, {}\n{}".format(*RECORDS))["records"] == RECORDS


@pytest.mark.parametrize(
    ("job", "fields", "field", "why"),
    [
        ("erase", {"tenant": " "}, "tenant", "this is needed"),
        ("erase", {"actors": "\n"}, "actors", "at least one id"),
        ("erase", {"actors": "\n".join(map(str, range(1001)))}, "actors", "up to 1,000, and these are 1,001"),
        ("restore", {}, "", "name records; or else"),
        ("restore", {"since": "1/2/2027"}, "since", "YYYY-MM-DD"),
        ("restore", {"since": "2027-02-01"}, "actor", "or tick “For every user”"),
        ("restore", {"runs": "a", "actor": "ana", "everyone": "on"}, "actor", "one of the two"),
        ("hold", CASE, "actor", "or tick “The whole tenant”"),
        ("hold", CASE | {"actor": "ana", "everything": "on"}, "", "not both"),
        ("attest", {"first": "2020-03-02", "last": "2020-03-01"}, "first", "after the last day"),
        ("night", {}, "approve", "needs both a tenant and a number"),
        ("night", {"approve": "-5"}, "approve", "a whole number"),
        ("backfill", {"first": "2020-01-01", "last": "2999-01-01"}, "last", "before today"),
        ("answer", {}, "", "no answer was chosen"),
    ],
)
def test_a_mistake_is_put_in_words(job, fields, field, why):
    with pytest.raises(MistakesError) as raised:
        read(job, **fields)

    assert why in raised.value.by_field[field]


def test_each_chosen_answer_goes_to_its_parameter():
    conf = read("answer", ("choice:a", "keep"), ("choice:b", "remove"), ("choice:c", "confirm"))

    assert conf == {"tenant": "acme", "keep": ["a"], "remove": ["b"]}


def test_a_form_cannot_skip_its_preview():
    assert "confirm" not in read("erase", actors="ana", confirm="on")


@pytest.mark.parametrize("job", [job for job in JOBS.values() if job.dag and job.mark], ids=lambda job: job.name())
def test_a_run_is_known_by_its_mark(job):
    assert jobs.meant(jobs.of_dag(job.dag), dict([job.mark])) is job
