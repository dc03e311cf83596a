"""Print the answers that test-same-answers.R must reproduce, bit for bit."""

import numpy as np

import rmquantile as rq
from rmquantile import distributions as d


def as_in_r(points):
    """R keeps coordinates, which give the unit vectors of a draw again up to their last bit."""
    return points.factor(*range(len(points.charts)))


def show(name, values):
    values = as_in_r(values).vectors if isinstance(values, rq.Points) else values
    print(name, *(value.hex() for value in np.ravel(values, order="F").astype(float).tolist()))


def show_test(name, result):
    show(name, [result.statistic, result.pvalue])


y, new = d.paper_model("S3").rvs(60, rng=1), d.paper_model("S1").rvs(25, rng=2**40)
angles = d.paper_model("T3").rvs(60, rng=1)
y, new, angles = map(as_in_r, (y, new, angles))
winds = rq.datasets.winds()[:100]
tied = rq.torus(winds[["jfk_direction", "lga_direction"]], "degrees")

show("draws", new.vectors)
show("density", d.paper_model("Sb").logpdf(new))
show("fit", d.BivariateSine.fit(angles).kappa)
show("product", rq.product(rq.latlon(10, -20), rq.decinc(30, 40), rq.circle(5, "hours")))
show("cost", rq.transport(y, new, source_weights=np.arange(60)).cost)

q = rq.quantiles(y, rng=3)
show("ranks", q.ranks)
show("signs", q.signs)
show("levels", q.levels)
show("level", q.level(new))
show("contains", q.contains(new, 0.5))
show("cdf", q.cdf(new))
show("ppf", q.ppf(new))
show("contour", q.contour(0.5)[0].coordinates)
show("calibrated", q.calibrate(new).levels)
show("strips", rq.quantiles(angles, "strips", n_rings=4, rng=3).ranks)
show("bands", rq.quantiles(y, "bands", weights=np.arange(60), rng=3).tangent_signs)
show("densest", rq.density_regions(y, weights=np.arange(60)).calibrate(new).level(y))
show("weighted", d.VonMisesFisher.fit(y, weights=np.arange(60)).kappa)
show("repeat", y[:3].repeat([2, 0, 1]))
show("tied", rq.quantiles(tied, rng=3, nan_policy="omit").ranks)

x, response = d.regression_model("SR").rvs(150, rng=1)
response = as_in_r(response)
m = rq.quantile_regression(response, x, rng=5)
show("mean", y.frechet_mean(np.arange(60)))
show("bandwidth", m.bandwidth)
show("at", m.at(2).level(new))
show("sweep", m.sweep([1, 3])[1].level(new))
show("median", m.median([1, 3]))
show("pairs", m.calibrate(response[:9], x[:9]).level(response[9:20], x[9:20]))
show("inside", m.contains(response[:9], x[:9], 0.5, exact=True))

options = {"n_resamples": 199, "rng": 4}
groups = rq.k_sample_test(angles, ["a", "b", "c"] * 20, "location", **options)
show_test("two", rq.two_sample_test(y, new, **options))
show_test("k", groups)
show("pairwise", groups.pairwise()["pvalue_corrected"])
show("differences", groups.differences["pvalue"])
show_test("independence", rq.independence_test(y, angles, **options))
show_test("real", rq.independence_test(tied, winds["jfk_speed"], nan_policy="omit", **options))
show_test("uniformity", rq.uniformity_test(angles, **options))
show_test("given", rq.goodness_of_fit_test(y, d.paper_model("S3"), **options))
show_test("family", rq.goodness_of_fit_test(new, d.VonMisesFisher, n_resamples=19, rng=4))
show_test("toward", rq.uniformity_test(new, toward=new[0], **options))
show_test("center", rq.center_test(y, y[0], serial=True, **options))
show_test("paired", rq.two_sample_test(y[:25], new, paired=True, **options))
sites = np.arange(60) // 3, 20 + np.arange(25) // 2
show_test("clusters", rq.two_sample_test(y, new, clusters=sites, **options))
show("interval", groups.confidence_interval(0.8))
show("radius", rq.center(y, "mean", clusters=sites[0]).radius(0.9))
show_test("symmetry", rq.symmetry_test(new, [0, 0, 1], **options))
