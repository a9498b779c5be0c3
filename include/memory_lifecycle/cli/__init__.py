"""The `memory-lifecycle` command. Exit status: 0 done, 1 some work failed, 2 bad usage or config."""

import gc
import logging
import sys
from importlib import import_module

from memory_lifecycle.errors import LifecycleError, UsageError
from memory_lifecycle.parallel import share_the_worker


def main() -> None:
    share_the_worker()
    if is_first := f"{__name__}.app" not in sys.modules:
        gc.disable()  # modules are no garbage, and looking through them takes a quarter of the start and the exit
    try:
        from memory_lifecycle.cli.app import application

        app = application("".join(sys.argv[1:2]))
        import_module("memory_lifecycle.deployment")  # most of what a job loads
    except ModuleNotFoundError as error:
        sys.exit(f"error: {error.name} is missing; the command needs memory-lifecycle[pipeline]")
    if is_first:
        gc.freeze()
        gc.enable()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("memory_lifecycle").setLevel(logging.INFO)
    try:
        app(prog_name="memory-lifecycle")
    except (LifecycleError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
