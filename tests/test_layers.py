"""Imports run one way: pages to seglab to segcore."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PEERS_AND_TOOLS = {"cv2", "sklearn", "skimage", "benchmarks", "tests", "pages", "app"}


def imported_by(package):
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                yield node.module.split(".")[0]


@pytest.mark.parametrize(
    ("package", "barred"),
    [("segcore", {"seglab", "streamlit", "plotly"}), ("seglab", set()), ("pages", {"segcore", "numpy"})],
)
def test_imports_run_one_way(package, barred):
    imports = set(imported_by(package))
    assert imports and not imports & (barred | PEERS_AND_TOOLS)
