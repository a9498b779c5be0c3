import ast
import importlib

import pytest

from memory_lifecycle.project import ROOT

FILES = sorted(path.relative_to(ROOT) for path in (ROOT / "benchmarks").rglob("*.py"))
SCRIPTS = ("peers", "slow_s3.py")  # they do their work as they are loaded
EXTRAS = ("huggingface_hub", "onnxruntime", "tokenizers", "torch", "transformers")


@pytest.mark.parametrize("file", FILES, ids=str)
def test_a_benchmark_can_be_imported_with_all_that_it_imports_later(file):
    tree = ast.parse((ROOT / file).read_text())
    imports = [ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    try:
        exec("\n".join(imports), {})
        if set(file.parts).isdisjoint(SCRIPTS):
            importlib.import_module(".".join(file.with_suffix("").parts))
    except ModuleNotFoundError as error:
        if error.name not in EXTRAS:
            raise
