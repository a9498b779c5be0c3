"""Replays a Memora file through consolidation with each similarity and judge, and scores it beside three baselines."""

import argparse
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from benchmarks.memora import dataset, scores, scripted
from benchmarks.memora.replay import Ask, Embed, replay
from memory_lifecycle.aws.bedrock import Bedrock
from memory_lifecycle.aws.clients import Aws, from_environment
from memory_lifecycle.config import Consolidation, Rates
from memory_lifecycle.consolidation import prompt
from memory_lifecycle.errors import LifecycleError, UsageError

SCRIPTED = {"silent": scripted.silent, "oracle": scripted.oracle, "reckless": scripted.reckless}
BEDROCK = "bedrock:"


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        operations = _select(dataset.read(arguments.path), arguments.persona, arguments.days)
        _evaluate(operations, arguments.similarity, arguments.judge)
    except LifecycleError as error:
        print(error, file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.memora", description=__doc__)
    parser.add_argument("path", type=Path, help="JSON lines, plain or .gz")
    parser.add_argument("--persona", nargs="+", help="only these (default: all)")
    parser.add_argument("--days", type=int, help="only the first so many (default: all)")
    for option, default, more in ("--similarity", ["lexical", "minilm"], []), ("--judge", [*SCRIPTED], ["nli"]):
        choices = f"{', '.join(default + more)} or {BEDROCK}MODEL_ID"
        parser.add_argument(
            option,
            nargs="+",
            type=_one_of(default + more, choices),
            default=default,
            help=f"{choices} (default: {' '.join(default)})",
        )
    return parser


def _one_of(names: list[str], choices: str) -> Callable[[str], str]:
    def checked(name: str) -> str:
        if name not in names and not name.startswith(BEDROCK):
            raise argparse.ArgumentTypeError(f"{name!r} is not {choices}")
        return name

    return checked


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


def _evaluate(operations: list[dataset.Operation], similarities: list[str], judges: list[str]) -> None:
    lines, labels = [dataset.line_of(operation) for operation in operations], dataset.labels_of(operations)
    embeds, asks = {name: _embed(name) for name in similarities}, {name: _ask(name, labels) for name in judges}
    reach, kept = [], [("keep all", scores.keep_all(lines)), ("45-day age cut", scores.age_cut(lines))]
    for similarity, embed in embeds.items():
        for judge, ask in asks.items():
            name = f"{similarity}, {judge}"
            print(f"replaying {len(lines)} records: {name}", file=sys.stderr)
            run = replay(lines, ask, embed)
            reach.append((name, scores.reach(run.prompts, lines, labels)))
            kept.append((name, run.kept))
            if judge not in ("silent", "reckless"):
                kept.append(("random, same size", scores.at_random(lines, len(run.kept))))
    _print("Superseded preferences that met their replacement", reach)
    _print("The store after the last night", [(name, scores.outcome(records, labels)) for name, records in kept])


def _embed(name: str) -> Embed | None:
    if name == "lexical":
        return None
    if name == "minilm":
        from benchmarks.memora import minilm

        return minilm.load()
    return _bedrock(embedding_model_id=name.removeprefix(BEDROCK)).embed


def _ask(name: str, labels: dataset.Labels) -> Ask:
    if name in SCRIPTED:
        return SCRIPTED[name](labels)
    if name == "nli":
        from benchmarks.memora import nli

        return nli.load()
    return partial(_bedrock(model_id=name.removeprefix(BEDROCK)).converse, prompt.SYSTEM, schema=prompt.SCHEMA)


def _bedrock(**model: str) -> Bedrock:
    try:
        return Bedrock(Aws(from_environment(None), Rates()), Consolidation.model_validate(model))
    except ValidationError as error:
        raise UsageError(f"{BEDROCK}MODEL_ID {error.errors()[0]['ctx']['error']}") from None


def _print(title: str, rows: list[tuple[str, scores.Row]]) -> None:
    table = [["", *rows[0][1]], *([name, *row.values()] for name, row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    print(f"\n{title}")
    for cells in table:
        print("  ".join(cell.ljust(width) for cell, width in zip(cells, widths, strict=True)).rstrip())


if __name__ == "__main__":
    sys.exit(main())
