signature_of <- function(f) {
  defaults <- vapply(formals(f), deparse1, "")
  ifelse(nzchar(defaults), paste0(names(defaults), "=", defaults), names(defaults))
}

test_that("every public Python function and method is here, with the same arguments", {
  lines <- strsplit(python_output(test_path("interface.py")), " ")
  expect_gt(length(lines), 40)
  wrapped <- character()
  for (line in lines) {
    name <- sub("[.].*", "", line[1])
    wrapped <- c(wrapped, name)
    expect_contains(getNamespaceExports("rmquantile"), name)
    f <- get0(line[1], asNamespace("rmquantile"), ifnotfound = get(name))
    ours <- setdiff(signature_of(f), c("data=NULL", "subset=NULL"))
    if (name != line[1]) {
      ours <- setdiff(ours[-1], "...")
    }
    theirs <- setdiff(line[-1], "**")
    shared <- if ("**" %in% line) seq_along(theirs) else seq_along(ours)
    expect_identical(as.character(ours[shared]), theirs, label = line[1])
  }
  only_in_r <- c("rmq_install", "rmq_ready", "rmq_factor", "rmq_differences")
  only_in_r <- c(only_in_r, "tidy", "glance", "augment", "plot.rmq_points")
  expect_setequal(setdiff(getNamespaceExports("rmquantile"), wrapped), only_in_r)
})

test_that("the package and its engine have one version", {
  version <- reticulate::import("rmquantile")$`__version__`
  expect_identical(as.character(utils::packageVersion("rmquantile")), version)
})

test_that("citation() credits the paper", {
  expect_match(toString(format(utils::citation("rmquantile"))), "Hallin M, Liu H")
})
