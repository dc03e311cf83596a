"""The solver among processes: forks, Ctrl-C, its cache on disk, and what it imports."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rmquantile

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")

PRELUDE = """
import rmquantile as rq

def solved(n, dims=(2,)):
    manifold = rq.Manifold(dims)
    sides = (rq.Points.on(manifold, v) for v in (manifold.uniform(n, 0), manifold.lattice(n)))
    return rq.transport(*sides).potentials[0].sum()
"""


def start(code, **options):
    environment = {k: v for k, v in os.environ.items() if k != "OMP_NUM_THREADS"}
    environment |= options.pop("env", {})
    command = [sys.executable, "-B", "-c", PRELUDE + code]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment, **options)


def output(process):
    try:
        printed = process.communicate(timeout=300)[0]
    finally:
        process.kill()
    assert process.returncode == 0
    return printed.split()


def test_forked_children_get_their_parents_answer():
    code = """
import multiprocessing
print(solved(3000))
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(*pool.map(solved, [3000, 3000]))
"""
    parent, *children = output(start(code))
    assert children == [parent, parent]


def test_ctrl_c_stops_a_long_solve_and_leaves_the_process_usable():
    code = """
import os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
print(solved(500))
threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    solved(200_000, (10,))  # takes many minutes
except KeyboardInterrupt:
    print("stopped", solved(500))
"""
    before, word, after = output(start(code))
    assert (word, after) == ("stopped", before)


class TestCache:
    # One small kernel stands for all, which take seconds to compile.
    CODE = """
import numpy as np
from rmquantile._transport.sparse.order import _sort_cells, spatial_order
line = np.arange(64.0)[::-1, None]
assert np.array_equal(line[spatial_order(line), 0] // 4, np.arange(64) // 4)
print("compiled" if _sort_cells.stats.cache_misses else "loaded")
"""

    @pytest.fixture
    def launch(self, tmp_path):
        """Start the code in a copy of the package, with a home of its own."""
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(Path(rmquantile.__file__).parent, tmp_path / "rmquantile", ignore=ignored)
        home = {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": "", "NUMBA_CACHE_DIR": ""}
        return lambda **env: start(self.CODE, cwd=tmp_path, env=home | env)

    @staticmethod
    def files(folder):
        return {path for path in folder.rglob("*") if path.is_file()}

    def test_two_processes_fill_it_at_once_and_leave_the_installation_alone(self, launch, tmp_path):
        installed = self.files(tmp_path)
        racing = [launch(), launch()]
        assert ["compiled"] in [output(process) for process in racing]
        assert output(launch()) == ["loaded"]
        (written,) = self.files(tmp_path) - installed
        assert written.is_relative_to(tmp_path / "home")

    def test_no_writable_folder_is_needed(self, launch, tmp_path):
        # Permissions do not stop root, but a file in a folder's place stops everyone.
        (tmp_path / "home").touch()
        before = self.files(tmp_path)
        assert output(launch()) == ["compiled"]
        assert self.files(tmp_path) == before

    def test_a_damaged_file_is_replaced(self, launch, tmp_path):
        folder = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        output(launch(**folder))
        (file,) = self.files(tmp_path / "cache")
        whole = file.read_bytes()
        for damaged in b"", whole[:999], whole[:999] + bytes([whole[999] ^ 1]) + whole[1000:]:
            file.write_bytes(damaged)
            assert output(launch(**folder)) == ["compiled"]
        assert output(launch(**folder)) == ["loaded"]

    def test_a_change_in_another_of_the_solvers_files_is_noticed(self, launch, tmp_path):
        output(launch())
        with (tmp_path / "rmquantile/_transport/sparse/heap.py").open("a") as source:
            source.write("# a new release\n")
        assert output(launch()) == ["compiled"]


def test_the_kernels_also_run_as_plain_python():
    code = """
import sys
from hard_cases import assert_optimal, random_problem
from rmquantile._transport import solve
from rmquantile._transport.sparse import entry
sys.modules[solve.__module__].DENSE_PAIRS = 0
for seed in range(14):
    entry._FEW_UNITS = 100 * (seed > 9)
    problem = random_problem(seed, 66, 80)
    assert_optimal(solve(*problem), *problem)
print(type(sys.modules["rmquantile._transport.sparse.search"]._search).__name__)
"""
    paths = os.pathsep.join([str(Path(__file__).parent), str(Path(rmquantile.__file__).parents[1])])
    assert output(start(code, env={"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": paths})) == ["function"]


def test_pot_loads_no_array_library_until_the_user_imports_it(tmp_path):
    for name in ("torch", "jax"):
        (tmp_path / f"{name}.py").write_text(f"print('{name}')\nraise ImportError")
    code = f"""
import sys
sys.path.append({str(tmp_path)!r})
before = solved(30)
print("solved")
import ot
assert solved(30) == before and ot.emd2([1.0], [1.0], [[2.0]]) == 2
"""
    first, *later = output(start(code))
    assert first == "solved"
    assert set(later) == {"torch", "jax"}
