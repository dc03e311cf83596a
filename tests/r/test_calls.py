"""The engine's side of the R package, which needs no R."""

import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import rmquantile as rq
from rmquantile._base import Message
from rmquantile.r._angles import from_circular
from rmquantile.r._wording import in_r_terms

ROOT = Path(__file__).parents[2]


@pytest.mark.skipif(not (ROOT / "r-wrapper").exists(), reason="the sdist has no R package")
def test_the_r_package_asks_for_the_engines_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert (ROOT / "r-wrapper/inst/requirements.txt").read_text().split() == project["dependencies"]


def test_the_r_packages_entry_point_loads_no_rpy2_and_no_matplotlib():
    code = "import sys, rmquantile.r._calls; print({'rpy2', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@given(st.floats(-7, 7), st.booleans(), st.integers(0, 2**32))
def test_zero_and_rotation_change_no_answer_in_the_users_coordinates(zero, clockwise, seed):
    angles = np.degrees(np.random.default_rng(seed).vonmises(1, 2, (21, 2)))
    rotation = "clock" if clockwise else "counter"
    stated = {"units": "degrees", "modulo": "asis", "zero": zero, "rotation": rotation}
    y = from_circular(angles, stated)
    physical = zero + np.radians(-angles if clockwise else angles)
    assert_allclose(y.vectors[:, ::2] + 1j * y.vectors[:, 1::2], np.exp(1j * physical))
    q, plain = rq.quantiles(y), rq.quantiles(rq.torus(angles, "degrees"))
    assert_allclose(q.to_frame().astype(float), plain.to_frame().astype(float), atol=1e-6)


@pytest.mark.parametrize(
    ("python", "r"),
    [
        ('Pass nan_policy="omit".', 'Pass nan_policy = "omit".'),
        ("Use contains() or torus().", "Use rmq_contains() or rmq_torus()."),
        ("k must be a number, not None.", "k must be a number, not NULL."),
        ("as VonMisesFisher([0, 0, 1], 10)", "as rmq_von_mises_fisher(c(0, 0, 1), 10)"),
        ("the level of a circle", "the level of a circle"),
    ],
)
def test_messages_use_rs_terms(python, r):
    assert in_r_terms(Message(python)) == r
    assert in_r_terms(python) == python
    assert in_r_terms(Message("{name} in circle()", name=python)) == python + " in rmq_circle()"
