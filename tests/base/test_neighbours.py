"""Neighbour searches, against all pairs."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from rmquantile._base import Nearby, by_block


@pytest.mark.parametrize("width", [2, 16, 17, 90])
def test_the_nearest_rows_are_those_of_all_pairs(width):
    points, queries = np.split(1 + 1e-5 * np.random.default_rng(0).normal(size=(1600, width)), 2)
    distances, rows = Nearby(points).nearest(queries, 5)
    pairs = cdist(queries, points)
    np.testing.assert_array_equal(rows, np.argsort(pairs, axis=1)[:, :5])
    np.testing.assert_allclose(distances, np.sort(pairs, axis=1)[:, :5], rtol=1e-8)


@pytest.mark.parametrize("count", [10, 5001, 90_000])
def test_blocks_keep_each_point_with_its_own_arguments(count):
    points, rows = np.random.default_rng(0).normal(size=(count, 2)), np.arange(count)
    found = by_block(lambda some, numbers: some[:, 0] + numbers, points, "", rows)
    np.testing.assert_array_equal(found, points[:, 0] + rows)
