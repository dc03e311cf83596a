"""A damaged file of any kind is refused, or gives the answers of the sound one."""

import io
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import rmquantile as rq

N, RNG = 40, np.random.default_rng(0)
X, WEIGHTS = np.linspace(0, 1, N), RNG.uniform(0.5, 2, N)
ANGLES = pd.Series(200 * X + RNG.normal(0, 8, N), [f"bird {k}" for k in range(N)])
CIRCLE = rq.circle(ANGLES, "degrees")
CYLINDER = rq.product(CIRCLE, rq.real(RNG.gamma(3, 5, N)))
AXES = rq.planes(RNG.normal(100, 20, N), RNG.uniform(50, 90, N))
TURNS = rq.rotations(RNG.normal(60, 15, (N, 3)), euler="ZXZ", units="degrees")
TABLE = pd.DataFrame(
    {"day": pd.date_range("2024-01-01", periods=N), "sex": np.tile(["f", "m"], N // 2)},
    ANGLES.index,
)
FITS = {
    "density": lambda: rq.density_regions(CIRCLE, weights=WEIGHTS).calibrate(CIRCLE[:9]),
    "axes": lambda: rq.quantiles(AXES, weights=WEIGHTS),
    "rotations": lambda: rq.quantiles(TURNS, rng=0),
    "real factor": lambda: rq.quantiles(CYLINDER, "bands", rng=0),
    "trend": lambda: rq.quantile_regression(CIRCLE, X, trend=True).calibrate(CIRCLE[:5], X[:5]),
    "categories": lambda: rq.quantile_regression(CIRCLE, TABLE, "knn"),
}


def answers(fit):
    if isinstance(fit, rq.QuantileRegression):
        x = X[:2] if len(fit.x.parts) == 1 else TABLE[:2]
        return [fit.level(fit.y[:2], x), fit.y.row_labels]
    return [fit.level(fit.data), fit.data.row_labels]


@cache
def saved(kind):
    fit, file = FITS[kind](), io.BytesIO()
    fit.save(file)
    return file.getvalue(), answers(fit)


def is_refused(content, expected):
    try:
        fit = rq.load(io.BytesIO(content))
    except ValueError as error:
        if "damaged" not in str(error):
            raise
        return True
    for found, wanted in zip(answers(fit), expected, strict=True):
        assert_array_equal(found, wanted)
    return False


@pytest.mark.parametrize("kind", FITS)
def test_cut_and_flipped_bytes(kind):
    content, expected = saved(kind)
    assert not is_refused(content, expected)
    # The directory at the end of a zip file has no checksum, so it gets half of the damage.
    rng = np.random.default_rng(1)
    for place in [*rng.integers(len(content), size=12), *len(content) - rng.integers(1, 500, 12)]:
        assert is_refused(content[:place], expected)
        flipped = bytearray(content)
        flipped[place] ^= rng.integers(1, 256)
        is_refused(flipped, expected)


@pytest.mark.parametrize("kind", FITS)
def test_a_member_that_is_missing_or_has_another_shape(kind):
    content, expected = saved(kind)
    arrays = dict(np.load(io.BytesIO(content)))
    for name, array in arrays.items():
        others = {key: arrays[key] for key in arrays if key != name}
        reshaped = [array[:-1], array[None]] if len(array) and name != "header" else []
        for members in [others, *(others | {name: other} for other in reshaped)]:
            file = io.BytesIO()
            np.savez(file, **members)
            assert is_refused(file.getvalue(), expected), name
