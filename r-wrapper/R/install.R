# reticulate looks for a virtual environment of this name when the module `rmquantile` is imported.
own_environment <- "r-rmquantile"

session <- new.env(parent = emptyenv())

#' Set up Python for rmquantile
#'
#' The package computes with a bundled Python engine, which needs Python 3.11 or newer and a few
#' Python packages. Call this once. It builds the virtual environment `r-rmquantile` from a Python
#' on this computer and downloads the packages into it. Later R sessions find it by themselves.
#' Call it again to repair the environment, or when a new version of rmquantile asks you to.
#'
#' A Python that you choose, with `RETICULATE_PYTHON`, [reticulate::use_python()] or an active
#' virtual environment, comes first. With neither a choice nor this environment, the first call
#' leaves it to [reticulate::py_require()] to download a Python and the packages. A Python that was
#' running before the first call takes what it lacks from this environment, if it has NumPy
#' and the same version.
#'
#' @param python The path of the Python to build from. By default, the newest one found.
#' @return `rmq_install()` returns the path of the environment, invisibly. `rmq_ready()` says
#'   whether a Python has been set up or chosen, and the engine starts in it.
#' @examples
#' if (interactive() && !rmq_ready()) {
#'   rmq_install()
#' }
#' @export
rmq_install <- function(python = NULL) {
  if (!is.null(python) || !file.exists(reticulate::virtualenv_python(own_environment))) {
    starter <- if (is.null(python)) reticulate::virtualenv_starter(">=3.11") else python
    if (is.null(starter)) {
      stop(
        "No Python 3.11 or newer was found. Install one, for instance with ",
        "reticulate::install_python(), and run rmq_install() again.",
        call. = FALSE
      )
    }
    reticulate::virtualenv_create(own_environment, starter, packages = FALSE, force = TRUE)
  }
  reticulate::virtualenv_install(own_environment, requirements = bundled("requirements.txt"))
  running <- reticulate::py_available(initialize = FALSE)
  message("rmquantile is ready", if (running) " once you restart R", ".")
  invisible(file.path(reticulate::virtualenv_root(), own_environment))
}

#' @rdname rmq_install
#' @export
rmq_ready <- function() {
  is_set_up() && !inherits(try(engine(), silent = TRUE), "try-error")
}

# Whether the engine has a Python without a download that the user did not ask for.
is_set_up <- function() {
  if (reticulate::py_available(initialize = FALSE) || asks_for_managed()) {
    return(TRUE)
  }
  withr::local_envvar(RETICULATE_USE_MANAGED_VENV = "no")
  found <- tryCatch(reticulate::py_discover_config(), error = function(e) NULL)
  !is.null(found) && !isTRUE(found$forced %in% c("PATH", "Windows Registry"))
}

asks_for_managed <- function() {
  Sys.getenv("RETICULATE_PYTHON") == "managed" ||
    tolower(Sys.getenv("RETICULATE_USE_MANAGED_VENV")) %in% c("true", "1", "yes")
}

# Tell reticulate what the engine needs, in time for whoever starts Python first.
declare_needs <- function() {
  if (reticulate::py_available(initialize = FALSE)) {
    return(invisible())
  }
  # This imports nothing, but tells reticulate which environment to look for.
  reticulate::import("rmquantile", delay_load = TRUE)
  chosen <- any(nzchar(Sys.getenv(c("RETICULATE_PYTHON", "RETICULATE_PYTHON_ENV", "VIRTUAL_ENV"))))
  # In an environment that it does not manage, reticulate would only warn of what is declared.
  if (asks_for_managed() || !(chosen || reticulate::virtualenv_exists(own_environment))) {
    reticulate::py_require(requirements(), python_version = ">=3.11")
  }
}

requirements <- function() {
  readLines(bundled("requirements.txt"))
}

bundled <- function(...) {
  system.file(..., package = "rmquantile", mustWork = TRUE)
}

# Python starts here, at the first call that needs it.
engine <- function() {
  if (is.null(session$engine)) {
    session$engine <- tryCatch(start_engine(), error = function(e) stop(setup_error(e)))
  }
  session$engine
}

start_engine <- function() {
  was_running <- reticulate::py_available(initialize = FALSE)
  declare_needs()
  # Unlike an import, this leaves no bytecode in the library.
  startup <- reticulate::import("runpy")$run_path(bundled("python", "rmquantile_startup.py"))
  # A running Python cannot be swapped, but can be given packages. NumPy is the exception, since
  # reticulate looks for it only once.
  if (was_running && reticulate::py_numpy_available()) {
    own <- path.expand(file.path(reticulate::virtualenv_root(), own_environment))
    if (!startup$borrow(requirements(), own) && isTRUE(reticulate::py_config()$ephemeral)) {
      reticulate::py_require(requirements())
    }
  }
  startup$start(bundled("python"), requirements(), interactive(), tempdir())
}

setup_error <- function(cause) {
  lines <- c(
    "rmquantile cannot start its Python engine.",
    sub("^ImportError: ([^\n]*).*", "\\1", conditionMessage(cause)),
    "To fix this, run rmquantile::rmq_install() and restart R.",
    "Then load rmquantile before anything else starts Python."
  )
  config <- if (reticulate::py_available(initialize = FALSE)) reticulate::py_config()
  if (!is.null(config$forced) && !grepl(own_environment, config$python, fixed = TRUE)) {
    pip <- paste(shQuote(config$python), "-m pip install -r", shQuote(bundled("requirements.txt")))
    lines <- c(
      lines,
      paste0("This Python was chosen by ", config$forced, ", which comes first."),
      "Undo that choice as well, or keep it and run this in a terminal instead:",
      paste(" ", pip)
    )
  }
  errorCondition(paste(lines, collapse = "\n"), class = c("rmq_setup_error", "rmq_error"))
}
