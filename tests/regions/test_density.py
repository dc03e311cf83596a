"""Density regions, against known densities."""

import numpy as np
import pytest
from scipy.stats import spearmanr

import rmquantile as rq
from rmquantile.distributions import Mixture, VonMises, paper_model


@pytest.mark.parametrize("name", ["S2", "S3", "T2", "T3"])
def test_the_regions_are_close_to_the_highest_density_ones(name):
    law = paper_model(name)
    regions, new = rq.density_regions(law.rvs(2000, 0)), law.rvs(3000, 1)
    assert spearmanr(regions.level(new), law.pdf(new))[0] < -0.9
    everywhere = new.with_vectors(new.manifold.lattice(8000))
    smallest = np.mean(law.pdf(everywhere) >= np.quantile(law.pdf(new), 0.1))
    assert regions.contains(everywhere, 0.9).mean() < 1.12 * smallest


def test_each_mode_gets_an_arc_and_the_densest_comes_first():
    law = Mixture([VonMises(6, 200, "hours"), VonMises(17, 8, "hours")], [1, 2])
    regions = rq.density_regions(law.rvs(600, 0))
    assert regions.mode.coordinates == pytest.approx(6, abs=0.3)
    assert [len(regions.contour(level)) for level in (0.15, 0.8)] == [1, 2]


def test_the_plot_marks_the_mode_and_has_no_grid():
    regions = rq.density_regions(paper_model("T3").rvs(100, 0))
    ax = regions.plot(0.5, fill=True)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["50%", "mode"]
    with pytest.raises(ValueError, match="Only quantile regions"):
        regions.plot(panel="grid")


def test_the_mode_of_a_table_is_its_modal_class():
    y = rq.circle([0, 10, 20, 30, 40], units="degrees").repeat([3, 9, 20, 9, 3])
    assert rq.density_regions(y).mode.coordinates == pytest.approx(20)


def test_the_space_between_a_large_mode_and_a_small_one_is_outside_the_outer_regions():
    for seed in range(8):
        angles = np.random.default_rng(seed).normal(0, 1, (700, 3))
        angles[:50] += 80
        d = rq.density_regions(rq.torus(angles, "degrees"))
        assert d.level(rq.torus([[20, 20, 20]], "degrees")) > 0.99
        assert d.level(rq.torus([[80, 80, 80]], "degrees")) < 0.95


@pytest.mark.parametrize(("n", "most"), [(30, 2.9), (100, 2.2)])
def test_two_tight_distant_modes_get_about_one_piece_each(n, most):
    angles = np.random.default_rng(0).normal(180 * (np.arange(n) % 2), 3, (20, n))
    pieces = [len(rq.density_regions(rq.circle(a, "degrees")).contour(0.8)) for a in angles]
    assert np.mean(pieces) < most


def test_a_large_sample_of_unequal_modes_in_six_dimensions_has_nearly_the_true_regions():
    rng, widths = np.random.default_rng(0), np.array([0.05, 0.3])

    def draw(n):
        modes = rng.integers(2, size=n)
        noise = rng.normal(size=(n, 6))
        angles = 2.5 * modes[:, None] + widths[modes, None] * noise
        return rq.torus(angles, "radians"), np.sum(noise**2, axis=1) / 2 + 6 * np.log(widths[modes])

    new, sparsity = draw(6000)
    levels = rq.density_regions(draw(30_000)[0]).level(new)
    assert spearmanr(levels, sparsity)[0] > 0.99
    for level in (0.25, 0.75, 0.9, 0.99):
        assert np.mean(levels <= level) == pytest.approx(
            level, abs=0.04 * (level - level**2) ** 0.5
        )
