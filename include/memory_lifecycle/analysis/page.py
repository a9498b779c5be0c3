"""A report as one HTML file that loads nothing."""

import math

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("memory_lifecycle", ""),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)
_TEMPLATES.filters["n"] = lambda number: f"{number:,}"


def render(template: str, title: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(title=title, **values)


def ticks(highest: int) -> range:
    """Round numbers from 0 to at least `highest`."""
    step = next(size * 10**power for power in range(12) for size in (1, 2, 5) if 6 * size * 10**power >= highest)
    return range(0, max(1, math.ceil(highest / step)) * step + 1, step)
