#!/usr/bin/env bash
# Install the last commit as users would, outside the checkout, and run the README's example:
# from a wheel, an sdist and a git URL with the newest dependencies. Then run the Python tests with
# the oldest dependencies that pyproject.toml allows.
set -euo pipefail

python=${1:-python3}
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export MPLBACKEND=Agg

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
