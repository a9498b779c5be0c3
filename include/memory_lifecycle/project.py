"""Where the files that Airflow loads lie: at the top of a checkout, or inside an installed wheel."""

from pathlib import Path

LIBRARY = Path(__file__).parent
_INSTALLED = (LIBRARY / "_project").is_dir()
ROOT = LIBRARY / "_project" if _INSTALLED else LIBRARY.parents[1]
# The wheel's own config is only an example to copy.
CONFIG = Path("include/config.yaml") if _INSTALLED else LIBRARY.parent / "config.yaml"
