"""Scores the checks on a merged text, beside accepting every merge and refusing every merge."""

import argparse
import time
from pathlib import Path

from benchmarks.merges.cases import load
from benchmarks.merges.expenses import amounts_kept
from benchmarks.merges.scores import Check, is_right, scores
from memory_lifecycle.text.fidelity import rewrite_flaw

CHECKS: dict[str, Check] = {
    "checks": rewrite_flaw,
    "accept all": lambda sources, merged: None,
    "refuse all": lambda sources, merged: "refused",
}
# Each is merged with itself and passes, so that every check runs: ordinary prose, then what each finds hardest.
LONG = {
    "prose": "The user has a dog named Biscuit who is 4 years old and does not like rain in March. " * 200,
    "numbers": " ".join(map(str, range(4000))),
    "negations": "not " * 4000,
}


def report(path: Path, *, mistakes: bool) -> None:
    cases = list(load(path))
    columns = [scores(check, cases) for check in CHECKS.values()]
    print(f"\n{path.stem:30}" + "".join(f"{name:>20}" for name in CHECKS))
    for row in columns[0]:
        print(f"{row:30}" + "".join(f"{column[row]!s:>20}" for column in columns))
    for case in cases:
        if mistakes and not is_right(rewrite_flaw, case):
            print(f"{case.kind}, {rewrite_flaw(case.sources, case.merged) or 'accepted'}: {case.merged}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.merges", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="labelled merges (default: the sets beside this program)")
    parser.add_argument("--mistakes", action="store_true", help="list the merges that the checks get wrong")
    arguments = parser.parse_args()
    for path in arguments.files or sorted(Path(__file__).parent.glob("*.yaml")):
        report(path, mistakes=arguments.mistakes)
    print(f"\nclaims that would lose one of two separate expenses, stopped: {amounts_kept()}")
    for name, text in LONG.items():
        start = time.process_time()
        flaw = rewrite_flaw([text[:16_000]] * 2, text[:16_000])
        print(f"16,000 characters of {name}: {flaw or 'accepted'} in {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    main()
