"""What a scan finds. It holds no text and no user's id, unless it was asked to reveal them."""

from datetime import datetime

from msgspec import Struct, field

from memory_lifecycle.analysis.report import Money

AGES = {"under 30 days": 30, "30 to 90 days": 90, "90 to 180 days": 180, "180 to 365 days": 365, "over a year": None}
BUDGET = 200  # records of one user, above which a budget is worth a thought
TROUBLES = {
    "duplicate": "have the very text of another record in their namespace, or in another of their user's sessions",
    "junk": "have nothing to remember, such as a greeting",
    "sensitive": "hold a credential, a card, account or identity number, an e-mail address or a phone number",
    "volatile": "state something that soon changes, such as a balance or a delivery's status",
    "no owner": "lie in a namespace that proves no user, so an erasure cannot delete them",
}


class Example(Struct):
    record_id: str
    namespace: str
    text: str


class Trouble(Struct):
    records: int = 0
    parts: dict[str, int] = field(default_factory=dict)  # by label, or by the shape of the namespace
    examples: list[Example] = field(default_factory=list)


class User(Struct):
    name: str
    records: int


class Month(Struct):
    """Of the records that are still there."""

    month: str
    created: int
    total: int


class Absence(Struct):
    """Of the users who have had no record written for `days`."""

    days: int
    users: int
    records: int
    would_pack: int
    records_saved: int
    monthly_saving_usd: float


class NativeTtl(Struct):
    """What the service's own TTL, at the default ages, would save once it had been on for that long."""

    records: int
    monthly_saving_usd: float


class Scan(Struct):
    memory_id: str
    region: str
    scanned_at: datetime
    is_revealing: bool
    records: int
    users: int
    monthly_usd: float
    kinds: dict[str, dict[str, int]]  # and by age
    growth: list[Month]
    new_in_30_days: int
    largest_users: list[User]
    users_over_budget: int
    records_over_budget: int
    troubles: dict[str, Trouble]
    would_remove: dict[str, int]  # by reason
    would_review: int
    monthly_saving_usd: float
    packing: Absence
    money: Money  # a month, once the backlog is cleared
    first_night_usd: float  # for the models, which then compare every record
    native_ttl: NativeTtl
    record_price: float  # the mean for 1,000, a month
    strategies_without_kind: list[str]
    notes: list[str]

    @property
    def removals(self) -> int:
        return sum(self.would_remove.values())

    def share(self, records: int) -> str:
        return f"{records / max(1, self.records):.1%}"
