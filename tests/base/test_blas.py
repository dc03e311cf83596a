from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from rmquantile._base import one_blas_thread


def counts(_=None):
    return {own["num_threads"] for own in threadpool_info() if own["user_api"] == "blas"}


def test_the_limit_holds_inside_and_is_lifted_after_errors_and_overlapping_calls():
    if not one_blas_thread(counts)():
        pytest.skip("This BLAS has no threads to limit.")
    with threadpool_limits(2, "blas"):
        before = counts()
        assert one_blas_thread(counts)() == {1}
        with pytest.raises(ZeroDivisionError):
            one_blas_thread(lambda: 1 / 0)()
        assert counts() == before
    before = counts()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(one_blas_thread(counts), range(20)))
    assert counts() == before
