"""`demo` and `sandbox`: the product against a local stand-in for AWS."""

import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from memory_lifecycle import clock
from memory_lifecycle.cli.output import print_json, print_pages
from memory_lifecycle.config import load_config
from memory_lifecycle.deployment import Deployment
from memory_lifecycle.pages.night import night
from memory_lifecycle.sandbox import Sandbox
from memory_lifecycle.sandbox.local_airflow import LocalAirflow, free_port
from memory_lifecycle.sandbox.stage import environment, resumed, save, staged

WEEK = ".week"  # its past is played, so that a restart can go on from there
CAVEAT = "This ran against the sandbox: generated records, synthetic CloudTrail files and a stand-in model."

Home = Annotated[Path, typer.Option(resolve_path=True, help="Where its files go. An earlier demo there is replaced.")]


def demo(
    folder: Home = Path(".demo"),
    ui: Annotated[bool, typer.Option("--ui", help="Play a week, or go on with one, in the Airflow UI.")] = False,
    port: Annotated[int, typer.Option(help="The UI's port, on loopback.")] = 8080,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Runs the DAGs under Airflow, for three generated tenants in the sandbox."""
    free_port(port if ui else 0)
    if ui and (folder / WEEK).exists():
        print(f"Going on with the demo in {folder}. Delete that folder to start afresh.", file=sys.stderr)
    else:
        _play(folder, is_week=ui)
    config = load_config(folder / "config.yaml")
    rows = {name: next(Deployment(config).tables(name).runs.backwards()) for name in config.tenants}
    if as_json:
        print_json({"lake": str(folder / "lake"), "tenants": rows})
    elif not ui:
        print_pages([night(name, row, config.prices) for name, row in rows.items()])
        typer.echo(f"\n{CAVEAT}\nParquet tables: {folder / 'lake'}/{{access,scores,actions,runs}}")
        period = f"--from {clock.today() - 45 * clock.DAY} --to {clock.today() - 15 * clock.DAY}"
        typer.echo(
            f"To compare scorers: {sys.argv[0]} whatif --config {folder / 'config.yaml'} --tenant initech {period}"
        )
        typer.echo("The demo's searches take no notice of what a record says, so the winner here is no advice for you.")
    if ui:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        with resumed(folder) as stand_in:
            airflow = LocalAirflow(folder / "airflow", environment(stand_in, folder), port)
            with airflow.serving() as require_running:
                typer.echo(f"\n{CAVEAT}")
                typer.echo(f"Airflow: {airflow.url}/plugin/memory  (user admin, password {airflow.password})")
                _serve(stand_in, folder, require_running)


def _play(folder: Path, is_week: bool) -> None:
    with staged(folder, days_ago=7 * is_week) as stand_in:
        airflow = LocalAirflow(folder / "airflow", environment(stand_in, folder))
    print("Setting up Airflow's database...", file=sys.stderr)
    airflow.command("db", "migrate")
    print(
        f"Running {'a week of nights, a hold, an erasure and a return' if is_week else 'a night'}...", file=sys.stderr
    )
    airflow.command(str(folder), "week" if is_week else "tonight", module="memory_lifecycle.sandbox.story")
    if is_week:
        airflow.command("dags", "unpause", "--treat-dag-id-as-regex", "--yes", "^memory_")
        (folder / WEEK).touch()


def sandbox(
    folder: Home = Path(".demo"),
    host: Annotated[str, typer.Option(help="Change it only inside a container.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="Default: any free one.")] = 0,
) -> None:
    """Serves the demo's three tenants until interrupted, to try the other commands on."""
    with staged(folder, host, port) as stand_in:
        stand_in.add_memory("scratch")  # for `selftest`
        typer.echo(f"The sandbox is at {stand_in.url}")
        _serve(stand_in, folder)


def _serve(stand_in: Sandbox, folder: Path, check: Callable[[], None] = lambda: None) -> NoReturn:
    typer.echo(f"To point the CLI at it, in another shell: source {folder / 'env.sh'}\nCtrl-C stops it.")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    while True:
        time.sleep(2)
        check()
        if stand_in.deliver():
            save(stand_in, folder)
