"""An attestation and a verification, for a person."""

from collections.abc import Mapping

from msgspec.structs import astuple

from memory_lifecycle.analysis.audit.attest import Attestation
from memory_lifecycle.analysis.audit.nights import spans
from memory_lifecycle.analysis.audit.verify import LIMITS, Verification
from memory_lifecycle.cli.output import print_fields, print_table, say

PROBLEMS = {
    "restarted": "the chain was lost and begun again here, so it proves nothing of the time before",
    "not_started": "there is no chain; the tenant's next night begins one",
    "head_not_found": "no link has the head that you gave, so the chain was cut or rebuilt, or is another tenant's",
}


def print_verification(tenant: str, found: Verification) -> None:
    say(f"{tenant}: {found.summary}", "red" if found.findings else "bold")
    print_fields({"Head": found.head, "Began": found.began, "Not linked yet": found.unlinked or None})
    for finding in found.findings:
        say(f"  {finding.file}: {PROBLEMS.get(finding.problem, finding.problem)}", "red")


def print_limits() -> None:
    say("What the chain cannot prove:")
    for limit in LIMITS:
        say(f"  - {limit}")


def print_attestation(found: Attestation) -> None:
    late = found.latest_removal
    say(f"Attestation of {found.tenant}, from {found.first} to {found.last}", "bold")
    print_fields(
        {
            "Issued": found.issued_at,
            "Nights run": f"{found.nights_run:,} (runs: {_counts(found.modes)})",
            "Nights missed": spans(found.nights_missed) or "none",
            "Nights failed": spans(found.nights_failed) or "none",
            "Policies": ", ".join(found.policy_versions),
            "Removals": _counts(found.removals),
            "Latest removal": f"{late.days:g} days after its TTL ended ({late.record_id})" if late else "none by a TTL",
            "Overdue now": _counts(found.overdue)
            + (f"; up to {found.most_overdue_days} days" if found.overdue else ""),
            "Audit chain": found.chain.summary,
            "Head": found.chain.head,
        }
    )
    print_table("Holds", ["id", "on", "placed", "ended"], map(astuple, found.holds))
    print_table("Erasures", ["id", "state", "requested", "completed", "hours"], map(astuple, found.erasures))
    say("Exceptions" if found.exceptions else "No exceptions.", "red" if found.exceptions else "bold")
    for exception in found.exceptions:
        say(f"  - {exception}", "red")
    say()


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items()) or "none"
