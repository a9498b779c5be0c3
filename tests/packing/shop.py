"""A user who is away, and ways to look at what became of their records."""

from collections import Counter

from tests.stories import catalog

FACTS = [
    f"{subject} {detail}."
    for subject, details in {
        "The greyhound Pilot": ["fears thunder", "eats lamb", "sleeps upstairs", "limps", "likes beaches", "is nine"],
        "The cello quartet": ["meets Mondays", "plays Haydn", "needs a viola", "tours Ghent", "is amateur", "records"],
    }.items()
    for detail in details
]


def away(site, actor="ana", texts=FACTS, age=60, **details):
    """In the order of `texts`, which is not that of their ages."""
    return [site.add(text, age + n * 5 % len(texts), actor=actor, **details) for n, text in enumerate(texts)]


def lines(site):
    """Every line of every record in the store."""
    return sorted(line for text in site.texts() for line in text.splitlines())


def packs(site):
    return [name for name, record in site.memory.records.items() if "\n" in record.text]


def pack_of(site, record_id):
    return catalog(site)[record_id]["pack"]


def green(row):
    assert (row.outcome, row.problems, row.balances) == ("success", [], True)
    return row


def night(site, days=1, **details):
    """A green one, whose count of records is the store's."""
    site.wait(days=days)
    row = green(site.night(**details))
    assert row.records_after == len(site.memory.records)
    return row


def calls(site):
    """Since it was last asked."""
    counts = Counter(call.operation for call in site.sandbox.calls)
    site.sandbox.calls.clear()
    return counts
