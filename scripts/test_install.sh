#!/usr/bin/env bash
# Install the last commit as users would, outside the checkout, and run the README's example:
# from a wheel, an sdist and a git URL with the newest dependencies. Upgrade over the cache of another
# solver, and run with no home to write in. Then run the Python tests with the oldest dependencies
# that pyproject.toml allows.
set -euo pipefail

python=${1:-python3}
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export MPLBACKEND=Agg NUMBA_CACHE_DIR=$work/cache
unset PYTHONPATH

git clone --quiet "$root" source
awk '/^```python/ {inside = 1; next} /^```/ {inside = 0} inside' source/README.md > example.py

"$python" -m venv newest
newest/bin/pip install --quiet build
newest/bin/python -m build --outdir dist source > /dev/null
for route in dist/*.whl dist/*.tar.gz "git+file://$work/source"; do
  newest/bin/pip install --quiet "$route"
  newest/bin/python example.py > /dev/null
  newest/bin/pip uninstall --quiet --yes rmquantile
  echo "The example runs from $(basename "$route")."
done

# This is large enough for the compiled solver. Feasible potentials of equal cost prove its plan.
cat > solve.py <<'PYTHON'
import sys

import rmquantile as rq

x, y = (rq.sphere(rq.Manifold((2,)).uniform(5000, seed)) for seed in (0, 1))
result = rq.transport(x, y)
u, v = result.potentials
slack = x.manifold.cost_matrix(x.vectors, y.vectors) - u[:, None] - v
optimal = slack.min() > -1e-9 and abs(u.mean() + v.mean() - result.cost) < 1e-9
sys.exit(not (optimal and "numba" in sys.modules))
PYTHON
fail() {
  echo "$1" >&2
  exit 1
}

# The earlier version has wrong distances, in a file that the kernels only call into.
cp -R source earlier
sed -i.bak 's|return even + z \* odd|return 2 * (even + z * odd)|' earlier/rmquantile/_transport/sparse/costs.py
newest/bin/pip install --quiet ./earlier
newest/bin/python solve.py 2> /dev/null && fail "The earlier version should have had a wrong solver."
[[ -n $(find cache -type f -size +20k) ]] || fail "The earlier version cached nothing."
newest/bin/pip install --quiet --upgrade --force-reinstall --no-deps dist/*.whl
newest/bin/python solve.py || fail "After an upgrade, the earlier solver still runs."
echo "An upgrade replaces the cached solver."

# Not even root can make a folder inside a file.
find newest -path '*/rmquantile/*' | sort > before.txt
HOME=$work/solve.py XDG_CACHE_HOME='' NUMBA_CACHE_DIR='' newest/bin/python solve.py || fail "The solver fails without a home."
find newest -path '*/rmquantile/*' | sort | diff before.txt -
echo "The solver runs with no home to write in, and leaves the installation as it was."

"$python" -m venv oldest
oldest/bin/python - > oldest.txt <<'PYTHON'
import tomllib

with open("source/pyproject.toml", "rb") as file:
    for requirement in tomllib.load(file)["project"]["dependencies"]:
        print(requirement.split(",")[0].replace(">=", "=="))
PYTHON
oldest/bin/pip install --quiet --requirement oldest.txt --editable "source[test]"
cd source
OMP_NUM_THREADS=1 ../oldest/bin/pytest -q -n auto
