"""Errors whose messages are safe to log: they never hold memory text, a query or a raw namespace."""

REPAIR = "run `memory-lifecycle repair`"
TENANTS = "`memory-lifecycle tenant list`"


class LifecycleError(Exception):
    """Some work failed. Trying again may help."""

    code = "failed"  # its kind, for programs


class RefusedError(LifecycleError):
    """A safeguard stopped the work. Trying again cannot help until a person acts."""


class UsageError(RefusedError):
    """The request itself is wrong."""


class ConfigError(UsageError):
    """The config file is wrong; the message gives each key's path."""

    code = "config"


class DamagedError(RefusedError):
    """A file of the lake cannot be read as what it should be, or is missing."""

    code = "damaged"

    def __init__(self, url: str, remedy: str = REPAIR, state: str = "damaged") -> None:
        super().__init__(f"{url} is {state}; {remedy}")
        self.url = url


class UnexpectedError(LifecycleError):
    """Has the traceback of a library's error but not its message, which can quote a record."""


class AwsError(LifecycleError):
    """A failed AWS call, without the service's own message, which may echo a user's id."""

    may_have_worked = True  # only a first try that was refused is known to have changed nothing
    subject = ""  # what was asked for, where that is safe to say

    def __init__(self, operation: str, code: str, status: int | None = None) -> None:
        super().__init__(operation, code, status)
        self.operation, self.code, self.status = operation, code, status

    def __str__(self) -> str:
        failure = f"{self.operation} failed: {self.code}"
        return f"{failure} ({self.subject})" if self.subject else failure

    @property
    def is_breakdown(self) -> bool:
        """The service answered that it timed out or failed."""
        return self.status in (408, 424) or (self.status or 0) >= 500


class DeclinedError(AwsError):
    """A model that works otherwise filters, rejects or fails on this input."""


def code_of(error: BaseException) -> str:
    return error.code if isinstance(error, LifecycleError) else type(error).__name__


def describe(error: BaseException) -> str:
    """What may be stored or sent about an error. A stranger's message could quote a record."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return str(error) if isinstance(error, LifecycleError) else f"unexpected {type(error).__name__}"
