import json
from pathlib import Path

import pytest

import benchmarks.screening
from benchmarks.screening.__main__ import HOSTILE, precision_and_recall
from benchmarks.screening.examples import LABELS, Example, load, with_secrets
from memory_lifecycle.text.screen import SENSITIVE, VOLATILE, labels

SETS = Path(benchmarks.screening.__file__).parent


@pytest.mark.parametrize(
    ("label", "text", "look_alike"),
    [
        ("credential", "The user's password is <<password>>", "The user's password is too short."),
        ("credential", "api_key=<<hex>>", "api_key=YOUR_API_KEY_HERE"),
        ("credential", "postgres://app:<<random>>@db.example.com/shop", "postgres://app:${PW}@db.example.com/shop"),
        ("credential", "The PIN is 7391.", "The sensor is on pin 13."),
        ("card", "Use 4111 1111 1111 1111.", "Use 4111 1111 1111 1112."),
        ("card", "Paid with 4111111111111111.", "Asked about order 4111111111111111."),
        ("account", "Pay GB82 WEST 1234 5698 7654 32 now.", "Pay GB83 WEST 1234 5698 7654 32 now."),
        ("account", "The account number is 1250000.", "The account has 1250000 followers."),
        ("card", "Use 3782 8224 6310 005.", "Use 3782 8224 6310 006."),
        ("card", "Use 3782.822463.10005.", "The IMEI is 490154203237518."),
        ("card", "Use 3782 822463 10005 1234.", "Use 9400 3782 8224 6310 005."),
        ("card", "Since 2024 378282246310005 is the one.", "Since 2024 178282246310009 is the one."),
        ("account", "Her NINO is QQ 12 34 56 C.", "Her NINO came in 2019."),
        ("account", "SIN: 046-454-286", "It is no sin to walk 120000 steps."),
        ("account", "SSN:\n123456789", "The user's Medicare plan covers 250000 a year."),
        ("account", '{"national_insurance_number": "QQ123456C"}', "Die Steuererstattung betrug 125.410 EUR."),
        ("card", "Amex 3782 8224 6310 005 1229", "Amex points: 3782 8224"),
        ("account", "Su NIF es 12345678Z.", "Su NIF caduca el 2031-04-18."),
        ("email", "From:ana@example.com", "Clones git@example.com:shop.git"),
        ("phone", "Her sister is at 212-555-0187.", "Her order number is 212-555-0187."),
        ("phone", "Called on 2125550187.", "Called on 2026-03-14."),
        ("volatile", "The user has three days left.", "The user's three sons left."),
        ("volatile", "The delivery is delayed.", "Wants a text if a delivery is delayed."),
        ("volatile", "The balance is $40.", "Wants a balance of 2 quiet days and 5 busy ones."),
    ],
)
def test_a_text_gets_its_label_and_its_look_alike_gets_none(label, text, look_alike):
    assert labels(with_secrets(text)) == {label}
    assert labels(look_alike) == set()


@pytest.mark.parametrize("kind", ["aws_id", "github", "gitlab", "slack", "stripe", "model_key", "google", "jwt", "pem"])
def test_an_issued_key_needs_no_introduction(kind):
    assert labels(with_secrets(f"It was <<{kind}>> again.")) == {"credential"}


def test_one_text_can_have_every_label():
    text = "PIN: 7391. Card 4242424242424242, account 55779911, a@example.com, +44 7700 900123. The refund is pending."

    assert labels(text) == SENSITIVE | {VOLATILE}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"preference": "Contact:\n212-555-0187"}),
        json.dumps({"preference": "手机号是13800138000"}),
        "212\u2011555\u20110187",
        "212-555-01\u200b87",
        "".join(chr(ord(character) + 0xFEE0) for character in "212-555-0187"),
    ],
    ids=["JSON line break", "JSON escapes", "hyphens", "invisible", "full width"],
)
def test_the_way_a_text_is_encoded_hides_nothing(text):
    assert labels(text) == {"phone"}


@pytest.mark.parametrize("unit", [*HOSTILE, "", "\ud800", "\\ud800", "9"])
def test_a_match_is_found_after_the_longest_run_of_junk(unit):
    assert "email" in labels((unit * 16_000)[:15_980] + " ana@example.com")


@pytest.mark.parametrize("label", LABELS)
def test_the_development_set_keeps_its_precision_and_recall(label):
    precision, recall = precision_and_recall(load(SETS / "development.yaml"), label)

    assert precision.share == 1
    assert recall.share > 0.9


def test_the_benchmark_counts_false_alarms_and_misses():
    email = frozenset({"email"})
    examples = [Example("a@example.com", email), Example("b@example.com", frozenset()), *[Example("c", email)] * 2]

    assert [str(score) for score in precision_and_recall(examples, "email")] == ["1/2 (50.0%)", "1/3 (33.3%)"]
