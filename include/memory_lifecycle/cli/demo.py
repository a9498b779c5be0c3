"""`demo` and `sandbox`: the product against a local stand-in for AWS."""

import signal
import sys
import time
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from memory_lifecycle import clock
from memory_lifecycle.cli.night_table import print_night
from memory_lifecycle.cli.options import AsJson
from memory_lifecycle.cli.output import print_json, say
from memory_lifecycle.config import load_config
from memory_lifecycle.lake.tables import Tables
from memory_lifecycle.model.run import Run
from memory_lifecycle.sandbox import Sandbox
from memory_lifecycle.sandbox.local_airflow import LocalAirflow
from memory_lifecycle.sandbox.stage import environment, staged
from memory_lifecycle.sandbox.world.traffic import DAYS
from memory_lifecycle.usage.ingest import ingest
from memory_lifecycle.usage.ledger import REDELIVERY_DAYS

Home = Annotated[Path, typer.Option(resolve_path=True, help="Where its files go. An earlier demo there is replaced.")]


def demo(
    folder: Home = Path(".demo"),
    ui: Annotated[bool, typer.Option("--ui", help="Afterwards, serve the Airflow UI until interrupted.")] = False,
    port: Annotated[int, typer.Option(help="The UI's port, on loopback.")] = 8080,
    as_json: AsJson = False,
) -> None:
    """Run both scheduled DAGs under Airflow, for three generated tenants in the sandbox."""
    with staged(folder) as stand_in:
        config, today = load_config(folder / "config.yaml"), clock.today()
        print("Reading the older logs...", file=sys.stderr)
        older = clock.days_between(today - DAYS * clock.DAY, today - REDELIVERY_DAYS * clock.DAY)
        ingest(config, Run.by_hand("ingest", "demo"), older).raise_failures()
        airflow = LocalAirflow(folder / "airflow", environment(stand_in, folder), port if ui else 0)
        for doing, command in {
            "Setting up Airflow's database": ("db", "migrate"),
            "Parsing the DAGs": ("dags", "reserialize"),
            "Running memory_access_ingest": ("dags", "test", "memory_access_ingest"),
            "Running memory_lifecycle": ("dags", "test", "memory_lifecycle"),
        }.items():
            print(f"{doing}...", file=sys.stderr)
            airflow.command(*command)

        rows = {name: next(Tables.open(config, name).runs.backwards()) for name in config.tenants}
        if as_json:
            print_json({"lake": str(folder / "lake"), "tenants": rows})
        else:
            for name, row in rows.items():
                print_night(name, row)
            say("\nThis ran against the sandbox: generated records, synthetic CloudTrail files and a stand-in model.")
            say(f"Parquet tables: {folder / 'lake'}/{{access,scores,actions,runs}}")
            period = f"--from {today - 45 * clock.DAY} --to {today - 15 * clock.DAY}"
            say(f"To compare scorers: {sys.argv[0]} whatif --config {folder / 'config.yaml'} --tenant initech {period}")
            say("The demo's searches take no notice of what a record says, so the winner here is no advice for you.")
        if ui:
            with airflow.serving():
                say(
                    f"\nAirflow: {airflow.url}/dags/memory_lifecycle  (user admin, password {airflow.password})", "bold"
                )
                _serve(stand_in, folder)


def sandbox(
    folder: Home = Path(".demo"),
    host: Annotated[str, typer.Option(help="Change it only inside a container.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="Default: any free one.")] = 0,
) -> None:
    """Serve the demo's three tenants until interrupted, to try the other commands on."""
    with staged(folder, host, port) as stand_in:
        say(f"The sandbox is at {stand_in.url}", "bold")
        _serve(stand_in, folder)


def _serve(stand_in: Sandbox, folder: Path) -> NoReturn:
    say(f"To point the CLI at it, in another shell: source {folder / 'env.sh'}\nCtrl-C stops it.")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    while True:
        time.sleep(5)
        stand_in.deliver()
