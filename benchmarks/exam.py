"""Puts the exam of `doctor --exam` to any judge."""

import argparse
import sys
from collections.abc import Sequence

from benchmarks.judges import REAL, Panel, tenant_for
from memory_lifecycle.analysis.doctor.exam import sit
from memory_lifecycle.config.settings import Prices
from memory_lifecycle.errors import LifecycleError, UsageError


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.exam", description=__doc__)
    parser.add_argument("--judge", required=True, help=f"FIRST or FIRST+SECOND, each {REAL}")
    try:
        panel = Panel(parser.parse_args(argv).judge)
        exam = sit(panel.models, panel.counts, tenant_for(bool(panel.models.second)), Prices())
        panel.require_answers(is_chained=False)
    except LifecycleError as error:
        print(error, file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    for answer in exam.mistakes:
        print(f"{answer.part}, {answer.mistake}: {' '.join(answer.case.a)} | {answer.case.stays}")
    print(f"{exam.result.status}; {exam.result.detail}")
    return int(exam.result.status == "failed")


if __name__ == "__main__":
    sys.exit(main())
