"""Pictures of more rows than they draw."""

import numpy as np
import pytest

import rmquantile as rq
from rmquantile._plotting import Sheet


def cloud(n, dim, seed=0):
    return 180 + 8 * np.random.default_rng(seed).standard_normal((n, dim))


def drawn(sheet, place=(0, 0)):
    return np.concatenate([m.rows for m in sheet.scenes[place].marks if m.rows is not None])


@pytest.mark.parametrize("option", ["groups", "color"])
def test_a_large_matrix_keeps_strays_and_rare_classes_and_says_how_many_it_draws(option):
    angles = cloud(30_000, 6)
    strays, rare = np.arange(6), np.arange(100, 120)
    angles[strays, strays] = 20
    labels = np.where(np.isin(np.arange(len(angles)), rare), "#ff0000", "#0000ff")
    options = {option: labels} | ({"confidence": False} if option == "groups" else {})
    sheet = rq.plot(rq.torus(angles, "degrees"), ax=Sheet(), **options)
    rows = drawn(sheet)
    assert len(rows) < 15_000
    assert {*strays, *rare} <= set(rows)
    assert f"{len(rows):,} of 30,000 rows" in [mark.label for mark in sheet.key]
    xy = np.vstack([m.xy for m in sheet.scenes[0, 0].marks])
    np.testing.assert_allclose(xy, angles[rows, :2])


def test_a_large_matrix_gives_its_rows_their_own_levels():
    d = rq.density_regions(rq.torus(cloud(5000, 10), "degrees"))
    (inner,) = (m for m in d.plot(0.5, ax=Sheet()).scenes[0, 0].marks if m.label == "≤ 50%")
    assert 1000 < len(inner.rows) < 2400
    assert d.contains(d.data[inner.rows], 0.5).all()


def test_the_images_of_a_large_comparison_are_those_of_a_sample_and_are_even():
    a, b = (rq.torus(cloud(4000, 3, k) + 16 * k * np.eye(3)[0], "degrees") for k in (0, 1))
    sheet = rq.two_sample_test(a, b, n_resamples=9).plot(panel="images", ax=Sheet())
    rows, marks = drawn(sheet), sheet.scenes[0, 0].marks
    assert sheet.key_title.startswith(f"Images of {len(rows):,} rows")
    x = np.concatenate([mark.xy[:, 0] for mark in marks])
    np.testing.assert_allclose(np.histogram(x, 6)[0], len(rows) / 6, rtol=0.05)
    assert np.median(x[rows >= 4000]) - np.median(x[rows < 4000]) > 90
