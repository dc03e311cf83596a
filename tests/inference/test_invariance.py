"""For a fixed seed, a p-value depends on the points and not on how they were written down."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import block_diag
from scipy.spatial.transform import Rotation
from scipy.stats import ortho_group

import rmquantile as rq

OPTIONS = {"n_resamples": 99, "rng": 5}
SPACES = st.sampled_from([(1,), (2,), (4,), (1, 1), (1, 1, 1), (2, 1)])


def pvalues(y, labels, real):
    a, b = y[labels == 0], y[labels > 0]
    names = ["any", "location", "spread", *["shape"] * (y.manifold.dim > 1)]
    return [
        *(rq.two_sample_test(a, b, name, **OPTIONS).pvalue for name in names),
        rq.k_sample_test(y, labels, **OPTIONS).pvalue,
        rq.k_sample_test(y, labels, scores="ranks", **OPTIONS).pvalue,
        rq.independence_test(y, real, **OPTIONS).pvalue,
        rq.independence_test(rq.circle(real, "radians"), y, **OPTIONS).pvalue,
        y.manifold.real_columns.size or rq.uniformity_test(y, **OPTIONS).pvalue,
    ]


@settings(max_examples=25)
@given(
    SPACES, st.integers(15, 90), st.sampled_from([0, 0.5, 3]), st.booleans(), st.integers(0, 999)
)
def test_rotation_reflection_and_row_order(dims, n, pull, shift, seed):
    rng, manifold = np.random.default_rng(seed), rq.Manifold(dims)
    labels, real = np.arange(n) % 3, rng.normal(size=n)
    pulls = manifold.uniform(2, rng)[np.where(labels == 0, int(shift), 0)]
    vectors = manifold.normalize(manifold.uniform(n, rng) + pull * pulls)
    turn = block_diag(*(ortho_group.rvs(p + 1, random_state=rng) for p in dims))
    rows = rng.permutation(n)
    moved = rq.Points.on(manifold, vectors[rows] @ turn)
    expected = pvalues(rq.Points.on(manifold, vectors), labels, real)
    assert pvalues(moved, labels[rows], real[rows]) == expected


def test_units_and_column_order():
    rng = np.random.default_rng(0)
    angles, labels, real = rng.vonmises(0, [1, 2], (40, 2)), np.arange(40) % 3, rng.normal(size=40)
    expected = pvalues(rq.torus(angles, "radians"), labels, real)
    assert pvalues(rq.torus(np.degrees(angles) + 40, "degrees"), labels, real) == expected
    assert pvalues(rq.torus(angles[:, ::-1] * 12 / np.pi, "hours"), labels, real) == expected


def test_the_form_of_axes_and_rotations_and_the_unit_of_a_real_factor():
    rng = np.random.default_rng(0)
    labels, real, speed = np.arange(45) % 3, rng.normal(size=45), rng.gamma(3, size=45)
    turns = Rotation.from_rotvec(rng.normal(0, 0.5, (45, 3)))
    left, right = Rotation.random(2, rng)
    axes, signs = turns.apply([0, 0, 1]), rng.choice([-1, 1], (45, 1))
    wind = rq.circle(real + speed / 5, "radians")
    for first, second in [
        (rq.rotations(turns), rq.rotations((left * turns * right).as_matrix())),
        (rq.sphere(axes, axial=True), rq.sphere(left.apply(axes) * signs, axial=True)),
        (rq.product(wind, rq.real(speed)), rq.product(wind, rq.real(1e3 * speed - 40))),
    ]:
        assert pvalues(first, labels, real) == pvalues(second, labels, real)


def test_rounded_angles_turned_by_whole_steps_or_reflected():
    rng = np.random.default_rng(0)
    degrees = np.degrees(rng.vonmises(0, 2, 120)).round(-1)
    labels, real = np.arange(120) % 3, rng.normal(size=120)
    expected = pvalues(rq.circle(degrees, "degrees"), labels, real)
    for moved in degrees + 130, -degrees:
        assert pvalues(rq.circle(moved, "degrees"), labels, real) == expected


@pytest.mark.parametrize("step", [10, 45])
def test_the_order_of_rounded_rows(fisher, recorded, step):
    rng, law = np.random.default_rng(1), fisher((2,), 1)
    y, labels, real = recorded(law.rvs(60, rng), step), np.arange(60) % 3, rng.integers(4, size=60)

    def results(rows):
        return [
            *pvalues(y[rows], labels[rows], real[rows]),
            rq.symmetry_test(y[rows], law.factors[0].mu, **OPTIONS).pvalue,
            rq.goodness_of_fit_test(y[rows], law, **OPTIONS).pvalue,
            rq.goodness_of_fit_test(y[rows], type(law.factors[0]), **OPTIONS).pvalue,
        ]

    assert results(rng.permutation(60)) == results(np.arange(60))


@settings(max_examples=25)
@given(
    st.lists(st.tuples(*[st.sampled_from([0, 45, 90, 180, 181.5])] * 2), min_size=15, max_size=25)
)
def test_degenerate_data_give_proper_pvalues(rows):
    y, labels = rq.torus(rows, "degrees", resolution=1.5), np.arange(len(rows)) % 3
    found = [*pvalues(y, labels, y.columns[:, 0] / 30), rq.symmetry_test(y, y[0], **OPTIONS).pvalue]
    assert all(0.01 <= p <= 1 for p in found)
