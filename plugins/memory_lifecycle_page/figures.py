"""What the page works out from the reports."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from sys import intern

from memory_lifecycle_page import Report, Row
from memory_lifecycle_page.attention import concerns_of

STATUSES = ("failed", "check", "ok")
SHORTFALLS = {
    "consolidated": "went by consolidation instead",
    "consolidation": "stayed for consolidation: the model has yet to see them, or named them in a claim tonight",
    "unscreened": "are not screened yet",
    "stopped": "stayed because a step failed",
    "failed": "could not be removed",
    "legal_hold": "came under a hold after scoring",
    "changed": "changed after scoring",
    "kept": "were kept by a reviewer after scoring",
    "erased": "fell to their user's erasure",
    "already_gone": "had gone already",
    "on_request": "were forgotten or corrected first",
    "unpacked": "were unpacked first, and are scored again next night",
    "no_time": "wait for another night, since the quota allowed no more",
    "not_reached": "had gone already, or their task was not run",
}
TOKENS = ("input_tokens", "output_tokens", "embedding_tokens")
PACKING = ("packed", "unpacked", "packs", "in_packs", "to_pack", "to_save")


def tenants(report: Report) -> list[Row]:
    """Each row with what follows from it, those that need attention first."""
    heads, fleets = report.get("audit_heads", {}), report.get("fleets", {})
    rows = [
        _extended(name, row, report["prices"]) | {"audit_head": heads.get(name), "fleet": fleets.get(name)}
        for name, row in report["tenants"].items()
    ]
    return sorted(rows, key=lambda row: (STATUSES.index(row["status"]), row["name"]))


def _extended(name: str, row: Row, prices: dict[str, float]) -> Row:
    to_expire, to_prune = (
        sum(n for key, n in row["decisions"].items() if f"/{d}/" in key) for d in ("expire", "prune")
    )
    planned, per_record = to_expire + to_prune, prices["records"] / 1000
    row = dict.fromkeys(PACKING, 0) | row  # an older report lacks them
    return row | {
        "name": name,
        "status": "failed" if row["outcome"] == "failed" else "check" if any(concerns_of(row)) else "ok",
        "taken": row["expired"] + row["pruned"] + row["consolidated"],
        "to_expire": to_expire,
        "to_prune": to_prune,
        "planned": planned,
        "archived": row.get("archived", 0),
        "deleted": row.get("deleted", 0),
        "cost": cost(row, prices),
        "saving": (row["records_before"] - row["records_after"]) * per_record,
        "packing_saving": (row["in_packs"] - row["packs"]) * per_record,
        "saving_to_come": row["to_save"] * per_record,
        "possible_saving": (planned + row["to_save"]) * per_record if row["mode"] == "shadow" else 0,
    }


def in_brief(report: Report) -> Report:
    """What a trend needs: in place of the fleets' lines, each counted tenant's records after the night."""
    lines = report["tenants"] | {
        n: line for own in report.get("fleets", {}).values() for n, line in own["members"].items()
    }
    counted = {name: line for name, line in lines.items() if _is_counted(line)}
    return report | {
        "fleets": {},
        "sizes": {intern(name): line.get("records_after", 0) for name, line in counted.items()},
    }


def _is_counted(line: Row) -> bool:
    return bool(line.get("records_before")) or line["outcome"] != "failed"


def cost(row: Row, prices: dict[str, float]) -> float:
    return float(sum(row[tokens] * prices[tokens] for tokens in TOKENS) / 1e6)


def shortfall(row: Row, decision: str) -> list[tuple[int, str]]:
    """Why records that were to expire, or to be pruned, were not."""
    own = ((key.partition("/"), count) for key, count in row.get("shortfall", {}).items())
    return sorted(((n, SHORTFALLS.get(why, why)) for (d, _, why), n in own if d == decision), reverse=True)


def members(fleet: Row) -> list[Row]:
    """The failed ones first, then those that changed most. A figure that is left out is 0."""
    lines = [defaultdict(int, line, name=name) for name, line in fleet["members"].items()]
    return sorted(lines, key=lambda n: (n["outcome"] != "failed", n["records_after"] - n["records_before"], n["name"]))


@dataclass(frozen=True)
class Night:
    date: str
    run_id: str
    rows: list[Row]

    def total(self, column: str) -> float:
        return sum(row[column] for row in self.rows)

    @property
    def uncounted(self) -> list[str]:
        """The tenants that failed before their records were counted, and so are in no total."""
        fleets = [row["fleet"]["members"] for row in self.rows if row["fleet"] and row["fleet"]["members"]]
        lines = {row["name"]: row for row in self.rows if not (row["fleet"] and row["fleet"]["members"])}
        lines |= {name: line for members in fleets for name, line in members.items()}
        return [name for name, line in lines.items() if not _is_counted(line)]

    def count(self, status: str) -> int:
        return sum(row["status"] == status for row in self.rows)


def trend(reports: Sequence[Report]) -> list[Night]:
    """A replay changes nothing, so replays and live runs are never drawn together."""
    alike = [report for report in reports if report["source"] == reports[-1]["source"]]
    return [Night(report["date"], report["run_id"], tenants(report)) for report in alike]


def sizes(nights: Sequence[Night], name: str) -> list[int]:
    """A tenant's records after each run that scored them."""
    return [row["records_after"] for night in nights for row in night.rows if row["name"] == name and row["decisions"]]
