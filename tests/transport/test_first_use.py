"""The dense solver as a stand-in: the same bits as the sparse one, and no compiler at first."""

import os
import pickle
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from hard_cases import WEIGHTS, blob, random_problem

from rmquantile import Manifold
from rmquantile._transport import solve

choosing = sys.modules[solve.__module__]


def stood_in(problem):
    """Solve as on first use, and return whether the dense plan was accepted."""
    ended = []
    with pytest.MonkeyPatch.context() as patch:
        endless = SimpleNamespace(spend=lambda _: True, end=lambda: ended.append(True))
        patch.setattr(choosing, "allowance", endless)
        first = pickle.loads(pickle.dumps(solve(*problem)))
    later = solve(*problem)
    for name in ("cost", "rows", "columns", "mass"):
        assert np.array_equal(getattr(first, name), getattr(later, name))
    assert all(map(np.array_equal, first.potentials, later.potentials))
    return not ended


@pytest.mark.parametrize("weights", ["equal", "counts", "smooth"])
@pytest.mark.parametrize("dims", [(2,), (1, 1), (4,)], ids=str)
@pytest.mark.parametrize("distinct", [120, 300])
def test_ordinary_problems_need_no_compiler(dims, weights, distinct):
    manifold, rng = Manifold(dims), np.random.default_rng(0)
    x = blob(manifold, distinct, rng)[np.arange(300) % distinct]
    assert stood_in((manifold, x, manifold.uniform(300, rng), WEIGHTS[weights](300, rng), None))


def test_no_bit_of_a_degenerate_problem_depends_on_the_solver(monkeypatch):
    monkeypatch.setattr(choosing, "DENSE_PAIRS", 0)
    problems = (random_problem(seed, 2, 120) for seed in range(300))
    accepted = [stood_in(problem) for problem in problems if problem[0].dim > 1]
    assert 0.2 < np.mean(accepted) < 0.8


def test_processes_share_one_allowance(tmp_path):
    def run(code):
        prelude = "import sys; from rmquantile._transport.first_use import allowance; "
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", prelude + code], env=environment)

    fit = "import rmquantile as rq; rq.quantiles(rq.sphere(rq.Manifold((2,)).uniform(1000, 0)))"
    assert run(fit + "; print('numba' in sys.modules)").split() == [b"False"]
    spend = "print(allowance.spend(9_600_000))"
    assert (run(spend) + run(spend)).split() == [b"True", b"False"]
