"""Scores the checks on a merged text, beside accepting every merge and refusing every merge."""

import argparse
import time
from functools import partial
from pathlib import Path

from benchmarks.merges.cases import load
from benchmarks.merges.expenses import amounts_kept
from benchmarks.merges.scores import Check, is_right, scores
from memory_lifecycle.text.fidelity import rewrite_flaw

CHECKS: dict[str, Check] = {
    "checks": rewrite_flaw,
    "relaxed checks": partial(rewrite_flaw, verified=True),
    "accept all": lambda sources, merged: None,
    "refuse all": lambda sources, merged: "refused",
}
# Each is merged with itself and passes, so that every check runs: ordinary prose, then what each finds hardest.
LONG = {
    "prose": "The user has a dog named Biscuit who is 4 years old and does not like rain in March. " * 200,
    "numbers": " ".join(map(str, range(4000))),
    "negations": "not " * 4000,
}


def report(path: Path, checks: dict[str, Check], *, mistakes: bool) -> None:
    """`mistakes` are those of the first of `checks`."""
    cases = list(load(path))
    columns = [scores(check, cases) for check in checks.values()]
    print(f"\n{path.stem:30}" + "".join(f"{name:>20}" for name in checks))
    for row in (row for row, score in columns[0].items() if score.total):
        print(f"{row:30}" + "".join(f"{column[row]!s:>20}" for column in columns))
    check = next(iter(checks.values()))
    for case in cases:
        if mistakes and not is_right(check, case):
            print(f"{case.kind}, {check(case.sources, case.merged) or 'accepted'}: {case.merged}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.merges", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="labelled merges (default: the sets beside this program)")
    parser.add_argument("--mistakes", action="store_true", help="list the merges that the checks get wrong")
    parser.add_argument("--nli", action="store_true", help="add a local model as the second opinion")
    arguments, checks = parser.parse_args(), CHECKS
    if arguments.nli:
        from benchmarks.merges.second import SecondOpinion

        checks = (second := SecondOpinion()).checks | CHECKS
        print(f"controls about merges that the NLI model gets right: {second.on_the_controls()}")
    for path in arguments.files or sorted(Path(__file__).parent.glob("*.yaml")):
        report(path, checks, mistakes=arguments.mistakes)
    print(f"\nclaims that would lose one of two separate expenses, stopped: {amounts_kept()}")
    for name, text in LONG.items():
        start = time.process_time()
        flaw = rewrite_flaw([text[:16_000]] * 2, text[:16_000])
        print(f"16,000 characters of {name}: {flaw or 'accepted'} in {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    main()
