"""Time, always in UTC."""

import time
from datetime import UTC, date, datetime, timedelta

DAY = timedelta(days=1)
SKEW = timedelta(minutes=5)  # between a worker's clock and AWS's, which refuses requests that are further off
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


def today() -> date:
    return now().date()


def midnight(day: date) -> datetime:
    """The moment `day` begins."""
    return datetime(day.year, day.month, day.day, tzinfo=UTC)


def days_between(first: date, last: date) -> list[date]:
    """Both ends included."""
    return [first + n * DAY for n in range((last - first).days + 1)]


def sleep_until(moment: datetime) -> None:
    time.sleep(max(0.0, (moment - now()).total_seconds()))
