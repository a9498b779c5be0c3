"""The floor: unpacks each file and throws it away."""

import gzip
import sys
from pathlib import Path

for path in Path(sys.argv[1]).rglob("*.json.gz"):
    gzip.decompress(path.read_bytes())
