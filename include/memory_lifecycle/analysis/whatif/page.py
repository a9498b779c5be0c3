"""A replay as one HTML file that loads nothing."""

import math

import jinja2

from memory_lifecycle import clock
from memory_lifecycle.analysis.whatif.outcome import COLUMNS, Replay

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, ""), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
)
_TEMPLATES.filters["n"] = lambda number: f"{number:,}"


def page(replay: Replay) -> str:
    nights = clock.days_between(replay.first, replay.last)
    ticks = _ticks(max(replay.records))
    return _TEMPLATES.get_template("page.html").render(replay=replay, nights=nights, ticks=ticks, columns=COLUMNS)


def _ticks(highest: int) -> range:
    """Round numbers from 0 to at least `highest`."""
    step = next(size * 10**power for power in range(12) for size in (1, 2, 5) if 6 * size * 10**power >= highest)
    return range(0, max(1, math.ceil(highest / step)) * step + 1, step)
