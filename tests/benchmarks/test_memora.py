import gzip
import json
import re
from datetime import date
from pathlib import Path

import pytest
from msgspec.structs import replace

from benchmarks import exam
from benchmarks.memora import dataset, scores
from benchmarks.memora.__main__ import main
from benchmarks.memora.replay import Kept, Replay
from memory_lifecycle.sandbox.model import first_opinion, second_opinion
from tests.doctor.test_exam import knowing_first, knowing_second

TITAN = "bedrock:amazon.titan-embed-text-v2:0"


def preference(day, operation, item, text, **details):
    return day, "preference", operation, {"subcategory": "music", "item": item, **details}, text


def expense(day, text):
    return day, "activity", "add", {"category": "food_expenses"}, text


STORY = [
    preference("01-01", "add", "jazz", "I like jazz records."),
    preference("01-01", "add", "opera", "Opera moves me."),
    preference("01-02", "add", "polka", "Polka is great fun."),
    expense("01-02", "I spent $4.10 on coffee."),
    expense("03-01", "I spent $5.20 on coffee."),
    preference("03-01", "delete", "jazz", "I no longer like jazz records."),
    preference("03-02", "update", "techno", "Techno is the thing.", old_item="polka"),  # shares no word
]


@pytest.fixture
def memora(tmp_path):
    lines = [
        {
            "persona": "pilot",
            "session_id": number,
            "date": f"2025-{day}",
            "session_type": kind,
            "operation": operation,
            "operation_details": details,
            "memory_turns": [text],
        }
        for number, (day, kind, operation, details, text) in enumerate(STORY)
    ]
    path = tmp_path / "operations.jsonl.gz"
    path.write_bytes(gzip.compress("\n".join(map(json.dumps, lines)).encode()))
    return str(path)


def all_current(operations):
    return dataset.Labels({}, {dataset.line_of(own) for own in operations if own.session_type == "preference"}, set())


def tables(output):
    """Both tables, by row name, with shares as counts and without their last columns."""
    parts = re.sub(r"[\d.]+% \((\S+)\)", r"\1", output).strip().split("\n\n")
    rows = [[re.split(" {2,}", line) for line in part.splitlines()[2:]] for part in parts]
    return [{name: cells[:5] for name, *cells in table} for table in rows]


def test_the_oracle_removes_only_what_similarity_brings_to_it(memora, capsys):
    assert main([memora, "--similarity", "lexical"]) == 0

    reach, store = tables(capsys.readouterr().out)
    assert reach["lexical, silent"] == ["1/2", "1/2", "0.143", "6", "0.9"]
    assert (
        store["keep all"] == store["lexical, silent"] == store["lexical, reckless"] == ["7", "0/2", "3/3", "2/2", "0"]
    )
    assert store["45-day age cut"] == ["3", "2/2", "2/3", "1/2", "0"]
    assert store["lexical, oracle+oracle"] == ["6", "1/2", "3/3", "2/2", "0"]
    assert store["random, same size"][0] == "6"


def test_a_wrong_judge_costs_current_preferences_only_when_it_is_alone(memora, monkeypatch, capsys):
    monkeypatch.setattr(dataset, "labels_of", all_current)

    main([memora, "--similarity", "lexical", "--judge", "supersede", "supersede+oracle", "supersede+yes"])

    _, store = tables(capsys.readouterr().out)
    kept_and_stopped = [store[f"lexical, supersede{second}"][2::2] for second in ("", "+oracle", "+yes")]
    assert kept_and_stopped == [["4/5", "0"], ["5/5", "0"], ["5/5", "2"]]


def test_bedrock_embeds_and_judges_and_is_sent_no_label(memora, present_site, capsys):
    sandbox = present_site.sandbox

    assert main([memora, "--similarity", TITAN, "--judge", "bedrock:one+bedrock:two"]) == 0

    _, store = tables(capsys.readouterr().out)
    assert store[f"{TITAN}, bedrock:one+bedrock:two"] == ["6", "1/2", "3/3", "2/2", "0"]
    assert sandbox.count("InvokeModel") == len(STORY)
    assert {call.params["modelId"] for call in sandbox.calls if call.operation == "Converse"} == {"one", "two"}
    assert "music" not in repr([call.params for call in sandbox.calls])


def test_a_judge_answers_through_files_without_the_labels_and_gives_no_figure_before_it_has(memora, tmp_path, capsys):
    folder = tmp_path / "judge"
    options = [memora, "--similarity", "lexical", "--first-night", "--judge", f"files:{folder}+files:{folder}"]

    for opinion, model in ("first", first_opinion), ("second", second_opinion):
        assert (main(options), capsys.readouterr().out) == (1, "")
        [asked] = (path for path in folder.rglob("*.prompt") if not path.with_suffix(".reply").exists())
        assert (asked.parent.name, "music" in asked.read_text()) == (opinion, False)
        asked.with_suffix(".reply").write_text(model(asked.read_text().splitlines()[-1]), "utf-8-sig")

    assert main(options) == 0
    assert tables(capsys.readouterr().out)[1][f"lexical, {options[-1]}"] == ["6", "1/2", "3/3", "2/2", "0"]


@pytest.mark.parametrize(
    ("reply", "status", "message"), [(b"", 1, "unusable"), ("{}".encode("utf-16"), 2, "not UTF-8")]
)
def test_replies_that_cannot_be_used_give_no_figures(memora, tmp_path, capsys, reply, status, message):
    options = [memora, "--similarity", "lexical", "--first-night", "--judge", f"files:{tmp_path}"]

    while (found := main(options)) and "Save the reply" in (output := capsys.readouterr()).err:
        for asked in tmp_path.rglob("*.prompt"):
            asked.with_suffix(".reply").write_bytes(reply)

    assert (found, output.out, message in output.err) == (status, "", True)


def test_the_exam_is_sat_through_files_in_one_round(tmp_path, capsys):
    options = ["--judge", f"files:{tmp_path}+files:{tmp_path}"]
    assert (exam.main(options), capsys.readouterr().out) == (1, "")

    for asked in tmp_path.rglob("*.prompt"):
        model = knowing_first if asked.parent.name == "first" else knowing_second
        asked.with_suffix(".reply").write_text(model(asked.read_text().splitlines()[-1]))

    assert (exam.main(options), capsys.readouterr().out[:3]) == (0, "ok;")


@pytest.mark.parametrize(
    ("text", "gone", "kept"),
    [("I like opera.", "1/1", "1/1"), ("I like free jazz.", "0/1", "0/1"), ("jazz", "0/1", "0/1")],
)
def test_a_revision_counts_by_what_it_still_says(text, gone, kept):
    old, current = (dataset.Line("pilot", date.min, session, "I like free jazz and opera.") for session in (1, 2))
    labels = dataset.Labels({old: current}, {current}, set(), {old: "free jazz", current: "opera"})

    row = scores.outcome(Replay([Kept([old, current], text)]), labels, 2)

    assert (row["outdated gone"][-4:-1], row["current kept"][-4:-1]) == (gone, kept)


def test_a_retraction_is_overturned_only_when_its_item_is_taken_up_again(memora):
    operations = dataset.read(Path(memora))
    again = replace(operations[0], date=date(2025, 4, 1), memory_turns=["Jazz is back."])

    assert dataset.labels_of(operations).overturned == set()
    assert [line.text for line in dataset.labels_of([*operations, again]).overturned] == [
        "I no longer like jazz records."
    ]


def test_a_failure_of_bedrock_gives_no_figures(memora, present_site, capsys):
    present_site.sandbox.fail("Converse", "AccessDeniedException")

    assert main([memora, "--similarity", "lexical", "--judge", "bedrock:some-model"]) == 1

    output = capsys.readouterr()
    assert output.out == ""
    assert "Converse failed: AccessDeniedException" in output.err


def test_a_sample_is_scored_on_its_own_days(memora, capsys):
    main([memora, "--similarity", "lexical", "--persona", "pilot", "--days", "2"])

    assert tables(capsys.readouterr().out)[1]["keep all"] == ["4", "-", "3/3", "1/1", "0"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--persona", "diver"], "there is no persona 'diver'; the file has: pilot"),
        (["--judge", "oracle+silent"], "a second opinion cannot be 'silent'"),
        (["--days", "0"], "--days must be at least 1"),
        (["--similarity", "bedrock:other"], "must name amazon.titan-embed-text-v2"),
    ],
)
def test_a_wrong_option_is_named(memora, capsys, options, message):
    assert main([memora, "--similarity", "lexical", *options]) == 2
    assert message in capsys.readouterr().err


def test_a_file_of_another_kind_is_named(tmp_path, capsys):
    (path := tmp_path / "notes.jsonl").write_text('{"persona": "pilot"}')

    assert main([str(path)]) == 2
    assert f"cannot read {path} as a Memora file" in capsys.readouterr().err
