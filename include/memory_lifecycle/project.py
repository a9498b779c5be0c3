"""Where the files that Airflow loads lie: at the top of a checkout, or inside an installed wheel."""

from pathlib import Path

LIBRARY = Path(__file__).parent
ROOT = LIBRARY / "_project" if (LIBRARY / "_project").is_dir() else LIBRARY.parents[1]
