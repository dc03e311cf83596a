test_that("results survive saveRDS() and a new R process", {
  new <- draws("S1", 5, rng = 2)
  q <- rmq_calibrate(rmq_quantiles(draws("S3", 40)), draws("S3", 20, rng = 3))
  test <- rmq_k_sample_test(q$data, rep(1:4, 10), n_resamples = 99)
  model <- rmq_paper_model("Sb")
  fit <- rmq_quantile_regression(q$data, 1:40, "knn", k = 20)
  own <- rmq_quantile_regression(q$data, 1:40, function(x0, x) abs(x - x0) < 9)
  results <- list(q = q, test = test, model = model, fit = fit, own = own, new = new)
  results$swept <- rmq_sweep(fit, c(10, 30))
  uses <- quote(list(
    predict(q, new), rmq_pairwise(test), rmq_pdf(model, new),
    rmq_median(fit, 5), rmq_median(own, 5), predict(swept[[2]], new)
  ))
  path <- withr::local_tempfile()
  saveRDS(results, path)
  there <- callr::r(args = list(path, uses), function(path, uses) {
    library(rmquantile)
    eval(uses, readRDS(path))
  })
  expect_identical(there, eval(uses, results))
})

test_that("mclapply() works after a large fit", {
  skip_on_os("windows")
  q <- rmq_quantiles(draws("S3", 5000))
  job <- function(seed) {
    y <- draws("S1", 400, rng = seed)
    c(rmq_quantiles(y, rng = 1)$ranks, predict(q, y))
  }
  serial <- lapply(1:2, job)
  expect_identical(parallel::mclapply(1:2, job, mc.cores = 2), serial)
})

test_that("workers of the engine's own give the same result, and do not hold up mclapply()", {
  y <- draws("T3", 30)
  run <- function(...) rmq_goodness_of_fit_test(y, rmq_bivariate_sine, 39, rng = 1, ...)$p.value
  expect_identical(run(n_jobs = 2), run())
  skip_on_os("windows")
  forked <- parallel::mclapply(1:2, function(i) run(n_jobs = 2), mc.cores = 2)
  expect_identical(forked, list(run(), run()))
})

test_that("Ctrl-C stops a long fit, and the session goes on", {
  r <- callr::r_session$new()
  withr::defer(r$kill())
  r$run(function() {
    library(rmquantile)
    rmq_quantiles(rmq_rvs(rmq_paper_model("S3"), 2000))
    assign("y", rmq_rvs(rmq_paper_model("S3"), 1e6), globalenv())
    NULL
  })
  r$call(function() tryCatch(rmq_quantiles(get("y"))$n_rings, interrupt = function(i) "stopped"))
  expect_identical(r$poll_process(2000), "timeout")
  r$interrupt()
  expect_identical(r$poll_process(20000), "ready")
  expect_identical(r$read()$result, "stopped")
  expect_length(r$run(function() rmq_quantiles(get("y")[1:30])$ranks), 30)
})

test_that("loading starts no Python, and a Python that lacks packages gets the remedy", {
  bare <- withr::local_tempdir()
  python_output("-m", "venv", "--without-pip", bare)
  choice <- c(RETICULATE_PYTHON = reticulate::virtualenv_python(bare), R_SESSION_INITIALIZED = "")
  there <- callr::r(env = c(callr::rcmd_safe_env(), choice, PYTHONPATH = ""), function() {
    library(rmquantile)
    rmq_comets()
    started <- reticulate::py_available(initialize = FALSE)
    list(started, tryCatch(rmq_circle(1, "hours"), error = identity), rmq_ready())
  })
  expect_false(there[[1]])
  expect_s3_class(there[[2]], "rmq_setup_error")
  expect_match(conditionMessage(there[[2]]), "lacks .*numba.*rmq_install\\(\\).*-m pip install -r")
  expect_no_match(conditionMessage(there[[2]]), "py_last_error")
  expect_false(there[[3]])
})

# Run a function in a new R in which nothing has chosen a Python.
in_new_r <- function(f, ..., env = character()) {
  unset <- c("RETICULATE_PYTHON", "VIRTUAL_ENV", "R_SESSION_INITIALIZED", "PYTHONPATH")
  withr::local_envvar(stats::setNames(rep(NA, length(unset)), unset))
  callr::r(f, list(...), env = c(callr::rcmd_safe_env(), env), wd = tempdir())
}

# A folder of environments, in which that of rmq_install() is the one that runs these tests.
installed_environments <- function(frame = parent.frame()) {
  testthat::skip_on_os("windows")
  own <- dirname(dirname(reticulate::py_exe()))
  testthat::skip_if_not(file.exists(file.path(own, "pyvenv.cfg")))
  root <- withr::local_tempdir(.local_envir = frame)
  file.symlink(own, file.path(root, own_environment))
  c(WORKON_HOME = root, RETICULATE_USE_MANAGED_VENV = "no")
}

test_that("rmq_install()'s environment is used, also if Python starts before the first call", {
  env <- installed_environments()
  used <- in_new_r(env = env, function() {
    library(rmquantile)
    reticulate::py_eval("1")
    list(reticulate::py_config()$forced, rmq_circle(25, "hours")$coordinates)
  })
  expect_identical(used, list('import("rmquantile")', 1))
  bare <- withr::local_tempdir()
  python_output("-m", "venv", "--without-pip", bare)
  numpy <- Sys.glob(paste0(reticulate::import("numpy")$`__path__`, c("", ".libs")))
  file.symlink(numpy, Sys.glob(file.path(bare, "lib", "python*", "site-packages")))
  borrowed <- in_new_r(reticulate::virtualenv_python(bare), env = env, f = function(python) {
    reticulate::use_python(python)
    reticulate::py_eval("1")
    rmquantile::rmq_torus(c(25, 2), "hours")$coordinates
  })
  expect_equal(c(borrowed), c(1, 2))
})

test_that("rmq_ready() follows use_python(), and downloads nothing by itself", {
  env <- c(WORKON_HOME = withr::local_tempdir())
  ready <- in_new_r(reticulate::py_exe(), env = env, f = function(python) {
    before <- rmquantile::rmq_ready()
    reticulate::use_python(python)
    c(before, rmquantile::rmq_ready())
  })
  expect_identical(ready, c(FALSE, TRUE))
})

test_that("a managed Python is told the requirements", {
  env <- c(installed_environments(), RETICULATE_PYTHON = "managed")
  declared <- in_new_r(env = env, function() {
    library(rmquantile)
    reticulate::py_require()$packages
  })
  expect_contains(declared, requirements())
})

test_that("installing needs no symbolic link, and running writes nothing in the library", {
  root <- withr::local_tempdir()
  source <- file.path(root, "r-wrapper")
  dir.create(file.path(source, "inst", "python"), recursive = TRUE)
  checkout <- Sys.getenv("RMQUANTILE_CHECKOUT")
  skip_if_not(nzchar(checkout), "scripts/r.sh test runs this")
  code <- file.path(checkout, "r-wrapper", c("DESCRIPTION", "NAMESPACE", "R"))
  file.copy(code, source, recursive = TRUE)
  file.copy(bundled("requirements.txt"), file.path(source, "inst"))
  file.copy(bundled("python", "rmquantile_startup.py"), file.path(source, "inst", "python"))
  writeLines("../../../rmquantile", file.path(source, "inst", "python", "rmquantile"))
  library <- withr::local_tempdir()
  install <- function() callr::rcmd("INSTALL", c("--no-byte-compile", "-l", library, source))
  expect_match(install()$stdout, "with build = FALSE")

  file.copy(bundled("python", "rmquantile"), root, recursive = TRUE)
  unlink(dir(root, "__pycache__", recursive = TRUE, include.dirs = TRUE, full.names = TRUE), TRUE)
  expect_identical(install()$status, 0L)
  before <- dir(library, recursive = TRUE)
  # No folder can be made inside a file, whoever runs this.
  no_cache <- c(XDG_CACHE_HOME = file.path(source, "NAMESPACE"))
  ranks <- callr::r(libpath = c(library, .libPaths()), env = no_cache, function() {
    library(rmquantile)
    y <- rmq_rvs(rmq_paper_model("S3"), 30, rng = 1)
    rmq_goodness_of_fit_test(y, rmq_von_mises_fisher, n_resamples = 19, n_jobs = 2)
    rmq_quantiles(y, rng = 1)$ranks
  })
  expect_identical(ranks, rmq_quantiles(draws("S3", 30), rng = 1)$ranks)
  expect_identical(dir(library, recursive = TRUE), before)
})

test_that("copies of the engine that no session has started for a month are removed", {
  rmq_ready()
  startup <- reticulate::import("runpy")$run_path(bundled("python", "rmquantile_startup.py"))
  path <- reticulate::import("pathlib")$Path
  cache <- withr::local_tempdir()
  copy <- function() as.character(startup$`_copy`(path(bundled("python")), path(cache)))
  folders <- c(copy(), file.path(cache, c("r-engine-recent", "solver-old", "r-engine-old")))
  lapply(file.path(folders[-1], "inside"), dir.create, recursive = TRUE)
  Sys.setFileTime(folders[-2], Sys.time() - 31 * 86400)
  copy()
  expect_setequal(dir(cache), basename(folders[1:3]))
})
