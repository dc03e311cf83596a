"""The rows that stand in for all sites."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import rmquantile as rq


@settings(max_examples=15, deadline=None)
@given(st.integers(0, 1000), st.floats(0.2, 2), st.floats(1e-3, 1e3))
def test_each_row_has_an_anchor_well_inside_its_window_in_any_order_and_units(seed, width, unit):
    rng = np.random.default_rng(seed)
    y, x, order = rq.circle(rng.normal(0, 9, 300), "degrees"), rng.random(300), rng.permutation(300)
    found = []
    for rows, scale in (np.arange(300), 1), (order, unit):
        m = rq.quantile_regression(y[rows], scale * x[rows], bandwidth=width, trend=False)
        anchors, nearest = m._estimator._anchors.near(m._weights.places)
        assert np.isin(anchors, m._weights.places).all()
        assert np.abs(anchors[nearest] - m._weights.places).max() < 0.3 * width
        found.append(anchors[nearest][np.argsort(rows)])
    np.testing.assert_allclose(*found, atol=1e-9)
