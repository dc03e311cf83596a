import threading

import pytest

from rmquantile._base import in_threads, threads


@pytest.fixture(autouse=True, params=[1, 3])
def _cores(request, monkeypatch):
    monkeypatch.setattr(threads, "thread_limit", lambda: request.param)


@pytest.mark.parametrize("count", [0, 1, 2, 50])
def test_results_come_in_the_order_of_the_pieces(count):
    assert in_threads(lambda k: sum(range(k * 1000)), range(count), "Sums") == [
        k * 1000 * (k * 1000 - 1) // 2 for k in range(count)
    ]


@pytest.mark.parametrize("failing", [0, 1, 49])
def test_an_error_in_any_piece_is_raised_and_leaves_no_thread(failing):
    before = threading.active_count()
    with pytest.raises(ZeroDivisionError):
        in_threads(lambda k: sum(range(10_000)) / (k - failing), range(50), "Sums")
    assert threading.active_count() == before
