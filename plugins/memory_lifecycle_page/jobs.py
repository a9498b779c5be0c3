"""Each job's form, and the DAG that it starts."""

from dataclasses import dataclass, field, replace

from memory_lifecycle_page import INGEST, INSPECT, NIGHTLY, REVIEW, Conf


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    kind: str = "line"  # line, lines, words, text, date, number or flag
    help: str = ""
    is_required: bool = False
    is_private: bool = False  # it is sealed before Airflow sees it
    is_hidden: bool = False  # only another page gives it


@dataclass(frozen=True)
class Job:
    dag_id: str
    title: str
    about: str
    fields: tuple[Field, ...]
    fixed: Conf = field(default_factory=dict)
    one_of: tuple[str, ...] = ()  # at least one is needed
    button: str = "Preview"

    @property
    def has_preview(self) -> bool:
        return self.button == "Preview"


def _hidden(*names: str) -> tuple[Field, ...]:
    return tuple(Field(name, name.capitalize(), "words", is_hidden=True) for name in names)


TENANT = Field("tenant", "Tenant", help="In a fleet, FLEET.CUSTOMER.", is_required=True)
ANY_TENANT = replace(TENANT, help="A tenant or a fleet. Leave it empty for all.", is_required=False)
PLACE = replace(TENANT, help="The tenant or the fleet, as the config now has it.")
ACTOR = Field("actor", "User", help="The actor id, with its exact letter case.", is_private=True)
RECORD = Field("record", "Record", help="Its id, which begins with mem-.")
RECORDS = Field("records", "Records", "words", "Their ids, one a line.", is_required=True)
FIRST, LAST = Field("first", "First day", "date"), Field("last", "Last day", "date")
ANSWERS = ("keep", "remove", "approve", "reject")

JOBS = {
    "hold": Job(
        "memory_hold",
        "Place a hold",
        "Keeps a user or a record from every kind of removal, erasure included. With neither, the whole tenant.",
        (
            TENANT,
            ACTOR,
            RECORD,
            Field("reason", "Reason", help="Such as the case's number.", is_required=True, is_private=True),
            Field("owner", "Owner", help="Who answers for the hold.", is_required=True),
            Field("until", "Last day", "date", "Leave it empty to hold until it is released."),
        ),
    ),
    "release": Job(
        "memory_hold",
        "Release a hold",
        "The next night treats its records like any others.",
        (TENANT, Field("release", "Hold", help="Its id, which begins with hold-.", is_required=True)),
    ),
    "restore": Job(
        "memory_restore",
        "Restore",
        "Brings archived records back: those that you name, or else all that meets each of the other fields.",
        (
            TENANT,
            replace(RECORD, label="Records", help="By the ids that they had, with spaces between."),
            ACTOR,
            Field("runs", "Runs", "lines", "All that these runs removed. One id a line."),
            Field("since", "Removed since", "date"),
            Field("only_kept", "Only what today's policy would keep", "flag"),
        ),
        one_of=("record", "actor", "runs", "since"),
    ),
    "export": Job(
        "memory_export",
        "Export a user's data",
        "Gathers all that is held on one user into a page and a JSON file, to hand to them.",
        (TENANT, replace(ACTOR, is_required=True), *_hidden("include")),
    ),
    "forget": Job(
        "memory_forget", "Forget records", "Removes them in any mode, whatever their score.", (TENANT, RECORDS)
    ),
    "correct": Job(
        "memory_forget",
        "Correct a record",
        "Replaces its text. You type the new text after the preview.",
        (TENANT, replace(RECORDS, label="Record", help=RECORD.help)),
        {"correct": True},
    ),
    "erase": Job(
        "memory_erase",
        "Erase users",
        "Removes their records, their conversations and all our copies, for good, and issues a receipt.",
        (
            TENANT,
            Field("actors", "Users", "lines", "Their actor ids, one a line.", is_required=True, is_private=True),
            *_hidden("include", "dismiss"),
        ),
    ),
    "sweep": Job(
        "memory_erase",
        "Follow up erasures",
        "Removes what came late, or what a hold or a failure left. A night does this too, except in shadow mode.",
        (TENANT,),
        {"sweep": True},
    ),
    "offboard": Job(
        "memory_erase",
        "Offboard a tenant",
        "Erases all that a tenant has, for good: every user's records and conversations, and all our copies.",
        (TENANT, *_hidden("include", "dismiss")),
        {"offboard": True},
    ),
    "answer": Job(
        REVIEW,
        "Answer questions",
        "",
        (TENANT, Field("terms", "Terms", is_hidden=True), *_hidden(*ANSWERS)),
        one_of=ANSWERS,
        button="Send",
    ),
    "whatif": Job(
        INSPECT,
        "Try another policy",
        "Replays policies on the past: what would each have removed, and was it read afterwards?",
        (
            TENANT,
            replace(FIRST, help="Default: 30 days before the last."),
            replace(LAST, help="Leave a week or more after it. Default: two weeks ago."),
            Field(
                "policies", "Policies", "text", "YAML, such as `strict: {threshold: 0.4}`. Default: the other scorers."
            ),
        ),
        {"what": "whatif"},
        button="Replay",
    ),
    "doctor": Job(
        INSPECT,
        "Check the set-up",
        "Tries the lake, the trails, each memory and the models from a worker. It changes nothing.",
        (ANY_TENANT, Field("exam", "Also test the models on up to 60 known cases, which is billed", "flag")),
        {"what": "doctor"},
        button="Check",
    ),
    "attest": Job(
        INSPECT,
        "Attest a period",
        "States how it went, to print and file: nights, lateness, holds, erasures and the audit chain.",
        (
            TENANT,
            replace(FIRST, help="Default: 30 days before the last."),
            replace(LAST, help="Default: today."),
            Field("head", "Audit head", help="One that you kept from a night's page. The chain must still hold it."),
        ),
        {"what": "attest"},
        button="Attest",
    ),
    "night": Job(
        NIGHTLY,
        "Run a night now",
        "Takes every tenant through the nightly steps, under its own mode and limits. There is no preview.",
        (
            replace(ANY_TENANT, label="Approve for", help="A tenant or a fleet whose plan is over its limit."),
            Field("approve", "Records beyond its limit", "number", "The approval is audited with your name."),
            Field("preview_merges", "Tenants in shadow mode preview their merges, which is billed", "flag"),
        ),
        button="Run it",
    ),
    "ingest": Job(
        INGEST,
        "Read the logs again",
        "Reads the log files of these delivery days that the access history lacks.",
        (
            replace(FIRST, is_required=True),
            replace(LAST, help="Default: today."),
            Field("retry_set_aside", "Also try the files that were set aside", "flag"),
        ),
        button="Read them",
    ),
    "rename": Job(
        "memory_tenant",
        "Rename a tenant",
        "After you have renamed it in the config, gives its holds, copies, erasures and history the new name.",
        (PLACE, Field("renamed_from", "Its former name", is_required=True)),
    ),
    "move": Job(
        "memory_tenant",
        "Accept a new memory or path",
        "After you have changed it in the config. Whoever takes over a path gets its history, copies and holds.",
        (PLACE,),
    ),
    "repair": Job(
        "memory_repair",
        "Repair the lake",
        "When a file is damaged or missing, or after any of the lake was put back from a backup.",
        (ANY_TENANT,),
    ),
}


def job_of(dag_id: str, conf: Conf) -> str | None:
    """The form that a run's parameters fit best, whoever started it."""

    def fit(name: str) -> int:
        job = JOBS[name]
        return 9 * len(job.fixed) + sum(1 if conf.get(f.name) else -1 for f in job.fields if f.is_required)

    fitting = [
        n for n, job in JOBS.items() if job.dag_id == dag_id and all(conf.get(k) == v for k, v in job.fixed.items())
    ]
    return max(fitting, key=fit, default=None)
