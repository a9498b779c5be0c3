"""What each tenant's users talk about. All of it is invented. `[a|b]` is a choice, made for each record."""

import json
from dataclasses import dataclass

ACTIVE = [f"user-{number}" for number in range(1, 27)]
DEPARTED = [f"user-{number}" for number in range(27, 34)]
DAYS_SINCE_DEPARTURE = 70

# Only these users' episodes are searched, so anyone else's go unused.
RECALLING = ACTIVE[::3]
FORGETFUL = [user for user in ACTIVE if user not in RECALLING]

# An older agent serves them, which writes no usage log.
UNLOGGED = ACTIVE[-1:]


@dataclass(frozen=True)
class Case:
    topic: str
    situation: str
    outcome: str
    lesson: str


@dataclass(frozen=True)
class Business:
    facts: tuple[str, ...]
    cases: tuple[Case, ...]


PERSONAL_FACTS = (
    "The user lives in [Porto|Leeds|Austin|Osaka|Toronto|Nairobi].",
    "The user speaks [Spanish|German|Hindi|Korean|French] fluently.",
    "The user's office closes early on [Mondays|Wednesdays|Fridays].",
    "The user manages a team of [three|five|eight|twelve] people.",
    "The user travels to [Berlin|Singapore|Chicago|Dublin] about once a [month|quarter].",
    "The user has been a customer since [2018|2020|2021|2023].",
    "[El usuario trabaja desde casa los martes|Der Nutzer ist im August verreist|L'utilisateur déjeune à midi].",
)

PREFERENCES = (
    ("Asked how to stay in touch", "Prefers [e-mail|chat|a phone call] for follow-ups", "communication"),
    ("Complained about a long reply", "Likes [bullet points|numbered steps|one-line answers]", "style"),
    ("Moved an appointment twice", "Wants meetings [before ten|after lunch|late in the day]", "scheduling"),
    ("Could not open an attachment", "Needs documents as [PDF|plain text|spreadsheets]", "formats"),
    ("Was confused by a figure", "Expects amounts shown in [euros|dollars|pounds]", "locale"),
    ("Muted several alerts", "Only accepts [daily|weekly|urgent] notifications", "notifications"),
)

NOTES = (
    "Imported from the old CRM: [gold|silver|bronze] tier, region [EMEA|APAC|AMER].",
    "Onboarding checklist [completed|half done|waived], signed off by the [account|operations] team.",
)

OVERLAPS = (
    (
        "The user works at Northwind as a senior data engineer.",
        "The user works at Northwind in Lisbon as a data engineer.",
    ),
    ("The user is training for the Berlin marathon.", "The user is training for a marathon in April."),
    ("The user studies accounting at night school.", "The user studies accounting at night school twice a week."),
)

SUPERSESSIONS = (
    ("The user drives a Volvo estate.", "The user no longer drives a Volvo estate."),
    ("The user rents a desk at Harbour Studios.", "The user no longer rents a desk at Harbour Studios."),
    ("The user chairs the safety committee.", "The user no longer chairs the safety committee."),
)

SMALL_TALK = (
    "The user said hello.",
    "The user thanked the assistant for its help.",
    "The assistant asked if there was anything else.",
)

SENSITIVE_FACTS = (
    "The user is on medical leave after knee surgery.",
    "The user disputes a debt with a former landlord.",
    "The user can be reached privately at sam.rivera@example.com.",
)

_SUPPORT = Business(
    facts=(
        "The user subscribes to the [Basic|Plus|Family|Business] plan.",
        "The user owns an Acme [R200|R450|Mesh 6] router.",
        "The user pays by [direct debit|credit card|bank transfer].",
        "The user's parcels go to a [locker|neighbour|reception desk].",
        "The user's warranty runs until [March|June|October] next year.",
        "The user runs the mobile app on [Android|an iPhone|a tablet].",
    ),
    cases=(
        Case("Billing", "Charged twice in [May|July|September]", "Second payment refunded", "Check for retries first"),
        Case("Delivery", "Parcel stuck at the [depot|border]", "Courier rebooked", "Quote the tracking number"),
        Case("Wi-Fi", "Signal drops in the [kitchen|attic]", "Channel changed", "Scan for interference early"),
        Case("Login", "Reset link had expired", "Fresh code sent by SMS", "Mention the ten-minute limit"),
        Case("Returns", "[Speaker|Camera] arrived cracked", "Replacement shipped", "Ask for a photo up front"),
        Case("Upgrade", "Storage almost full", "Moved up one tier", "Explain prorated pricing"),
        Case("Firmware", "Update froze at [40|85] percent", "Recovered in safe mode", "Insist on a wired connection"),
        Case("Moving", "Relocating next [week|month]", "Engineer visit arranged", "Confirm coverage beforehand"),
    ),
)

_SALES = Business(
    facts=(
        "The user buys for a [logistics|retail|biotech|media] company.",
        "The user's budget is approved each [January|April|July].",
        "The user can sign contracts up to [20|50|100] thousand dollars.",
        "The user is also evaluating [Contoso|Fabrikam|Tailspin].",
        "The user's firm holds [40|120|600] licences.",
        "The user first met Globex at a [trade fair|webinar|partner dinner].",
    ),
    cases=(
        Case("Pricing", "Wanted [10|15|20] percent off", "Agreed for a two-year term", "Trade discount for length"),
        Case("Demo", "[Finance|Marketing] asked to see reporting", "Walkthrough booked", "Use their own data"),
        Case("Renewal", "Contract ends in [30|60] days", "Extension signed", "Open talks a quarter ahead"),
        Case("Security", "Vendor questionnaire overdue", "Audit report shared", "Keep standard answers ready"),
        Case("Trial", "Pilot stalled with [two|four] testers", "Workshop revived it", "Name a champion on day one"),
        Case("Legal", "Counsel rejected the liability cap", "Clause reworded", "Send redlines early"),
        Case("Expansion", "New branch in [Madrid|Oslo|Lima]", "Extra seats quoted", "Ask about hiring plans"),
        Case("Integration", "Needed an ERP connector", "Partner introduced", "Bring an engineer along"),
    ),
)

_IT_OPS = Business(
    facts=(
        "The user's laptop runs [Ubuntu|macOS|Windows 11].",
        "The user is on call for the [payments|search|billing] service.",
        "The user signs in with a [hardware key|phone app|smart card].",
        "The user administers the [staging|analytics|build] cluster.",
        "The user sits on the [second|third|sixth] floor.",
        "The user deploys through [Jenkins|Argo CD|GitLab].",
    ),
    cases=(
        Case("VPN", "Tunnel drops every [ten|thirty] minutes", "MTU lowered", "Test packet size first"),
        Case("Disk", "[Log|Data] volume nearly full", "Rotation enabled", "Alert at eighty percent"),
        Case("Certificate", "TLS expired on the [wiki|gateway]", "Reissued and reloaded", "Automate renewals"),
        Case("Access", "Locked out of [Jira|Grafana]", "Group membership restored", "Compare with a teammate"),
        Case("Deploy", "Release failed its health check", "Rolled back", "Run migrations separately"),
        Case("Printer", "Jobs hang in the queue", "Spooler restarted", "Pin the driver version"),
        Case("Backup", "Nightly snapshot skipped [twice|all week]", "Schedule repaired", "Rehearse a restore"),
        Case("DNS", "Internal names resolve slowly", "Stale forwarder removed", "Query each resolver directly"),
    ),
)

BUSINESSES = {"acme": _SUPPORT, "globex": _SALES, "initech": _IT_OPS}


def preference(context: str, wish: str, category: str) -> str:
    return json.dumps({"context": f"{context}.", "preference": f"{wish}.", "categories": [category]})


def summary(case: Case) -> str:
    return f'<topic name="{case.topic}">{case.situation}.</topic>\n<topic name="Outcome">{case.outcome}.</topic>'


def full_session(case: Case) -> str:
    return f"## {case.topic}\n\n- **Raised:** {case.situation}.\n- **Result:** {case.outcome}.\n"


def episode(case: Case) -> str:
    return json.dumps(
        {
            "situation": f"{case.situation}.",
            "intent": f"{case.topic} help.",
            "assessment": "Yes",
            "justification": f"{case.outcome}.",
            "reflection": f"{case.lesson}.",
            "turns": [{"action": f"{case.outcome}."}],
        }
    )


def reflection(case: Case) -> str:
    return json.dumps(
        {"title": f"{case.topic} requests", "use_cases": case.situation, "hints": case.lesson, "confidence": 0.8}
    )
