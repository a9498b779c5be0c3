"""Replays a Memora file through consolidation with each similarity and judge, and scores it beside three baselines."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.judges import BEDROCK, FILES, REAL, Panel, bedrock
from benchmarks.memora import dataset, scores, scripted
from benchmarks.memora.replay import Embed, Replay, replay
from memory_lifecycle.errors import LifecycleError, UsageError

SIMILARITIES = ["lexical", "minilm"]
JUDGES = [
    "silent",
    "oracle+oracle",
    "reckless",
    "supersede",
    "supersede+oracle",
    "supersede+yes",
    "noisy",
    "noisy+noisy",
]


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        operations = _select(dataset.read(arguments.path), arguments.persona, arguments.days)
        _evaluate(operations, arguments)
    except LifecycleError as error:
        print(error, file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.memora", description=__doc__)
    parser.add_argument("path", type=Path, help="JSON lines, plain or .gz")
    parser.add_argument("--persona", nargs="+", help="only these (default: all)")
    parser.add_argument("--days", type=int, help="only the first so many (default: all)")
    parser.add_argument("--first-night", action="store_true", help="one night, after the last day, finds it all new")
    parser.add_argument(
        "--similarity",
        nargs="+",
        type=_similarity,
        default=SIMILARITIES,
        help=f"{', '.join(SIMILARITIES)} or {BEDROCK}MODEL_ID (default: the first two)",
    )
    parser.add_argument(
        "--judge",
        nargs="+",
        default=JUDGES,
        help=f"FIRST for one opinion, or FIRST+SECOND for two: a script, {REAL} (default: {' '.join(JUDGES)})",
    )
    parser.add_argument("--seed", type=int, default=0, help="of the noisy judges")
    return parser


def _similarity(name: str) -> str:
    if name not in SIMILARITIES and not name.startswith(BEDROCK):
        raise argparse.ArgumentTypeError(f"{name!r} is not {', '.join(SIMILARITIES)} or {BEDROCK}MODEL_ID")
    return name


def _select(
    operations: list[dataset.Operation], personas: list[str] | None, days: int | None
) -> list[dataset.Operation]:
    known = {operation.persona for operation in operations}
    if unknown := set(personas or ()) - known:
        raise UsageError(f"there is no persona {min(unknown)!r}; the file has: {', '.join(sorted(known))}")
    if days is not None and days < 1:
        raise UsageError("--days must be at least 1")
    chosen = [operation for operation in operations if operation.persona in (personas or known)]
    return [operation for operation in chosen if days is None or (operation.date - chosen[0].date).days < days]


def _evaluate(operations: list[dataset.Operation], options: argparse.Namespace) -> None:
    lines, labels = [dataset.line_of(operation) for operation in operations], dataset.labels_of(operations)
    embeds = {name: _embed(name) for name in options.similarity}
    scripts = scripted.Scripts(labels, options.seed).by_opinion()
    panels = {(similarity, judge): Panel(judge, scripts) for similarity in embeds for judge in options.judge}
    reach, runs = [], [("keep all", Replay(scores.keep_all(lines))), ("45-day age cut", Replay(scores.age_cut(lines)))]
    for (similarity, judge), panel in panels.items():
        name = f"{similarity}, {judge}"
        print(f"replaying {len(lines)} records: {name}", file=sys.stderr)
        run = replay(lines, panel, embeds[similarity], options.first_night)
        print(f"refused: {dict(run.refused.most_common())}", file=sys.stderr)
        reach.append((name, scores.reach(run.prompts, lines, labels)))
        runs.append((name, run))
        if judge.startswith(("oracle", "nli", BEDROCK, FILES)):
            runs.append(("random, same size", Replay(scores.at_random(lines, len(run.kept)))))
    _print("Outdated preferences that met their replacement", reach)
    _print("The store after the last night", [(name, scores.outcome(run, labels, len(lines))) for name, run in runs])


def _embed(name: str) -> Embed | None:
    if name == "lexical":
        return None
    if name == "minilm":
        from benchmarks.memora import minilm

        return minilm.load()
    return bedrock(embedding_model_id=name.removeprefix(BEDROCK)).embed


def _print(title: str, rows: list[tuple[str, scores.Row]]) -> None:
    table = [["", *rows[0][1]], *([name, *row.values()] for name, row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    print(f"\n{title}")
    for cells in table:
        print("  ".join(cell.ljust(width) for cell, width in zip(cells, widths, strict=True)).rstrip())


if __name__ == "__main__":
    sys.exit(main())
