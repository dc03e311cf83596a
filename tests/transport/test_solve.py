"""The solvers against POT, brute force and closed forms."""

import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, permutations

import numpy as np
import ot
import pytest
from hard_cases import SHAPES, SPACES, WEIGHTS, all_costs, assert_optimal, blob, random_problem
from hypothesis import given
from hypothesis import strategies as st

from rmquantile import Manifold
from rmquantile._geometry import Line, Projective, Rotations
from rmquantile._transport import dense, solve
from rmquantile._transport.sparse import entry

choosing = sys.modules[solve.__module__]


@pytest.fixture(scope="class")
def never_dense():
    """Send even the smallest problem to sorting or to the multiscale solver."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(choosing, "DENSE_PAIRS", 0)
        patch.setattr(entry, "_FEW_UNITS", 0)
        yield


@pytest.mark.parametrize("seed", range(0, 200, 50))
def test_small_problems_cost_what_pot_finds(seed):
    for k in range(seed, seed + 50):
        problem = random_problem(k, 1, 60)
        assert_optimal(solve(*problem), *problem)


@pytest.mark.parametrize("dims", SPACES, ids=str)
def test_assignments_on_all_pairs_cost_what_pot_finds(monkeypatch, dims):
    monkeypatch.setattr(choosing, "DENSE_PAIRS", 0)
    manifold, rng = Manifold(dims), np.random.default_rng(13)
    for shape, n in zip(SHAPES.values(), cycle([1, 31, 32, 33, 200]), strict=False):
        x, y = shape(manifold, n, rng), SHAPES[rng.choice(list(SHAPES))](manifold, n, rng)
        assert_optimal(solve(manifold, x, y), manifold, x, y)


@pytest.mark.usefixtures("never_dense")
class TestOwnSolvers:
    @pytest.mark.parametrize("dims", SPACES, ids=str)
    @pytest.mark.parametrize("shape", SHAPES)
    def test_every_shape_on_every_space_costs_what_pot_finds(self, dims, shape):
        manifold, rng = Manifold(dims), np.random.default_rng(1)
        x, y = SHAPES[shape](manifold, 271, rng), manifold.lattice(271)
        assert_optimal(solve(manifold, x, y), manifold, x, y)

    @pytest.mark.parametrize(
        "dims", [(1,), (2,), (1, 1), (4,), (2, 1), (Line(),), (Rotations(),)], ids=str
    )
    @pytest.mark.parametrize("kind", WEIGHTS)
    def test_weights_and_unequal_sizes_cost_what_pot_finds(self, dims, kind):
        manifold, rng = Manifold(dims), np.random.default_rng(2)
        x, y = blob(manifold, 150, rng), manifold.uniform(413, rng)
        a, b = WEIGHTS[kind](150, rng), WEIGHTS[kind](413, rng)
        assert_optimal(solve(manifold, x, y, a, b), manifold, x, y, a, b)

    @pytest.mark.parametrize("dims", [(2,), (1, 1), (Projective(2),), (1, Line())], ids=str)
    def test_four_levels_cost_what_pot_finds(self, dims):
        manifold, rng = Manifold(dims), np.random.default_rng(3)
        x = np.vstack([blob(manifold, 400, rng, spread) for spread in (0.02, 0.1, 0.4)])
        y = manifold.lattice(1200)
        assert_optimal(solve(manifold, x, y), manifold, x, y)

    @pytest.mark.parametrize("dims", [(2,), (1, 1), (4,)], ids=str)
    @pytest.mark.parametrize("shape", SHAPES)
    def test_searches_from_both_sides_cost_what_pot_finds(self, dims, shape):
        manifold, rng = Manifold(dims), np.random.default_rng(9)
        # Enough rows for passes in both directions, and columns that seat several of them.
        x, y = SHAPES[shape](manifold, 560, rng), manifold.lattice(640)
        x = np.vstack([x, x[rng.integers(40, size=80)]])
        assert_optimal(solve(manifold, x, y), manifold, x, y)

    @pytest.mark.parametrize(("low", "high", "count"), [(1, 12, 400), (60, 300, 150)])
    def test_degenerate_problems_cost_what_pot_finds(self, low, high, count):
        for seed in range(count):
            problem = random_problem(seed, low, high)
            assert_optimal(solve(*problem), *problem)

    def test_ever_finer_roundings_of_the_weights_end_in_what_pot_finds(self, monkeypatch):
        from rmquantile._transport.sparse import refine

        monkeypatch.setattr(refine, "_ROUNDED_POINTS", 0.1)
        for seed in range(150, 300):
            problem = random_problem(seed, 60, 300)
            assert_optimal(solve(*problem), *problem)

    @pytest.mark.parametrize("at_once", [None, 20])
    def test_paths_in_two_districts_end_in_what_pot_finds(self, monkeypatch, at_once):
        from rmquantile._transport.sparse import dijkstra, paths, refine

        def search_some(*arguments):
            """Stop early, as a large problem's searches do when their budget is spent."""
            *state, roots, limit = arguments
            return dijkstra.search_all(*state, roots[:at_once], limit)

        monkeypatch.setattr(paths, "search_all", search_some)
        for name, value in {"_FEW_ROWS": 0, "_HALVED": 0, "_ROOM": 1}.items():
            monkeypatch.setattr(paths, name, value)
        monkeypatch.setattr(refine, "_ROUNDED_POINTS", 4)
        monkeypatch.setattr(refine, "_MANY_ROWS", 0)
        for seed in range(300, 360):
            problem = random_problem(seed, 200, 500)
            assert_optimal(solve(*problem), *problem)

    def test_paths_make_room_for_more_entries(self, monkeypatch):
        from rmquantile._transport.sparse import flows, paths

        def cramped(self, a, b, prices, **options):
            start(self, a, b, prices, **options)
            self._entries = flows.Entries.of(8)
            self._rows, self._columns = (flows.Ends.of(p, 8) for p in (0.0 * a, prices.copy()))

        start = paths.PathSolver.__init__
        monkeypatch.setattr(paths.PathSolver, "__init__", cramped)
        manifold, rng = Manifold((2,)), np.random.default_rng(12)
        for weights in None, rng.random(900):
            problem = manifold, blob(manifold, 900, rng), manifold.lattice(900), weights
            assert_optimal(solve(*problem), *problem)

    @given(
        st.sampled_from(SPACES), st.sampled_from(list(SHAPES)), st.integers(1, 6), st.integers(0)
    )
    def test_tiny_problems_cost_what_brute_force_finds(self, dims, shape, n, seed):
        manifold, rng = Manifold(dims), np.random.default_rng(seed)
        x, y = SHAPES[shape](manifold, n, rng), manifold.uniform(n, rng)
        costs = all_costs(manifold, x, y)
        best = min(costs[range(n), order].mean() for order in permutations(range(n)))
        assert solve(manifold, x, y).cost == pytest.approx(best, abs=1e-12)

    @pytest.mark.parametrize("dims", [(1,), (2,), (1, 1), (Rotations(),), (Line(),)], ids=str)
    def test_two_needles_side_by_side_keep_their_relative_accuracy(self, dims):
        from scipy.optimize import linear_sum_assignment

        manifold = Manifold(dims)
        x, y = np.split(blob(manifold, 600, np.random.default_rng(4), 1e-6), 2)
        costs = all_costs(manifold, x, y)
        best = costs[linear_sum_assignment(costs)].mean()
        assert solve(manifold, x, y).cost == pytest.approx(best, rel=1e-7, abs=0)

    def test_many_copies_of_one_target_are_all_served(self):
        manifold, rng = Manifold((2,)), np.random.default_rng(5)
        x = blob(manifold, 900, rng)
        y = np.vstack([manifold.lattice(830), np.tile(manifold.normalize(x.mean(axis=0)), (70, 1))])
        assert_optimal(solve(manifold, x, y), manifold, x, y)


def test_a_large_turned_lattice_is_turned_back():
    # On a flat torus a shift is optimal, which gives the answer where POT would not fit.
    manifold, shift = Manifold((1, 1)), np.array([0.003, -0.001])
    u = np.random.default_rng(6).random((20_000, 2))
    x, y = manifold.from_unit_cube(u), manifold.from_unit_cube((u + shift) % 1)
    result = solve(manifold, x, y)
    assert np.array_equal(result.rows, result.columns)
    assert result.cost == pytest.approx(((2 * np.pi * shift) ** 2).sum() / 2, rel=1e-10)


@pytest.mark.parametrize("dims", [(Line(),), (1, Line())], ids=str)
@pytest.mark.parametrize(("unit", "origin"), [(1e-6, 0), (1, 1.7e9), (1e6, 0)])
def test_a_real_factor_counts_as_it_is_given(dims, unit, origin):
    from scipy.optimize import linear_sum_assignment

    manifold = Manifold(dims)
    x, y = np.split(manifold.uniform(800, 11), 2)
    for side in (x, y):
        side[:, -1] = side[:, -1] * unit + origin
    costs = all_costs(manifold, x, y)
    assert solve(manifold, x, y).cost == pytest.approx(costs[linear_sum_assignment(costs)].mean())


@given(st.sampled_from([(1,), (Line(),)]), st.sampled_from(list(SHAPES)), st.integers(0))
def test_the_check_in_one_dimension_finds_what_a_full_scan_finds(dims, shape, seed):
    manifold, rng = Manifold(dims), np.random.default_rng(seed)
    x, y = (SHAPES[shape](manifold, n, rng) for n in rng.choice([1, 4, 16, 17, 64, 243], 2))
    v = rng.random(len(y)) * rng.choice([0, 0.01, 1])
    u = (all_costs(manifold, x, y) - v).min(axis=1)
    assert choosing.largest_violation(x, y, u, v) < 1e-13
    u[rng.integers(len(x))] += 1e-9
    assert choosing.largest_violation(x, y, u, v) == pytest.approx(1e-9, rel=1e-3)


@pytest.mark.parametrize("weighted", [False, True])
def test_threads_change_no_bit(monkeypatch, weighted):
    # So many points are searched, and their paths found, on two threads.
    manifold, rng, n = Manifold((2,)), np.random.default_rng(7), 11_000
    weights = rng.random(n) if weighted else None
    problem = manifold, blob(manifold, n, rng), manifold.lattice(n), weights
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    alone = solve(*problem)
    monkeypatch.delenv("OMP_NUM_THREADS")
    with ThreadPoolExecutor(4) as pool:
        for result in pool.map(lambda _: solve(*problem), range(4)):
            assert np.array_equal(result.columns, alone.columns)
            assert np.array_equal(result.potentials, alone.potentials)


class TestWrongAnswersAreRefused:
    @staticmethod
    def problem(n):
        circle, rng = Manifold((1,)), np.random.default_rng(8)
        return circle, circle.uniform(n, rng), circle.uniform(n, rng)

    @pytest.mark.parametrize("fault", ["plan", "tight but infeasible", "mass"])
    def test_from_the_own_solvers(self, monkeypatch, fault):
        honest = choosing.solve_circle

        def faulty(x, y, a, b):
            plan, u, v = honest(x, y, a, b)
            if fault == "mass":
                plan.mass[0] += 1
            else:
                plan.columns[[0, 70]] = plan.columns[[70, 0]]
            if fault == "tight but infeasible":
                u[plan.rows] = Manifold((1,)).cost(x[plan.rows], y[plan.columns]) - v[plan.columns]
            return choosing.Solution(plan, u, v)

        monkeypatch.setattr(choosing, "solve_circle", faulty)
        with pytest.raises(RuntimeError, match="optimal"):
            solve(*self.problem(300))

    @pytest.mark.parametrize("dims", [(Projective(2),), (Rotations(),), (1, Line())], ids=str)
    def test_from_a_bound_that_is_too_high(self, monkeypatch, dims):
        from rmquantile._transport.sparse import graph

        honest = graph.build_tree

        def too_tight(factors, points):
            tree = honest(factors, points)
            return tree._replace(reach=tree.reach / 10, depth=tree.depth / 10)

        manifold, rng = Manifold(dims), np.random.default_rng(10)
        problem = manifold, blob(manifold, 2000, rng), manifold.lattice(2000)
        best = solve(*problem).cost
        monkeypatch.setattr(graph, "build_tree", too_tight)
        with pytest.raises(RuntimeError, match="optimal"):
            solve(*problem)
        # No other check notices, and the plan is worse.
        monkeypatch.setattr(choosing, "_sampled_violation", lambda *_: 0.0)
        assert solve(*problem).cost > best + 1e-9

    @pytest.mark.filterwarnings("ignore:numItermax")
    def test_from_pot_stopped_early(self, monkeypatch):
        monkeypatch.setattr(dense, "emd", lambda *problem: ot.emd(*problem, 20, log=True))
        with pytest.raises(RuntimeError, match="optimal"):
            solve(*self.problem(40))
