"""The tree search and its pieces against full scans."""

import numpy as np
import pytest
from hard_cases import SHAPES, SPACES, all_costs
from hypothesis import given
from hypothesis import strategies as st

from rmquantile import Manifold
from rmquantile._transport.sparse.costs import factor_table, flatten
from rmquantile._transport.sparse.frontier import Frontier
from rmquantile._transport.sparse.lanes import LANES
from rmquantile._transport.sparse.order import spatial_order
from rmquantile._transport.sparse.search import Query, cheapest_arcs
from rmquantile._transport.sparse.sieve import open_sieve
from rmquantile._transport.sparse.tree import build_tree, fit_floor

shapes = st.sampled_from(list(SHAPES))


searches = st.tuples(
    st.sampled_from(SPACES), shapes, shapes, st.sampled_from([0, 1e-3, 1]), st.integers(0)
)


def search(dims, row_shape, column_shape, noise, seed, room=1):
    """Find the 5 cheapest of 333 columns for each of 70 rows."""
    manifold, rng = Manifold(dims), np.random.default_rng(seed)
    x, y = SHAPES[row_shape](manifold, 70, rng), SHAPES[column_shape](manifold, 333, rng)
    y = y[spatial_order(flatten(manifold, y))]
    costs = all_costs(manifold, x, y)
    # Prices under which many columns are nearly tied are the hardest on the bounds.
    prices = -costs[:5].min(axis=0) + noise * rng.random(len(y))
    rows, tree = flatten(manifold, x), build_tree(factor_table(manifold), flatten(manifold, y))
    floor = fit_floor(tree, prices, rows, costs[:5].argmin(axis=0))
    ceilings, frontier = np.full(70, 1e300), Frontier.at_root(70, room)
    query = Query(rows, np.arange(70), 5, ceilings, open_sieve(tree, 70), frontier)
    return costs, prices, cheapest_arcs(tree, floor, query), tree, frontier


@given(searches)
def test_the_cheapest_arcs_are_those_of_a_full_scan(arguments):
    costs, prices, arcs, *_ = search(*arguments)
    cost, column = arcs.cost[:350], arcs.column[:350]
    found = (cost + prices[column]).reshape(70, 5)
    np.testing.assert_allclose(found, np.sort(costs + prices)[:, :5], rtol=0, atol=1e-12)
    np.testing.assert_allclose(cost, costs[np.arange(350) // 5, column], rtol=0, atol=1e-13)


@given(searches, st.sampled_from([1, 2, 7, 32]))
def test_a_frontier_holds_every_column_once_and_no_closer_than_its_gap(arguments, room):
    costs, prices, arcs, tree, frontier = search(*arguments, room)
    values, taken = costs + prices, arcs.column[:350].reshape(70, 5)
    values -= np.take_along_axis(values, taken[:, -1:], axis=1)
    np.put_along_axis(values, taken, np.inf, axis=1)
    for packet, (nodes, gaps, count) in enumerate(zip(*frontier, strict=True)):
        assert count <= room
        columns = [np.arange(*tree.span[node]) for node in nodes[:count]]
        assert np.array_equal(np.sort(np.concatenate(columns)), np.arange(333))
        least = [values[packet * LANES : (packet + 1) * LANES, held].min() for held in columns]
        assert (np.array(least) >= gaps[:count] - 1e-12).all()


@pytest.mark.parametrize("n", [1, 5, 64, 1000])
def test_aligned_runs_of_a_line_are_intervals(n):
    line = np.random.default_rng(0).permutation(n).astype(float)[:, None]
    assert np.array_equal(line[spatial_order(line), 0] // 4, np.arange(n) // 4)


@pytest.mark.parametrize("seed", range(4))
def test_far_points_leave_the_cells_of_a_mode_compact(seed):
    rng = np.random.default_rng(seed)
    points = [0, 1, 1] + 0.1 * rng.standard_normal((1 << 14, 3))
    points[:50] = rng.standard_normal((50, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    cells = spatial_order(points).reshape(-1, 4)
    sides = np.ptp(points[cells[cells.min(axis=1) >= 50]], axis=1).max(axis=1)
    # Only at its rim may a cell be as long as the mode's standard deviation.
    assert (sides > 0.08).sum() <= 3


def test_a_slanted_strip_is_halved_across_its_length():
    along, across = np.random.default_rng(0).random((2, 1024)) * [[1], [0.2]]
    first = spatial_order(np.column_stack([along + across, along - across]))[:512]
    assert np.ptp(along[first]) < 0.55
