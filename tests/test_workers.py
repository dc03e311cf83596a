"""Work that goes through joblib gives the same result on any workers, Dask's included."""

from functools import partial

import distributed
import joblib
import numpy as np
import pytest

import rmquantile as rq
from rmquantile._base.threads import thread_limit
from rmquantile.distributions import VonMisesFisher, paper_model


def results(n_jobs):
    a, b = paper_model("S1").rvs(40, 0), paper_model("S3").rvs(50, 1)
    x = np.random.default_rng(2).random(1500)
    model = rq.quantile_regression(paper_model("T2").rvs(1500, 3), x, bandwidth=0.5)
    return [
        rq.two_sample_test(a, b, n_resamples=50_000, rng=4, n_jobs=n_jobs).null_distribution,
        rq.goodness_of_fit_test(
            a, VonMisesFisher, n_resamples=60, rng=5, n_jobs=n_jobs
        ).null_distribution,
        model.median(np.linspace(0.1, 0.9, 6), n_jobs=n_jobs).vectors,
    ]


def assert_same(first, second):
    for one, other in zip(first, second, strict=True):
        np.testing.assert_allclose(one, other, rtol=1e-12, atol=1e-12)


def test_local_workers_change_nothing_and_share_the_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert_same(results(2), results(None))
    workers = max(joblib.cpu_count(), 2)
    assert joblib.Parallel(workers)([joblib.delayed(thread_limit)()]) == [1]


def test_a_dask_cluster_changes_nothing_and_shares_the_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    expected = [*results(None), *designs(None)]
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        distributed.LocalCluster(host="127.0.0.1", **options) as cluster,
        cluster.get_client() as client,
    ):
        with joblib.parallel_config(backend="dask"):
            assert_same([*results(-1), *designs(-1)], expected)
        tasks_done = client.run(lambda dask_worker: dask_worker.state.executed_count)
        assert min(tasks_done.values()) > 0
        assert list(client.run(thread_limit).values()) == [1, 1]


@pytest.mark.parametrize(
    ("n_jobs", "options"),
    [(2, {"backend": "multiprocessing"}), (2, {"max_nbytes": 0}), (-2, {})],
    ids=["multiprocessing", "every array mapped from disk", "all cores but one"],
)
def test_joblibs_other_ways_change_nothing(n_jobs, options):
    expected = results(None)
    with joblib.parallel_config(**options):
        assert_same(results(n_jobs), expected)


def designs(n_jobs):
    a, b = (paper_model("S1").rvs(120, seed) for seed in (0, 1))
    rows = np.arange(120)
    tests = [
        partial(rq.two_sample_test, a, b, paired=True),
        partial(rq.two_sample_test, a, b, "location", serial=True),
        partial(rq.k_sample_test, a, rows % 3, "spread", blocks=rows // 6),
        partial(rq.k_sample_test, a, rows // 40, clusters=rows // 4),
        partial(rq.independence_test, a, b),
        partial(rq.independence_test, a, b, clusters=rows // 4),
        partial(rq.uniformity_test, a, clusters=rows // 4),
        partial(rq.symmetry_test, a, [0, 0, 1]),
        partial(rq.center_test, a, a[0]),
    ]
    return [test(n_resamples=99, rng=0, n_jobs=n_jobs).null_distribution for test in tests]


def test_every_design_works_on_arrays_that_are_mapped_from_disk():
    with joblib.parallel_config(max_nbytes=0):
        assert_same(designs(2), designs(None))
