#!/usr/bin/env bash
# Run the R side of the project against a real R.
#
#   scripts/r.sh test PYTHON        R CMD check, which runs testthat, then the rpy2 bridge's tests
#   scripts/r.sh lint PYTHON        lintr
#   scripts/r.sh document PYTHON    rewrite NAMESPACE and man/ with roxygen2
#   scripts/r.sh fresh PYTHON       install the last commit and a Python environment as a user would
#   scripts/r.sh run PYTHON CMD...  any command, with R and the R package installed
#
# PYTHON is the project's virtual environment's Python. If the R on the PATH lacks a package, one is
# made from conda-forge in .r-env. Without any R the script says so, and fails only if CI is set.
set -euo pipefail

action=${1:?the action: test, lint, document, fresh or run}
python=$(command -v "${2:?the Python of a virtual environment}")
[[ $python = /* ]] || python=$PWD/$python
shift 2
root=$(cd "$(dirname "$0")/.." && pwd)
packages=(callr circular clue dplyr generics ggplot2 knitr lintr remotes reticulate rmarkdown
  roxygen2 testthat tibble units vctrs withr)

suitable() {
  command -v Rscript > /dev/null && command -v pandoc > /dev/null && Rscript -e '
    wanted <- commandArgs(TRUE)
    stopifnot(getRversion() >= "4.2", length(find.package(wanted)) == length(wanted))
    stopifnot(packageVersion("reticulate") >= "1.41", packageVersion("testthat") >= "3.2")
  ' "${packages[@]}" &> /dev/null
}

find_r() {
  suitable && return
  export PATH=$root/.r-env/bin:$PATH
  suitable && return
  local conda
  conda=$(type -P micromamba || type -P mamba || type -P conda) || return 1
  echo "Making an R in .r-env from conda-forge (about 2 GB)."
  "$conda" create --yes --quiet --prefix "$root/.r-env" --override-channels --channel conda-forge \
    r-base=4.5 pandoc "${packages[@]/#/r-}" || exit
  suitable || { echo "The R in .r-env does not work. Delete that folder." >&2; exit 1; }
}

if ! find_r; then
  echo "THE R CHECKS DID NOT RUN: there is no suitable R." >&2
  echo "Install micromamba, mamba or conda, and run this again. Or install R 4.2 or newer," >&2
  echo "pandoc, and these R packages: ${packages[*]}" >&2
  [[ -z ${CI:-} && ($action = test || $action = lint) ]]
  exit
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export RETICULATE_PYTHON=$python

install_package() {
  mkdir "$work/library"
  R CMD INSTALL --library="$work/library" "$root/r-wrapper" &> "$work/log" || { cat "$work/log"; exit 1; }
  export R_LIBS=$work/library${R_LIBS:+:$R_LIBS}
}

case $action in
  test)
    (
      cd "$work"
      R CMD build "$root/r-wrapper"
      # With no repository, the check looks nothing up on the network.
      mkdir -p repository/src/contrib && touch repository/src/contrib/PACKAGES
      echo "options(repos = c(CRAN = 'file://$work/repository'))" > profile
      passed=true
      R_PROFILE_USER=$work/profile RMQUANTILE_CHECKOUT=$root NOT_CRAN=true _R_CHECK_TESTS_NLINES_=0 \
        R CMD check --no-manual rmquantile_*.tar.gz || passed=false
      grep -h 'FAIL.*PASS' rmquantile.Rcheck/tests/testthat.Rout* | tail -1
      $passed && ! grep '^Status:.*\(ERROR\|WARNING\)' rmquantile.Rcheck/00check.log
    )
    # rpy2 loads R as a library, so it needs R's own C++ runtime; in ABI mode it compiles nothing.
    R_HOME=$(R RHOME)
    export R_HOME RPY2_CFFI_MODE=ABI R_LIBS=$work/rmquantile.Rcheck${R_LIBS:+:$R_LIBS}
    "$python" -c 'import rpy2' 2> /dev/null || "$python" -m pip install --quiet 'rpy2>=3.6'
    cd "$root"
    LD_LIBRARY_PATH=$R_HOME/lib:$R_HOME/..${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} \
      "$python" -m pytest -q tests/r/test_bridge.py tests/test_docs.py -k "bridge or r_examples or r-setup.md"
    ;;
  lint)
    install_package
    cd "$root"
    Rscript -e '
      options(lintr.linter_file = normalizePath("r-wrapper/.lintr"))
      lints <- c(lintr::lint_package("r-wrapper"), lintr::lint_dir("benchmarks"),
        lintr::lint("rmquantile/r/parts.R"))
      for (lint in lints) print(lint)
      quit(status = length(lints) > 0)'
    ;;
  document)
    Rscript -e 'roxygen2::roxygenise(commandArgs(TRUE))' "$root/r-wrapper"
    ;;
  fresh)
    unset RETICULATE_PYTHON VIRTUAL_ENV
    cd "$work"
    mkdir library
    export R_LIBS=$work/library WORKON_HOME=$work/environments
    # As git does by default on Windows, the clone gets no symbolic links.
    GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.symlinks GIT_CONFIG_VALUE_0=false \
      Rscript -e 'remotes::install_git(commandArgs(TRUE), subdir = "r-wrapper", build = FALSE,
      upgrade = "never", repos = character()); rmquantile::rmq_install()' "file://$root"
    Rscript -e 'library(rmquantile); stopifnot(rmq_ready())
      summary(rmq_quantiles(rmq_torus(rmq_comets()[c("perihelion", "node")], "degrees")))
      stopifnot(startsWith(reticulate::py_exe(), Sys.getenv("WORKON_HOME")))'
    ;;
  run)
    install_package
    "$@"
    ;;
  *)
    echo "Unknown action: $action" >&2
    exit 2
    ;;
esac
