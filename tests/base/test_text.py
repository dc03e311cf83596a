import io
import pickle
from contextlib import redirect_stdout

import numpy as np
import pytest

import rmquantile as rq
from rmquantile._base import Message


def test_messages_and_summaries_survive_a_worker_process():
    message = pickle.loads(pickle.dumps("{a} " + Message("{x!r} in {rows}", x="{b}")))
    assert message == "{a} '{b}' in {rows}"
    summary = rq.quantiles(rq.circle([1, 2, 4], "degrees")).summary()
    assert str(pickle.loads(pickle.dumps(summary))) == summary


@pytest.mark.parametrize("encoding", ["cp1250", "cp932", "ascii"])
def test_everything_prints_on_a_console_without_unicode(encoding):
    x = np.arange(40)
    y = rq.product(rq.compass(x), rq.latlon(x % 7, x % 5))
    fits = [rq.quantiles(y), rq.density_regions(y), rq.quantile_regression(y, x, bandwidth=1)]
    test = rq.k_sample_test(y, ["Łódź", "東京"] * 20, n_resamples=9)
    console = io.TextIOWrapper(io.BytesIO(), encoding)
    with redirect_stdout(console):
        print(y, y[0], y.manifold, [y.manifold], rq.distributions.Uniform(y), *fits, test)
        print(*(result.summary() for result in [*fits, test]), rq.transport(y, y), flush=True)
    shown = console.buffer.getvalue().decode(encoding)
    assert "regions on S^1 " in shown
    assert {"cp1250": "Łódź", "cp932": "東京", "ascii": "0 deg (N)"}[encoding] in shown
