"""Imports run one way, down these lists, and every library that is imported is declared."""

import ast
import re
import subprocess
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    "app home pages",
    "seglab.frame",
    "seglab.visitor",
    "seglab.jobs",
    "seglab.downloads",
    "seglab.chromaticity seglab.kmeans seglab.measure",
    "seglab.exercise",
    "seglab.ui",
    "seglab.render",
    "seglab.state",
    "seglab.runtime",
    "seglab.__init__ segcore.__init__",
    "segcore.work segcore.plain",
    "segcore.measuring",
    "segcore.io",
    "segcore.model",
    "segcore.classes",
    "segcore.chromaticity segcore.kmeans segcore.objects",
    "segcore.networks",
    "segcore.patches segcore.spaces segcore.runlengths segcore.overlay segcore.shading",
    "segcore.photo",
    "segcore.colors segcore.inline segcore.io.memory",
    "segcore.threads",
    "segcore.checks",
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer.split()}
BARRED = {
    "segcore": {"streamlit", "plotly", "starlette"},
    "seglab.render": {"streamlit"},
    "seglab.state": {"streamlit", "plotly"},
    "pages": {"segcore", "numpy"},
}
FILES = [ROOT / "app.py", ROOT / "home.py"]
FILES += [path for folder in ("pages", "seglab", "segcore") for path in (ROOT / folder).rglob("*.py")]


def part_of(module):
    names = (".".join(module.split(".")[:length]) for length in (3, 2, 1))
    return next((name for name in names if name in DEPTH), None)


def name_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts)


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    upward = []
    for path in FILES:
        own = part_of(name_of(path))
        for module in imports(path):
            if module.startswith(("seglab", "segcore")):
                other = part_of(module) or "segcore.__init__"
                upward += [(name_of(path), module)] * (other != own and DEPTH[other] <= DEPTH[own])
    assert upward == []


@pytest.mark.parametrize("package", BARRED)
def test_a_layer_keeps_clear_of_the_libraries_above_it(package):
    used = {
        name.split(".")[0] for path in FILES if name_of(path).startswith(package) for name in imports(path)
    }
    assert used and not used & BARRED[package]


def test_the_state_and_the_report_load_without_streamlit():
    code = "import sys, seglab.state.saving, seglab.render.figures; sys.exit('streamlit' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


def test_streamlits_insides_are_used_in_one_file():
    users = {
        name_of(path) for path in FILES for name in imports(path) if name.startswith("streamlit.runtime")
    }
    assert users == {"seglab.runtime.hooks"}


def test_the_requirements_are_what_is_imported():
    def plain(name):
        return name.lower().replace("_", "-")

    libraries = {name.split(".")[0] for path in FILES for name in imports(path)}
    libraries -= {*sys.stdlib_module_names, "seglab", "segcore"}
    imported = {plain(packages_distributions()[library][0]) for library in libraries}
    declared = set(re.findall(r"^[\w-]+", (ROOT / "requirements.txt").read_text(), re.MULTILINE))
    # Of the canvas only the JavaScript is used, and uvloop only by Streamlit.
    assert imported == declared - {"streamlit-drawable-canvas", "uvloop"}
