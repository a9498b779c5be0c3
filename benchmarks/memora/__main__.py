"""Replays a Memora file through consolidation with each similarity and judge, and scores it beside three baselines."""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from benchmarks.memora import dataset, scores, scripted
from benchmarks.memora.replay import Embed, Replay, replay, tenant_for
from memory_lifecycle.aws.bedrock import Bedrock
from memory_lifecycle.aws.clients import Aws, from_environment
from memory_lifecycle.config import Consolidation, Rates
from memory_lifecycle.consolidation.opinions import Models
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
BEDROCK = "bedrock:"


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        operations = _select(dataset.read(arguments.path), arguments.persona, arguments.days)
        _evaluate(operations, arguments.similarity, arguments.judge, arguments.seed)
    except LifecycleError as error:
        print(error, file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.memora", description=__doc__)
    parser.add_argument("path", type=Path, help="JSON lines, plain or .gz")
    parser.add_argument("--persona", nargs="+", help="only these (default: all)")
    parser.add_argument("--days", type=int, help="only the first so many (default: all)")
    parser.add_argument(
        "--similarity",
        nargs="+",
        type=partial(_one_of, SIMILARITIES),
        default=SIMILARITIES,
        help=f"{', '.join(SIMILARITIES)} or {BEDROCK}MODEL_ID (default: the first two)",
    )
    parser.add_argument(
        "--judge",
        nargs="+",
        type=_judge,
        default=JUDGES,
        help=f"FIRST for one opinion, or FIRST+SECOND for two (default: {' '.join(JUDGES)})",
    )
    parser.add_argument("--seed", type=int, default=0, help="of the noisy judges")
    return parser


def _judge(name: str) -> str:
    for part, names in zip(name.split("+", 1), [scripted.FIRSTS, scripted.SECONDS], strict=False):
        _one_of([*names, "nli"], part)
    return name


def _one_of(names: list[str], name: str) -> str:
    if name not in names and not name.startswith(BEDROCK):
        raise argparse.ArgumentTypeError(f"{name!r} is not {', '.join(names)} or {BEDROCK}MODEL_ID")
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


def _evaluate(operations: list[dataset.Operation], similarities: list[str], judges: list[str], seed: int) -> None:
    lines, labels = [dataset.line_of(operation) for operation in operations], dataset.labels_of(operations)
    embeds = {name: _embed(name) for name in similarities}
    panels = {name: _models(name, scripted.Scripts(labels, seed)) for name in judges}
    reach, runs = [], [("keep all", Replay(scores.keep_all(lines))), ("45-day age cut", Replay(scores.age_cut(lines)))]
    for similarity, embed in embeds.items():
        for judge, models in panels.items():
            name = f"{similarity}, {judge}"
            print(f"replaying {len(lines)} records: {name}", file=sys.stderr)
            run = replay(lines, models, embed)
            reach.append((name, scores.reach(run.prompts, lines, labels)))
            runs.append((name, run))
            if judge.startswith(("oracle", "nli", BEDROCK)):
                runs.append(("random, same size", Replay(scores.at_random(lines, len(run.kept)))))
    _print("Superseded preferences that met their replacement", reach)
    _print("The store after the last night", [(name, scores.outcome(run, labels, len(lines))) for name, run in runs])


def _embed(name: str) -> Embed | None:
    if name == "lexical":
        return None
    if name == "minilm":
        from benchmarks.memora import minilm

        return minilm.load()
    return _bedrock(embedding_model_id=name.removeprefix(BEDROCK)).embed


def _models(judge: str, scripts: scripted.Scripts) -> Models:
    first, _, second = judge.partition("+")

    def real(name: str) -> Models:
        if name == "nli":
            from benchmarks.nli import Nli

            return Models((nli := Nli()).first_opinion, nli.second_opinion)
        model_id = name.removeprefix(BEDROCK)
        bedrock = _bedrock(model_id=model_id, verify_model_id=model_id, verify=bool(second))
        return Models.of(bedrock, tenant_for(bool(second)))

    return Models(
        getattr(scripts, first) if first in scripted.FIRSTS else real(first).first,
        getattr(scripts, f"second_{second}") if second in scripted.SECONDS else real(second).second if second else None,
    )


def _bedrock(**model: object) -> Bedrock:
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
