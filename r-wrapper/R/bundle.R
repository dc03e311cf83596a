# inst/python/rmquantile is a link to the engine. Where git makes no links, as on Windows, it is a
# small file instead, and the installed package gets its copy here. Unlike a configure script, this
# runs during installation without a shell.
local({
  installed <- Sys.getenv("R_PACKAGE_DIR")
  link <- file.path(installed, "python", "rmquantile")
  if (nzchar(installed) && file.exists(link) && !dir.exists(link)) {
    engine <- file.path("..", "rmquantile")
    if (!file.exists(file.path(engine, "__init__.py"))) {
      stop(
        "This copy lacks the Python engine, since it was built from a checkout without symbolic ",
        "links. Install from the checkout itself: with build = FALSE, or R CMD INSTALL r-wrapper.",
        call. = FALSE
      )
    }
    unlink(link)
    stopifnot(file.copy(engine, dirname(link), recursive = TRUE))
  }
})
