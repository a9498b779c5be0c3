"""Holds the audit files against their chain."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

import msgspec
from msgspec import Struct, field

from memory_lifecycle.decoding import decode
from memory_lifecycle.lake.chain import SIGNED, Chain, Link, digest, link_path
from memory_lifecycle.lake.table import day_of
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.parallel import in_parallel
from memory_lifecycle.rules import plural

LIMITS = [
    "It cannot show that a row is true, or that a file was unchanged before the chain began.",
    "Whoever can write all of the lake can rebuild the chain, or add to it. A night's fingerprint that you kept "
    "elsewhere, and give to the check, shows that nothing up to it has changed.",
    "`scores`, `access`, receipts and a backfill's rows are not chained.",
]
BREAKS = {
    "restarted": "the chain was lost and begun again here, so it proves nothing of the time before",
    "not_started": "there is no chain; the tenant's next night begins one",
    "head_not_found": "no link has the fingerprint that you gave: the chain was cut or rebuilt, or is another tenant's",
}


class Breach(Struct, frozen=True):
    file: str
    problem: str  # edited, added or missing; or of the chain itself one of `BREAKS`

    def __str__(self) -> str:
        return f"{self.file}: {BREAKS.get(self.problem, self.problem)}"


class Verification(Struct, kw_only=True):
    head: str | None = None
    began: date | None = None
    links: int = 0
    files: int = 0
    unlinked: int = 0  # signed, by a writer that is still at work or was killed; the next night links them
    findings: list[Breach] = field(default_factory=list)

    @property
    def summary(self) -> str:
        if self.findings:
            return f"NOT VERIFIED, {plural(len(self.findings), 'finding')}"
        matching = plural(self.files, "file matches", "files match")
        return f"{matching} {plural(self.links, 'link')}" if self.head else "nothing has been audited yet"


def verify(tables: Tables, head: str | None = None, first: date = date.min, last: date = date.max) -> Verification:
    """Every link, and the files in the period's partitions. `head` is one that was published earlier."""
    chain, result = tables.chain, Verification()
    versions = defaultdict[str, list[str]](list)
    for link in _links(chain, result, head):
        for name, found in link.files.items():
            versions[name].append(found)
    if not result.head:
        if any(SIGNED in data for _, data in chain.read(chain.files())):
            result.findings.append(Breach(chain.name(chain.links, ""), "missing"))
        elif tables.name in tables.registry.tenants:
            result.findings.append(Breach(chain.name(chain.links, ""), "not_started"))
        return result

    def is_wanted(name: str) -> bool:
        return first <= (day_of(name.split("/", 2)[-1]) or first) <= last

    present = list(filter(is_wanted, chain.files()))
    result.files = len(present)
    for name, data in chain.read(present):
        known, found, is_run = versions.pop(name, []), digest(data), name.startswith("runs/")
        if set(known[-1:] if is_run else known) == {found}:  # a run that is cleared writes its row again
            continue
        if chain.is_ours(name, data) and found not in known and (is_run or not known):
            result.unlinked += 1
        else:
            result.findings.append(Breach(name, "edited" if known else "added"))
    result.findings += [Breach(name, "missing") for name in versions if is_wanted(name)]
    return result


def _links(chain: Chain, result: Verification, published: str | None) -> Iterator[Link]:
    """Notes in `result` where the chain itself is broken."""
    kept, numbers = chain.head(), chain.numbers()
    contents = in_parallel(lambda number: chain.links.read(link_path(number)), numbers)
    digests, broken = dict[int, str](), dict[int, str]()
    for number, data in zip(numbers, contents, strict=True):
        digests[number] = digest(data)
        try:
            link = decode(data, Link)
        except (msgspec.DecodeError, UnicodeError):
            broken[number] = "edited"
            continue
        if digests.get(number - 1, link.previous) != link.previous:
            broken[number - 1] = "edited"
        if link.is_restart:
            broken[number] = "restarted"
        result.began = result.began or link.at.date()
        yield link
    if kept:
        result.links, result.head = len(numbers), digests[numbers[-1]] if numbers else kept.digest
        broken |= dict.fromkeys(set(range(max([kept.number, *numbers]) + 1)) - digests.keys(), "missing")
        if digests.get(kept.number, kept.digest) != kept.digest:
            broken[kept.number] = "edited"
    result.findings += [Breach(chain.name(chain.links, link_path(n)), problem) for n, problem in sorted(broken.items())]
    if published and published.strip().lower() not in digests.values():
        result.findings.append(Breach(chain.name(chain.links, ""), "head_not_found"))
