"""The tree search and its pieces against full scans."""

import numpy as np
import pytest
from hard_cases import SHAPES, SPACES, all_costs
from hypothesis import given
from hypothesis import strategies as st

from rmquantile import Manifold
from rmquantile._transport.sparse.costs import factor_table, flatten
from rmquantile._transport.sparse.order import spatial_order
from rmquantile._transport.sparse.search import Query, cheapest_arcs
from rmquantile._transport.sparse.sieve import open_sieve
from rmquantile._transport.sparse.tree import build_tree, fit_floor

shapes = st.sampled_from(list(SHAPES))


@given(st.sampled_from(SPACES), shapes, shapes, st.sampled_from([0, 1e-3, 1]), st.integers(0))
def test_the_cheapest_arcs_are_those_of_a_full_scan(dims, row_shape, column_shape, noise, seed):
    manifold, rng = Manifold(dims), np.random.default_rng(seed)
    x, y = SHAPES[row_shape](manifold, 70, rng), SHAPES[column_shape](manifold, 333, rng)
    y = y[spatial_order(flatten(manifold, y))]
    costs = all_costs(manifold, x, y)
    # Prices under which many columns are nearly tied are the hardest on the bounds.
    prices = -costs[:5].min(axis=0) + noise * rng.random(len(y))
    rows, tree = flatten(manifold, x), build_tree(factor_table(manifold), flatten(manifold, y))
    floor = fit_floor(tree, prices, rows, costs[:5].argmin(axis=0))
    query = Query(rows, np.arange(70), 5, np.full(70, 1e300), open_sieve(tree, 70))
    arcs = cheapest_arcs(tree, floor, query)
    cost, column = arcs.cost[:350], arcs.column[:350]
    found = (cost + prices[column]).reshape(70, 5)
    np.testing.assert_allclose(found, np.sort(costs + prices)[:, :5], rtol=0, atol=1e-12)
    np.testing.assert_allclose(cost, costs[np.arange(350) // 5, column], rtol=0, atol=1e-13)


@pytest.mark.parametrize("n", [1, 5, 64, 1000])
def test_aligned_runs_of_a_line_are_intervals(n):
    line = np.random.default_rng(0).permutation(n).astype(float)[:, None]
    assert np.array_equal(line[spatial_order(line), 0] // 4, np.arange(n) // 4)


def test_one_far_point_is_split_off_at_the_top():
    points = np.random.default_rng(0).random((1024, 3)) * [1, 1, 0.01]
    points[517, 2] = -2
    lower = points[spatial_order(points)[:512], 2]
    assert lower.max() <= np.median(points[:, 2])
