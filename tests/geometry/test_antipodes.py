import numpy as np
import pytest

import rmquantile as rq

DIRECTIONS = [
    rq.circle([0, 10, 350, 180, np.nan], "degrees"),
    rq.circle([-3, 0.123, 2], "radians"),
    rq.torus([[1, 23], [13.5, 12]], "hours"),
    rq.sphere([[0, 0, 1], [0.6, -0.8, 0]]),
    rq.latlon([10, -90, 45], [-170, 0, 20]),
    rq.decinc([10, 185], [-80, 75]),
]


@pytest.mark.parametrize("y", DIRECTIONS, ids=repr)
def test_directions_change_sign_and_come_back(y):
    np.testing.assert_allclose(y.antipodes().vectors, -y.vectors, atol=1e-15)
    np.testing.assert_allclose(y.antipodes().antipodes().columns, y.columns, atol=1e-14)
    np.testing.assert_array_equal(y.antipodes().resolution, y.resolution)


def test_axes_and_real_factors_stay_and_rotations_are_refused():
    y = rq.product(rq.circle([10], "degrees"), rq.planes([40], [80]), rq.real([3.5]))
    np.testing.assert_array_equal(y.antipodes().coordinates, [[190, 40, 80, 3.5]])
    with pytest.raises(ValueError, match="Rotations have no antipodes"):
        rq.rotations([[1, 0, 0, 0]], scalar_first=True).antipodes()


def test_the_lattice_turns_with_the_points():
    y = rq.circle([5, 45, 85], "degrees", resolution=40)
    turned = y.antipodes()
    np.testing.assert_allclose(turned.round_like(turned.vectors).coordinates, [185, 225, 265])
    assert y.antipodes([True, False, False]).resolution == 0


@pytest.mark.parametrize("where", [[0, 1], [True], ["yes", "no"], [True, None]])
def test_where_must_be_a_mask(where):
    with pytest.raises(ValueError, match="where"):
        rq.circle([5, 45], "degrees").antipodes(where)
