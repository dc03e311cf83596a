"""Input past a stated limit is refused before it is copied: these inputs would fill any memory."""

import numpy as np
import pytest

import rmquantile as rq

HUGE = np.broadcast_to(1.0, 10**12)
Y, X = rq.latlon([0, 10, 20, 30], [5, 50, 10, 80]), np.arange(4)

CALLS = {
    "circle": lambda: rq.circle(HUGE, "degrees"),
    "circle of a range": lambda: rq.circle(range(10**12), "degrees"),
    "torus": lambda: rq.torus(np.broadcast_to(1.0, (10**12, 2)), "degrees"),
    "latlon": lambda: rq.latlon(HUGE, HUGE),
    "lattice": lambda: Y.manifold.lattice(10**12),
    "uniform": lambda: Y.manifold.uniform(10**12),
    "rvs": lambda: rq.distributions.paper_model("S1").rvs(10**12),
    "selection": lambda: Y[np.broadcast_to(0, 10**12)],
    "repeat": lambda: Y.repeat([10**7, 1, 0, 0]),
    "weights": lambda: rq.transport(Y, Y, HUGE),
    "groups": lambda: rq.k_sample_test(Y, HUGE),
    "real columns": lambda: rq.independence_test(Y, HUGE),
    "covariates": lambda: rq.quantile_regression(Y, HUGE),
    "resamples": lambda: rq.uniformity_test(Y, n_resamples=10**12),
    "grid": lambda: rq.quantile_regression(Y, X, n_grid=10**12),
}


@pytest.mark.parametrize("name", CALLS)
def test_the_refusal_names_the_limit(name):
    with pytest.raises(ValueError, match=r"(limit is|at most) 10?,000,000"):
        CALLS[name]()


MANY = rq.circle(np.random.default_rng(0).vonmises(0, 2, 2002), "radians")
ROWS = np.arange(len(MANY))

JUST_PAST = {
    "dimension must be from 1 to 1,000": lambda: rq.torus(np.zeros((3, 1001)), "degrees"),
    "up to 1,000 groups": lambda: rq.k_sample_test(MANY, ROWS % 1001),
    "limit is 1,000": lambda: rq.describe(MANY, ROWS % 1001),
    "a plot shows 100": lambda: rq.k_sample_test(MANY, ROWS % 101, n_resamples=1).plot(),
    "limit is 24": lambda: rq.plot(MANY, groups=ROWS % 25, kind="panels"),
    "at most 50 columns": lambda: rq.quantile_regression(MANY, np.ones((len(MANY), 51))),
    "more than 50 categories": lambda: rq.quantile_regression(
        MANY, [f"site {k}" for k in ROWS % 51]
    ),
}


@pytest.mark.parametrize("message", JUST_PAST)
def test_one_past_a_limit_is_refused(message):
    with pytest.raises(ValueError, match=message):
        JUST_PAST[message]()
