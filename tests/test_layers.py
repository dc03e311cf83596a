"""Imports run one way, and importing the package loads nothing slow."""

import ast
import subprocess
import sys
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import pytest

import rmquantile

ROOT = Path(rmquantile.__file__).parent
LAYERS = [
    {"_base"},
    {"_geometry"},
    {"_transport", "distributions", "datasets", "_storage"},
    {"_ranking"},
    {"_regions"},
    {"_quantiles"},
    {"_inference", "_regression"},
    {"_plotting"},
    {"r"},
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}


def imports(path):
    """Yield each name that a file imports from the package, split at its dots."""
    package = ".".join(path.relative_to(ROOT.parent).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1:] for name in names if name.split(".")[0] == "rmquantile")


@pytest.mark.parametrize("layer", sorted({p.parent.name for p in ROOT.glob("*/__init__.py")}))
def test_a_layer_imports_only_what_lower_layers_export(layer):
    for path in (ROOT / layer).rglob("*.py"):
        for parts in imports(path):
            other, *names = parts or ["the top level"]
            if other != layer:
                # The top level gathers everything below the bridge to R.
                assert HEIGHT.get(other, HEIGHT["_plotting"]) < HEIGHT[layer], (path, parts)
                assert not names or names[0] in import_module(f"rmquantile.{other}").__all__, (
                    path,
                    parts,
                )


def loaded_after(code):
    script = f"import sys, rmquantile as rq; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_importing_loads_no_slow_library():
    slow = {"scipy.stats", "pandas", "matplotlib", "statsmodels", "ot", "numba", "joblib"}
    assert not slow & loaded_after("pass")


def test_a_first_small_result_needs_no_compiler():
    code = "y = rq.sphere(rq.Manifold((2,)).uniform(30, 0)); rq.quantiles(y).level(y)"
    assert "numba" not in loaded_after(code)
