"""A replay as a page."""

from memory_lifecycle import clock
from memory_lifecycle.analysis.page import render, ticks
from memory_lifecycle.analysis.whatif.outcome import COLUMNS, Replay


def page(replay: Replay) -> str:
    return render(
        "analysis/whatif/page.html",
        f"What if: {replay.tenant}",
        replay=replay,
        nights=clock.days_between(replay.first, replay.last),
        ticks=ticks(max(replay.records)),
        columns=COLUMNS,
    )
